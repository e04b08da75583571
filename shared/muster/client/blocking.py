"""The client for programs without asyncio. It has the same calls, and any number of threads may share it."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from muster.client import DEFAULT_TIMEOUT_S, connect
from muster.client.calls.twins import BlockingCluster
from muster.client.twin import LoopThread
from muster.context import Context

__all__ = ["BlockingCluster", "connect_blocking"]


@contextmanager
def connect_blocking(
    context: Context | str | PathLike[str] | None = None, *, timeout_s: float = DEFAULT_TIMEOUT_S
) -> Iterator[BlockingCluster]:
    """Connect as `muster.connect` does."""
    with LoopThread.running() as loop, loop.enter(connect(context, timeout_s=timeout_s)) as cluster:
        yield BlockingCluster(cluster, loop)
