"""Tasks, actors, checkpoints, workers, errors and profiles through the bus."""

import asyncio
import base64
import json
import random

import pytest

from muster.errors import Forbidden, TooLarge
from muster.proto.actors_pb2 import Actor
from muster.proto.tasks_pb2 import Task
from tests.support.lab import eventually

PARTS = "nodes", "jobs"


@pytest.fixture
async def job(cluster):
    return (await cluster.jobs.add()).job.id


async def living(cluster, id):
    return {"node_id": id, "incarnation": (await cluster.nodes.register(id=id, ttl_ms=600_000)).node.incarnation}


async def race(raw, endpoint, body):
    return await asyncio.gather(*(raw.call(endpoint, body) for _ in range(8)))


def codes(replies):
    return sorted(reply.get("error", {}).get("code", "won") for reply in replies)


async def test_tasks_fail_alone_and_are_published_in_batches_without_payloads(raw, job):
    published = await raw.subscribe("muster.v1.events.tasks.batch")
    tasks = [{"id": "good", "job_id": job, "payload": "aGk="}, {"id": "", "job_id": job}, {"id": "t", "job_id": "none"}]

    assert codes((await raw.call("tasks.add", {"tasks": tasks}))["results"]) == ["invalid", "not_found", "won"]

    [event] = json.loads((await published.next_msg(5)).data)["events"]
    assert (event["id"], event["task"]["payload"], event["task"]["redacted"]) == ("good", "", True)
    found, unknown = (await raw.call("tasks.get", {"ids": ["good", "t"]}))["results"]
    assert (found["task"]["payload"], unknown["error"]["code"]) == ("aGk=", "not_found")


async def test_a_task_is_awaited_before_it_exists_and_its_lease_is_tracked_from_the_present(cluster, job):
    place = await living(cluster, "tracked")
    waiting, leases = asyncio.create_task(cluster.tasks.wait_for("later")), cluster.task_leases.track("later")
    assert await anext(leases) is None

    await cluster.tasks.add(tasks=[{"id": "later", "job_id": job}])
    assert (await waiting).job_id == job
    await cluster.task_leases.add(task_leases=[{"id": "later", **place}])

    assert await anext(leases) == await anext(cluster.task_leases.track("later")) is not None
    await cluster.tasks.finish(tasks=[{"id": "later"}])
    assert await anext(leases) is None


async def test_races_for_a_reconstruction_a_name_and_an_update_have_one_winner(cluster, raw, job):
    await cluster.tasks.add(tasks=[{"id": "lost", "job_id": job}])
    attempts = await race(raw, "tasks.reconstruct", {"id": "lost", "attempt": 1, **await living(cluster, "racer")})
    names = await race(raw, "actors.register", {"job_id": job, "name": "one", "namespace": "new"})
    shared = await race(raw, "actors.register", {"job_id": job, "name": "shared", "get_if_exists": True})
    actor = shared[0]["actor"]
    updates = await race(raw, "actors.update", {"id": actor["id"], "if_revision": actor["revision"], "address": "x"})

    assert codes(attempts) == codes(updates) == ["conflict"] * 7 + ["won"]
    assert codes(names) == ["already_exists"] * 7 + ["won"]
    assert [(reply["actor"], reply["created"]) for reply in shared] == [(actor, True)] + [(actor, False)] * 7


async def test_a_read_straight_after_a_jobs_finish_agrees_with_it(cluster, job):
    await cluster.tasks.add(tasks=[{"id": f"many-{number:04}", "job_id": job} for number in range(3000)])
    actor = (await cluster.actors.register(job_id=job, name="doomed")).actor

    await cluster.jobs.finish(id=job)

    assert (await cluster.tasks.get(ids=["many-2999"])).results[0].task.state == Task.CANCELLED
    assert (await cluster.actors.get(id=actor.id)).actor.state == Actor.DEAD
    assert not (await cluster.tasks.list(job_id=job, state="PENDING")).tasks


async def test_concurrent_checkpoints_never_overwrite_and_a_large_one_is_split(cluster, job):
    id = (await cluster.actors.register(job_id=job)).actor.id
    states = [b"", b"small", random.Random(1).randbytes(1_500_000), random.Random(2).randbytes(700_000)]

    saved = await asyncio.gather(*(cluster.checkpoints.save(id, state) for state in states))

    assert [await cluster.checkpoints.load(checkpoint.id) for checkpoint in saved] == states
    listed = (await cluster.checkpoints.list(actor_id=id)).checkpoints
    assert sorted(checkpoint.size for checkpoint in listed) == sorted(map(len, states))
    with pytest.raises(TooLarge, match="32 MiB"):
        await cluster.checkpoints.save(id, bytes(32 * 2**20 + 1))


async def test_profiles_become_a_chrome_trace(shared_lab, cluster, job):
    event = {"name": "load", "start_ms": 1_800_000_000_000.25, "end_ms": 1_800_000_000_002, "details": {"rows": "3"}}
    await cluster.profiles.add(job_id=job, node_id="n1", component="w1", events=[event])
    await cluster.profiles.add(job_id=(await cluster.jobs.add()).job.id, events=[event])

    span, *names = json.loads(shared_lab.run("trace", job).stdout)["traceEvents"]

    timing = {"ph": "X", "name": "load", "ts": 1_800_000_000_000_250, "dur": 1750}
    assert span == timing | {"pid": 1, "tid": 1, "args": {"rows": "3"}}
    assert [(name["name"], name["args"]["name"]) for name in names] == [("process_name", "n1"), ("thread_name", "w1")]


async def test_private_data_reaches_its_owner_and_no_other_member_or_subscriber(shared_lab, raw):
    published = await raw.subscribe("muster.v1.events.>")
    contexts = [await shared_lab.add_user(name) for name in ("ada", "bob")]
    async with shared_lab.connect(contexts[0]) as ada, shared_lab.connect(contexts[1]) as bob:
        secret, job = "sEcReT", (await ada.jobs.add()).job.id
        await ada.tasks.add(tasks=[{"id": "adas", "job_id": job, "payload": secret.encode()}])
        await ada.tasks.finish(tasks=[{"id": "adas", "failure": secret}])
        await ada.actors.register(id="adas", payload=secret.encode())
        checkpoint = await ada.checkpoints.save("adas", secret.encode())
        await ada.workers.register(id="adas", details={"password": secret})
        await ada.workers.fail(id="adas", failure=secret)
        await ada.errors.report(job_id=job, message=secret)
        await ada.profiles.add(job_id=job, events=[{"name": secret}])

        async def sightings(cluster):
            collections = cluster.tasks, cluster.actors, cluster.workers, cluster.errors, cluster.profiles
            replies = [await cluster.checkpoints.get(id=checkpoint.id)]
            for collection in collections:
                mine = {} if collection in (cluster.errors, cluster.profiles) else {"prefix": "adas"}
                replies += await collection.list(**mine), await collection.watch(after_revision=0, **mine)
            return {secret.encode() in reply.SerializeToString() for reply in replies}

        assert (await sightings(ada), await sightings(bob)) == ({True}, {False})
        with pytest.raises(Forbidden):
            await bob.checkpoints.load(checkpoint.id)
    subject = ""
    while "profiles" not in subject:
        message = await published.next_msg(5)
        subject = message.subject
        assert secret.encode() not in message.data
        assert base64.b64encode(secret.encode()) not in message.data


@pytest.mark.parametrize("is_down", [False, True], ids=["up", "down"])
async def test_a_nodes_end_reaches_every_record_whether_the_store_was(shared_lab, cluster, job, is_down):
    id = f"doomed-{is_down}"
    place = await living(cluster, id)
    await cluster.tasks.add(tasks=[{"id": f"{id}-{number}", "job_id": job, **place} for number in range(1200)])
    await cluster.leases.acquire(name=id, ttl_ms=600_000, **place)
    for max_restarts in 0, 1:
        await cluster.actors.register(id=f"{id}-{max_restarts}", job_id=job, max_restarts=max_restarts, **place)
    revision = (await cluster.workers.register(id=id, **place)).revision

    if is_down:
        shared_lab.kill("jobs")
    await cluster.nodes.unregister(id=id, incarnation=place["incarnation"])
    if is_down:
        shared_lab.start("jobs")

    async def nothing_is_left():
        return not (
            (await cluster.tasks.list(job_id=job, state="RUNNING")).tasks
            or (await cluster.leases.list(prefix=id)).leases
            or (await cluster.actors.list(job_id=job, state="ALIVE")).actors
            or (await cluster.workers.list(node_id=id, state="ALIVE")).workers
        )

    await eventually(nothing_is_left)
    assert [actor.state async for actor in cluster.actors.all(job_id=job)] == [Actor.DEAD, Actor.RESTARTING]
    assert [task.state async for task in cluster.tasks.all(job_id=job)] == [Task.PENDING] * 1200
    assert not (await cluster.workers.watch(after_revision=revision, kinds=["failed"])).events
    late = await cluster.tasks.finish(tasks=[{"id": f"{id}-0", **place}])
    assert late.results[0].error.code == "fenced"
