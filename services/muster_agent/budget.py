"""Keeps the output of all runs within one budget of disk."""

import asyncio
import shutil
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from muster_agent.keeping.segments import STREAMS, Stream

_DEFAULT_BYTES = 10 * 1024**3
_CHECK_S = 2
_MOST_FINISHED = 20_000
# What a folder or a file costs beyond its bytes.
_ENTRY_BYTES = 4096


class Budget:
    def __init__(self, folder: Path, total_bytes: int | None) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.folder = folder
        self._total = total_bytes or min(_DEFAULT_BYTES, shutil.disk_usage(folder).total // 10)
        # For each stream of each run. Its keeper holds to this even while no agent runs.
        self.allowance = self._total // 4
        # The sizes of finished runs' folders, which do not change, oldest first.
        self._finished: dict[str, int] = {}
        self._finished_bytes = 0
        self._unfinished = {path.name: None for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)}

    def open(self, key: str) -> Path:
        """Make a run's folder, and count it from now on."""
        (self.folder / key).mkdir(mode=0o700, exist_ok=True)
        self._unfinished[key] = None
        return self.folder / key

    async def keep(self, running: Container[str]) -> None:
        while True:
            await asyncio.to_thread(self.trim, {key: key in running for key in self._unfinished})
            await asyncio.sleep(_CHECK_S)

    def trim(self, is_running: dict[str, bool]) -> None:
        """Drop the oldest output of whatever prints most, down to half the budget; then the oldest finished runs'."""
        sizes = {}
        for key, running in is_running.items():
            self._finished_bytes -= self._finished.pop(key, 0)
            if running:
                sizes[key] = self._size(key)
            else:
                del self._unfinished[key]
                self._finished[key] = self._size(key)
                self._finished_bytes += self._finished[key]
        while sum(sizes.values()) > self._total // 2:
            key = max(sizes, key=sizes.__getitem__)
            if not self._drop_oldest_segment(key):
                break
            sizes[key] = self._size(key)
        room = self._total - sum(sizes.values())
        while self._finished and (self._finished_bytes > room or len(self._finished) > _MOST_FINISHED):
            key = next(iter(self._finished))
            self._finished_bytes -= self._finished.pop(key)
            if key not in self._unfinished:
                shutil.rmtree(self.folder / key, ignore_errors=True)

    def _size(self, key: str) -> int:
        size = _ENTRY_BYTES
        for path in (self.folder / key).glob("*"):
            with suppress(FileNotFoundError):
                size += _ENTRY_BYTES + path.stat().st_size
        return size

    def _drop_oldest_segment(self, key: str) -> bool:
        """Return whether there was one, other than those being written."""
        streams = (Stream(self.folder / key, name) for name in STREAMS)
        stream, starts = max(((stream, stream.starts()) for stream in streams), key=lambda pair: len(pair[1]))
        if len(starts) > 1:
            stream.path(starts[0]).unlink(missing_ok=True)
        return len(starts) > 1
