"""S13, small. bench/churn.py does the same with a million tasks, and measures memory and files."""

import sqlite3
from contextlib import closing

import pytest

from bench.churn import churn
from muster.errors import TooOld
from tests.support.lab import eventually

TASKS, KEPT = 20_000, 100


async def test_s13_finished_tasks_leave_memory_and_disk_unattended(lab):
    lab.start("nodes").start("jobs", options=["--keep.finished-count", str(KEPT), "--keep.events-count", "1000"])
    async with lab.connect() as cluster, cluster.nodes.register_self(id="n", ttl_ms=10_000):
        job_id = (await cluster.jobs.add()).job.id
        await cluster.tasks.add(tasks=[{"id": "unfinished", "job_id": job_id}])

        await churn(cluster, job_id, range(TASKS))

        async def has_levelled_off():
            with closing(sqlite3.connect(f"file:{lab.layout.folder('jobs') / 'jobs.db'}?mode=ro", uri=True)) as store:
                [(used,)] = store.execute(
                    "select (page_count - freelist_count) * page_size"
                    " from pragma_page_count, pragma_freelist_count, pragma_page_size"
                )
            # The payloads alone, which the log holds three times over, took 100 bytes a task.
            return used < 50 * TASKS and len((await cluster.tasks.list()).tasks) == KEPT + 1

        await eventually(has_levelled_off)
        assert (await cluster.tasks.get(ids=["unfinished"])).results[0].HasField("task")
        with pytest.raises(TooOld):
            await cluster.tasks.watch(after_revision=0)
        assert not (await cluster.nodes.watch(after_revision=0, kinds=["suspect", "dead"])).events
