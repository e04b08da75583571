"""How much work a fixed pool admits, and how fast: JSON through the bus, each answer saved before it is sent."""

import asyncio
import time

import orjson

from bench.report import Row
from bench.timing import rate, scratch, started
from tests.planner import checker, workloads
from tests.planner.workloads import DAY

RECORDED = "lab_medium", "pipelines_medium", "mixed_medium", "lab_large", "mixed_large"
KINDS = "lab", "pipelines", "mixed"
# The planner was not tuned on this.
SEED = 101
IN_FLIGHT = 256
BLOCKS = 20


class Pool:
    def __init__(self, raw, cluster, name, workload):
        self._raw, self._cluster, self._name, self._workload = raw, cluster, name, workload
        self._origin_ms = (int(time.time() * 1000) // DAY + 2) * DAY

    async def create(self):
        workload = self._workload
        await self._cluster.plans.create(name=self._name, step_ms=workload["step_ms"], capacity=workload["capacity"])
        return self

    async def submit(self, requests, **fields):
        """Return the work that is admitted, and the seconds that it takes."""
        bodies = [orjson.dumps(workloads.submission(r, self._name, self._origin_ms) | fields) for r in requests]
        admitted = []

        async def send(index):
            reply = await self._raw.send("reservations.submit", bodies[index], timeout=60)
            if not reply.headers:
                admitted.append(requests[index])
            elif (error := orjson.loads(reply.data)["error"])["code"] != "no_capacity":
                raise AssertionError(error)

        seconds = len(requests) / await rate(send, range(len(requests)), IN_FLIGHT)
        return sum(map(workloads.work_of, admitted)), seconds

    async def check(self):
        records = [record async for record in self._cluster.reservations.all(plan=self._name)]
        checker.check_pool(records, self._workload["capacity"])


async def beside_yarn(raw, cluster, name):
    workload = workloads.recorded(name)
    pool = await Pool(raw, cluster, name, workload).create()
    work, seconds = await pool.submit(workload["requests"])
    await pool.check()
    asked, yarn = sum(map(workloads.work_of, workload["requests"])) / 100, workload["yarn"]
    best = max(agent["accepted_cpu_ms"] for agent in yarn.values())
    speed = "YARN's default, recorded CPU time", yarn["aligned"]["cpu_seconds"], 4 if "large" in name else None
    return [
        Row(f"Work admitted, `{name}`", "%", work / asked, "YARN's best, recorded", best / asked, goal=1.08),
        Row(f"Deciding `{name}`", "s", seconds, *speed, less_is_better=True),
    ]


async def beside_first_fit(raw, cluster, kind):
    workload = workloads.generated(kind, 2000, SEED)
    asked, works = sum(map(workloads.work_of, workload["requests"])) / 100, []
    for name, fields in ("ours", {}), ("first", {"earliest": True, "pinned": True}):
        pool = await Pool(raw, cluster, name, workload).create()
        works.append((await pool.submit(workload["requests"], **fields))[0] / asked)
        await pool.check()
    return [Row(f"Work admitted, generated `{kind}`", "%", works[0], "first fit", works[1])]


async def as_the_plan_grows(raw, cluster, kind):
    """The same thousand requests again and again, each time after the last, so that only the plan's size differs."""
    workload = workloads.generated(kind, 1000, SEED)
    pool, seconds = await Pool(raw, cluster, kind, workload).create(), []
    span = max(request["deadline_ms"] for request in workload["requests"])
    for block in range(BLOCKS):
        requests = [
            r | {"id": f"{block}-{r['id']}"} | {name: r[name] + block * span for name in ("arrival_ms", "deadline_ms")}
            for r in workload["requests"]
        ]
        seconds.append((await pool.submit(requests))[1])
    work = f"The last of {BLOCKS} equal thousands of `{kind}`"
    return [Row(work, "s", seconds[-1], "the first", seconds[0], goal=0.5, less_is_better=True)]


async def measure(case, *arguments):
    with scratch() as folder, started(folder, "nodes", "planner") as lab:
        async with lab.raw() as raw, lab.connect() as cluster:
            return await case(raw, cluster, *arguments)


def run():
    cases = [(beside_yarn, name) for name in RECORDED if workloads.RECORDED]
    cases += [(beside_first_fit, kind) for kind in KINDS]
    cases += [(as_the_plan_grows, kind) for kind in ("lab", "mixed")]
    for case in cases:
        yield from asyncio.run(measure(*case))
