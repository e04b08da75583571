"""Trees in containers, on a real engine: Docker, or the one that MUSTER_TEST_ENGINE names."""

import os
import shutil
import subprocess

import psutil
import pytest

from muster.kit.clock import now_ms
from muster.proto.keeping_pb2 import Account, Deadline, Limits
from tests.agent.grove import has_printed, plant, printed, trees_in
from tests.support.lab import eventually

ENGINE = shutil.which(os.environ.get("MUSTER_TEST_ENGINE", "docker"))
IMAGE = os.environ.get("PYTHON_IMAGE", "python:3.13-slim")
pytestmark = [pytest.mark.docker, pytest.mark.skipif(not ENGINE, reason="there is no container engine")]


@pytest.fixture
async def trees(tmp_path):
    async with trees_in(tmp_path, ENGINE) as trees:
        yield trees
        started = {tree.launch.container.name for tree in trees}
    left = subprocess.run([ENGINE, "ps", "--all", "--format={{.Names}}"], capture_output=True, text=True, check=True)
    assert not started & set(left.stdout.split())


def contain(trees, script, image=IMAGE, mounts=(), **fields):
    return plant(trees, script, container={"image": image, "mounts": mounts}, **fields)


async def test_it_runs_as_its_owner_without_privileges_and_its_variables_never_reach_the_engines_client(trees):
    script = 'id -u; echo "$DOCKER_HOST"; grep CapBnd /proc/self/status; echo oh >&2; exit 7'
    environment = {"DOCKER_HOST": "a 'b' #c", "POEM": "two\nlines"}
    tree = contain(trees, script, account=Account(name="ada", uid=4242, gid=4242), environment=environment)
    assert (await tree.ended()).exit_code == 7
    assert printed(trees, tree).splitlines() == ["4242", "a 'b' #c", "CapBnd:\t0000000000000000"]
    note, said = printed(trees, tree, "stderr").splitlines()
    assert ("'POEM'" in note, said) == (True, "oh")


async def test_it_is_warned_signalled_and_killed(trees, tmp_path):
    script = """
    trap 'echo term' TERM; echo up
    until [ -e $MUSTER_STOP_FILE ]; do sleep .01; done; echo warned
    while :; do sleep .01; done"""
    tree = contain(trees, script, work_folder=str(tmp_path))
    await has_printed(trees, tree, "up")
    await eventually(lambda: ["sh", "-c", script] in [process.cmdline() for process in tree.processes()])
    for deadline, word in (Deadline(warn_ms=1), "warned"), (Deadline(term_ms=1, cause="evicted"), "term"):
        tree.end_by(deadline)
        await has_printed(trees, tree, word)
    tree.end_by(Deadline(kill_ms=now_ms()))
    assert (await tree.ended()).cause == "evicted"
    assert not psutil.pid_exists(tree.pid)


async def test_a_mounted_directory_may_have_any_name(trees, tmp_path):
    (folder := tmp_path / 'a,readonly "b"').mkdir()
    tree = contain(trees, "touch here", directory=str(folder), mounts=[{"source": str(folder), "target": str(folder)}])
    assert (await tree.ended()).exit_code == 0
    assert (folder / "here").exists()


async def test_memory_that_runs_out_is_the_cause(trees):
    tree = contain(trees, "python -c 'b\"x\" * 200_000_000'", limits=Limits(memory_mb=50))
    assert (await tree.ended()).cause == "out_of_memory"


async def test_a_terminal(trees):
    tree = contain(trees, "echo up; read line; echo got $line", terminal={"rows": 24, "columns": 80})
    await has_printed(trees, tree, "up")
    tree.type(b"hello\r")
    await tree.ended()
    assert "got hello" in printed(trees, tree)


async def test_a_faulty_image_is_named(trees):
    outcome = await contain(trees, "true", image="No/Such/Image").ended()
    assert (outcome.cause, "'No/Such/Image'" in outcome.error.message) == ("failed_to_start", True)


async def test_a_killed_keeper_leaves_no_container(trees):
    tree = contain(trees, "echo up; sleep 100")
    await has_printed(trees, tree, "up")
    await eventually(lambda: tree.pid)
    client = next(p for p in psutil.Process().children(recursive=True) if tree.launch.container.name in p.cmdline())
    client.parent().kill()
    assert (await tree.ended()).cause == "node_lost"
