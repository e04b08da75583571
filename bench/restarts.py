"""From killing an instance's process until a watcher sees the instance running again."""

import os
import signal
import statistics
import time

import uvloop

from bench.report import Row
from bench.timing import scratch
from tests.lrp.farm import EXAMPLE, Farm, process, removed, settled
from tests.lrp.farm import run as shell

KILLS = 20


def run() -> list[Row]:
    with scratch() as folder, Farm.open(folder / "muster", quiet=True) as farm:
        return uvloop.run(_measure(farm))


async def _measure(farm):
    web = {
        "action": shell(f"GREETING=Hi exec python3 {EXAMPLE / 'server.py'}"),
        "ports": [8080],
        "check_definition": {"checks": [{"http_check": {"port": 8080, "path": "/health"}}]},
    }
    rows = []
    async with farm.connect() as cluster:
        for work, fields in ("A killed instance", {}), ("The killed example web server, with its check", web):
            # Each once, since a third crash waits by design.
            await cluster.lrps.desire(desired_lrp=process("victim", instances=KILLS, **fields))
            times = [await _kill(cluster, instance) for instance in await settled(cluster, "victim")]
            await removed(cluster, "victim")
            for name, figure in ("median", statistics.median(times)), ("worst", max(times)):
                rows.append(Row(f"{work}: running again, {name}", "ms", figure, goal=200, less_is_better=True))
    return rows


async def _kill(cluster, instance):
    revision = (await cluster.instances.watch()).revision
    began = time.perf_counter()
    os.kill(instance.pid, signal.SIGKILL)
    async for event in cluster.instances.events(revision, ids=[instance.id]):
        if event.instance.ready and event.instance.pid != instance.pid:
            return (time.perf_counter() - began) * 1000
    raise AssertionError("events do not end")
