import io
import operator
import os
from collections.abc import Iterator
from typing import IO, Any, Protocol

from muster.reader.failures import describe, place
from muster.reader.opening import share
from muster.reader.sources import Source
from muster.reader.window import LARGEST_BYTES, SMALLEST_BYTES, Shared, Window

# Well within the 63 bits of a file offset, so that a read from there cannot overflow one.
_FARTHEST = 1 << 62


class Writer(Protocol):
    def write(self, data: Any, /) -> int | None: ...


class FileReader(io.BufferedReader):
    """A binary file object whose buffer grows to 1 MiB while reading is sequential, and shrinks after a seek.

    Args:
        source: A path, an http, https or s3 URL, an open binary file, or a `Source`.
        initial_pos: Where to start, counted from the source's first byte.
        growing: Never cache the size, so that a read after the end sees new bytes.
        owned: Close an open file or a `Source` with the last of its readers. By default it is borrowed.
        read_all_hint: All the rest will be read, so use the largest buffer from the start.

    One reader serves one thread at a time. `new_reader` makes more.
    """

    def __init__(
        self,
        source: str | bytes | os.PathLike[Any] | IO[bytes] | io.IOBase | Source,
        initial_pos: int = 0,
        growing: bool = False,
        *,
        owned: bool = False,
        read_all_hint: bool = False,
    ) -> None:
        if not 0 <= operator.index(initial_pos) <= _FARTHEST:
            raise ValueError(f"initial_pos must be from 0 to 2**62, not {initial_pos}")
        self._start(share(source, initial_pos, owned=owned, growing=growing), initial_pos, read_all_hint)

    def _start(self, shared: Shared, pos: int, read_all_hint: bool) -> None:
        self._window = Window(shared, pos, read_all_hint=read_all_hint)
        super().__init__(self._window, SMALLEST_BYTES)

    @property
    def mode(self) -> str:
        return "rb"

    def __iter__(self) -> Iterator[bytes]:
        # For a subclass, `io` would look `readline` up anew for each line. The loop must stop at the first end,
        # but the reader stays its own iterator for `next`.
        return iter(self.readline, b"")

    def peek(self, size: int = 0, /) -> bytes:
        """Return the next `size` bytes, fewer only at the end, without moving. With no size, those at hand."""
        at_hand = super().peek()
        if size <= 0 or not at_hand:
            return at_hand
        return at_hand[:size] if size <= len(at_hand) else at_hand + self._window.peek(size - len(at_hand))

    def read_some(self, limit: int = LARGEST_BYTES) -> bytes:
        """Return up to `limit` bytes after at most one read of the source; none only at the end."""
        return self.read1(limit)

    def copy_to(self, destination: Writer, size: int | None = None) -> int:
        """Write the next `size` bytes, or all the rest, in bounded memory. Return how many there were."""
        left = limit = _FARTHEST if size is None or size < 0 else size
        while left and (data := self.read1(min(left, LARGEST_BYTES))):
            left -= len(data)
            _write_all(destination, data)
        return limit - left

    def size(self) -> int:
        """Return the source's size. It is cached until `sync`, unless the source is growing."""
        self._require_random_access("find the size of")
        try:
            return self._window.size()
        except Exception as error:
            place(error, "find the size of", self.name, self.tell())
            raise

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        """Move, past the end if asked, and return the new position."""
        self._require_random_access("seek in")
        if whence == os.SEEK_CUR:
            offset += self.tell()
        elif whence == os.SEEK_END:
            offset += self.size()
        elif whence != os.SEEK_SET:
            raise ValueError(f"{self._describe('seek in')}: whence must be 0, 1 or 2, not {whence}")
        return super().seek(self._checked(offset, "seek in"))

    def sync(self) -> None:
        """Drop the buffer and the cached size, so that the next read sees the source as it is now."""
        self._require_open("sync")
        # The bytes buffered from a stream are nowhere else.
        if self._window.has_random_access:
            pos = self.tell()
            # `io` drops its own buffer when a seek leaves it.
            super().seek(pos + 2 * SMALLEST_BYTES)
            super().seek(pos)
            self._window.sync()

    def new_reader(self, pos: int | None = None, *, read_all_hint: bool = False) -> "FileReader":
        """Return an independent reader at `pos`, or else here. Any thread may call this, and it may outlive us."""
        operation = "make a reader of"
        self._require_random_access(operation)
        reader = FileReader.__new__(FileReader)
        reader._start(self._window.shared, self.tell() if pos is None else self._checked(pos, operation), read_all_hint)
        # Another thread may have closed the last reader meanwhile.
        reader._require_open(operation)
        return reader

    def close(self) -> None:
        if not self.closed:
            pos = self.tell()
            try:
                super().close()
            except Exception as error:
                place(error, "close", self.name, pos)
                raise
            finally:
                self._window.pos = pos
                # The methods that `io` provides would not name the file.
                vars(self).update(dict.fromkeys(_READS, _refusal(self._describe("read"))))

    def _checked(self, pos: int, operation: str) -> int:
        if not 0 <= operator.index(pos) <= _FARTHEST:
            raise ValueError(f"{self._describe(operation)}: the new position must be from 0 to 2**62, not {pos}")
        return pos

    def _require_open(self, operation: str) -> None:
        if self._window.closed:
            raise ValueError(f"{self._describe(operation)}: the reader is closed")

    def _require_random_access(self, operation: str) -> None:
        self._require_open(operation)
        if not self._window.has_random_access:
            raise io.UnsupportedOperation(f"{self._describe(operation)}: the source has no random access")

    def _describe(self, operation: str) -> str:
        return describe(operation, self.name, self._window.pos if self._window.closed else self.tell())


_READS = ("read", "read1", "readinto", "readinto1", "readline", "readlines", "peek")


def _refusal(where: str) -> Any:
    def refuse(*_arguments: object) -> None:
        raise ValueError(f"{where}: the reader is closed")

    return refuse


def _write_all(destination: Writer, data: bytes) -> None:
    if not isinstance(destination, io.RawIOBase):
        destination.write(data)
        return
    # A raw file may take only some.
    rest = memoryview(data)
    while rest:
        written = destination.write(rest)
        if written is None:
            raise BlockingIOError("the destination is non-blocking, and full")
        rest = rest[written:]
