"""Liveness with real processes: who is blamed for a silence, and the client that keeps a node alive."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest

from muster.errors import Fenced
from muster.proto.nodes_pb2 import Node
from tests.support.lab import eventually

PARTS = ("nodes",)

A_NODE = """
import time, muster
with muster.connect_blocking() as cluster, cluster.nodes.register_self(id="paused", ttl_ms=2000):
    time.sleep(100)
"""


async def test_a_paused_node_is_suspect_and_back_then_dead_and_rejoins_unaided(shared_lab, cluster):
    """Scenario S15."""
    events = cluster.nodes.events((await cluster.nodes.watch()).revision, ids=["paused"])

    async def until(kind):
        return await anext(event.node async for event in events if event.kind == kind)

    env = os.environ | {"MUSTER_CONTEXT": str(shared_lab.layout.admin_context)}
    with subprocess.Popen([sys.executable, "-c", A_NODE], env=env) as node:
        try:
            await until("added")
            for pause_until, then, incarnation in ("suspect", "recovered", 1), ("dead", "updated", 2):
                node.send_signal(signal.SIGSTOP)
                assert (await until(pause_until)).cause == "silent"
                node.send_signal(signal.SIGCONT)
                back = await until(then)
                assert (back.state, back.incarnation) == (Node.ALIVE, incarnation)
        finally:
            node.kill()


@pytest.mark.parametrize("outage", ["nodes frozen", "nats frozen", "nodes down", "nats down"])
async def test_a_stall_of_the_registry_or_the_bus_is_no_nodes_silence(lab, outage):
    part, how = outage.split()
    lab.start("nodes")
    async with lab.connect() as cluster, cluster.nodes.register_self(id="healthy", ttl_ms=1500):
        await cluster.nodes.register(id="silent", ttl_ms=1500)
        if how == "frozen":
            with lab.frozen(part):
                await asyncio.sleep(2)
        else:
            lab.kill(part)
            await asyncio.sleep(2)
            await asyncio.to_thread(lab.start, part)
        # The registry does go on judging: it is the silent node that dies.
        death = await anext(cluster.nodes.events(0, kinds=["dead"]))
        healthy = (await cluster.nodes.get(id="healthy")).node
        assert (death.id, healthy.incarnation, healthy.ended_ms) == ("silent", 1, 0)


async def test_heartbeats_come_singly_or_in_batches_and_are_republished(cluster, raw):
    for id in "h1", "h2":
        await cluster.nodes.register(id=id, ttl_ms=600_000)
    published = await raw.subscribe("muster.v1.heartbeats")
    beats = [{"id": "h1", "incarnation": 1, "load": 0.25}, {"id": "h2", "incarnation": 2}]
    reply = await cluster.nodes.heartbeats(heartbeats=beats)
    assert [result.error.code for result in reply.results] == ["", "fenced"]
    assert json.loads((await published.next_msg(10)).data)["heartbeats"][-1] == beats[0] | {"free_resources": {}}
    assert [node.load async for node in cluster.nodes.all(prefix="h1")] == [0.25]


async def test_register_self_knows_its_record_carries_its_load_and_leaves(cluster):
    async with cluster.nodes.register_self(id="me", ttl_ms=3000, labels={"zone": "a"}) as me:
        assert (me.id, me.incarnation, me.node.labels) == ("me", 1, {"zone": "a"})
        me.free_resources = {"gpu": 2}
        assert (await anext(cluster.nodes.heard("me"))).free_resources == {"gpu": 2}
    assert (await cluster.nodes.get(id="me")).node.state == Node.LEFT


async def test_a_later_run_resumes_the_incarnation_while_it_lives(cluster):
    for resume, incarnation in (0, 1), (1, 1), (7, 2):
        async with cluster.nodes.register_self(id="resumed", resume=resume, leave=False) as me:
            assert me.incarnation == incarnation


async def test_a_program_whose_id_was_taken_stops_instead_of_fighting(cluster):
    async def be_replaced():
        async with cluster.nodes.register_self(id="twin", ttl_ms=3000):
            await cluster.nodes.register(id="twin")
            await asyncio.Event().wait()

    with pytest.raises(Fenced, match="another program"):
        await be_replaced()
    assert (await cluster.nodes.get(id="twin")).node.state == Node.ALIVE


async def test_the_cached_view_follows_the_registry(cluster):
    await cluster.nodes.register(id="v1", ttl_ms=600_000)
    async with cluster.nodes.view() as view:
        assert (view.get("v1").incarnation, view.get("v2"), view.is_removed("v2")) == (1, None, False)
        await cluster.nodes.register(id="v2", ttl_ms=600_000)
        await cluster.nodes.unregister(id="v1", incarnation=1)
        await eventually(lambda: view.is_removed("v1"))
        assert [node.id for node in view.all() if node.id.startswith("v")] == ["v2"]
