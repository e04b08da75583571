"""Three control hosts, of which any one may be lost."""

import asyncio
import json
import math
import shutil
import signal
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import count

import pytest

import muster
from muster.client.background import in_background
from muster.context import Context
from muster.errors import Unavailable
from muster.kit.leader import sent_by_s
from muster.proto.store_pb2 import Entry
from tests.host.running import main_job, sentence, succeeded
from tests.host.trio import Trio
from tests.support.lab import Lab, eventually

QUIETLY = "--verbose", "--no-agent"


@pytest.fixture
def trio(tmp_path):
    trio = Trio(tmp_path)
    yield trio
    trio.close()


def only_on(host, context):
    return replace(context, url=f"{context.url.split(':')[0]}://127.0.0.1:{host.port}")


async def test_a_host_is_lost_under_load_and_nothing_else_is(trio):
    trio.init().start(options=QUIETLY)
    succeeded(trio.muster("user", "add", "ada", "--output", "ada.json"))
    ada = Context.read(trio.hosts[0].folder / "ada.json")
    for host in trio.hosts:
        async with muster.connect(only_on(host, ada), timeout_s=0) as cluster:
            await cluster.nodes.list()

    acknowledged, heard = [], []
    async with (
        muster.connect(trio.origin.admin_context, timeout_s=60) as cluster,
        cluster.nodes.register_self(id="steady", ttl_ms=5000) as me,
    ):
        # A commit of several messages.
        await asyncio.gather(*(cluster.keys.put_one(f"large{n}", bytes([n]) * 500_000) for n in range(8)))
        revision = (await cluster.keys.watch()).revision

        async def write():
            for number in count():
                await cluster.keys.put_one(f"k{number}", b"", if_revision=0)
                acknowledged.append(f"k{number}")

        async def watch():
            async for event in cluster.keys.events(revision):
                heard.append(event.id)

        async with in_background(watch):
            async with in_background(write):
                await eventually(lambda: len(acknowledged) > 20)
                trio.kill(trio.leader("jobs"))
                before = len(acknowledged)
                await eventually(lambda: len(acknowledged) > before + 20, timeout_s=60)
            await eventually(lambda: len(heard) >= len(acknowledged))
        assert heard[: len(acknowledged)] == acknowledged
        assert (await cluster.keys.get_one("large7")).value == bytes([7]) * 500_000
        assert (await cluster.nodes.get(id="steady")).node.incarnation == me.incarnation == 1


@pytest.mark.long
async def test_a_frozen_leader_that_wakes_and_a_minority_answer_nothing_stale(trio):
    trio.init().start(options=QUIETLY)
    admin, old = Context.read(trio.origin.admin_context), trio.leader("jobs")
    others = [host for host in trio.hosts if host is not old]
    async with (
        muster.connect(only_on(old, admin), timeout_s=0) as near,
        muster.connect(only_on(others[0], admin), timeout_s=60) as far,
    ):
        await near.keys.put_one("k", b"old")
        trio.signal(old, signal.SIGSTOP)
        await far.keys.put_one("k", b"new")
        for host in others:
            trio.kill(host)
        trio.signal(old, signal.SIGCONT)
        for _ in range(50):
            with pytest.raises(Unavailable):
                await near.keys.get_one("k")
            await asyncio.sleep(0.05)
        trio.start(others[0], options=QUIETLY)
        assert (await far.keys.get_one("k")).value == b"new"


@pytest.mark.long
@pytest.mark.timeout(300)
async def test_one_host_becomes_three_and_a_replaced_one_catches_up_from_a_copy(up, tmp_path):
    up.start()
    succeeded(up.muster("user", "add", "ada", "--output", "ada.json"))
    async with muster.connect(up.layout.admin_context) as cluster:
        await cluster.keys.put_one("from before", b"1")
    up.stop()
    trio = Trio(tmp_path, up.layout).init()
    assert "holds the folders of three control hosts" in sentence(up.muster(*up.words))
    try:
        first, second, third = trio.start(options=["--verbose"]).hosts
        assert main_job(trio.muster) == "42\n"
        trio.kill(third)
        shutil.rmtree(third.layout.root)
        async with muster.connect(trio.origin.admin_context, timeout_s=60) as cluster:
            # More than the stream keeps.
            for number in range(150):
                await cluster.keys.put_one("churn", bytes([number]) * 500_000)
            await asyncio.sleep(6)
            trio.init().start(third, options=["--verbose"])
            assert "jobs WARNING this host is too far behind" in third.output
            trio.kill(first)
            # Only the replaced host can lead now.
            second.parts()["jobs"].suspend()
            assert (await cluster.keys.get_one("churn")).value == bytes([149]) * 500_000
            assert (await cluster.keys.get_one("from before")).value == b"1"
        async with muster.connect(only_on(third, Context.read(up.folder / "ada.json")), timeout_s=60) as cluster:
            assert len((await cluster.nodes.list()).nodes) == 3
    finally:
        trio.close()


@pytest.mark.long
def test_each_host_s_agent_runs_work_over_tls(tmp_path):
    trio = Trio(tmp_path)
    succeeded(trio.muster("init", "--data", trio.origin.root, "--advertise", "localhost"))
    try:
        trio.init().start()
        assert Context.read(trio.origin.admin_context).url.startswith("tls://")
        nodes = [node["id"] for node in json.loads(succeeded(trio.muster("nodes", "--json")))]
        printed = succeeded(trio.muster("run", "--nodes", 3, "--", "printenv", "MUSTER_NODE_ID"))
        assert len(nodes) == 3
        assert all(node in printed for node in nodes)
    finally:
        trio.close()


@pytest.mark.parametrize(
    ("replicas", "cause"),
    [
        ("a:4222,b:4222", "names 2 hosts"),
        ("a:4222,b,c:4222", "'b' is not HOST:PORT"),
        ("a:4222,a:6222,c:4222", "two hosts would share a port"),
        ("a:4222,b:65000,c:4222", "is not a port"),
    ],
)
def test_hosts_that_cannot_work_are_refused(up, replicas, cause):
    assert cause in sentence(up.muster("init", "--data", up.layout.root, "--replicas", replicas))
    assert not (up.layout.root / "1").exists()


@pytest.mark.long
async def test_a_client_leaves_a_server_that_reaches_no_service(lab, tmp_path):
    """A second NATS with the same accounts and no services stands in for a host that is cut off."""
    lab.start("nodes")
    shutil.copytree(lab.layout.root, tmp_path / "astray", ignore=shutil.ignore_patterns("*.log", "*.db*"))
    astray = Lab(tmp_path / "astray")
    both = replace(lab.admin, url=f"{lab.admin.url},{astray.admin.url}")
    try:
        astray.start()
        async with AsyncExitStack() as stack:
            with lab.frozen("nats"):
                cluster = await stack.enter_async_context(lab.connect(both))
            assert cluster.bus.connected_url.port == astray.port
            await cluster.nodes.list()
    finally:
        astray.close()


@pytest.mark.parametrize(
    ("gap_s", "sent_s"),
    [
        pytest.param(0.9, 101, id="an entry that comes to light late is as old as it can be proved to be"),
        pytest.param(20, 109, id="none is newer than now"),
        pytest.param(math.inf, 109, id="a new leader's first says nothing of its age"),
    ],
)
def test_when_an_entry_was_sent_at_the_latest(gap_s, sent_s):
    assert sent_by_s(Entry(gap_s=gap_s), previous_s=100, now_s=109) == sent_s
