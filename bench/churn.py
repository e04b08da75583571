"""S13: a million tasks are added and finished with short retention. Memory and files must level off unattended."""

import asyncio
import time

import psutil

from bench.report import Row
from bench.timing import in_batches, percentile, rate, scratch, started

TASKS = 1_000_000
BATCH = 500
SHORT_RETENTION = ["--keep.finished-count", "10000", "--keep.events-count", "50000"]
HEARTBEAT_S = 0.1


async def churn(cluster, job_id, numbers):
    """Add and finish a task for each number, and return how many a second that was."""

    async def add_and_finish(batch):
        ids = [f"task-{number}" for number in batch]
        added = await cluster.tasks.add(tasks=[{"id": id, "job_id": job_id, "payload": bytes(100)} for id in ids])
        finished = await cluster.tasks.finish(tasks=[{"id": id} for id in ids])
        assert not any(result.HasField("error") for result in (*added.results, *finished.results))

    return await rate(add_and_finish, in_batches(numbers, BATCH), 4) * BATCH


def file_bytes(lab):
    return sum(path.stat().st_size for path in lab.layout.folder("jobs").glob("jobs.db*"))


async def beat(cluster, node, delays_ms):
    while True:
        sent = time.perf_counter()
        await cluster.nodes.heartbeat(id=node.id, incarnation=node.incarnation)
        delays_ms.append((time.perf_counter() - sent) * 1000)
        await asyncio.sleep(HEARTBEAT_S)


async def measure():
    with scratch() as folder, started(folder, "nodes") as lab:
        store = psutil.Process(lab.start("jobs", options=SHORT_RETENTION).processes["jobs"].pid)
        async with lab.connect() as cluster:
            job_id, delays_ms = (await cluster.jobs.add()).job.id, []
            node = (await cluster.nodes.register(id="bench-node", ttl_ms=1000)).node
            beating = asyncio.create_task(beat(cluster, node, delays_ms))
            rates, memory, files = [], [], []
            for half in range(TASKS // 2), range(TASKS // 2, TASKS):
                rates.append(await churn(cluster, job_id, half))
                memory.append(store.memory_info().rss / 1e6)
                files.append(file_bytes(lab) / 1e6)
            beating.cancel()
            missed = (await cluster.nodes.watch(after_revision=0, kinds=["suspect", "dead"])).events
    return [
        Row("A million tasks added and finished", "/s", 2 / sum(1 / each for each in rates)),
        Row("Job store's memory after them", "MB", memory[1]),
        Row("Its growth over the second half", "%", max(0, 100 * (memory[1] / memory[0] - 1)), **_at_most(10)),
        Row("Job store's files after them", "MB", files[1]),
        Row("Their growth over the second half", "%", max(0, 100 * (files[1] / files[0] - 1)), **_at_most(10)),
        Row("A heartbeat meanwhile, p99", "ms", percentile(delays_ms, 0.99), **_at_most(100)),
        Row("Times that its node, with a TTL of 1 s, was suspect or dead", "times", len(missed), **_at_most(0)),
    ]


def _at_most(goal):
    return {"goal": goal, "less_is_better": True}


def run():
    return asyncio.run(measure())
