"""Bytes that stay on a node, and are read by range through the cluster."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from muster.kit.memory import expect_large_buffers
from muster.reader.sources import Dropped

if TYPE_CHECKING:
    from muster.client import Cluster

# What one reply carries, and how many are asked for at once.
_RANGE_BYTES = 512 * 1024
_RANGES = 8


class Range(Protocol):
    data: bytes
    # Where `data` starts, and the size of the whole.
    offset: int
    size: int
    # The whole will not grow.
    complete: bool


class BusSource:
    """A source over `await read(offset=, limit=)`. Make it on the cluster's event loop, and read from another thread.

    With `wait_ms`, a read at the end waits that long for more. `complete` turns true once the last byte has been read.
    """

    def __init__(self, name: str, read: Callable[..., Awaitable[Range]], *, wait_ms: int = 0) -> None:
        self.name = name
        self.complete = False
        self._read = read
        self._read_or_wait = partial(read, wait_ms=wait_ms) if wait_ms else read
        self._loop = asyncio.get_running_loop()
        self._known_size = 0
        # After a read of the largest size, the next is asked for at once, and comes while the caller is busy.
        self._ahead: dict[tuple[int, int], Future[list[Range]]] = {}
        expect_large_buffers()

    def size(self) -> int:
        return self._ask(lambda: [self._read(offset=0, limit=1)]).result()[0].size

    def read_at(self, pos: int, size: int) -> bytes:
        size = min(size, _RANGES * _RANGE_BYTES)
        ranges = (self._ahead.pop((pos, size), None) or self._ask_for(pos, size)).result()
        if size == _RANGES * _RANGE_BYTES and pos + 2 * size <= self._known_size:
            self._ahead = {(pos + size, size): self._ask_for(pos + size, size)}
        if ranges and ranges[0].offset > pos:
            raise Dropped(ranges[0].offset)
        parts = []
        for found in ranges:
            if found.offset != pos:
                break
            parts.append(found.data)
            pos += len(parts[-1])
        for found in ranges:
            self._known_size = max(self._known_size, found.size)
            self.complete |= found.complete and pos >= found.size
        return b"".join(parts)

    def _ask_for(self, pos: int, size: int) -> Future[list[Range]]:
        end = pos + size
        # Only what is known to be there is asked for side by side, so that following costs one request at a time.
        starts = range(pos, min(end, max(self._known_size, pos + 1)), _RANGE_BYTES)
        return self._ask(lambda: [self._read_or_wait(offset=at, limit=min(end - at, _RANGE_BYTES)) for at in starts])

    def _ask(self, calls: Callable[[], list[Awaitable[Range]]]) -> Future[list[Range]]:
        if asyncio._get_running_loop() is self._loop:
            raise RuntimeError("it would block the cluster's event loop. Read in a thread, with asyncio.to_thread")

        async def ask() -> list[Range]:
            return await asyncio.gather(*calls())

        return asyncio.run_coroutine_threadsafe(ask(), self._loop)


def job_log(cluster: "Cluster", id: str, stream: str = "STDOUT", *, wait_ms: int = 0, **fields: Any) -> BusSource:
    """Return one of a job's streams. `fields` are further ones of `jobs.read_output`."""
    read = partial(cluster.jobs.read_output, id=id, stream=stream, **fields)
    return BusSource(f"{stream.lower()} of job {id}", read, wait_ms=wait_ms)
