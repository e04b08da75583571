"""Keys beside etcd: durable puts, gets, and how soon a watcher hears of a put."""

import asyncio
import secrets
import statistics
import time
from contextlib import asynccontextmanager

from bench import etcd as peer
from bench.report import Row
from bench.timing import IN_FLIGHT, ROUNDS, alternate, fresh_ids, percentile, rate, scratch, started
from muster.client.background import in_background

VALUE = secrets.token_bytes(100)
WATCHED = "watched/"
PUTS_A_ROUND = 400
# Between one put's event and the next put.
PAUSE_S = 0.002


class EtcdSide:
    def __init__(self, etcd):
        self._etcd = etcd

    async def put(self, name):
        assert (await self._etcd.put(peer.messages.PutRequest(key=name.encode(), value=VALUE))).header.revision

    async def get(self, name):
        assert (await self._etcd.range(peer.messages.RangeRequest(key=name.encode()))).kvs[0].value == VALUE

    async def watch(self):
        stream = self._etcd.watch()
        # The end of a prefix's range is the prefix with its last byte raised, and "0" follows "/".
        keys = {"key": WATCHED.encode(), "range_end": WATCHED.replace("/", "0").encode()}
        await stream.write(peer.messages.WatchRequest(create_request=keys))
        assert (await stream.read()).created

        async def names():
            while True:
                for event in (await stream.read()).events:
                    yield event.kv.key.decode()

        return names()


class MusterSide:
    def __init__(self, cluster):
        self._keys = cluster.keys

    async def put(self, name):
        assert await self._keys.put_one(name, VALUE)

    async def get(self, name):
        assert (await self._keys.get_one(name)).value == VALUE

    async def watch(self):
        events = self._keys.events((await self._keys.watch()).revision, prefix=WATCHED)
        return (event.key.name async for event in events)


@asynccontextmanager
async def hearing(side):
    """Yield a queue that gets each watched name with the time at which it was heard."""
    names, heard = await side.watch(), asyncio.Queue()

    async def listen():
        async for name in names:
            heard.put_nowait((name, time.perf_counter()))

    async with in_background(listen):
        yield heard


async def watch_delays_ms(side):
    """Return the time from the start of each put until a watcher has its event."""
    delays_ms = []
    async with hearing(side) as heard:
        for id in fresh_ids(PUTS_A_ROUND):
            await asyncio.sleep(PAUSE_S)
            sent = time.perf_counter()
            await side.put(WATCHED + id)
            name, at = await heard.get()
            assert name == WATCHED + id
            delays_ms.append((at - sent) * 1000)
    return delays_ms


async def compare(sides):
    # A new store's log file is still growing, which makes each fsync dearer.
    for side in sides.values():
        await rate(side.put, fresh_ids(1000), 1)
    delays = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, side in sides.items():
            delays[name] += await watch_delays_ms(side)
    for label, summary in ("median", statistics.median), ("p99", lambda values: percentile(values, 0.99)):
        ours, etcd = summary(delays["ours"]), summary(delays["etcd"])
        yield Row(f"From a put to its watcher, {label}", "ms", ours, "etcd", etcd, 1, less_is_better=True)

    known = fresh_ids(30_000)
    for side in sides.values():
        await rate(side.put, known, IN_FLIGHT)
    for verb, names in ("put", lambda: fresh_ids(len(known))), ("get", lambda: known):
        calls = {name: getattr(side, verb) for name, side in sides.items()}
        rates = await alternate({name: lambda c=call, n=names: rate(c, n(), IN_FLIGHT) for name, call in calls.items()})
        yield Row(f"`keys.{verb}`, Python client", "/s", rates["ours"], "etcd", rates["etcd"], 5)


async def measure():
    with scratch() as folder, started(folder, "nodes", "jobs") as lab:
        async with peer.running(folder / "etcd") as etcd, lab.connect() as cluster:
            return [row async for row in compare({"etcd": EtcdSide(etcd), "ours": MusterSide(cluster)})]


def run():
    return asyncio.run(measure())
