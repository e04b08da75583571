"""Time, the network and the disks, all decided by one seed. The kit and the services run on them unchanged."""

import asyncio
import hashlib
import random
import re
import selectors
import sqlite3
from contextlib import ExitStack, asynccontextmanager, contextmanager
from importlib.resources import files
from itertools import count
from unittest.mock import patch

from muster.client import Cluster
from muster.client.link import Link
from muster.kit.bus import Bus
from muster.kit.store import Store

_EPOCH_S = 1_800_000_000
_NO_RESPONDERS = b"NATS/1.0 503\r\n\r\n"


class _InOrder:
    """Hashed by age and not by address, so that a set of these goes in the same order in each run."""

    def __init__(self, *arguments, loop, **options):
        self._age = next(loop.ages)
        super().__init__(*arguments, loop=loop, **options)

    def __hash__(self):
        return self._age


class _Future(_InOrder, asyncio.Future):
    pass


class _Task(_InOrder, asyncio.Task):
    pass


class Loop(asyncio.SelectorEventLoop):
    """Where it would wait, its clock jumps instead. `after_step` is called between one turn and the next."""

    def __init__(self):
        self.now_s, self.ages, self.after_step = 0.0, count(), lambda: None
        selector = selectors.SelectSelector()
        selector.select = self._skip
        super().__init__(selector)
        self.set_task_factory(lambda loop, work, **options: _Task(work, loop=loop, **options))

    def time(self):
        return self.now_s

    def create_future(self):
        return _Future(loop=self)

    def _skip(self, timeout_s):
        self.after_step()
        self.now_s += timeout_s
        return []


@contextmanager
def seeded(seed):
    """Yield a loop, and make every clock and every random number follow from it and the seed."""
    loop = Loop()
    random.seed(seed)
    stand_ins = {
        "time.time": lambda: _EPOCH_S + loop.now_s,
        "time.time_ns": lambda: _EPOCH_S * 10**9 + int(loop.now_s * 1e9),
        "time.monotonic": loop.time,
        "time.monotonic_ns": lambda: int(loop.now_s * 1e9),
        "secrets.token_bytes": random.randbytes,
    }
    with ExitStack() as stack:
        for name, stand_in in stand_ins.items():
            stack.enter_context(patch(name, stand_in))
        yield loop


class Network:
    """Drops, repeats and delays messages. Each has a delay of its own, which also reorders them."""

    def __init__(self):
        self.unreliability = 0.0
        self.messages = 0
        # Of every message's subject and time. Two runs with one seed end with the same.
        self.trace = hashlib.sha256()
        self.subscriptions = {}
        self.numbers = count()

    async def connect(self, caller, timeout_s=30):
        bus = _Connection(self)
        await bus.listen({f"{bus.inbox}*": bus._on_answer})
        return Cluster(await Link.over(bus, f"rpc.{caller.account}.", timeout_s))

    @asynccontextmanager
    async def connected(self, caller, timeout_s=30):
        cluster = await self.connect(caller, timeout_s)
        try:
            yield cluster
        finally:
            cluster.bus.cut()

    def carry(self, subject, reply_to, headers, body):
        loop = asyncio.get_running_loop()
        self.messages += 1
        self.trace.update(b"%b %f" % (subject, loop.time()))
        for _ in range(1 + self._strikes() - self._strikes()):
            delay_s = random.expovariate(2 if self._strikes() else 1000)
            loop.call_later(delay_s, self._deliver, subject, reply_to, headers or None, body)

    def _strikes(self):
        return random.random() < self.unreliability

    def _deliver(self, subject, reply_to, headers, body):
        # The services and the clients subscribe with no other wildcards than these.
        patterns = {subject, re.sub(rb"^rpc\.[^.]+", b"rpc.*", subject), subject.rpartition(b".")[0] + b".*"}
        handlers = [handler for pattern in patterns for handler in self.subscriptions.get(pattern, {}).values()]
        for handler in handlers:
            handler(subject, reply_to, headers, body)
        if reply_to and not handlers:
            self.carry(reply_to, b"", _NO_RESPONDERS, b"")


class _Connection(Bus):
    is_connected = True

    def __init__(self, network):
        super().__init__(None)
        self.inbox = f"inbox{next(network.numbers)}."
        self._network, self._inbox = network, self.inbox.encode()
        self._patterns = {}

    def cut(self):
        self.is_connected = False
        for id in list(self._patterns):
            del self._network.subscriptions[self._patterns.pop(id)][id]

    async def listen(self, handlers):
        ids = [next(self._network.numbers) for _ in handlers]
        for id, (pattern, handler) in zip(ids, handlers.items(), strict=True):
            self._patterns[id] = pattern.encode()
            self._network.subscriptions.setdefault(pattern.encode(), {})[id] = handler
        return ids

    def send(self, subject, body, headers=b"", reply_to=b""):
        if self.is_connected:
            self._network.carry(subject, reply_to, headers, body)


class Disk:
    """A real SQLite database in memory. A write takes a while, and a crash may come before or after it is done."""

    def __init__(self):
        self._database = sqlite3.connect(":memory:", isolation_level=None)
        self._database.executescript(files("muster.kit").joinpath("store.sql").read_text())

    def open(self, folder):
        return Store(folder / "store.db", self._database, self, self)

    async def execute_fetchall(self, sql, parameters=()):
        if sql.startswith("SELECT"):
            await asyncio.sleep(0)
            return self._database.execute(sql, parameters).fetchall()
        await asyncio.sleep(random.expovariate(50))
        self._database.execute(sql, parameters)
        await asyncio.sleep(random.expovariate(50))
        return []
