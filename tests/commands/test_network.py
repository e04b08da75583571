"""Two agents, each in a network namespace of its own, that join over TLS through a switch: `make test-network`."""

import asyncio
import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from muster.context import Context
from muster.host.network import Network
from muster.host.prepare import prepare
from muster.proto.jobs_pb2 import Job
from tests.commands.workshop import Workshop, attempts_of, finished, is_gone, started, submit, until
from tests.support.lab import LOCAL_NODE, MUSTER, wait_until

pytestmark = pytest.mark.network

HEAD, NODES = "192.0.2.1", {"n1": "192.0.2.11", "n2": "192.0.2.12"}
EXAMPLE = Path(__file__).parents[2] / "examples" / "torchrun" / "all_reduce.py"


def ip(words, within=()):
    subprocess.run([*within, "ip", *words.split()], check=True)


@contextmanager
def machine(name, address):
    """Yield the words that run a command in a new namespace, which has a cable to the switch."""
    with subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE) as holder:
        space = Path(f"/proc/{holder.pid}/ns/net")
        wait_until(lambda: space.readlink() != Path("/proc/self/ns/net").readlink(), "a namespace")
        within = "nsenter", f"--net={space}"
        ip(f"link add {name} master switch up type veth peer name eth0 netns {holder.pid}")
        for words in f"address add {address}/24 dev eth0", "link set eth0 up", "link set lo up":
            ip(words, within)
        yield within


@contextmanager
def unplugged(name):
    ip(f"link set {name} nomaster")
    try:
        yield
    finally:
        ip(f"link set {name} master switch")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this in an empty namespace: make test-network"
    for words in "link set lo up", "link add switch address 02:00:00:00:00:01 up type bridge":
        ip(words)
    ip(f"address add {HEAD}/24 dev switch")
    shop = Workshop(tmp_path_factory.mktemp("cluster"))
    prepare(shop.layout, port=shop.port, node_id=LOCAL_NODE, network=Network(HEAD))
    shop.admin = Context.read(shop.layout.admin_context)
    with ExitStack() as stack:
        stack.callback(shop.close)
        shop.start("nodes", "jobs", "planner")
        code = shop.run("node", "invite", "--uses", 2, "--prefix", "n").stdout.split()[3]
        shop.run("user", "map", "admin", "root", check=True)
        for name, address in NODES.items():
            within, data = stack.enter_context(machine(name, address)), shop.layout.root / name
            subprocess.run([*within, *MUSTER, "node", "join", code, "--id", name, "--data", data], check=True)
            assert Context.read(data / "agent" / "context.json").url.startswith(f"tls://{HEAD}:")
            shop.start_agent(name, "--allow-root", "--ttl-ms", "4000", within=within)
        yield shop


def test_torchrun_needs_no_flags(shop):
    ran = shop.run("run", "--nodes", 2, "--", os.environ["TORCHRUN"], EXAMPLE)
    assert sorted(ran.stdout.splitlines()) == ["[0] rank 0 of 2: 3", "[1] rank 1 of 2: 3"], ran.stderr
    assert ran.returncode == 0


async def test_s24_a_run_outlives_its_laptop_and_its_switch_and_attach_finds_it(shop, cluster, tmp_path):
    script = "echo $$ >> copies; echo $MUSTER_JOB_ID; until [ -e go ]; do sleep .05; done; echo done; exit 6"
    words = "--node", "n1", "--for", "3d", "--requeue", "--dir", tmp_path
    with shop.begin("run", *words, "--", "sh", "-c", script) as laptop:
        id = laptop.stdout.readline().strip()
        laptop.send_signal(signal.SIGHUP)
    job = await started(cluster, (await cluster.jobs.get(id=id)).job)
    with unplugged("n1"):
        await until(cluster, job, lambda job: job.state == Job.UNKNOWN)
        assert "gone silent" in shop.run("why", id).stdout
    assert (await until(cluster, job, lambda job: job.state == Job.RUNNING)).pid == job.pid
    with shop.begin("attach", id) as attached:
        assert attached.stdout.readline() == f"{id}\n"
        (tmp_path / "go").touch()
        assert attached.stdout.read() == "done\n"
    assert (attached.returncode, (tmp_path / "copies").read_text()) == (6, f"{job.pid}\n")


async def test_s19_when_a_link_is_cut_each_command_follows_its_policy(cluster, tmp_path):
    script = (
        "trap '' TERM; [ -e pid ] && kill -0 $(cat pid) && touch both; echo $$ > pid; touch $MUSTER_NODE_ID; sleep 99"
    )
    alone = await submit(cluster, "sh", "-c", script, directory=tmp_path, at_most_one=True, requeue=True)
    alone = await started(cluster, alone)
    kept = await started(cluster, await submit(cluster, "sleep", 100, node_ids=[alone.node_id]))
    [other] = NODES.keys() - {alone.node_id}
    with unplugged(alone.node_id):
        await asyncio.to_thread(wait_until, (tmp_path / other).exists, "the replacement")
        assert (is_gone(alone.pid), (tmp_path / "both").exists(), is_gone(kept.pid)) == (True, False, False)
        await until(cluster, kept, lambda job: job.state == Job.UNKNOWN)
    assert (await until(cluster, kept, lambda job: job.state == Job.RUNNING)).pid == kept.pid
    assert [attempt.outcome.cause for attempt in await attempts_of(cluster, alone)] == ["node_lost", ""]
    await cluster.jobs.finish(id=kept.id)
    await finished(cluster, kept)
