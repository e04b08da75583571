"""Instances with a `docker:` root, on a real engine."""

import os
import pwd
import signal
import subprocess

import pytest

from muster.proto.instances_pb2 import Instance
from tests.agent.test_containers import ENGINE, IMAGE
from tests.commands.workshop import is_gone
from tests.lrp.farm import EXAMPLE, Farm, get, group, printed, process, removed, run, settled, until
from tests.lrp.shelf import Shelf, checksum, tgz

pytestmark = [pytest.mark.docker, pytest.mark.skipif(not ENGINE, reason="there is no container engine")]
ROOTFS = "docker:///" + IMAGE.replace(":", "#")


def engine(*words):
    return subprocess.run([ENGINE, *map(str, words)], capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    before = engine("ps", "--all", "--quiet")
    with Farm.open(tmp_path_factory.mktemp("cluster"), "--engine", ENGINE) as farm:
        yield farm
    assert engine("ps", "--all", "--quiet") == before


@pytest.fixture
async def cluster(farm):
    async with farm.connect() as cluster:
        yield cluster
        for lrp in (await cluster.lrps.list()).lrps:
            await removed(cluster, lrp.process_guid)


async def test_the_web_server_survives_a_kill_an_agents_restart_and_an_update(farm, cluster, tmp_path):
    engine("build", "--quiet", "--tag=muster-web", f"--build-arg=PYTHON_IMAGE={IMAGE}", EXAMPLE)
    await farm.muster("apply", EXAMPLE / "container.yaml", "--wait")
    first, second = await settled(cluster, "web")
    assert [await get(it) for it in (first, second)] == ["Hello from instance 0\n", "Hello from instance 1\n"]
    assert await printed(cluster, second, "\n") == "listening on port 8080\n"

    farm.restart("agent")
    os.kill(first.pid, signal.SIGKILL)
    again = await until(cluster, "web", lambda it: it.crash_count and it.ready)
    assert (await get(again), again.ports) == ("Hello from instance 0\n", first.ports)
    assert (await settled(cluster, "web"))[1].pid == second.pid

    (file := tmp_path / "web.yaml").write_text((EXAMPLE / "container.yaml").read_text().replace("Hello", "Hi"))
    await farm.muster("apply", file, "--wait")
    assert [(await get(it))[:2] for it in await settled(cluster, "web")] == ["Hi", "Hi"]
    assert is_gone(second.pid)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root runs others' work")
async def test_every_kind_of_action_works_in_a_members_container(farm, cluster):
    with Shelf.open() as shelf:
        archive = tgz(("a", b"unpacked\n"))
        setup = group(
            "serial",
            {"download": {"from": shelf.put("/b", b"plain\n"), "to": "/tmp", "user": "app"}},
            {"try": {"action": {"timeout": {"action": run("sleep 1000"), "timeout_ms": 1000}}}},
            {"emit_progress": {"action": group("parallel", run("cat /opt/app/a /tmp/b > /opt/app/c"), run("true"))}},
            {"upload": {"from": "/opt/app/c", "to": f"{shelf.url}/c", "user": "app"}},
        )
        script = "echo $(id -u) $(ulimit -n) $A $(grep -slx sleep /proc/*/comm | wc -l); exec sleep 1000"
        document = process(
            "all",
            group("codependent", run(script, resource_limits={"nofile": 99})),
            rootfs=ROOTFS,
            env=[{"name": "A", "value": "é"}],
            cached_dependencies=[{"from": shelf.put("/a", archive), "to": "/opt/app"} | checksum(archive)],
            setup=setup,
            monitor=run("test -e /opt/app/side"),
            sidecars=[{"action": run("touch /opt/app/side; exec tail -f /dev/null")}],
        )
        async with farm.connect(await farm.add_user("ada", unix_account="nobody")) as ada:
            await ada.lrps.desire(desired_lrp=document)
        instance = await until(cluster, "all", lambda it: it.ready or it.crash_count)
        assert not instance.crash_reason, await printed(cluster, instance, stream="STDERR")
        assert shelf.files["/c"] == b"unpacked\nplain\n"
    # The one `sleep` holds the container open: the one that timed out has gone.
    assert await printed(cluster, instance, "\n") == f"{pwd.getpwnam('nobody').pw_uid} 99 é 1\n"


async def test_it_is_given_sigterm_and_its_time(cluster):
    script = "trap 'sleep 1; echo bye; sleep 1000' TERM; echo up; sleep 999 & wait"
    await cluster.lrps.desire(desired_lrp=process("slow", run(script), rootfs=ROOTFS), muster={"stop_grace_ms": 5000})
    (instance,) = await settled(cluster, "slow")
    await printed(cluster, instance, "up")
    await cluster.lrps.update(process_guid="slow", update={"instances": 0})
    await printed(cluster, instance, "bye")
    await removed(cluster, "slow")
    assert is_gone(instance.pid)


async def test_an_image_that_cannot_be_had_is_named(cluster):
    await cluster.lrps.desire(desired_lrp=process("none", rootfs="docker:///No_Such/Image"))
    instance = await until(cluster, "none", lambda it: it.state == Instance.CRASHED)
    assert instance.crash_reason.startswith("rootfs: cannot start a container of No_Such/Image")


async def test_a_privileged_container_needs_the_agents_grant(farm, cluster):
    async with farm.connect(await farm.add_user("bob", unix_account="nobody")) as bob:
        await bob.lrps.desire(desired_lrp=process("mighty", rootfs=ROOTFS, privileged=True))
    assert (await until(cluster, "mighty", lambda it: it.placement_error)).placement_error.startswith("privileged:")
