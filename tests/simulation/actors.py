"""Simulated machines, and a member who uses them for all that the services offer."""

import asyncio
import random
import time
from contextlib import suppress
from itertools import count

from muster.client.background import in_background
from muster.errors import Busy, Internal, MusterError, Unavailable
from muster.runs import run_prefix
from tests.lrp.samples import web

GPUS = 2
FLAKY_NODES = "f1", "f2", "f3"
_POLL_S = 0.5


class Machine:
    """Runs what its node is told to: a command ends after as many seconds as it names, and an instance when asked."""

    def __init__(self, id, cluster, starts, ttl_ms):
        self.id, self.cluster, self._starts, self._ttl_ms = id, cluster, starts, ttl_ms
        self.me = None
        # When each command ends. They outlive the agent, as real ones do.
        self._ends_s = {}

    async def run(self):
        devices = [{"id": str(index), "kind": "gpu"} for index in range(GPUS)]
        resources = {"cpu": 8, "memory_mb": 8192}
        facts = {"resources": resources, "devices": devices, "runs_work": True, "ttl_ms": self._ttl_ms}
        async with self.cluster.nodes.register_self(id=self.id, leave=False, **facts) as self.me:
            while True:
                with suppress(Busy, Unavailable):
                    await self._report_runs()
                    await self._report_placements()
                await asyncio.sleep(_POLL_S)

    @property
    def place(self):
        return {"node_id": self.id, "incarnation": self.me.incarnation}

    async def _report_runs(self):
        reports = []
        for run in (await self.cluster.runs.list(prefix=run_prefix(self.id))).runs:
            if run.id not in self._ends_s and (argv := run.process.argv):
                self._starts.append(argv[-1])
                self._ends_s[run.id] = time.time() + float(argv[-2])
            report = {"id": run.id, "pid": 1, **self.place}
            if run.stop_cause or self._ends_s.get(run.id, float("inf")) < time.time():
                reports.append(report | {"outcome": {"cause": run.stop_cause or "exited", "exit_code": 0}})
            elif run.id in self._ends_s and run.incarnation != self.me.incarnation:
                reports.append(report)
        if reports:
            await self.cluster.runs.report(reports=reports)

    async def _report_placements(self):
        running = {"state": "RUNNING", "healthy": True, "pid": 1, "address": self.id}
        if reports := [
            {"id": placement.id, **self.place, **({"state": "UNCLAIMED"} if placement.stop else running)}
            for placement in (await self.cluster.placements.list(prefix=run_prefix(self.id))).placements
        ]:
            await self.cluster.placements.report(reports=reports)


class Member:
    def __init__(self, cluster, machines):
        self._cluster, self._machines = cluster, machines
        self._numbers = count()

    def at_work(self):
        return in_background(*[self._keep_busy] * 3)

    async def _keep_busy(self):
        deeds = self._run, self._run, self._book, self._serve, self._add_object, self._add_actor, self._take_lease
        while True:
            try:
                await random.choice([*deeds, self._cancel])(f"m{next(self._numbers)}")
            except MusterError as error:
                if isinstance(error, Internal) or error.code == "invalid":
                    raise
            await asyncio.sleep(random.uniform(0, 2))

    def _somewhere(self):
        return random.choice([machine for machine in self._machines if machine.me]).place

    async def _run(self, id, **fields):
        terms = fields or random.choice([{}, {}, {"requeue": True}, {"evictable": True}, {"nodes": 2}])
        await self._cluster.jobs.submit(
            id=id,
            command={"argv": ["sleep", str(random.uniform(0, 8)), id]},
            resources={"gpu": random.randint(1, GPUS)},
            duration_ms=20_000,
            node_ids=[] if fields else FLAKY_NODES,
            **terms,
        )

    async def _book(self, id):
        start_ms = int(time.time() * 1000) + random.randrange(20_000)
        stage = {"resources": {"gpu": GPUS, "cpu": 2}, "duration_ms": 25_000, "node_ids": FLAKY_NODES}
        await self._cluster.reservations.submit(
            id=id, arrival_ms=start_ms, deadline_ms=start_ms + 60_000, stages=[stage]
        )
        await self._run(id, booking=id)

    async def _serve(self, _id):
        document = web(process_guid=random.choice(["web", "api"]), instances=random.randrange(4), memory_mb=64)
        await self._cluster.lrps.apply(desired_lrp=document)

    async def _add_object(self, id):
        await self._cluster.objects.add(locations=[{"object_id": id, **self._somewhere()}])

    async def _add_actor(self, id):
        await self._cluster.actors.register(id=id, name=random.choice("pq"), detached=True, **self._somewhere())

    async def _take_lease(self, id):
        await self._cluster.leases.acquire(name=random.choice("pq"), holder=id, ttl_ms=20_000, **self._somewhere())

    async def _cancel(self, _id):
        await random.choice([self._cluster.jobs.finish, self._cluster.reservations.delete])(
            id=f"m{max(0, next(self._numbers) - random.randrange(12))}"
        )
