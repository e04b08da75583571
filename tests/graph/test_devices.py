"""Steps that ask for GPUs, and a node with little room for results."""

import os
import signal

import psutil
import pytest

from muster.graph import step
from tests.support.lab import eventually
from tests.support.nvml import FakeGpus

pytestmark = pytest.mark.long


async def test_each_worker_sees_its_own_gpu_and_does_not_stay_warm(works, cluster, tmp_path):
    works.kill("agent", how=signal.SIGUSR1)
    works.start("agent", options=["--local"], env=FakeGpus(tmp_path, 2).env)

    @step(gpus=1, cpus=0.1)
    def meet():
        (tmp_path / f"gpu{os.environ['CUDA_VISIBLE_DEVICES']}").touch()
        while not all((tmp_path / f"gpu{index}").exists() for index in "01"):
            os.sched_yield()
        return os.getpid()

    results = await cluster.graphs.run({"a": meet(), "b": meet(), "none": step(os.getenv)("CUDA_VISIBLE_DEVICES")})
    assert results.pop("none") == ""
    await eventually(lambda: not any(map(psutil.pid_exists, results.values())))


async def test_results_stay_within_the_nodes_budget(works, cluster):
    works.kill("agent", how=signal.SIGUSR1)
    works.start("agent", options=["--local", "--keep-results-mb", "3"])
    outputs = {str(n): step(bytes)(10**6 + n) for n in range(5)}
    assert sorted(map(len, (await cluster.graphs.run(outputs)).values())) == [10**6 + n for n in range(5)]
    assert len([*works.layout.root.glob("work/graph-results-*/*")]) == 3
