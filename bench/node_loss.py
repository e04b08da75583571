"""A node that held many object locations ends, while another caller keeps writing to the directory."""

import asyncio
import time

from bench.report import Row
from bench.timing import fresh_ids, in_batches, rate, scratch, started
from muster.client.background import in_background

# The usual size, and ten times it.
SIZES = 100_000, 1_000_000
DAY_MS = 86_400_000


async def register(cluster, id):
    node = (await cluster.nodes.register(id=id, ttl_ms=DAY_MS)).node
    return {"node_id": id, "incarnation": node.incarnation}


async def add(cluster, ids, place):
    reply = await cluster.objects.add(locations=[{"object_id": id, **place} for id in ids])
    assert not any(result.HasField("error") for result in reply.results)


async def lose_node(cluster, count):
    """Return how long the clean-up took, in seconds, and each write's delay meanwhile, in milliseconds."""
    doomed, bystander = await register(cluster, "doomed"), await register(cluster, "bystander")
    ids = [f"lost-{id}" for id in fresh_ids(count)]
    await rate(lambda batch: add(cluster, batch, doomed), in_batches(ids, 1000), 4)
    delays_ms = []

    async def keep_writing():
        while True:
            sent = time.perf_counter()
            await add(cluster, fresh_ids(1), bystander)
            delays_ms.append((time.perf_counter() - sent) * 1000)

    async with in_background(keep_writing):
        began = time.perf_counter()
        await cluster.nodes.unregister(id="doomed", incarnation=doomed["incarnation"])
        # A sample shows the progress without burdening the directory.
        sample = ids[:: count // 200] + ids[-10:]
        while any(found.locations for found in (await cluster.objects.get(ids=sample)).objects):
            await asyncio.sleep(0.02)
        took_s = time.perf_counter() - began
    assert not (await cluster.objects.list(prefix="lost-", page_size=1)).objects
    return took_s, delays_ms


async def measure(count):
    with scratch() as folder, started(folder, "nodes", "objects") as lab:
        async with lab.connect() as cluster:
            took_s, delays_ms = await lose_node(cluster, count)
    goal = 50 if count == SIZES[0] else None
    return [
        Row(f"Dropping a dead node's {count:,} locations", "s", took_s),
        Row("The slowest write meanwhile", "ms", max(delays_ms), goal=goal, less_is_better=True),
    ]


def run():
    return [row for count in SIZES for row in asyncio.run(measure(count))]
