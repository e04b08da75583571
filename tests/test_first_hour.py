"""A runtime engineer's first steps, with a plain NATS client and the `muster` command."""

import asyncio
import json
import os
import signal
import subprocess
from contextlib import asynccontextmanager

import pytest

from tests.support.lab import MUSTER

PARTS = "nodes", "jobs"


@asynccontextmanager
async def watching(lab, *words):
    env = os.environ | {"MUSTER_CONTEXT": str(lab.layout.admin_context)}
    process = await asyncio.create_subprocess_exec(*MUSTER, "watch", *words, env=env, stdout=subprocess.PIPE)

    async def next_line():
        return (await process.stdout.readline()).decode().rstrip()

    try:
        yield next_line
    finally:
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 130


async def test_a_node_joins_with_no_sdk_and_bad_input_lists_every_faulty_field(raw):
    node = (await raw.call("nodes.register", b'{"id":"e1"}'))["node"]
    assert (node["incarnation"], node["state"], node["ttl_ms"], node["runs_work"]) == (1, "ALIVE", 15_000, False)
    refusal = await raw.call("nodes.register", {"ttl_ms": 5, "resources": {"gpu": -1}, "colour": "red"})
    assert sorted(refusal["error"]["fields"]) == ["colour", "id", "resources.gpu", "ttl_ms"]


async def test_watch_shows_a_snapshot_then_suspect_then_dead_with_its_cause(shared_lab, raw):
    async with watching(shared_lab, "nodes", "ids=quiet") as next_line:
        assert (await next_line()).startswith("0 nodes at revision ")
        await raw.call("nodes.register", {"id": "quiet", "ttl_ms": 1000})
        assert [(await next_line()).split()[1:] for _ in range(3)] == [
            ["added", "quiet", "state=ALIVE", "cause=registered"],
            ["suspect", "quiet", "state=SUSPECT", "cause=silent"],
            ["dead", "quiet", "state=DEAD", "cause=silent"],
        ]


async def test_a_watcher_resumes_from_its_revision_with_exactly_the_changes_since(shared_lab, cluster):
    async with watching(shared_lab, "jobs", "--json") as next_line:
        stopped_at = json.loads(await next_line())["revision"]
    for number in range(100):
        await cluster.jobs.add(id=f"j{number}")
    async with watching(shared_lab, "jobs", "--json", "--after", str(stopped_at)) as next_line:
        assert [json.loads(await next_line())["id"] for _ in range(100)] == [f"j{number}" for number in range(100)]
        await cluster.jobs.finish(id="j0")
        assert json.loads(await next_line())["kind"] == "finished"


async def test_any_collection_is_listed_and_read_and_users_text_stays_text(shared_lab, cluster):
    await cluster.nodes.register(id="odd\x1b[2J\nname", labels={"zone": "b"}, resources={"cpu": 0.5}, ttl_ms=600_000)
    await cluster.keys.put_one("a", b"1"), await cluster.keys.put_one("ab", b"2")
    for words in ["nodes"], ["list", "nodes", "labels.zone=b", "state=alive"]:
        assert any(line.startswith(r"odd\x1b[2J\nname ") for line in shared_lab.run(*words).stdout.splitlines())
    assert [key["name"] for key in json.loads(shared_lab.run("list", "keys", "--json").stdout)] == ["a", "ab"]
    assert json.loads(shared_lab.run("get", "keys", "a").stdout)["value"] == "MQ=="


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["list", "lease"], "Did you mean leases?"),
        (["list", "nodes", "stat=alive"], "did you mean state?"),
        (["get", "nodes", "e"], "there is no 'e' among the nodes"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cause(shared_lab, words, cause):
    result = shared_lab.run(*words)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
