"""A command on two agents of this machine."""

import pytest

from tests.commands.workshop import attempts_of, finished, is_gone, submit

NAMES = "RANK WORLD_SIZE PET_NODE_RANK PET_NNODES PET_NPROC_PER_NODE "
NAMES += "MASTER_ADDR PET_MASTER_ADDR MASTER_PORT PET_MASTER_PORT"


@pytest.fixture
async def two_nodes(shop, cluster):
    if "agent-second" not in shop.processes:
        await shop.add_agent("second", "--local", "--address", "second.test")
        # Any mapping lets the admin's work go to every node, and a local agent runs it as itself.
        await cluster.users.update(id="admin", unix_account="nobody")


async def test_each_rank_is_told_where_to_meet_and_its_lines_are_labelled(shop, cluster, two_nodes):
    ran = shop.run("run", "--nodes", 2, "--", "sh", "-c", f"printf '%s ' $MUSTER_NODE_ID $(printenv {NAMES})")
    first, second = sorted(line.split() for line in ran.stdout.splitlines())
    address, port = (await cluster.nodes.get(id=first[1])).node.address, first[-1]
    assert {first[1], second[1]} == {"local", "second"}
    assert first[2:] == ["0", "2", "0", "2", "1", address, address, port, port]
    assert second[2:] == ["1", "2", "1", "2", "1", address, address, port, port]
    assert (first[0], second[0], int(port) > 1024, ran.returncode) == ("[0]", "[1]", True, 0)


async def test_one_ranks_failure_stops_the_others_and_is_the_jobs(cluster, two_nodes):
    job = await submit(cluster, "sh", "-c", "[ $RANK = 1 ] && exit 7; exec sleep 100", nodes=2)
    job = await finished(cluster, job)
    attempts = await attempts_of(cluster, job)
    assert (job.outcome.exit_code, job.reason) == (7, f"rank 1 on node {attempts[1].node_id} failed")
    assert (attempts[0].outcome.cause, is_gone(attempts[0].pid)) == ("cancelled", True)


async def test_more_nodes_than_there_are_is_refused_at_once(cluster, two_nodes):
    job = await finished(cluster, await submit(cluster, "true", nodes=3))
    assert "fewer than 3 nodes" in job.outcome.error.message
