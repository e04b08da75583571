"""What a document's fields do to real processes on a real agent."""

import hashlib
import json
import os
import pwd
import shlex
import signal

import pytest

from muster.errors import Forbidden
from muster.proto.instances_pb2 import Instance
from tests.commands.workshop import is_gone
from tests.lrp.farm import FOR_EVER, Farm, group, instances, printed, process, removed, run, settled, until
from tests.lrp.shelf import Shelf, checksum, tgz, zipped
from tests.support.lab import MUSTER, free_port
from tests.support.nvml import FakeGpus

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root runs others' work")


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    gpus = FakeGpus(tmp_path_factory.mktemp("nvml"), 2)
    with Farm.open(tmp_path_factory.mktemp("cluster"), "--label", "rack=7", env=gpus.env) as farm:
        yield farm


@pytest.fixture
async def cluster(farm):
    async with farm.connect() as cluster:
        yield cluster
        for lrp in (await cluster.lrps.list()).lrps:
            await cluster.lrps.remove(process_guid=lrp.process_guid)


@pytest.fixture
def desire(cluster, request):
    """Desire this test's process, and return its first instance that is as asked; by default, ready."""
    guid = hashlib.sha1(request.node.name.encode()).hexdigest()

    async def desire(*action, wanted=lambda it: it.ready, muster=None, **fields):
        await cluster.lrps.desire(desired_lrp=process(guid, *action, **fields), muster=muster)
        return await until(cluster, guid, wanted)

    return desire


@pytest.fixture(scope="module")
def shelf():
    with Shelf.open() as shelf:
        yield shelf


def crashed(instance):
    return instance.state == Instance.CRASHED


async def test_a_run_action_gets_its_variables_directory_and_limits(cluster, desire, tmp_path):
    script = 'echo "$A $B $INSTANCE_INDEX $PWD $(ulimit -n) [$CUDA_VISIBLE_DEVICES] $$"; exec sleep 1000'
    action = run(script, dir=str(tmp_path), env=[{"name": "B", "value": "own"}], resource_limits={"nofile": 77})
    instance = await desire(action, env=[{"name": "A", "value": "é"}, {"name": "B", "value": "all"}])
    assert await printed(cluster, instance, "\n") == f"é own 0 {tmp_path} 77 [] {instance.pid}\n"


async def test_setup_composes_serial_parallel_try_timeout_and_progress(cluster, desire):
    # Each waits for the other, so they end only if they run side by side.
    meeting = [run(f"touch {a}; until [ -e {b} ]; do sleep .01; done") for a, b in ("ab", "ba")]
    progress = {"start_message": "begin", "success_message": "done", "failure_message_prefix": "oh"}
    setup = group(
        "serial",
        {"emit_progress": {"action": group("parallel", *meeting), **progress}},
        {"try": {"action": {"emit_progress": {"action": run("exit 3"), **progress}}}},
        {"try": {"action": {"timeout": {"action": run("sleep 1000; echo late"), "timeout_ms": 50}}}},
        {"try": {"action": group("serial", run("false"), run("echo skipped"))}},
        {"try": {"action": group("parallel", run("false"), run("sleep .05; echo awaited"))}},
        run("echo hidden", suppress_log_output=True),
    )
    instance = await desire(run("echo *; exec sleep 1000"), setup=setup)
    lines = "begin", "done", "begin", "oh: /bin/sh exited with 3", "awaited", "a b"
    assert tuple((await printed(cluster, instance, "a b")).splitlines()) == lines
    assert "timed out after 50 ms" in await printed(cluster, instance, stream="STDERR")


@pytest.mark.parametrize("kind", ["codependent", "sidecar"])
async def test_when_a_companion_ends_all_are_started_again(cluster, desire, kind):
    companion = run("echo $$; exec sleep 1000")
    if kind == "sidecar":
        instance = await desire(sidecars=[{"action": companion}])
    else:
        instance = await desire(group("codependent", FOR_EVER, companion))
    os.kill(int(await printed(cluster, instance, "\n")), signal.SIGKILL)
    again = await until(cluster, instance.process_guid, lambda it: it.crash_count and it.ready)
    assert (is_gone(instance.pid), is_gone(again.pid), "signal 9" in again.crash_reason) == (True, False, True)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"action": run("exit 7")}, "exited with 7"),
        ({"action": run("true")}, "exited with 0"),
        ({"action": {"run": {"path": "no-such-program", "user": "app"}}}, "'no-such-program' was not found"),
        ({"action": run("true", dir="/no/such")}, "cannot enter the directory '/no/such'"),
        ({"action": run("true", env=[{"name": "A", "value": "\0"}])}, "null byte"),
        ({"setup": run("exit 4")}, "exited with 4"),
        ({"monitor": run("exit 5"), "start_timeout_ms": 200}, "start timeout of 200 ms"),
    ],
)
async def test_the_third_crash_waits_and_says_why(desire, fields, reason):
    instance = await desire(wanted=crashed, **fields)
    assert (instance.crash_count, instance.ready, instance.pid) == (3, False, 0)
    assert reason in instance.crash_reason
    assert 0 < instance.restart_ms - instance.since_ms <= 30_000


SERVER = """
import http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if os.path.exists(os.environ["GATE"]) and self.path == "/up" else 503)
        self.end_headers()
print("waiting", flush=True)
while os.environ["KIND"] == "tcp" and not os.path.exists(os.environ["GATE"]): os.system("sleep .01")
http.server.HTTPServer(("", int(os.environ["PORT"])), Handler).serve_forever()
"""


@pytest.mark.parametrize("kind", ["tcp", "http", "monitor"])
async def test_it_is_running_only_once_its_check_passes(cluster, desire, tmp_path, kind):
    gate, port = tmp_path / "gate", free_port()
    check = {
        "tcp": {"check_definition": {"checks": [{"tcp_check": {"port": port}}]}},
        "http": {"check_definition": {"checks": [{"http_check": {"port": port, "path": "/up"}}]}},
        "monitor": {"monitor": run("test -e $GATE")},
    }[kind]
    action = {"run": {"path": "python3", "args": ["-c", SERVER], "user": "app"}}
    env = [{"name": "GATE", "value": str(gate)}, {"name": "KIND", "value": kind}]
    instance = await desire(action, wanted=lambda it: it.pid, ports=[port], env=env, **check)
    await printed(cluster, instance, "waiting")
    assert [(it.state, it.ready) for it in await instances(cluster, instance.process_guid)] == [
        (Instance.CLAIMED, False)
    ]
    gate.touch()
    (ready,) = await settled(cluster, instance.process_guid)
    assert (ready.pid, ready.state, ready.ports[0].container_port) == (instance.pid, Instance.RUNNING, port)


@pytest.mark.long
async def test_an_instance_that_turns_unhealthy_is_not_ready_and_then_crashes(cluster, desire):
    instance = await desire(run("touch well; echo $PWD; exec sleep 1000"), monitor=run("test -e well"))
    os.unlink((await printed(cluster, instance, "\n")).strip() + "/well")  # noqa: PTH108
    assert (await until(cluster, instance.process_guid, lambda it: not it.ready)).pid == instance.pid
    again = await until(cluster, instance.process_guid, lambda it: it.crash_count and it.ready)
    assert ("became unhealthy" in again.crash_reason, is_gone(instance.pid)) == (True, True)


@pytest.mark.long
async def test_files_past_disk_mb_are_a_crash(desire):
    action = run("head -c 3000000 /dev/urandom > large; exec sleep 1000")
    assert "disk_mb is 1" in (await desire(action, disk_mb=1, wanted=lambda it: it.crash_count)).crash_reason


async def test_past_memory_mb_the_instance_is_killed_and_started_again(cluster, desire):
    if (await cluster.nodes.get(id="local")).node.labels["muster.isolation"] == "none":
        pytest.skip("this machine allows no control groups")
    action = {"run": {"path": "python3", "args": ["-c", "b'x' * 300_000_000; input()"], "user": "app"}}
    assert "memory_mb" in (await desire(action, memory_mb=32, wanted=crashed)).crash_reason


async def test_layers_dependencies_and_downloads_are_checked_unpacked_and_cached(cluster, desire, shelf):
    layer = tgz(("bin/serve", b"#!/bin/sh\ncat app/a deps/b c; exec sleep 1000"), ("a", b"layer\n"))
    dependency, plain = zipped(("b", b"dependency\n")), b"plain\n"
    digest = {"digest_algorithm": "SHA512", "digest_value": hashlib.sha512(layer).hexdigest()}
    download = {"from": shelf.put("/c", plain), "to": "c", "user": "app"}
    instance = await desire(
        {"run": {"path": "app/bin/serve", "user": "app"}},
        instances=2,
        image_layers=[
            {"url": shelf.put("/a", layer), "destination_path": "app", "layer_type": "SHARED", "media_type": "TGZ"}
            | digest
        ],
        cached_dependencies=[{"from": shelf.put("/b", dependency), "to": "deps"} | checksum(dependency, "md5")],
        setup={"download": download},
    )
    for instance in await settled(cluster, instance.process_guid):  # noqa: B020
        assert await printed(cluster, instance, "plain") == "layer\ndependency\nplain\n"
    assert [shelf.fetches[path] for path in ("/a", "/b", "/c")] == [1, 1, 2]


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("checksum", "fails its checksum"),
        ("tar above", "outside its folder"),
        ("tar absolute", "outside its folder"),
        ("tar link", "outside its folder"),
        ("zip above", "outside its folder"),
        ("cut short", "damaged"),
        ("missing", "404"),
    ],
)
async def test_a_bad_download_runs_nothing_and_leaves_nothing(desire, shelf, tmp_path, case, reason):
    good = "good", os.urandom(100_000)
    content = {
        "checksum": tgz(good),
        "tar above": tgz(good, ("../out", b"x")),
        "tar absolute": tgz(good, (f"{tmp_path}/out", b"x")),
        "tar link": tgz(good, ("up", ".."), ("up/out", b"x")),
        "zip above": zipped(good, ("../out", b"x")),
        "cut short": tgz(good)[:50_000],
    }.get(case)
    url = shelf.put(f"/{tmp_path.name}", content)
    dependency = {"from": f"{url}?token=s3cret", "to": str(tmp_path / "in")} | (
        checksum(b"") if case == "checksum" else {}
    )
    instance = await desire(run(f"touch {tmp_path}/ran"), cached_dependencies=[dependency], wanted=crashed)
    assert reason in instance.crash_reason
    assert "s3cret" not in instance.crash_reason
    assert [path for path in tmp_path.rglob("*") if path.name != "in"] == []


async def test_an_upload_posts_its_file(desire, shelf):
    upload = {"upload": {"from": "result", "to": f"{shelf.url}/result", "user": "app"}}
    await desire(setup=group("serial", run("echo 42 > result"), upload))
    assert shelf.files["/result"] == b"42\n"


async def test_output_past_the_rate_limit_is_dropped_and_its_owner_told(cluster, desire):
    instance = await desire(run("seq 100000; exec sleep 1000"), log_rate_limit={"bytes_per_second": 100})
    await printed(cluster, instance, "log_rate_limit is 100 bytes", stream="STDERR")
    output = await printed(cluster, instance)
    assert (output.startswith("1\n2\n3\n"), len(output) < 10_000) == (True, True)


async def test_instances_on_one_node_get_different_ports(cluster, desire):
    port = free_port()
    action = run(f"echo $PORT $PORT_{port}; exec sleep 1000")
    found = await settled(cluster, (await desire(action, ports=[port], instances=2)).process_guid)
    numbers = [it.ports[0].host_port for it in found]
    assert [await printed(cluster, it, "\n") for it in found] == [f"{number} {number}\n" for number in numbers]
    assert numbers.count(port) == 1


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"disk_mb": 2**31 - 1}, "disk_mb"),
        ({"memory_mb": 2**31 - 1}, "memory_mb"),
        ({"placement_tags": ["rack=8"]}, "placement_tags"),
        ({"muster": {"gpus": 64}}, "muster.gpus"),
        ({"muster": {"booking": "none"}}, "muster.booking"),
    ],
)
async def test_what_this_node_cannot_give_is_a_placement_error_that_names_it(desire, fields, name):
    instance = await desire(wanted=lambda it: it.placement_error, **fields)
    assert (instance.state, instance.node_id) == (Instance.UNCLAIMED, "")
    assert name in instance.placement_error.partition(":")[0]


async def test_each_instance_holds_its_own_gpu_through_a_crash_and_an_update(cluster, desire):
    script, options = "echo $CUDA_VISIBLE_DEVICES; exec sleep 1000", {"gpus": 1, "stop_first": True, "settle_ms": 1}
    guid = (await desire(run(script), instances=2, muster=options)).process_guid
    first, second = await settled(cluster, guid)
    assert {await printed(cluster, it, "\n") for it in (first, second)} == {"0\n", "1\n"}
    os.kill(first.pid, signal.SIGKILL)
    assert (await until(cluster, guid, lambda it: it.crash_count and it.ready)).devices == first.devices
    await cluster.lrps.restart(process_guid=guid)
    assert [(it.devices, it.crash_count) for it in await settled(cluster, guid)] == [
        (first.devices, 0),
        (second.devices, 0),
    ]


async def test_a_removal_ends_the_whole_tree_however_stubborn(cluster, desire):
    action = run("""(setsid sh -c 'trap "" TERM; echo $$; exec sleep 100' &); exec sleep 1000""")
    instance = await desire(action, muster={"stop_grace_ms": 100}, placement_tags=["rack=7"])
    stubborn = int(await printed(cluster, instance, "\n"))
    await removed(cluster, instance.process_guid)
    assert (is_gone(instance.pid), is_gone(stubborn)) == (True, True)


@pytest.mark.parametrize("leave_s", [0, pytest.param(10, marks=pytest.mark.long)])
async def test_s20_watchers_see_that_it_is_stopping_before_it_is_signalled(farm, cluster, desire, tmp_path, leave_s):
    # When it is signalled, it looks itself up.
    look = f"MUSTER_CONTEXT={farm.layout.admin_context} {shlex.join(MUSTER)} instances $MUSTER_PROCESS --json > seen"
    instance = await desire(
        run(f"trap '{look}; sleep {leave_s}; touch left' TERM; echo up; sleep 999 & wait", dir=str(tmp_path))
    )
    await printed(cluster, instance, "up")
    before = (await cluster.instances.watch()).revision
    await cluster.instances.retire(process_guid=instance.process_guid, index=0)
    events = cluster.instances.events(before, ids=[instance.id])
    first = await anext(events)
    assert (first.kind, first.instance.stopping, first.instance.ready) == ("stopping", True, False)
    while (await anext(events)).kind != "removed":
        pass
    assert [it["stopping"] for it in json.loads((tmp_path / "seen").read_text()) if it["id"] == instance.id] == [True]
    assert ((tmp_path / "left").exists(), is_gone(instance.pid)) == (True, True)
    assert (await settled(cluster, instance.process_guid))[0].pid != instance.pid


@needs_root
async def test_a_members_process_runs_and_downloads_as_their_account_and_is_private(farm, cluster, shelf, tmp_path):
    (secret := tmp_path / "secret").write_text("root's")
    secret.chmod(0o600)
    download = {"download": {"from": shelf.put("/ada", tgz(("a", b""))), "to": ".", "user": "root"}}
    theft = {"try": {"action": {"download": {"from": str(secret), "to": "stolen", "user": "root"}}}}
    action = run("echo $(id -u) $(stat -c %u a) *; exec sleep 1000", user="root")
    async with farm.connect(await farm.add_user("ada", unix_account="nobody")) as ada:
        await ada.lrps.desire(desired_lrp=process("adas", action, setup=group("serial", download, theft)))
        (instance,) = await settled(ada, "adas")
        uid = pwd.getpwnam("nobody").pw_uid
        assert await printed(ada, instance, "\n") == f"{uid} {uid} a\n"
    async with farm.connect(await farm.add_user("eve")) as eve:
        with pytest.raises(Forbidden):
            await eve.instances.read_output(id=instance.id)
