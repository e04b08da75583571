"""Durable writes on three control hosts, beside a three-member etcd."""

import asyncio
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace

import muster
from bench import etcd as peer
from bench.keys import EtcdSide, MusterSide
from bench.report import Row
from bench.timing import IN_FLIGHT, alternate, fresh_ids, rate, scratch
from muster.context import Context
from tests.host.trio import Trio

OPTIONS = "--verbose", "--no-agent"


@contextmanager
def three_hosts(folder):
    trio = Trio(folder)
    try:
        yield trio.init().start(options=OPTIONS)
    finally:
        trio.kill(*(host for host in trio.hosts if host.process and host.process.poll() is None))


async def quickest(sides):
    """Each side is measured through the server that serves it best, which is its leader's."""
    rates = [await rate(side.put, fresh_ids(2000), IN_FLIGHT) for side in sides * 2][len(sides) :]
    return sides[rates.index(max(rates))]


async def compare(sides):
    def writes(count, in_flight):
        return alternate({name: lambda it=it: rate(it.put, fresh_ids(count), in_flight) for name, it in sides.items()})

    rates = await writes(10_000, IN_FLIGHT)
    yield Row("`keys.put` on three hosts, Python client", "/s", rates["ours"], "etcd", rates["etcd"], 2)
    rates = await writes(200, 1)
    yield Row("The same, one at a time", "ms", 1000 / rates["ours"], "etcd", 1000 / rates["etcd"], less_is_better=True)


async def measure():
    with scratch() as folder, three_hosts(folder) as trio:
        admin = Context.read(trio.origin.admin_context)
        async with peer.members(folder / "etcd", 3) as members, AsyncExitStack() as stack:
            ours = [await stack.enter_async_context(muster.connect(replace(admin, url=url))) for url in admin.servers]
            sides = {
                "etcd": await quickest([*map(EtcdSide, members)]),
                "ours": await quickest([*map(MusterSide, ours)]),
            }
            return [row async for row in compare(sides)]


def run():
    return asyncio.run(measure())
