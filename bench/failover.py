"""How long writes stop when one of three control hosts is killed."""

import asyncio
import statistics
import time
from itertools import cycle, islice

import muster
from bench.replication import OPTIONS, three_hosts
from bench.report import Row
from bench.timing import fresh_ids, scratch
from muster.host.layout import SERVICES
from muster.proto.nodes_pb2 import Node
from tests.lrp.samples import web

KILLS = 5


async def write_everywhere(cluster, me):
    [id] = fresh_ids(1)
    *_, added = await asyncio.gather(
        cluster.nodes.register(id=id, ttl_ms=86_400_000),
        cluster.keys.put_one(id, b""),
        cluster.plans.create(name=f"p{id}", step_ms=1000, capacity={"cpu": 1}),
        cluster.lrps.desire(desired_lrp=web(process_guid=id)),
        cluster.objects.add(locations=[{"object_id": id, "node_id": me.id, "incarnation": me.incarnation}]),
    )
    assert not added.results[0].HasField("error")


async def pauses_s(trio):
    """Yield the time from each kill until all five services have acknowledged a write."""
    async with (
        muster.connect(trio.origin.admin_context, timeout_s=60) as cluster,
        cluster.nodes.register_self(id="steady") as me,
    ):
        for service in islice(cycle(SERVICES), KILLS):
            await write_everywhere(cluster, me)
            host, began = trio.leader(service), time.perf_counter()
            trio.kill(host)
            await write_everywhere(cluster, me)
            yield time.perf_counter() - began
            await asyncio.to_thread(trio.start, host, options=OPTIONS)
        node = (await cluster.nodes.get(id=me.id)).node
        assert (node.incarnation, node.state) == (1, Node.ALIVE)


async def measure():
    with scratch() as folder, three_hosts(folder) as trio:
        pauses = [pause async for pause in pauses_s(trio)]
    return [
        Row("From a host's kill until all five services write, median", "s", statistics.median(pauses)),
        Row(f"The longest of {KILLS} kills", "s", max(pauses), goal=12, less_is_better=True),
    ]


def run():
    return asyncio.run(measure())
