"""The examples, run as their comments say."""

import asyncio
import os
import shutil
import subprocess
from pathlib import Path

import pytest

PARTS = "nodes", "jobs"
EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.mark.skipif(not (shutil.which("npm") or os.environ.get("CI")), reason="Node.js is not installed")
async def test_the_javascript_client_joins_heartbeats_wins_an_election_and_follows_a_watch(
    shared_lab, cluster, tmp_path
):
    folder = shutil.copytree(
        EXAMPLES / "javascript", tmp_path / "example", ignore=shutil.ignore_patterns("node_modules")
    )
    subprocess.run(["npm", "ci", "--silent", "--no-audit", "--prefer-offline"], cwd=folder, check=True)

    async with cluster.leases.hold("leader") as rival:
        example = await asyncio.create_subprocess_exec(
            "node", "elect.js", shared_lab.layout.admin_context, "js-1", "1", cwd=folder, stdout=subprocess.PIPE
        )
        assert await example.stdout.readline() == b"joined as js-1, incarnation 1\n"
        assert (await anext(cluster.nodes.heard("js-1"))).incarnation == 1
    elected = await example.stdout.readline()
    lease = (await cluster.leases.get(name="leader")).lease
    assert (elected, lease.holder) == (b"elected, with token %d\n" % lease.token, "js-1")
    assert lease.token > rival.token

    assert (await example.stdout.readline()).startswith(b"1 nodes at revision")
    added = await cluster.nodes.register(id="newcomer")
    assert await example.stdout.readline() == b"%d added newcomer\n" % added.revision
    assert await example.wait() == 0
    assert (await cluster.nodes.get(id="js-1")).node.cause == "unregistered"
