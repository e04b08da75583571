"""Work outlives the agent and the services, and runs exactly once."""

import random
import signal

import psutil
import pytest

from muster.errors import Forbidden
from muster.proto.claims_pb2 import Claim
from muster.proto.jobs_pb2 import Job
from tests.commands.workshop import Workshop, finished, first_line, is_gone, output, started, submit, until
from tests.support.lab import eventually

GATED = "echo before; until [ -e go ]; do sleep .01; done; echo after; exit 5"


async def incarnation(cluster):
    return (await cluster.nodes.get(id="local")).node.incarnation


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
async def test_a_new_agent_adopts_what_still_runs_and_what_ended_meanwhile(shop, cluster, tmp_path, how):
    lasting = await started(cluster, await submit(cluster, "sleep", 100))
    ending = await started(cluster, await submit(cluster, "sh", "-c", GATED, directory=tmp_path))
    before = await incarnation(cluster)
    shop.kill("agent", how=how)
    (tmp_path / "go").touch()
    await eventually(lambda: is_gone(ending.pid))
    shop.start("agent")

    assert (await finished(cluster, ending)).outcome.exit_code == 5
    assert await output(cluster, ending) == b"before\nafter\n"
    assert await incarnation(cluster) == before
    assert not is_gone(lasting.pid)
    await cluster.jobs.finish(id=lasting.id)
    assert (await finished(cluster, lasting)).outcome.cause == "cancelled"


def test_an_attached_client_misses_nothing_when_everything_is_killed(shop, tmp_path):
    with shop.begin("run", "--dir", tmp_path, "--", "sh", "-c", GATED) as run:
        assert run.stdout.readline() == "before\n"
        parts = list(shop.processes)
        shop.kill(*parts)
        shop.start(*parts)
        (tmp_path / "go").touch()
        assert run.communicate()[0] == "after\n"
    assert run.returncode == 5


async def test_each_command_runs_once_whichever_part_is_killed_while_they_start(shop, cluster, tmp_path):
    jobs, chance = [], random.Random(2)
    for part in "jobs", "planner", "agent":
        batch = [await submit(cluster, "sh", "-c", "echo $MUSTER_JOB_ID >> ran", directory=tmp_path) for _ in range(8)]
        if part == "agent":
            await started(cluster, chance.choice(batch[:4]))
        shop.restart(part)
        jobs += batch
    for job in jobs:
        assert (await finished(cluster, job)).outcome.cause == "exited"
    assert sorted((tmp_path / "ran").read_text().split()) == sorted(job.id for job in jobs)

    async def no_claims():
        return not (await cluster.claims.list()).claims

    await eventually(no_claims)


async def test_without_the_planner_commands_wait_and_other_answers_are_as_ever(shop, cluster):
    stranger = await shop.add_user("stranger")
    shop.kill("planner")
    job = await submit(cluster, "true")
    async with shop.connect(stranger) as as_stranger:
        with pytest.raises(Forbidden):
            await submit(as_stranger, "true")
    shop.start("planner")
    assert (await finished(cluster, job)).outcome.cause == "exited"


async def test_a_killed_keeper_leaves_no_process_behind(cluster):
    job = await started(cluster, await submit(cluster, "sh", "-c", "setsid sleep 100 & echo $!; wait"))
    child = int(await first_line(cluster, job))
    psutil.Process(job.pid).parent().kill()
    assert (await finished(cluster, job)).outcome.cause == "node_lost"
    assert is_gone(job.pid)
    assert is_gone(child)


async def test_sigusr1_ends_all_work_and_says_so(shop, cluster):
    job = await started(cluster, await submit(cluster, "sleep", 100))
    keeper = psutil.Process(job.pid).ppid()
    assert shop.kill("agent", how=signal.SIGUSR1) == [0]
    assert is_gone(job.pid)
    assert is_gone(keeper)
    shop.start("agent")
    assert (await finished(cluster, job)).outcome.cause == "node_lost"


async def test_a_node_that_was_given_up_for_dead_rejoins_with_its_command(tmp_path):
    with Workshop.open(tmp_path / "cluster", "--ttl-ms", "2000") as shop:
        async with shop.connect() as cluster:
            job = await started(cluster, await submit(cluster, "sh", "-c", GATED, directory=tmp_path))
            before = await incarnation(cluster)
            with shop.frozen("agent"):
                await until(cluster, job, lambda job: job.state == Job.UNKNOWN)
            assert (await until(cluster, job, lambda job: job.state == Job.RUNNING)).pid == job.pid
            assert await incarnation(cluster) > before

            async def is_granted():
                return [claim.state for claim in (await cluster.claims.list()).claims] == [Claim.GRANTED]

            # Or its place could be booked over.
            await eventually(is_granted)
            (tmp_path / "go").touch()
            assert (await finished(cluster, job)).outcome.exit_code == 5


@pytest.mark.long
async def test_s12_each_task_runs_once_and_a_process_keeps_its_id_while_each_part_is_killed(shop, cluster, tmp_path):
    lasting = await started(cluster, await submit(cluster, "sleep", 1000))
    script = "echo $MUSTER_ARRAY_INDEX >> ran; sleep .05"
    sweep = await started(cluster, await submit(cluster, "sh", "-c", script, directory=tmp_path, array="1-600%3"))
    for part in "jobs", "planner", "agent", "nats", "nodes":
        shop.restart(part)
    assert (await finished(cluster, sweep)).tally.succeeded == 600
    assert sorted(map(int, (tmp_path / "ran").read_text().split())) == list(range(1, 601))
    assert ((await cluster.jobs.get(id=lasting.id)).job.pid, is_gone(lasting.pid)) == (lasting.pid, False)
    await cluster.jobs.finish(id=lasting.id)
