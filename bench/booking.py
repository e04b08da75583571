"""The planner on many nodes: one booking after another on GPUs, and claims in batches and alone."""

import asyncio
import time
from random import Random

import psutil

from bench.report import Row
from bench.timing import in_batches, percentile, rate, scratch, started
from muster.proto.claims_pb2 import Claim
from tests.planner import checker, workloads
from tests.planner.absurd import absurd_requests
from tests.planner.workloads import DAY

BOOKINGS = 10_000
TIMED = 2000
CLAIMS = 30_000


async def register(cluster, count):
    async def add(number):
        await cluster.nodes.register(**workloads.gpu_node(number), ttl_ms=DAY, runs_work=True)

    await rate(add, range(count), 32)
    while (await cluster.plans.get()).node_count < count:
        await asyncio.sleep(0.05)


async def book_gpus(lab, cluster, raw, days):
    """Fill so many days with bookings, and then time more requests, one at a time."""
    await register(cluster, 200)
    random, origin_ms, answers, delays_ms = Random(days), (int(time.time() * 1000) // DAY + 2) * DAY, [], []

    async def submit(_=None):
        request = workloads.gpu_booking(random, days) | {"id": random.getrandbits(64)}
        began = time.perf_counter()
        reply = await raw.call("reservations.submit", workloads.submission(request, "default", origin_ms))
        delays_ms.append((time.perf_counter() - began) * 1000)
        answers.append(reply["error"]["code"] if "error" in reply else "booked")

    while (missing := BOOKINGS - answers.count("booked")) > 0:
        await rate(submit, range(missing), 16)
    await rate(submit, range(TIMED), 1)
    assert set(answers) <= {"booked", "no_capacity"}
    memory_mb = psutil.Process(lab.processes["planner"].pid).memory_info().rss / 1e6
    records = [record async for record in cluster.reservations.all()]
    checker.check_nodes([node async for node in cluster.nodes.all()], records, [], 0)
    case = (
        f"200 nodes, {BOOKINGS:,} bookings in {days} days, {answers[-TIMED:].count('no_capacity') / TIMED:.0%} refused"
    )
    return [
        Row(f"{case}: median decision", "ms", percentile(delays_ms[-TIMED:], 0.5)),
        Row("The same, at p99", "ms", percentile(delays_ms[-TIMED:], 0.99), goal=10, less_is_better=True),
        Row("The planner's memory", "MB", memory_mb, goal=300, less_is_better=True),
    ]


async def refuse_absurdities(_lab, cluster, raw):
    await register(cluster, 200)
    delays_ms = []
    for request, code in absurd_requests(int(time.time() * 1000)).values():
        began = time.perf_counter()
        assert (await raw.call("reservations.submit", request))["error"]["code"] == code
        delays_ms.append((time.perf_counter() - began) * 1000)
    return [Row(f"The slowest refusal of {len(delays_ms)} absurd requests, on 200 nodes", "ms", max(delays_ms))]


async def place_claims(_lab, cluster, _raw):
    await register(cluster, 1000)

    async def request(claims):
        reply = await cluster.claims.request(claims=claims)
        assert all(result.claim.state == Claim.GRANTED for result in reply.results)

    terms = {"user": "admin", "resources": {"memory_mb": 128}, "endless": True}
    instances = [terms | {"id": f"i{n}", "spread": f"p{n // 1000}"} for n in range(CLAIMS)]
    placed = 500 * await rate(request, in_batches(instances, 500), 2)
    delays_ms = []
    for n in range(500):
        began = time.perf_counter()
        await request([{"id": f"j{n}", "user": "admin", "resources": {"cpu": 1}, "gpu_share": True}])
        delays_ms.append((time.perf_counter() - began) * 1000)
    return [
        Row(f"Placing {CLAIMS:,} instances on 1,000 nodes, 500 to a call", "/s", placed, goal=7500),
        Row("Then one job's claim, at p99", "ms", percentile(delays_ms, 0.99)),
    ]


async def measure(case, *arguments):
    with scratch() as folder, started(folder, "nodes", "planner") as lab:
        async with lab.connect() as cluster, lab.raw() as raw:
            return await case(lab, cluster, raw, *arguments)


def run():
    for case in (book_gpus, 60), (book_gpus, 15), (refuse_absurdities,), (place_claims,):
        yield from asyncio.run(measure(*case))
