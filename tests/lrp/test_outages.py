"""Nodes that are cut off, rebooted or away, and a store that is lost. The node `edge` is the one that suffers."""

import asyncio
import os
import shutil
import signal

import psutil
import pytest

from muster.proto.claims_pb2 import Claim
from muster.proto.instances_pb2 import Instance
from muster.proto.nodes_pb2 import Node
from tests.commands.workshop import is_gone
from tests.lrp.cable import Cable
from tests.lrp.farm import SERVICES, Farm, instances, printed, process, run, settled, until
from tests.support.lab import eventually

pytestmark = pytest.mark.long


@pytest.fixture
def farm(tmp_path):
    with Farm.open(tmp_path / "cluster") as farm:
        yield farm


@pytest.fixture
async def cable(farm):
    async with Cable.to(farm.port) as cable:
        await farm.add_node("edge", "--ttl-ms", "3000", "--label", "edge=true", url=cable.url)
        yield cable


@pytest.fixture
async def cluster(farm, cable):
    async with farm.connect() as cluster:
        yield cluster


async def on_edge(cluster, document, **options):
    """Return a process's one instance, which starts on `edge` and may move."""
    await cluster.nodes.drain(id="local")
    await cluster.lrps.apply(desired_lrp=document, **options)
    await until(cluster, document["process_guid"], lambda it: it.node_id == "edge" and it.ready)
    (instance,) = await settled(cluster, document["process_guid"])
    await cluster.nodes.drain(id="local", undo=True)
    return instance


async def given_up(cluster):
    async def is_dead():
        return (await cluster.nodes.get(id="edge")).node.state == Node.DEAD

    await eventually(is_dead)


async def test_s19_cut_off_with_nowhere_else_to_go_it_keeps_its_pid_and_is_taken_back(cluster, cable):
    instance = await on_edge(cluster, process("p", placement_tags=["edge"]))
    cable.pull()
    await until(cluster, "p", lambda it: it.presence == Instance.SUSPECT and not it.ready)
    assert not is_gone(instance.pid)
    cable.plug()
    (back,) = await settled(cluster, "p")
    assert (back.id, back.pid, back.incarnation) == (instance.id, instance.pid, instance.incarnation + 1)

    async def holds_its_place_alone():
        claims = (await cluster.claims.list()).claims
        return [(it.id, it.node_id, it.state) for it in claims] == [(back.claim_id, "edge", Claim.GRANTED)]

    await eventually(holds_its_place_alone)


async def test_s19_cut_off_it_is_replaced_elsewhere_and_stopped_on_its_return(cluster, cable):
    instance = await on_edge(cluster, process("p"))
    cable.pull()
    replacement = await until(cluster, "p", lambda it: it.ready and it.node_id == "local")
    assert not is_gone(instance.pid)
    cable.plug()
    await eventually(lambda: is_gone(instance.pid))
    assert [it.pid for it in await settled(cluster, "p")] == [replacement.pid]


async def test_s19_at_most_one_has_gone_before_its_replacement_starts(cluster, cable, tmp_path):
    # It ignores SIGTERM, and says so if another copy still holds the lock.
    script = f"trap '' TERM; exec 9> {tmp_path}/lock; flock -n 9 && echo alone || echo twice; exec sleep 1000"
    instance = await on_edge(cluster, process("p", run(script)), muster={"at_most_one": True})
    cable.pull()
    replacement = await until(cluster, "p", lambda it: it.ready and it.node_id == "local")
    assert (await printed(cluster, replacement, "\n"), is_gone(instance.pid)) == ("alone\n", True)
    cable.plug()

    async def is_forgotten():
        return [it.node_id for it in (await cluster.placements.list()).placements] == ["local"]

    await eventually(is_forgotten)
    assert [it.pid for it in await settled(cluster, "p")] == [replacement.pid]


async def test_s19_rebooted_offline_it_starts_from_the_saved_document_unless_at_most_one(
    farm, cluster, cable, tmp_path
):
    def noting(name):
        return process(name, run(f"echo $$ >> {tmp_path}/{name}; exec sleep 1000"), placement_tags=["edge"])

    kept = await on_edge(cluster, noting("kept"))
    alone = await on_edge(cluster, noting("alone"), muster={"at_most_one": True})
    cable.pull()
    farm.reboot("edge", kept.pid, alone.pid)
    (pid,) = await eventually(lambda: (tmp_path / "kept").read_text().split()[1:])
    await given_up(cluster)
    assert len((tmp_path / "alone").read_text().split()) == 1
    cable.plug()
    assert [it.pid for it in await settled(cluster, "kept")] == [int(pid)]
    assert not is_gone((await settled(cluster, "alone"))[0].pid)


@pytest.mark.parametrize("is_given_up", [False, True])
async def test_a_node_that_was_away_during_an_update_and_a_removal_is_put_right(farm, cluster, cable, is_given_up):
    if not is_given_up:
        await farm.add_node("patient", "--ttl-ms", "600000", "--label", "patient=true")
    tags = {"placement_tags": ["edge" if is_given_up else "patient"]}
    for guid in "updated", "removed":
        await cluster.lrps.desire(desired_lrp=process(guid, **tags))
    old = [(await settled(cluster, guid))[0] for guid in ("updated", "removed")]
    farm.kill(old[0].node_id)
    await cluster.lrps.apply(desired_lrp=process("updated", run("echo new; exec sleep 1000"), **tags))
    await cluster.lrps.remove(process_guid="removed")
    if is_given_up:
        await given_up(cluster)
    farm.restart("lrp")
    assert not any(is_gone(it.pid) for it in old)
    await asyncio.to_thread(farm.start, old[0].node_id)
    await eventually(lambda: all(is_gone(it.pid) for it in old))
    assert await printed(cluster, (await settled(cluster, "updated"))[0], "\n") == "new\n"
    assert not await instances(cluster, "removed")


async def test_a_new_store_stops_nothing_adopts_what_is_desired_again_and_ends_the_rest_when_fresh(farm, cluster):
    wanted, forgotten = [await on_edge(cluster, process(guid)) for guid in ("wanted", "forgotten")]
    farm.kill("lrp")
    for path in farm.layout.folder("lrp").iterdir():
        if path != farm.layout.context("lrp"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    farm.start("lrp")
    for guid in "wanted", "forgotten":
        await until(cluster, guid, lambda it: it.orphan and it.ready)
    await cluster.lrps.desire(desired_lrp=process("wanted"))
    await until(cluster, "wanted", lambda it: not it.orphan)
    assert not is_gone(forgotten.pid)
    await farm.muster("fresh", "lab")
    await eventually(lambda: is_gone(forgotten.pid))
    assert [it.pid for it in await settled(cluster, "wanted")] == [wanted.pid]


@pytest.mark.parametrize("goes_back", [False, True])
async def test_a_restore_stops_no_instance_that_is_newer_than_its_backup(farm, tmp_path, goes_back):
    await asyncio.to_thread(farm.start, "objects", "jobs")
    old, new = process("p"), process("p", run("exec sleep 999"))
    async with farm.connect() as cluster:
        await cluster.lrps.apply(desired_lrp=old)
        (replaced,) = await settled(cluster, "p")
        await farm.muster("backup", tmp_path / "lab.tar")
        await cluster.lrps.apply(desired_lrp=new)
        await cluster.lrps.apply(desired_lrp=process("later"))
        (newer,), (later,) = await settled(cluster, "p"), await settled(cluster, "later")

        await farm.muster("restore", tmp_path / "lab.tar", "--data", tmp_path / "restored")
        farm.kill(*SERVICES)
        for service in SERVICES:
            for path in farm.layout.folder(service).glob(f"{service}.db*"):
                path.unlink()
            shutil.copy(tmp_path / "restored" / service / f"{service}.db", farm.layout.folder(service))
        await asyncio.to_thread(farm.start, *SERVICES)

        async def is_taken_back():
            found = await instances(cluster, "p")
            claimed = {it.id for it in (await cluster.claims.list()).claims}
            return [(it.pid, it.ready, it.presence, it.claim_id in claimed) for it in found] == [
                (newer.pid, True, 0, True)
            ]

        await eventually(is_taken_back)
        await until(cluster, "later", lambda it: it.orphan and it.pid == later.pid)
        assert await is_taken_back()
        await cluster.lrps.apply(desired_lrp=old if goes_back else new)
        (last,) = await settled(cluster, "p")
        assert (last.pid == newer.pid, is_gone(replaced.pid), is_gone(later.pid)) == (not goes_back, True, False)


async def test_a_crash_is_mended_with_no_cluster_and_a_killed_conductor_or_keeper_by_the_agent(farm, cluster, tmp_path):
    instance = await on_edge(cluster, process("p", run(f"echo $$ >> {tmp_path}/pids; exec sleep 1000")))
    farm.kill("edge", "planner", "lrp")
    os.kill(instance.pid, signal.SIGKILL)
    (pid,) = await eventually(lambda: (tmp_path / "pids").read_text().split()[1:])
    await cluster.nodes.drain(id="local")
    await asyncio.to_thread(farm.start, "edge", "planner", "lrp")
    last = await until(cluster, "p", lambda it: it.ready and it.pid == int(pid))
    for generations in 1, 2:
        psutil.Process(last.pid).parents()[generations - 1].kill()
        before, last = last, await until(cluster, "p", lambda it, before=last: it.ready and it.pid != before.pid)
        assert is_gone(before.pid)


async def test_an_instance_in_a_booking_starts_with_it_and_is_gone_at_its_end(cluster):
    stage = {"resources": {"memory_mb": 64}, "duration_ms": 8000}
    now_ms = (await cluster.nodes.get(id="edge")).node.registered_ms
    booked = await cluster.reservations.submit(id="b", deadline_ms=now_ms + 600_000, stages=[stage], earliest=True)
    (allocation,) = booked.reservation.allocations
    await cluster.lrps.desire(desired_lrp=process("p", memory_mb=64), muster={"booking": "b"})
    instance = await until(cluster, "p", lambda it: it.ready)
    assert (instance.node_id, instance.end_ms) == (allocation.node_id, allocation.end_ms)
    await eventually(lambda: is_gone(instance.pid))
    assert "muster.booking" in (await until(cluster, "p", lambda it: it.placement_error)).placement_error
