"""How soon a command starts and its output is seen, and how fast an array runs and a log is read."""

import asyncio
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, redirect_stdout
from functools import partial

import psutil

from bench.report import Row
from bench.timing import percentile, scratch
from muster.runs import is_success
from tests.commands.workshop import Workshop, output, submit

STARTS, LINES, TASKS, ROUNDS = 100, 100, 10_000, 2
LOG_BYTES = 1000**3


async def ended(cluster, job):
    """By a watch, since polling would take CPU from what is timed."""
    reply = await cluster.jobs.get(id=job.id)
    job = reply.job
    if not job.finished_ms:
        job = (await anext(cluster.jobs.events(reply.revision, ids=[job.id], kinds=["finished"]))).job
    assert is_success(job.outcome)
    return job


async def starts(cluster):
    """From before the request to the program's own reading of the clock."""
    delays_ms = []
    for _ in range(STARTS):
        sent_ns = time.time_ns()
        job = await ended(cluster, await submit(cluster, "date", "+%s%N", environment=dict(os.environ)))
        delays_ms.append((int(await output(cluster, job)) - sent_ns) / 1e6)
        await asyncio.sleep(0.03)
    return [
        Row("Submit to process start, median", "ms", statistics.median(delays_ms), goal=30, less_is_better=True),
        Row("Submit to process start, p99", "ms", percentile(delays_ms, 0.99), less_is_better=True),
    ]


async def array(shop, tasks, rounds):
    """Both as whole commands, in turn."""
    ours, theirs = [], []
    for _ in range(rounds):
        began = time.perf_counter()
        subprocess.run(f"seq {tasks} | xargs -n1 -P{len(os.sched_getaffinity(0))} true", shell=True, check=True)
        theirs.append(time.perf_counter() - began)
        began = time.perf_counter()
        ran = shop.run("run", "--array", f"1-{tasks}", "--name", "bench", "--", "true")
        ours.append(time.perf_counter() - began)
        assert ran.returncode == 0, ran.stderr
    async with shop.connect() as cluster:
        assert sum([job.tally.succeeded == tasks async for job in cluster.jobs.all()]) == rounds
    medians = statistics.median(ours), "xargs -P", statistics.median(theirs)
    return [Row(f"An array of {tasks:,} `true`", "s", *medians, goal=0.5, less_is_better=True)]


async def followed_lines(shop, cluster):
    script = f"import time\nfor _ in range({LINES} + 40): print(time.time_ns(), flush=True); time.sleep(0.037)"
    job = await submit(cluster, sys.executable, "-c", script)
    with shop.begin("logs", "-f", job.id) as logs:
        # The first were printed before anyone followed.
        delays_ms = [(time.time_ns() - int(line)) / 1e6 for line in logs.stdout][-LINES:]
    assert len(delays_ms) == LINES
    return [
        Row("A line to `muster logs -f`, median", "ms", statistics.median(delays_ms), less_is_better=True),
        Row("A line to `muster logs -f`, p99", "ms", percentile(delays_ms, 0.99), goal=50, less_is_better=True),
    ]


async def large_log(shop, cluster):
    job = await ended(cluster, await submit(cluster, "sh", "-c", f"yes 123456789 | head -c {LOG_BYTES}"))
    began, peak = time.perf_counter(), 0
    with (
        shop.begin("logs", job.id) as logs,
        subprocess.Popen(["wc", "-lc"], stdin=logs.stdout, stdout=subprocess.PIPE) as counter,
    ):
        while counter.poll() is None:
            peak = max(peak, psutil.Process(logs.pid).memory_info().rss)
            time.sleep(0.02)
        took_s = time.perf_counter() - began
        assert [*map(int, counter.stdout.read().split())] == [LOG_BYTES // 10, LOG_BYTES]
    return [
        Row("A 1 GB log through `muster logs`", "MB/s", LOG_BYTES / 1e6 / took_s, goal=200),
        Row("Its peak memory", "MB", peak / 1e6, less_is_better=True),
    ]


async def connected(shop, work):
    async with shop.connect() as cluster:
        return await work(cluster)


def run():
    with scratch() as folder, ExitStack() as stack:
        shop = stack.enter_context(Workshop.open(folder / "muster", "--keep-output-mb", "8192"))
        for work in starts, partial(followed_lines, shop), partial(large_log, shop):
            yield from asyncio.run(connected(shop, work))
        yield from asyncio.run(array(shop, TASKS, ROUNDS))
        # A workshop prints its logs as it closes.
        with redirect_stdout(None):
            stack.close()
