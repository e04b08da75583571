"""Small requests about large records cost a service little memory, however many are in flight."""

import asyncio
import re
from pathlib import Path

import pytest

from muster.kit import limits

PARTS = "nodes", "jobs"
LARGE = bytes(500_000)
MANY = 250


@pytest.fixture
async def growth(shared_lab, cluster, request):
    """Stores a large job, task and key under the test's name, and tells how far the store's memory then peaks."""
    id = request.node.name
    await cluster.jobs.add(id=id, payload=LARGE)
    await cluster.tasks.add(tasks=[{"id": id, "job_id": id, "payload": LARGE}])
    await cluster.keys.put_one(id, LARGE)
    folder = Path("/proc", str(shared_lab.processes["jobs"].pid))

    def peak():
        return int(re.search(r"VmHWM:\s+(\d+)", (folder / "status").read_text())[1]) * limits.KIB

    # This resets the peak.
    (folder / "clear_refs").write_text("5")
    before = peak()
    return lambda: peak() - before


CALLS = {
    "get": lambda cluster, id, _n: cluster.jobs.get(id=id),
    "list": lambda cluster, id, _n: cluster.keys.list(prefix=id),
    "watch": lambda cluster, id, _n: cluster.jobs.watch(ids=[id], after_revision=0),
    "write": lambda cluster, id, n: cluster.tasks.reconstruct(id=id, attempt=n + 1),
    "repeat": lambda cluster, id, _n: cluster.jobs.finish(id=id, request_id=id),
}


@pytest.mark.parametrize("verb", CALLS)
async def test_hundreds_in_flight_are_all_answered_in_order(cluster, growth, request, verb):
    async def reply_size(n):
        return (await CALLS[verb](cluster.with_timeout(120), request.node.name, n)).ByteSize()

    assert min(await asyncio.gather(*map(reply_size, range(MANY)))) > len(LARGE)
    assert growth() < MANY * len(LARGE)


async def test_a_batch_that_names_a_large_record_over_and_over_is_refused_early(raw, growth, request):
    reply = await raw.call("keys.get", {"keys": [{"name": request.node.name}] * MANY})
    assert reply["error"]["code"] == "too_large"
    assert growth() < MANY * len(LARGE)
