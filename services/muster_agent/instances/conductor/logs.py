"""Where an instance's processes print: to the keeper, through the rate limit if there is one, or to nowhere."""

import asyncio
import os
import time
from contextlib import suppress

from muster.proto.bbs_pb2 import DesiredLRP
from muster_agent.instances.conductor.children import Streams

_READ_BYTES = 64 * 1024


class RateLimit:
    """Lets so many bytes through in each second, and drops the rest."""

    def __init__(self, bytes_per_second: int) -> None:
        self.bytes_per_second = bytes_per_second
        self._ends_s = 0.0
        self._left = 0
        self._is_past = False

    def admit(self, data: bytes, now_s: float) -> tuple[bytes, bool]:
        """Return the whole lines that fit, and whether this is the first that is dropped in its second."""
        if now_s >= self._ends_s:
            self._ends_s, self._left, self._is_past = now_s + 1, self.bytes_per_second, False
        if len(data) <= self._left:
            self._left -= len(data)
            return data, False
        fitting, is_first = data[: data.rfind(b"\n", 0, self._left) + 1], not self._is_past
        self._left, self._is_past = 0, True
        return fitting, is_first


class Logs:
    def __init__(self, lrp: DesiredLRP) -> None:
        rate = lrp.log_rate_limit.bytes_per_second if lrp.HasField("log_rate_limit") else -1
        self._limit = RateLimit(rate) if rate >= 0 else None
        self._sinks: dict[int, int | None] = {}
        self.loud: Streams = (0, self._pipe_to(1), self._pipe_to(2)) if self._limit else (0, 1, 2)
        # Not /dev/null, since a child makes its streams its own.
        nowhere = self._pipe_to(None)
        self.quiet: Streams = 0, nowhere, nowhere

    def progress(self, line: str) -> None:
        if line:
            self._write(1, f"{line}\n".encode())

    def finish(self) -> None:
        for source in self._sinks:
            while self._copy(source):
                pass

    def _pipe_to(self, sink: int | None) -> int:
        source, theirs = os.pipe()
        os.set_blocking(source, False)
        self._sinks[source] = sink
        asyncio.get_running_loop().add_reader(source, self._copy, source)
        return theirs

    def _copy(self, source: int) -> bool:
        try:
            data = os.read(source, _READ_BYTES)
        except BlockingIOError:
            return False
        if sink := self._sinks[source]:
            self._write(sink, data)
        return True

    def _write(self, sink: int, data: bytes) -> None:
        is_first_drop = False
        if self._limit:
            data, is_first_drop = self._limit.admit(data, time.monotonic())
        _write_all(sink, data)
        if is_first_drop and self._limit and self._limit.bytes_per_second:
            say(f"output is being dropped: log_rate_limit is {self._limit.bytes_per_second:,} bytes a second")


def say(words: str) -> None:
    """Tell the owner something of our own, which no limit holds back."""
    _write_all(2, f"muster: {words}\n".encode(errors="backslashreplace"))


def _write_all(sink: int, data: bytes) -> None:
    # A child that shares the stream may have made it non-blocking, and its keeper may have been killed.
    with suppress(OSError):
        while data:
            data = data[os.write(sink, data) :]
