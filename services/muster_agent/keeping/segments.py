"""One stream of a run's output on disk: files named after their first byte's offset, of which the oldest can go."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

STREAMS = ("stdout", "stderr")
# A stream loses this share of its allowance at a time.
_SEGMENTS = 16


class Stream:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name

    def path(self, start: int) -> Path:
        return self._folder / f"{self._name}.{start}"

    def starts(self) -> list[int]:
        return sorted(int(path.suffix[1:]) for path in self._folder.glob(f"{self._name}.*"))

    def last_lines(self, limit: int) -> str:
        """Return the whole lines, or else the end of the one line, in the last `limit` bytes."""
        size = self.read(0, 1)[2]
        offset, tail = max(0, size - limit), b""
        while offset < size and (found := self.read(offset, size - offset))[0]:
            tail, offset = tail + found[0], found[1] + len(found[0])
        if len(tail) < size:
            tail = tail.partition(b"\n")[2] or tail
        return tail.decode(errors="replace")

    def read(self, offset: int, limit: int) -> tuple[bytes, int, int]:
        """Return bytes from `offset`, or from the next one that is kept; their offset; and the stream's size."""
        while True:
            # A segment can be dropped between listing and opening it.
            with suppress(FileNotFoundError):
                return self._read(self.starts(), offset, limit)

    def _read(self, starts: list[int], offset: int, limit: int) -> tuple[bytes, int, int]:
        if not starts:
            return b"", offset, 0
        size = starts[-1] + self.path(starts[-1]).stat().st_size
        for start, next_start in zip(starts, [*starts[1:], size], strict=True):
            offset = max(offset, start)
            if offset < next_start:
                with self.path(start).open("rb", buffering=0) as file:
                    if data := os.pread(file.fileno(), min(limit, next_start - offset), offset - start):
                        return data, offset, size
        return b"", offset, size


class Writer:
    """Appends to a stream, keeping its newest `allowance` bytes. A full disk costs output, never the run."""

    def __init__(self, stream: Stream, allowance: int) -> None:
        self._stream = stream
        self._allowance = allowance
        self._segment_bytes = max(1, allowance // _SEGMENTS)
        # A tree that is started again goes on where it stopped.
        self._starts = deque(stream.starts())
        self._file: int | None = None
        self.size = stream.read(0, 1)[2]

    def write(self, data: bytes) -> None:
        end = self.size + len(data)
        try:
            while data:
                if self._file is None:
                    self._file = self._open_segment()
                room = self._starts[-1] + self._segment_bytes - self.size
                written = os.write(self._file, data[:room])
                self.size, data = self.size + written, data[written:]
                if written == room:
                    self._close_segment()
        except OSError:
            self._close_segment()
            if self._starts and self._starts[-1] == self.size:
                self._drop(self._starts.pop())
            # The next segment's name will show readers how much is missing.
            self.size = end

    def finish(self) -> None:
        """Leave a last segment, if only an empty one, so that the size counts what could not be written."""
        with suppress(OSError):
            if self._file is None and self.size:
                self._stream.path(self.size).touch(0o600)

    def _open_segment(self) -> int:
        file = os.open(self._stream.path(self.size), os.O_WRONLY | os.O_CREAT, 0o600)
        if not self._starts or self._starts[-1] != self.size:
            self._starts.append(self.size)
        while self.size + self._segment_bytes - self._starts[0] > self._allowance:
            self._drop(self._starts.popleft())
        return file

    def _drop(self, start: int) -> None:
        # The agent drops segments too, for the sake of other runs.
        with suppress(OSError):
            self._stream.path(start).unlink()

    def _close_segment(self) -> None:
        if self._file is not None:
            file, self._file = self._file, None
            with suppress(OSError):
                os.close(file)
