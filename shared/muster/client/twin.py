"""Gives the client's coroutines, async iterators and async context managers a blocking form.

They run on an event loop in a thread of its own, so heartbeats and renewals go on while the caller computes.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, AbstractContextManager, contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_END: Any = object()
_LEAVE_S = 10


class LoopThread:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop

    @classmethod
    @contextmanager
    def running(cls) -> Iterator["LoopThread"]:
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Event]] = Future()

        async def serve() -> None:
            started.set_result((asyncio.get_running_loop(), stop := asyncio.Event()))
            await stop.wait()

        thread = threading.Thread(target=lambda: asyncio.run(serve()), name="muster client", daemon=True)
        thread.start()
        loop, stop = started.result()
        try:
            yield cls(loop)
        finally:
            loop.call_soon_threadsafe(stop.set)
            thread.join()

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            # So that Ctrl-C leaves nothing running.
            future.cancel()

    def iterate(self, items: AsyncIterator[T]) -> Iterator[T]:
        async def step() -> T:
            return await anext(items, _END)

        while (item := self.wait(step())) is not _END:
            yield item

    @contextmanager
    def enter(self, manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
        """A thread cannot be interrupted, so a failure beside the block is raised when the block ends."""
        entered: Future[T] = Future()
        leave, left = asyncio.Event(), threading.Event()

        # One task from entry to exit, as task groups require.
        async def stay() -> None:
            try:
                async with manager as value:
                    entered.set_result(value)
                    await leave.wait()
            except Exception as error:
                if entered.done():
                    raise
                entered.set_exception(error)
            finally:
                left.set()

        staying = asyncio.run_coroutine_threadsafe(stay(), self._loop)
        try:
            yield entered.result()
        finally:
            self._loop.call_soon_threadsafe(leave.set)
            if not entered.done():
                staying.cancel()
            left.wait(_LEAVE_S)
        staying.result()


class Twin:
    """The blocking form of one collection's calls."""

    def __init__(self, calls: Any, loop: LoopThread) -> None:
        self._calls = calls
        self._loop = loop


def call(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    return _through(LoopThread.wait, method)


def iterator(method: Callable[Concatenate[Any, P], AsyncIterator[T]]) -> Callable[Concatenate[Any, P], Iterator[T]]:
    return _through(LoopThread.iterate, method)


def manager(
    method: Callable[Concatenate[Any, P], AbstractAsyncContextManager[T]],
) -> Callable[Concatenate[Any, P], AbstractContextManager[T]]:
    return _through(LoopThread.enter, method)


def _through(run: Callable[[LoopThread, Any], Any], method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def blocking(self: Twin, *arguments: Any, **keywords: Any) -> Any:
        return run(self._loop, method(self._calls, *arguments, **keywords))

    return blocking
