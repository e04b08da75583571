"""A light, mixed load on all five services, and the history of it."""

import asyncio
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from itertools import count

from muster.client.background import in_background
from muster.errors import Busy, Conflict, Fenced, NoCapacity, Unavailable
from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from tests.chaos.history import OK, REFUSED, WORKER, Event, History, Operation
from tests.support.lab import eventually

_KEYS, _LEASES = "abc", "xy"
_TTL_MS = 2000
_DAY_MS = 86_400_000
# The command on a GPU. The lock shows whether another has that GPU, whatever the records say.
_USE_GPU = 'echo $1 >>starts; flock -n "gpu$CUDA_VISIBLE_DEVICES" sleep $0 || echo $1 >>collisions'
_RUN_THROUGHOUT = "echo $1 >>starts; exec sleep $0"
_LRP = {"domain": "chaos", "rootfs": "preloaded:host", "action": {"run": {"path": "true", "user": "nobody"}}}


def _job_event(event):
    outcome = event.job.outcome
    is_disturbed = event.job.finished_ms and (outcome.cause, outcome.exit_code) != ("exited", 0)
    return event.kind, f"{outcome.cause} {outcome.exit_code}" if is_disturbed else ""


def _devices(claim):
    return " ".join(f"{claim.node_id}/{id}" for id in claim.devices) if claim.state == Claim.GRANTED else None


# The value and the cause of each watched collection's events.
_READINGS = {
    "keys": lambda event: (event.key.value.decode(), ""),
    "leases": lambda event: (event.lease.holder, event.cause),
    "claims": lambda event: (_devices(event.claim), ""),
    "nodes": lambda event: (None if event.node.state == Node.DEAD else event.kind, ""),
    "jobs": _job_event,
}


# Our own records, where others have some too.
_OURS = {"jobs": {"prefix": "n"}, "nodes": {"ids": [WORKER]}}


def _event(collection, event):
    value, cause = _READINGS[collection](event)
    return Event(event.revision, event.id, None if event.kind == "removed" else value, cause, time.monotonic())


class Load:
    def __init__(self, random, connect, hosts, folder):
        """`connect(host, timeout_s)` opens a connection. The commands leave their traces in `folder`."""
        self.history = History(_TTL_MS / 1000, watched={collection: [] for collection in _READINGS})
        self._random, self._connect, self._hosts, self._folder = random, connect, hosts, folder
        self._numbers = count()
        # By collection: when the newest acknowledged write began.
        self._served_s = dict.fromkeys(("keys", "objects", "nodes", "reservations", "lrps"), 0)

    @asynccontextmanager
    async def running(self):
        async with AsyncExitStack() as stack:

            def connect(host, timeout_s):
                return stack.enter_async_context(self._connect(host, timeout_s))

            cluster = await connect(None, 30)
            await cluster.nodes.register(id="store", ttl_ms=_DAY_MS)
            await cluster.plans.create(name="pool", step_ms=1000, capacity={"cpu": 1000})
            steady = await self._submit(cluster, _RUN_THROUGHOUT, "inf", {"cpu": 0.1})
            # These stay on their host when it is cut off, which is where a stale answer would come from.
            steps = [partial(self._use_key, await connect(host, 0)) for host in self._hosts]
            for client in cluster, await connect(None, 30):
                steps += partial(self._use_key, client), partial(self._use_lease, client)
            adders = self._add_object, self._add_node, self._add_reservation, self._add_lrp
            duties = [partial(self._repeat, step, 0.3) for step in steps]
            duties += (partial(self._repeat, partial(add, cluster), 0.8) for add in adders)
            duties += (partial(self._repeat, partial(self._use_gpu, cluster), 2) for _ in range(3))
            watchers = [partial(self._watch, cluster, collection) for collection in _READINGS]
            for host in self._hosts:
                watchers.append(partial(self._watch, await connect(host, 0), "keys"))
            async with in_background(*watchers):
                async with in_background(*duties):
                    yield
                await self._conclude(cluster, steady)

    def unserved(self, since_s):
        """Return the collections that have acknowledged no write that began after a time."""
        return [collection for collection, served_s in self._served_s.items() if served_s < since_s]

    async def _repeat(self, step, pause_s):
        while True:
            with suppress(Busy, Unavailable):
                await step()
            await asyncio.sleep(self._random.uniform(0, 2 * pause_s))

    @contextmanager
    def _recording(self, verb, collection, name, **fields):
        operation = Operation(verb, collection, name, time.monotonic(), **fields)
        self.history.operations.append(operation)
        try:
            yield operation
            operation.outcome = OK
            if verb in ("put", "add") and collection in self._served_s:
                self._served_s[collection] = max(self._served_s[collection], operation.began_s)
        except (Conflict, Fenced, NoCapacity):
            operation.outcome = REFUSED
        finally:
            operation.ended_s = time.monotonic()

    def _fresh(self):
        return f"n{next(self._numbers)}"

    async def _put(self, cluster, name, if_revision=None, token=None):
        with self._recording("put", "keys", name, value=self._fresh(), if_revision=if_revision, token=token) as put:
            put.revision = await cluster.keys.put_one(name, put.value.encode(), if_revision=if_revision, if_token=token)

    async def _use_key(self, cluster):
        name = self._random.choice(_KEYS)
        with self._recording("get", "keys", name) as get:
            if key := await cluster.keys.get_one(name):
                get.value, get.revision = key.value.decode(), key.revision
        await asyncio.sleep(self._random.uniform(0, 0.1))
        await self._put(cluster, name, self._random.choice([None, get.revision]))

    async def _use_lease(self, cluster):
        name = self._random.choice(_LEASES)
        with self._recording("acquire", "leases", name, value=self._fresh()) as acquire:
            reply = await cluster.leases.acquire(name=name, holder=acquire.value, ttl_ms=_TTL_MS)
            acquire.revision = reply.lease.token
        if not (token := acquire.revision):
            return
        # Some holders go quiet for too long, and then carry on as if nothing had happened.
        for pause_s in self._random.choices([0.3, 2.5], [6, 1], k=2):
            await asyncio.sleep(pause_s)
            await self._put(cluster, self._random.choice(_KEYS), token=token)
            with self._recording("renew", "leases", name, token=token):
                await cluster.leases.renew(name=name, token=token)
        with self._recording("release", "leases", name, token=token):
            await cluster.leases.release(name=name, token=token)

    async def _add_object(self, cluster):
        with self._recording("add", "objects", self._fresh()) as add:
            reply = await cluster.objects.add(locations=[{"object_id": add.name, "node_id": "store", "incarnation": 1}])
            if reply.results[0].HasField("error"):
                raise Unavailable(reply.results[0].error.message)

    async def _add_node(self, cluster):
        with self._recording("add", "nodes", self._fresh()) as add:
            await cluster.nodes.register(id=add.name, ttl_ms=_DAY_MS)

    async def _add_reservation(self, cluster):
        start_ms = int(time.time() * 1000) + self._random.randrange(_DAY_MS, 30 * _DAY_MS)
        stages = [{"resources": {"cpu": 1}, "duration_ms": 60_000}]
        with self._recording("add", "reservations", self._fresh()) as add:
            await cluster.reservations.submit(
                id=add.name, plan="pool", arrival_ms=start_ms, deadline_ms=start_ms + 600_000, stages=stages
            )

    async def _add_lrp(self, cluster):
        with self._recording("add", "lrps", self._fresh()) as add:
            await cluster.lrps.desire(desired_lrp=_LRP | {"process_guid": add.name})

    async def _use_gpu(self, cluster):
        id = await self._submit(cluster, _USE_GPU, "3", {"gpu": 1, "cpu": 0.1, "memory_mb": 64})
        while not (await cluster.jobs.get(id=id)).job.finished_ms:
            await asyncio.sleep(1)

    async def _submit(self, cluster, script, seconds, resources):
        with self._recording("add", "jobs", self._fresh()) as add:
            command = {"argv": ["sh", "-c", script, seconds, add.name], "directory": str(self._folder)}
            await cluster.jobs.submit(id=add.name, command=command, resources=resources, node_ids=[WORKER])
        return add.name

    async def _watch(self, cluster, collection):
        self.history.watched[collection].append(heard := [])
        async for event in getattr(cluster, collection).events(0, **_OURS.get(collection, {})):
            heard.append(_event(collection, event))

    async def _conclude(self, cluster, steady):
        """Read everything again once the last commands have ended, and let the watchers catch up."""
        history = self.history

        async with asyncio.timeout(300):
            while [job.id async for job in cluster.jobs.all(prefix="n") if not job.finished_ms] != [steady]:
                await asyncio.sleep(1)
        for collection in _READINGS:
            log, revision, ours = history.logs.setdefault(collection, []), 0, _OURS.get(collection, {})
            while (reply := await getattr(cluster, collection).watch(after_revision=revision, **ours)).events:
                log += (_event(collection, event) for event in reply.events)
                revision = reply.revision
        for collection in {operation.collection for operation in history.operations if operation.verb == "add"}:
            history.listed[collection] = list((await getattr(cluster, collection).snapshot()).records)
        with suppress(TimeoutError):
            await eventually(
                lambda: all(
                    len(heard) >= len(log) for name, log in history.logs.items() for heard in history.watched[name]
                )
            )
        for name in "starts", "collisions":
            (self._folder / name).touch()
            setattr(history, name, (self._folder / name).read_text().split())
