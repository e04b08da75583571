"""Actors that Muster places, with a real planner, agent and processes."""

import os
import signal

import psutil
import pytest

from muster.errors import Forbidden
from muster.proto.actors_pb2 import Actor
from tests.commands.workshop import Workshop, is_gone
from tests.support.lab import LOCAL_NODE, eventually

SLEEPER = {"argv": ["sleep", "600"]}


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    with Workshop.open(tmp_path_factory.mktemp("cluster")) as shop:
        yield shop


async def until(cluster, id, **wanted):
    versions = (event.actor async for event in cluster.actors.events(0, ids=[id]))
    return await anext(actor async for actor in versions if all(getattr(actor, key) == wanted[key] for key in wanted))


async def test_an_actor_is_started_restarted_after_a_crash_and_stopped_with_its_job(cluster):
    job_id = (await cluster.jobs.add()).job.id
    await cluster.actors.create(id="x", job_id=job_id, command=SLEEPER, resources={"cpu": 0.1}, max_restarts=2)
    first = await until(cluster, "x", state=Actor.ALIVE)
    assert (first.node_id, psutil.Process(first.pid).environ()["MUSTER_ACTOR_ID"]) == (LOCAL_NODE, "x")

    os.kill(first.pid, signal.SIGKILL)
    second = await until(cluster, "x", state=Actor.ALIVE, restarts=1)
    await cluster.actors.kill(id="x", restart=True)
    third = await until(cluster, "x", state=Actor.ALIVE, restarts=2)
    assert (second.outcome.exit_code, is_gone(second.pid), is_gone(third.pid)) == (137, True, False)

    await cluster.jobs.finish(id=job_id)

    async def holds_nothing():
        return is_gone(third.pid) and not (await cluster.claims.list()).claims

    await eventually(holds_nothing)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"command": {"argv": ["true"]}}, "exited"),
        ({"command": {"argv": ["no-such-program"]}}, "failed_to_start"),
        ({"command": SLEEPER, "booking": "no-such-booking"}, "refused"),
    ],
)
async def test_an_actor_that_is_done_or_cannot_run_is_dead_and_says_why(cluster, fields, cause):
    id = (await cluster.actors.create(max_restarts=-1, **fields)).actor.id
    dead = await until(cluster, id, state=Actor.DEAD)
    assert (dead.cause, dead.restarts, bool(dead.outcome.error.message)) == (cause, 0, cause != "exited")


async def test_a_member_without_a_unix_account_is_told_so(shared_lab):
    async with shared_lab.connect(await shared_lab.add_user("ada")) as ada:
        with pytest.raises(Forbidden, match="Unix account"):
            await ada.actors.create(command=SLEEPER)
