"""How the benchmarks load a server, and the cluster that they load."""

import asyncio
import secrets
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.lab import Lab

ROUNDS = 5
IN_FLIGHT = 256
BATCH = 128


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="muster-bench-") as name:
        yield Path(name)


@contextmanager
def started(folder, *parts):
    """A cluster with its default settings, authentication included."""
    lab = Lab(folder / "muster")
    try:
        yield lab.start(*parts)
    finally:
        lab.kill(*lab.processes)


async def rate(call, items, in_flight):
    """Return how many items a second `await call(item)` gets through."""
    remaining = iter(items)

    async def work():
        for item in remaining:
            await call(item)

    began = time.perf_counter()
    await asyncio.gather(*(work() for _ in range(in_flight)))
    return len(items) / (time.perf_counter() - began)


async def alternate(sides):
    """Return each side's median over several rounds, taken in turn so that all meet the same machine."""
    figures = {name: [] for name in sides}
    for _ in range(ROUNDS):
        for name, measure in sides.items():
            figures[name].append(await measure())
            # Lets one side's background work end before the next is timed.
            await asyncio.sleep(0.3)
    return {name: statistics.median(values) for name, values in figures.items()}


def fresh_ids(count):
    return [secrets.token_hex(10) for _ in range(count)]


def in_batches(ids, size=BATCH):
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
