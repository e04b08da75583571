"""Keepers, with real processes."""

import os
import sys
from pathlib import Path

import psutil
import pytest

from muster.kit.clock import now_ms
from muster.proto.keeping_pb2 import Deadline, Launch, Limits, Order
from muster_agent.keeping.cgroups import Hierarchy
from tests.agent.grove import has_printed, plant, printed, trees_in
from tests.commands.workshop import is_gone
from tests.support.lab import eventually

with_cgroups = pytest.mark.skipif(Hierarchy.find().isolation == "none", reason="we may make no memory cgroup here")


@pytest.fixture
async def trees(tmp_path):
    async with trees_in(tmp_path) as trees:
        yield trees


async def test_the_stop_file_comes_before_any_signal_and_goes_if_the_end_is_put_off(trees, tmp_path):
    script = """
    until [ -e $MUSTER_STOP_FILE ]; do sleep .01; done; echo warned
    while [ -e $MUSTER_STOP_FILE ]; do sleep .01; done; echo relieved"""
    (work := tmp_path / "work").mkdir()
    tree = plant(trees, script, deadline=Deadline(warn_ms=1, kill_ms=now_ms() + 100_000), work_folder=str(work))
    await has_printed(trees, tree, "warned")
    tree.end_by(Deadline())
    assert (await tree.ended()).cause == "exited"
    assert not list(work.iterdir())


async def test_at_most_one_work_needs_a_lease_and_ends_with_it_though_no_agent_speaks(trees):
    assert not trees.may_start(Launch(at_most_one=True))
    trees.renew(0, 100_000)
    assert trees.may_start(Launch(at_most_one=True))
    only = plant(trees, "trap '' TERM; echo up; sleep 100", "only", at_most_one=True)
    other = plant(trees, "sleep 100", "other")
    await has_printed(trees, only, "up")
    trees.renew(0, 300)
    assert (await only.ended()).cause == "node_lost"
    assert other.is_alive


async def test_a_tree_starts_again_and_its_output_goes_on(trees):
    for code in 3, 4:
        tree = plant(trees, f"echo {code}; exit {code}")
        assert (await tree.ended()).exit_code == code
    assert printed(trees, tree) == "3\n4\n"


async def test_a_killed_nursery_is_replaced_and_its_keepers_go_on(trees):
    old = plant(trees, "sleep 100", "old")
    nursery = psutil.Process(await eventually(lambda: old.pid)).parent().parent()
    nursery.kill()
    await eventually(lambda: is_gone(nursery.pid))
    # The keeper that stood ready takes the first.
    for id in "ab":
        assert (await plant(trees, "exit 4", id).ended()).exit_code == 4
    assert old.is_alive


async def test_tasks_run_in_turn_and_the_last_gives_the_outcome(trees):
    tree = plant(trees, "echo $MUSTER_ARRAY_INDEX; exit $MUSTER_ARRAY_INDEX", tasks=[7, 0, 12], tasks_ms=100_000)
    assert (await tree.ended()).exit_code == 12
    assert (tree.tasks.exit_codes, tree.tasks.stdout_ends, printed(trees, tree)) == ([7, 0], [2, 4], "7\n0\n12\n")


async def test_a_long_task_gives_the_rest_back_while_it_runs(trees):
    tree = plant(trees, "sleep 100", tasks=[1, 2, 3], tasks_ms=1)
    assert (await eventually(lambda: tree.tasks)).exit_codes == []
    assert tree.is_alive


async def test_what_a_task_leaves_behind_is_ended_before_another_begins(trees):
    tree = plant(trees, "sleep 100 & echo $!", tasks=[1, 2], tasks_ms=100_000)
    assert ((await tree.ended()).exit_code, tree.tasks.exit_codes) == (0, [])
    assert is_gone(int(printed(trees, tree)))


async def test_a_terminal_takes_keys_sizes_and_ctrl_c(trees):
    script = "stty size; read line; stty size; echo got $line; exec sleep 100"
    tree = plant(trees, script, terminal={"rows": 24, "columns": 80})
    await has_printed(trees, tree, "24 80")
    tree.order(Order(terminal={"rows": 50, "columns": 132}))
    tree.type(b"hello\n")
    await has_printed(trees, tree, "50 132\r\ngot hello")
    tree.type(b"\x03")
    assert (await tree.ended()).exit_code == 130


@with_cgroups
async def test_a_tree_that_passes_its_memory_is_killed_and_says_so(trees):
    tree = plant(trees, f"{sys.executable} -c 'b\"x\" * 200_000_000'", limits=Limits(cpus=1, memory_mb=50))
    assert (await tree.ended()).cause == "out_of_memory"
    assert not [group.path for group in tree.launch.cgroups if Path(group.path).exists()]


@with_cgroups
async def test_a_killed_keepers_processes_are_found_by_their_cgroup_whatever_their_environment(trees):
    tree = plant(trees, "(env -i setsid sleep 100 & echo $!); exec sleep 100", limits=Limits(memory_mb=500))
    await has_printed(trees, tree, "\n")
    psutil.Process(await eventually(lambda: tree.pid)).parent().kill()
    assert (await tree.ended()).cause == "node_lost"
    assert is_gone(int(printed(trees, tree)))


@pytest.mark.parametrize(("enabled", "isolation"), [("cpu memory pids", "cgroup2"), ("cpu", "none")])
def test_in_version_2_groups_are_siblings_of_the_agents_own(tmp_path, enabled, isolation):
    unit = tmp_path / "muster-agent.service"
    (unit / "agent").mkdir(parents=True)
    for path, text in {"cgroup.controllers": "", "own": "0::/muster-agent.service/agent\n"}.items():
        (tmp_path / path).write_text(text)
    (unit / "cgroup.procs").touch()
    (unit / "cgroup.subtree_control").write_text(enabled + "\n")
    hierarchy = Hierarchy.find(tmp_path, tmp_path / "own")
    (group,) = hierarchy.groups("muster-x", Limits(cpus=4, memory_mb=1))
    settings = {setting.file: setting.value for setting in group.settings}
    assert (hierarchy.isolation, group.path, settings["cpu.weight"]) == (isolation, os.fspath(unit / "muster-x"), "400")
    assert settings.get("memory.max") == ("1048576" if isolation == "cgroup2" else None)
