"""What a reader reads from: bytes at positions, or bytes that come only once and in order."""

import errno
import io
from typing import Protocol, runtime_checkable

_SKIP_BYTES = 1 << 20


@runtime_checkable
class Source(Protocol):
    """Bytes that can be read at any position, by several threads at once.

    A source may also have `close()`, called when the last reader that owns it closes; `sync()`, to forget what it has
    cached; and `read_into(pos, buffer) -> count`, if a read is so cheap that saving a copy beats reading ahead.
    """

    @property
    def name(self) -> str: ...

    def size(self) -> int:
        """Return the present size."""

    def read_at(self, pos: int, size: int) -> bytes:
        """Return at most `size` bytes from `pos`. They may be fewer anywhere, but none only at or past the end."""


class Dropped(OSError):
    """The source no longer has the bytes that were asked for. It has those from `resume_at`."""

    def __init__(self, resume_at: int) -> None:
        super().__init__(errno.ENODATA, f"the bytes before position {resume_at} are no longer kept")
        self.resume_at = resume_at


class Stream:
    """A source without random access, such as a pipe. It can only be asked for later and later positions."""

    def __init__(self, name: str, file: io.RawIOBase | io.BufferedIOBase) -> None:
        self.name = name
        self._file = file
        # A buffered file's `read` would wait for all that was asked, though some has arrived.
        self._read_some = getattr(file, "read1", file.read)
        self._pos = 0

    def size(self) -> int:
        raise io.UnsupportedOperation("the source has no random access")

    def read_at(self, pos: int, size: int) -> bytes:
        while self._pos < pos:
            if not self._next(min(pos - self._pos, _SKIP_BYTES)):
                return b""
        return self._next(size)

    def close(self) -> None:
        self._file.close()

    def _next(self, size: int) -> bytes:
        data: bytes | None = self._read_some(size)
        if data is None:
            raise BlockingIOError(errno.EAGAIN, "the file is non-blocking, and has no bytes just now")
        self._pos += len(data)
        return data
