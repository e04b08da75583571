"""Sources made of open files."""

import io
import os
import stat
import threading
from typing import Any

from muster.reader.sources import Source, Stream


def source_of(file: Any, name: object = None) -> Source:
    """Return the best way to read an open binary file."""
    name = name or getattr(file, "name", None)
    name = os.fsdecode(name) if name and isinstance(name, str | bytes | os.PathLike) else f"<{type(file).__name__}>"
    if isinstance(file, io.TextIOBase):
        raise TypeError(f"cannot read {name!r}, which is open as text. Open it with 'rb', or pass its `buffer`.")
    if not getattr(file, "seekable", bool)():
        return Stream(name, file)
    # Exact types, since a wrapper such as GzipFile has the descriptor of bytes other than its own.
    raw = file.raw if type(file) is io.BufferedReader else file
    if type(raw) is io.FileIO and stat.S_ISREG(os.fstat(raw.fileno()).st_mode):
        return RegularFile(name, file)
    return SeekableFile(name, file)


class RegularFile:
    """Reads by position, which needs no lock and leaves the file's own position alone."""

    def __init__(self, name: str, file: io.IOBase) -> None:
        self.name = name
        # Asked each time: once a borrowed file is closed, its number may be another file's.
        self._descriptor = file.fileno
        self.close = file.close

    def size(self) -> int:
        return os.fstat(self._descriptor()).st_size

    def read_at(self, pos: int, size: int) -> bytes:
        return os.pread(self._descriptor(), size, pos)

    def read_into(self, pos: int, buffer: memoryview) -> int:
        return os.preadv(self._descriptor(), [buffer], pos)


class SeekableFile:
    """Any other file that can seek. Its readers take turns at its one position."""

    def __init__(self, name: str, file: io.BufferedIOBase) -> None:
        self.name = name
        self.close = file.close
        self._file = file
        self._turn = threading.Lock()

    def size(self) -> int:
        with self._turn:
            self._file.seek(0, os.SEEK_END)
            return self._file.tell()

    def read_at(self, pos: int, size: int) -> bytes:
        with self._turn:
            self._file.seek(pos)
            return self._file.read(size)
