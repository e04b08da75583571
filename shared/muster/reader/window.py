"""The raw file under a FileReader: a position in a source, and the adaptive buffer round it.

There are two buffers. `io.BufferedReader` keeps a small one of fixed size, from which it serves short reads and lines
without running any Python. It refills that from the window here, which decides how much to ask of the source.
"""

import io
import threading
from typing import Any

from muster.reader.failures import place
from muster.reader.sources import Source, Stream

SMALLEST_BYTES = 16 * 1024
LARGEST_BYTES = 1024 * 1024
# Bounds the second copy that a large read needs, if its source cannot write into the caller's memory.
_FETCH_BYTES = 16 * LARGEST_BYTES
_NOTHING = memoryview(b"")


class Shared:
    """A source with the settings of its readers. The last of them to close closes it, if they own it."""

    def __init__(self, source: Source, *, owned: bool, growing: bool) -> None:
        self.source = source
        self.growing = growing
        self._owned = owned
        self._readers = 0
        self._is_closed = False
        # Reentrant, since the garbage collector may close a reader at any moment.
        self._lock = threading.RLock()

    def join(self) -> bool:
        with self._lock:
            self._readers += not self._is_closed
            return not self._is_closed

    def leave(self) -> None:
        with self._lock:
            self._readers -= 1
            self._is_closed = is_last = not self._readers
        if is_last and self._owned and (close := getattr(self.source, "close", None)):
            close()


class Window(io.RawIOBase):
    # BufferedReader looks at `closed` on every call, and a slot is the quickest thing to look at.
    __slots__ = ("closed",)
    closed: bool

    def __init__(self, shared: Shared, pos: int, *, read_all_hint: bool) -> None:
        self.closed = not shared.join()
        self.shared = shared
        self.name = shared.source.name
        self.pos = pos
        self.has_random_access = not isinstance(shared.source, Stream)
        self._source = shared.source
        self._read_into = getattr(shared.source, "read_into", None)
        self._least_bytes = LARGEST_BYTES if read_all_hint else SMALLEST_BYTES
        self._size: int | None = None
        self._buffer, self._buffer_pos = _NOTHING, 0
        # The latest run of sequential reads from the source.
        self._run_start = self._run_end = pos

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self.has_random_access

    def tell(self) -> int:
        return self.pos

    def seek(self, pos: int, whence: int = 0, /) -> int:
        """Move to a position. FileReader has resolved `whence`."""
        self.pos = pos
        return pos

    def size(self) -> int:
        return self._learn_size(self._source.size()) if self._size is None else self._size

    def readinto(self, into: Any, /) -> int:
        offset, wanted = self.pos - self._buffer_pos, len(into)
        if not 0 <= offset < len(self._buffer):
            ahead = self._plan(self.pos)
            # Never for BufferedReader's own refills, which are of the smallest size.
            if wanted > (SMALLEST_BYTES if self._read_into else ahead):
                count = self._fetch_into(into)
                self.pos += count
                return count
            self._buffer, self._buffer_pos, offset = memoryview(self._fetch(self.pos, ahead)), self.pos, 0
        data = self._buffer[offset : offset + wanted]
        count = len(data)
        into[:count] = data
        self.pos += count
        return count

    def readall(self) -> bytes:
        held = self._held()
        parts, end = [bytes(held)] if held else [], self.pos + len(held)
        self._plan(end)
        # A hint only: the files in /proc say that they are empty.
        expected = self._size if self._size is not None else self._expected_size()
        while data := self._fetch(end, max(expected - end, LARGEST_BYTES)):
            parts.append(data)
            end += len(data)
        self.pos, self._buffer = end, _NOTHING
        return b"".join(parts)

    def peek(self, size: int) -> bytes:
        """Return the next `size` bytes, or all that are left, and keep them in the buffer."""
        if len(self._held()) < size:
            gathered = bytearray(self._held())
            try:
                while len(gathered) < size:
                    end = self.pos + len(gathered)
                    if not (data := self._fetch(end, max(min(size - len(gathered), _FETCH_BYTES), self._plan(end)))):
                        break
                    gathered += data
            finally:
                self._buffer, self._buffer_pos = memoryview(gathered), self.pos
        return bytes(self._held()[:size])

    def sync(self) -> None:
        self._buffer, self._size = _NOTHING, None
        self._run_start = self._run_end = self.pos
        if sync := getattr(self._source, "sync", None):
            sync()

    def close(self) -> None:
        if not self.closed:
            self.closed, self._buffer = True, _NOTHING
            self.shared.leave()

    def _held(self) -> memoryview:
        return self._buffer[self.pos - self._buffer_pos :] if self.pos >= self._buffer_pos else _NOTHING

    def _plan(self, pos: int) -> int:
        """Return how much to buffer from `pos`: as much as has been read since the last jump, which doubles it."""
        if pos != self._run_end:
            self._run_start = self._run_end = pos
        return min(max(pos - self._run_start, self._least_bytes), LARGEST_BYTES)

    def _fetch(self, pos: int, size: int) -> bytes:
        if self._size is not None and (size := min(size, self._size - pos)) <= 0:
            return b""
        try:
            data = self._source.read_at(pos, size)
            if len(data) > size:
                raise ValueError(f"the source gave {len(data)} bytes when asked for at most {size}")
        except Exception as error:
            place(error, "read", self.name, pos)
            raise
        self._note(pos, len(data))
        return data

    def _fetch_into(self, into: memoryview) -> int:
        if not self._read_into:
            data = self._fetch(self.pos, min(len(into), _FETCH_BYTES))
            into[: len(data)] = data
            return len(data)
        if self._size is not None and not (into := into[: max(self._size - self.pos, 0)]):
            return 0
        try:
            count: int = self._read_into(self.pos, into)
        except Exception as error:
            place(error, "read", self.name, self.pos)
            raise
        self._note(self.pos, count)
        return count

    def _note(self, pos: int, count: int) -> None:
        self._run_end = pos + count
        # After a jump, finding nothing does not tell where the end is.
        if not count and (pos > self._run_start or not pos):
            self._learn_size(pos)

    def _learn_size(self, size: int) -> int:
        if not self.shared.growing:
            self._size = size
        return size

    def _expected_size(self) -> int:
        try:
            return self._source.size()
        except io.UnsupportedOperation:
            return 0
        except Exception as error:
            place(error, "read", self.name, self.pos)
            raise
