"""How a result is stored. A small one is a plain pickle. A large one is a file: the pickle, its arrays, and an index.

The arrays lie apart so that workers can map them, and so share one copy however many steps read it.
"""

import mmap
import os
import pickle
import struct
from collections.abc import Iterator
from io import BufferedReader, BufferedWriter
from pathlib import Path
from typing import Any

from muster.graph.pickling import Pickler

_INLINE_BYTES = 8 * 1024
_APART_BYTES = 64 * 1024
_ALIGNMENT = 64
# The index is each array's offset and size, and last how many arrays there are.
_PLACE, _COUNT = struct.Struct("<QQ"), struct.Struct("<Q")


def store(value: Any, folder: Path, number: int) -> tuple[bytes, int]:
    """Return a small value's pickle. Write a large one to the file of that number, and return its size instead."""
    spool, arrays = _Spool(folder, number), list[memoryview]()

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        if not (is_small := buffer.raw().nbytes < _APART_BYTES):
            arrays.append(buffer.raw())
        return is_small

    try:
        Pickler(spool, stays_inside).dump(value)
        if not (spool.file or arrays):
            return spool.held, 0
        file, index = spool.spilled(), []
        for array in arrays:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            index.append(_PLACE.pack(file.tell(), len(array)))
            file.write(array)
        file.write(b"".join(index) + _COUNT.pack(len(index)))
        return b"", file.tell()
    finally:
        if spool.file:
            spool.file.close()


def map_from(file: BufferedReader) -> Any:
    """Load a local file. Its arrays can be written to, and nobody else sees that."""
    whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    arrays = [whole[offset : offset + size] for offset, size in _places(file)]
    file.seek(0)
    return pickle.load(file, buffers=arrays)


def read_from(file: BufferedReader) -> Any:
    arrays = []
    for offset, size in _places(file):
        file.seek(offset)
        file.readinto(array := bytearray(size))
        arrays.append(array)
    file.seek(0)
    return pickle.load(file, buffers=arrays)


def _places(file: BufferedReader) -> Iterator[tuple[int, int]]:
    end = file.seek(-_COUNT.size, os.SEEK_END)
    size = _COUNT.unpack(file.read(_COUNT.size))[0] * _PLACE.size
    file.seek(end - size)
    return _PLACE.iter_unpack(file.read(size))


class _Spool:
    """Keeps a small pickle in memory, and sends a large one to its file without copying it."""

    def __init__(self, folder: Path, number: int) -> None:
        self.held = b""
        self.file: BufferedWriter | None = None
        self._folder, self._number = folder, number

    def write(self, data: bytes) -> None:
        if self.file or len(self.held) + len(data) > _INLINE_BYTES:
            self.spilled().write(data)
        else:
            self.held += data

    def spilled(self) -> BufferedWriter:
        if not self.file:
            self.file = (self._folder / str(self._number)).open("wb")
            self.file.write(self.held)
        return self.file
