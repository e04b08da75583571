"""What the agent finds on its machine. NVIDIA's Python library is the real one, over a stand-in for the driver's."""

import json
import os
import pwd
import subprocess
import sys

import psutil
import pynvml
import pytest

from muster_agent.watching import CpuMeter, Owners
from tests.agent.grove import has_printed, plant, printed, trees_in
from tests.support.lab import eventually
from tests.support.nvml import FakeGpus, Gpu


@pytest.fixture(scope="module")
def gpus(tmp_path_factory):
    return FakeGpus(tmp_path_factory.mktemp("nvml"), 3)


def ask(expression, env):
    """In a process of its own, since a library is loaded once."""
    script = f"""import json; from muster.kit.json_out import to_dict; from muster_agent.nvml import *
print(json.dumps([to_dict(one) for one in {expression}]))"""
    return json.loads(subprocess.check_output([sys.executable, "-c", script], env=os.environ | env))


@pytest.mark.parametrize("code", [pynvml.NVML_ERROR_DRIVER_NOT_LOADED, pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH])
def test_a_machine_whose_driver_does_not_work_offers_no_gpus_and_says_why(gpus, code):
    gpus.show({}, start=code)
    devices, [use] = ask("devices()", gpus.env), ask("Meter(['0']).read()", gpus.env)
    assert (devices, use["fault"]) == ([], str(pynvml.NVMLError(code)))


def test_a_lost_gpu_is_left_out_and_the_others_keep_their_indices(gpus):
    gpus.show({1: Gpu(lost=True), 2: Gpu(has_counters=False)})
    found = [(gpu["id"], gpu["model"], gpu["memory_mb"]) for gpu in ask("devices()", gpus.env)]
    assert found == [("0", "NVIDIA A100-SXM4-40GB", 40960), ("2", "NVIDIA A100-SXM4-40GB", 0)]


def test_each_gpu_says_what_it_can_of_its_use(gpus):
    us = (os.getpid(),)
    gpus.show({0: Gpu(us, utilization=80), 1: Gpu(us, lost=True), 2: Gpu(us, has_counters=False)})
    busy, lost, mute = ask("Meter(['0', '1', '2']).read()", gpus.env)
    assert (busy["utilization"], busy["memory_used_mb"], busy["processes"][0]["memory_mb"]) == (80, 1024, 1024)
    assert (lost["fault"], lost["processes"]) == ("GPU is lost", [])
    assert (mute.get("utilization"), [(one["pid"], one["memory_mb"]) for one in mute["processes"]]) == (
        None,
        [(*us, 0)],
    )


async def test_a_process_is_its_trees_whatever_its_parent_and_environment_and_ours_is_nobodys(tmp_path):
    async with trees_in(tmp_path) as trees:
        tree = plant(trees, "(env -i setsid sleep 100 & echo $!); sleep 100")
        await has_printed(trees, tree, "\n")
        await eventually(lambda: tree.pid)
        owners = Owners([tree])
        assert owners.tree_of(psutil.Process(int(printed(trees, tree)))) is tree
        assert owners.tree_of(psutil.Process()) is None


async def test_an_account_that_computes_outside_muster_is_busy():
    meter = CpuMeter()
    meter.read(Owners([]))

    def is_found():
        sum(range(3_000_000))
        meter.read(Owners([]))
        return pwd.getpwuid(os.getuid()).pw_name in meter.busy_accounts

    assert meter.busy_accounts == []
    await eventually(is_found)
