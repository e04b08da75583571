"""GPUs for an agent to find: `nvml.c`, built, and the file from which it reads what they are doing."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Gpu:
    pids: tuple = ()
    lost: bool = False
    has_counters: bool = True
    utilization: int = 0


class FakeGpus:
    def __init__(self, folder, count):
        if not shutil.which("cc"):
            pytest.skip("the stand-in for NVML needs a C compiler")
        library, self._file, self._count = folder / "libnvidia-ml.so.1", folder / "gpus", count
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_suffix(".c")], check=True)
        self.env = {"LD_LIBRARY_PATH": str(folder), "FAKE_NVML": str(self._file)}
        self.show({})

    def show(self, gpus, start=0):
        """The GPUs whose index is not in `gpus` are idle. `start` is the code that initialising returns."""
        every = (gpus.get(index, Gpu()) for index in range(self._count))
        lines = ((int(gpu.lost), int(gpu.has_counters), 40960, gpu.utilization, *gpu.pids) for gpu in every)
        draft = self._file.with_suffix(".new")
        draft.write_text("".join(" ".join(map(str, line)) + "\n" for line in [(start,), *lines]))
        draft.replace(self._file)
