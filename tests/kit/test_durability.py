"""Nothing acknowledged is lost, and nothing unsaved is seen."""

import asyncio
import json
import random
import resource
import signal
import sqlite3
from contextlib import closing
from itertools import count

import nats.errors
import pytest

from tests.support.lab import eventually


def with_id(request_id):
    return {"Muster-Request-Id": request_id}


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.long)])
async def test_killing_any_or_all_processes_during_writes_loses_no_acknowledged_write(lab, seed):
    parts = ["nats", "nodes", "objects", "jobs"]
    # With so few events kept, folding and trimming run all the time, and are killed too.
    lab.start(*parts, options=["--keep.events-count", "50"])
    chance, numbers = random.Random(seed), count()
    acknowledged = {"nodes": set(), "objects": set(), "jobs": set()}
    async with lab.connect(timeout_s=100) as cluster:
        await cluster.nodes.register(id="holder", ttl_ms=3_600_000)

        async def write(collection):
            while True:
                id = f"w{next(numbers)}"
                if collection == "objects":
                    added = await cluster.objects.add(
                        locations=[{"object_id": id, "node_id": "holder", "incarnation": 1}]
                    )
                    assert added.results[0].error.code in ("", "unavailable")
                    if added.results[0].error.code:
                        continue
                elif collection == "nodes":
                    # A repeat that was taken for a new request would make a second incarnation.
                    assert (await cluster.nodes.register(id=id, ttl_ms=3_600_000)).node.incarnation == 1
                else:
                    await cluster.jobs.add(id=id)
                acknowledged[collection].add(id)
                await asyncio.sleep(0.002)

        async with asyncio.TaskGroup() as group:
            writers = [group.create_task(write(collection)) for collection in acknowledged for _ in range(4)]
            for victims in [*([part] for part in chance.sample(parts, 2)), parts, []]:
                before = {name: len(ids) for name, ids in acknowledged.items()}
                await eventually(lambda: all(len(acknowledged[name]) > before[name] + 20 for name in before))  # noqa: B023
                await asyncio.sleep(chance.uniform(0, 0.3))
                await asyncio.to_thread(lab.restart, *victims)
            for writer in writers:
                writer.cancel()

        lab.restart(*parts)
        for collection, ids in acknowledged.items():
            assert ids <= {record.id async for record in getattr(cluster, collection).all()}


async def test_a_lost_reply_is_given_again_after_a_restart_with_one_record_and_one_event(lab):
    """Scenario S17."""
    lab.start("nodes")
    async with lab.raw() as raw:
        first = await raw.call("nodes.register", {"id": "n", "labels": {"a": "1", "b": "2"}}, with_id("once"))
        await raw.call("nodes.register", {"id": "other"})
        lab.restart("nodes")
        again = await raw.call("nodes.register", b'{"labels": {"b": "2", "a": "1"}, "id": "n"}', with_id("once"))
        changed = await raw.call("nodes.register", {"id": "m"}, with_id("once"))
        events = await raw.call("nodes.watch", {"after_revision": 0})
    assert again == first
    assert changed["error"]["code"] == "conflict"
    assert [event["id"] for event in events["events"]] == ["n", "other"]


async def test_a_request_id_belongs_to_its_caller_and_subject_and_a_refusal_does_not_use_it_up(lab):
    lab.start("nodes", "jobs")
    async with lab.raw() as admin, lab.raw(await lab.add_user("ada")) as ada:
        assert (await admin.call("jobs.finish", {"id": "mine"}, with_id("1")))["error"]["code"] == "not_found"
        assert (await admin.call("jobs.add", {"id": "mine"}, with_id("1")))["job"]["user"] == "admin"
        assert (await ada.call("jobs.add", {"id": "hers"}, with_id("1")))["job"]["user"] == "ada"
        assert (await admin.call("jobs.finish", {"id": "mine"}, with_id("1")))["job"]["state"] == "FINISHED"


@pytest.mark.parametrize("was_slow", [False, True], ids=["on a quick disk", "on a slow disk"])
async def test_no_reply_read_repeat_refusal_or_event_comes_before_the_fsync(lab, disk, was_slow):
    lab.start("nodes", env=disk.env)
    async with lab.raw() as raw:
        earlier = raw.call("nodes.register", {"id": "earlier"})
        await (disk.prove_slow(earlier) if was_slow else earlier)
        published = await raw.subscribe("muster.v1.events.nodes.n")
        now = (await raw.call("nodes.watch"))["revision"]
        disk.hold()
        write = asyncio.create_task(raw.call("nodes.register", {"id": "n"}, with_id("1")))
        await disk.is_held()
        dependants = [
            raw.call("nodes.register", {"id": "n"}, with_id("1")),
            raw.call("nodes.get", {"id": "n"}),
            raw.call("nodes.heartbeat", {"id": "n", "incarnation": 7}),
            raw.call("nodes.watch", {"after_revision": now, "wait_ms": 9000}),
            published.next_msg(10),
        ]
        done, waiting = await asyncio.wait([write, *map(asyncio.create_task, dependants)], timeout=0.5)
        assert not done
        disk.mend()
        await asyncio.gather(*waiting)
    assert write.result()["node"]["incarnation"] == 1


async def test_what_was_decided_during_a_commit_shares_the_next(lab, disk):
    lab.start("nodes", env=disk.env)
    async with lab.raw() as raw:
        await disk.prove_slow(raw.call("nodes.register", {"id": "earlier"}))
        before = (await raw.call("nodes.list"))["revision"]
        disk.hold()
        writes = [asyncio.create_task(raw.call("nodes.register", {"id": "first"}))]
        await disk.is_held()
        writes += (asyncio.create_task(raw.call("nodes.register", {"id": f"n{number}"})) for number in range(300))
        await eventually(lambda: has_taken(raw, "nodes", "register", 302))
        disk.mend()
        assert all("node" in reply for reply in await asyncio.gather(*writes))
    with closing(sqlite3.connect(f"file:{lab.layout.folder('nodes')}/nodes.db?mode=ro", uri=True)) as store:
        assert store.execute("SELECT count(*) FROM log WHERE revision > ?", [before]).fetchone() == (2,)


async def has_taken(raw, service, verb, requests):
    stats = json.loads((await raw.nats.request(f"$SRV.STATS.muster-{service}", timeout=10)).data)
    [endpoint] = (found for found in stats["endpoints"] if found["subject"] == f"muster.v1.{service}.{verb}")
    return endpoint["num_requests"] >= requests


async def test_a_caller_gets_busy_past_its_limit_and_others_do_not(lab, disk):
    lab.start("nodes", "jobs", env=disk.env)
    async with lab.raw() as admin, lab.raw(await lab.add_user("ada")) as ada:
        await disk.prove_slow(ada.call("jobs.add"))
        disk.hold()
        flood = [asyncio.create_task(ada.call("jobs.add", {"payload": "A" * 600_000}, timeout=60)) for _ in range(60)]
        await eventually(lambda: has_taken(admin, "jobs", "add", 61))
        polite = asyncio.create_task(admin.call("jobs.add", timeout=60))
        await eventually(lambda: has_taken(admin, "jobs", "add", 62))
        disk.mend()
        codes = [reply.get("error", {}).get("code") for reply in await asyncio.gather(*flood)]
        assert "job" in await polite
    assert codes == [None] * 55 + ["busy"] * 5


@pytest.mark.parametrize("fault", ["fsync fails", "the disk is full"])
async def test_a_failed_write_is_never_acknowledged_and_the_service_exits_to_recover(lab, disk, fault):
    lab.start("nodes", env=disk.env)
    async with lab.raw() as raw:
        kept = await raw.call("nodes.register", {"id": "kept"})
        if fault == "fsync fails":
            disk.fail()
        else:
            resource.prlimit(lab.processes["nodes"].pid, resource.RLIMIT_FSIZE, (4096, 4096))
        doubtful = asyncio.create_task(raw.call("nodes.register", {"id": "doubtful"}, with_id("1"), timeout=1))
        assert await asyncio.to_thread(lab.processes.pop("nodes").wait, 30) == 1
        with pytest.raises(nats.errors.TimeoutError):
            await doubtful
        assert "nodes.db failed" in lab.log("nodes")
        assert "Traceback" not in lab.log("nodes")

        disk.mend()
        lab.start("nodes")
        # The write may or may not have reached the disk. Either way its repeat makes one incarnation.
        repeat = await raw.call("nodes.register", {"id": "doubtful"}, with_id("1"))
        assert (repeat["node"]["incarnation"], repeat["revision"]) == (1, kept["revision"] + 1)
        assert "node" in await raw.call("nodes.get", {"id": "kept"})


async def test_a_stopping_service_answers_what_it_has_taken(lab):
    lab.start("nodes")
    async with lab.raw() as raw:
        watch = asyncio.create_task(raw.call("nodes.watch", {"wait_ms": 60_000}))
        await eventually(lambda: has_taken(raw, "nodes", "watch", 1))
        assert await asyncio.to_thread(lab.kill, "nodes", how=signal.SIGTERM) == [0]
        assert (await watch)["error"]["code"] == "unavailable"


def refusal_to_start(lab):
    result = lab.run("serve", "nodes", "--data", lab.layout.root, timeout=30)
    assert result.returncode == 1
    [sentence] = result.stderr.splitlines()
    return sentence


def test_a_second_process_is_locked_out_of_a_store(lab):
    lab.start("nodes")
    assert f"nodes.db is locked, in use by process {lab.processes['nodes'].pid}" in refusal_to_start(lab)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        pytest.param("PRAGMA user_version = 99", "has format 99, newer than", id="newer"),
        pytest.param("CREATE TABLE theirs (x)", "is another program's database", id="foreign"),
        pytest.param(None, "file is not a database", id="corrupt"),
    ],
)
def test_a_store_that_cannot_be_read_is_refused_and_left_untouched(lab, statement, cause):
    path = lab.layout.folder("nodes") / "nodes.db"
    if statement:
        with closing(sqlite3.connect(path)) as store:
            store.execute(statement)
    else:
        path.write_bytes(b"not SQLite" * 100)
    before = path.read_bytes()
    assert cause in refusal_to_start(lab)
    assert path.read_bytes() == before


@pytest.mark.parametrize("cause", ["a record cannot be read", "database disk image is malformed"])
async def test_a_store_that_is_damaged_within_is_refused_and_left_untouched(lab, cause):
    async with lab.start("nodes").connect() as cluster:
        await cluster.nodes.register(id="n")
    lab.kill("nodes")
    path = lab.layout.store("nodes")
    with closing(sqlite3.connect(path, isolation_level=None)) as store:
        store.execute("UPDATE log SET changes = x'ffff'")
    if "malformed" in cause:
        path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xff"))
    before, refusal = path.read_bytes(), refusal_to_start(lab)
    assert cause in refusal
    assert str(path) in refusal
    assert path.read_bytes() == before
