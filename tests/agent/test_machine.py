"""What the agent offers, with a stand-in for NVML's calls."""

import os
from types import SimpleNamespace

import pynvml
import pytest

from muster_agent import machine


def answer(value):
    if isinstance(value, pynvml.NVMLError):
        raise value
    return value


@pytest.fixture
def nvml(monkeypatch):
    def install(memories, start=None):
        """Each GPU has its memory in bytes, or the error that asking for it gives."""
        calls = {
            "nvmlInit": lambda: answer(start),
            "nvmlShutdown": lambda: None,
            "nvmlDeviceGetCount": lambda: len(memories),
            "nvmlDeviceGetHandleByIndex": lambda index: index,
            "nvmlDeviceGetName": lambda _handle: "NVIDIA A100",
            "nvmlDeviceGetMemoryInfo": lambda handle: SimpleNamespace(total=answer(memories[handle])),
        }
        for name, call in calls.items():
            monkeypatch.setattr(pynvml, name, call)

    return install


@pytest.mark.parametrize("code", [pynvml.NVML_ERROR_LIBRARY_NOT_FOUND, pynvml.NVML_ERROR_DRIVER_NOT_LOADED])
def test_a_machine_without_a_driver_offers_its_cpus_and_memory(nvml, code):
    nvml([], start=pynvml.NVMLError(code))
    node = machine.describe("n")
    assert sorted(node.resources) == ["cpu", "memory_mb"]
    assert node.resources["cpu"] == len(os.sched_getaffinity(0))


def test_a_lost_gpu_is_left_out_and_the_others_keep_their_indices(nvml):
    nvml([40 << 30, pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST), pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)])
    node = machine.describe("n")
    assert [(gpu.id, gpu.model, gpu.memory_mb) for gpu in node.devices] == [
        ("0", "NVIDIA A100", 40960),
        ("2", "NVIDIA A100", 0),
    ]
    assert node.resources["gpu"] == 2
