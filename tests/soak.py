"""`make soak`: `muster up` under steady churn. Its memory, descriptors and files must level off."""

import argparse
import asyncio
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import muster
from muster.client.background import in_background
from tests.commands.workshop import finished, submit
from tests.host.running import Up
from tests.lrp.samples import web

# Low enough to be reached early in the run. Request ids are kept for ten minutes regardless.
RETENTION = "--keep.finished-count=50", "--keep.events-count=1000"
SAMPLES = 60
# How far the last sixth of the run may lie above the sixth that follows the middle: a share, and an amount.
TOLERANCE, SLACK = 1.05, {"MB": 2, "descriptors": 5, "files": 20}
# The agent keeps the output of the last 20,000 runs, which is more than a soak makes. It is shown, but not judged.
BELOW_ITS_LIMIT = "agent/"


async def churn_records(context, id):
    """Each round has a connection of its own, as each use of the `muster` command has."""
    async with muster.connect(context) as cluster, cluster.nodes.register_self(id=id) as me:
        place = {"node_id": id, "incarnation": me.incarnation}
        await cluster.objects.add(locations=[{"object_id": f"{id}-{number}", **place} for number in range(20)])
        await cluster.jobs.add(id=id)
        await cluster.tasks.add(tasks=[{"id": id, "job_id": id, "payload": bytes(100)}])
        await cluster.actors.register(job_id=id, name=id, **place)
        async with cluster.leases.hold(id) as held:
            await cluster.keys.put_one(id, bytes(1000), lease_token=held.token)
        await cluster.jobs.finish(id=id)
        stages = [{"resources": {"cpu": 0.1}, "duration_ms": 60_000}]
        start_ms = int(time.time() * 1000) + 3_600_000
        await cluster.reservations.submit(id=id, arrival_ms=start_ms, deadline_ms=start_ms + 600_000, stages=stages)
        await cluster.reservations.delete(id=id)


async def churn_processes(context, id):
    async with muster.connect(context) as cluster:
        action = {"run": {"path": "sleep", "args": ["100"], "user": "nobody"}}
        await cluster.lrps.desire(desired_lrp=web(process_guid=id, instances=1, action=action))
        assert (await finished(cluster, await submit(cluster, "sleep", 1))).outcome.exit_code == 0
        await cluster.lrps.remove(process_guid=id)


async def repeat(churn, context, pause_s):
    for number in count():
        await churn(context, f"{churn.__name__}-{number}")
        await asyncio.sleep(pause_s)


def sample(up, parts):
    figures = {}
    for name, process in parts.items():
        figures[name, "MB"] = process.memory_info().rss / 1e6
        figures[name, "descriptors"] = process.num_fds()
    for folder in up.layout.root.iterdir():
        sizes = []
        for path in folder.rglob("*"):
            with suppress(FileNotFoundError):
                sizes.append(path.lstat().st_size)
        figures[f"{folder.name}/", "files"], figures[f"{folder.name}/", "MB"] = len(sizes), sum(sizes) / 1e6
    return figures


async def soak(up, minutes):
    context, parts, samples = up.layout.admin_context, up.parts(), []
    duties = partial(repeat, churn_records, context, 0.2), partial(repeat, churn_processes, context, 2)
    async with in_background(*duties):
        for _ in range(SAMPLES):
            await asyncio.sleep(60 * minutes / SAMPLES)
            samples.append(sample(up, parts))
    return samples


def report(samples):
    """Print the median of each sixth of the run, and return what still grows."""
    growing, sixth = [], SAMPLES // 6
    for what, unit in sorted(samples[-1]):
        series = [figures.get((what, unit), 0) for figures in samples]
        medians = [median(series[start : start + sixth]) for start in range(0, SAMPLES, sixth)]
        print(f"{what:12} {unit:12}", *(f"{figure:8.1f}" for figure in medians))
        if what != BELOW_ITS_LIMIT and medians[5] > medians[3] * TOLERANCE + SLACK[unit]:
            growing.append(f"{unit} of {what}")
    return growing


def main():
    parser = argparse.ArgumentParser("make soak ARGS=...")
    parser.add_argument("--minutes", type=float, default=30)
    minutes = parser.parse_args().minutes
    with tempfile.TemporaryDirectory(prefix="muster-soak-") as folder:
        up = Up(Path(folder))
        try:
            samples = asyncio.run(soak(up.start(*RETENTION), minutes))
        finally:
            up.close()
    if growing := report(samples):
        sys.exit(f"Still growing: {', '.join(growing)}")


if __name__ == "__main__":
    main()
