"""Placing instances on simulated nodes, and what one change costs among few instances and among many.

The nodes are registered and have no agents. An instance is placed once its agent could read that it is.
"""

import asyncio
import statistics
import time
from contextlib import AsyncExitStack

import uvloop

from bench.report import Row
from bench.timing import scratch, started
from tests.lrp.farm import SERVICES, process

NODES = 1000
EACH = 1000
FEW, MANY = 1000, 100_000
CHANGES = 200


def run() -> list[Row]:
    with scratch() as folder, started(folder / "few", *SERVICES) as few, started(folder / "many", *SERVICES) as many:
        return uvloop.run(_measure(few, many))


async def _measure(*labs):
    async with AsyncExitStack() as stack:
        few, many = [await stack.enter_async_context(lab.connect()) for lab in labs]
        await fill(few, FEW)
        per_second = await fill(many, MANY)
        # In turn, so that both meet the same machine.
        pairs = [(await _change(few, number), await _change(many, number)) for number in range(CHANGES)]
    among_few, among_many = map(statistics.median, zip(*pairs, strict=True))
    change = f"Scale up by one until it is placed, among {MANY:,} instances"
    return [
        Row(f"Place {MANY:,} instances on {NODES:,} nodes", "/s", per_second, goal=7500),
        Row(change, "ms", among_many, f"among {FEW:,}", among_few, goal=1, less_is_better=True),
    ]


async def fill(cluster, count):
    """Return how many instances a second were placed."""
    await cluster.users.update(id="admin", unix_account="nobody")
    node = {"resources": {"cpu": 64, "memory_mb": 262_144}, "runs_work": True, "ttl_ms": 3_600_000}
    for start in range(0, NODES, 100):
        await asyncio.gather(*(cluster.nodes.register(id=f"n{n}", **node) for n in range(start, start + 100)))
    # A new node can be used within this time.
    await asyncio.sleep(2)
    revision = (await cluster.placements.watch()).revision
    began = time.perf_counter()
    for number in range(count // EACH):
        await cluster.lrps.desire(desired_lrp=process(f"p{number}", instances=EACH, memory_mb=128))
    await _placed(cluster, revision, count)
    return count / (time.perf_counter() - began)


async def _change(cluster, number):
    began = time.perf_counter()
    reply = await cluster.lrps.update(process_guid="p0", update={"instances": EACH + number + 1})
    await _placed(cluster, reply.revision, 1)
    return (time.perf_counter() - began) * 1000


async def _placed(cluster, revision, count):
    async for event in cluster.placements.events(revision):
        assert event.kind == "added"
        if not (count := count - 1):
            return
