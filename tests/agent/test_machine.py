"""What the agent offers, with a stand-in for NVML's calls."""

from types import SimpleNamespace

import pynvml
import pytest

from muster_agent.nvml import devices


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
def test_a_machine_without_a_driver_offers_no_gpus(nvml, code):
    nvml([], start=pynvml.NVMLError(code))
    assert devices() == []


def test_a_lost_gpu_is_left_out_and_the_others_keep_their_indices(nvml):
    nvml([40 << 30, pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST), pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)])
    assert [(gpu.id, gpu.model, gpu.memory_mb) for gpu in devices()] == [
        ("0", "NVIDIA A100", 40960),
        ("2", "NVIDIA A100", 0),
    ]
