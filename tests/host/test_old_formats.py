"""Every later release must open what an earlier one saved.

`samples/` has a backup for each format of the store, and none is ever changed. Before a release with a new format, add
one with `python -m tests.host.test_old_formats`.
"""

import asyncio
import gzip
import tempfile
from pathlib import Path

import pytest

import muster
from muster.host.accounts import new_password
from muster.host.backups import back_up
from muster.kit.store import MIGRATIONS
from tests.commands.workshop import finished, submit
from tests.host.running import Up, succeeded
from tests.lrp.samples import FULL, as_json

NEWEST = len(MIGRATIONS) + 1


def sample(format):
    return Path(__file__).with_name("samples") / f"format-{format}.tar.gz"


async def fill(cluster):
    await cluster.users.add(name="ada", team="vision", password_hash=new_password()[1])
    await cluster.nodes.register(id="n", resources={"cpu": 4}, labels={"rack": "1"}, ttl_ms=86_400_000)
    await cluster.objects.add(locations=[{"object_id": "o", "node_id": "n", "incarnation": 1, "size": 7}])
    await cluster.keys.put_one("k", b"value")
    await cluster.jobs.add(id="j", payload=b"of the job")
    await cluster.tasks.add(tasks=[{"id": "t", "job_id": "j", "payload": b"of the task"}])
    await cluster.actors.register(id="a", job_id="j", name="counter", node_id="n", incarnation=1)
    await finished(cluster, await submit(cluster, "sh", "-c", "exit 3", id="command"))
    await cluster.plans.create(name="pool", step_ms=1000, capacity={"gpu": 8})
    await cluster.quotas.set(plan="pool", team="vision", limits={"peak": {"gpu": 5}})
    await cluster.reservations.add(id="b", plan="pool", user="ada")
    await cluster.lrps.desire(desired_lrp=FULL | {"instances": 0})


@pytest.mark.parametrize("format", range(1, NEWEST + 1))
async def test_a_backup_of_each_format_is_restored_and_served(up, format):
    succeeded(up.muster("restore", sample(format), "--data", up.layout.root))
    async with muster.connect(up.start("--no-agent").layout.admin_context) as cluster:
        assert (await cluster.users.get(id="ada")).user.team == "vision"
        assert (await cluster.nodes.get(id="n")).node.labels == {"rack": "1"}
        assert (await cluster.objects.get(ids=["o"])).objects[0].locations[0].size == 7
        assert (await cluster.keys.get_one("k")).value == b"value"
        assert (await cluster.jobs.get(id="j")).job.payload == b"of the job"
        assert [task.payload async for task in cluster.tasks.all()] == [b"of the task"]
        assert (await cluster.actors.get(name="counter")).actor.id == "a"
        assert (await cluster.jobs.get(id="command")).job.outcome.exit_code == 3
        assert (await cluster.plans.get(name="pool")).plan.capacity == {"gpu": 8}
        assert [quota.limits.peak async for quota in cluster.quotas.all()] == [{"gpu": 5}]
        assert as_json((await cluster.lrps.get(process_guid="full")).desired_lrp)["routes"] == FULL["routes"]


async def add_sample(folder):
    up = Up(folder)
    succeeded(up.muster("init", "--data", up.layout.root, "--node-id", "sample"))
    try:
        async with muster.connect(up.start().layout.admin_context) as cluster:
            await fill(cluster)
            await back_up(cluster, folder / "backup.tar", home=None)
    finally:
        up.close()
    with gzip.open(sample(NEWEST), "xb") as packed:
        packed.write((folder / "backup.tar").read_bytes())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(add_sample(Path(scratch)))
