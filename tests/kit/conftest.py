import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.lab import eventually


class Disk:
    """Holds or fails the fsyncs of a service that was started with `env`."""

    def __init__(self, library, folder):
        self._folder = folder
        self.env = {"LD_PRELOAD": str(library), "FAULTS": str(folder)}

    def hold(self):
        (self._folder / "hold").touch()

    async def is_held(self):
        await eventually((self._folder / "held").exists)

    async def prove_slow(self, write):
        """Hold up one commit, so that the service leaves the next to SQLite's thread and goes on taking requests."""
        self.hold()
        writing = asyncio.create_task(write)
        await self.is_held()
        await asyncio.sleep(0.02)
        self.mend()
        await writing
        (self._folder / "held").unlink()

    def fail(self):
        (self._folder / "fail").touch()

    def mend(self):
        for fault in "hold", "fail":
            (self._folder / fault).unlink(missing_ok=True)


@pytest.fixture(scope="session")
def faulty_disk_library(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("holding an fsync takes Linux and a C compiler")
    library = tmp_path_factory.mktemp("disk") / "faulty_disk.so"
    source = Path(__file__).parent.parent / "support" / "faulty_disk.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


@pytest.fixture
def disk(faulty_disk_library, tmp_path):
    return Disk(faulty_disk_library, tmp_path)
