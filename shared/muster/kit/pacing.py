"""Keeps a caller's small requests from piling up as large replies and large commits.

A thousand requests for a large record fit in one read from the socket. Answered at once, they would take a gigabyte,
and nobody else would be heard meanwhile. So a caller who is far ahead waits until its share has left.
"""

import asyncio
from collections.abc import Awaitable, Callable

from muster.kit import limits

_AHEAD_BYTES = 8 * limits.MIB


class Pace:
    def __init__(self, drain: Callable[[], Awaitable[None]]) -> None:
        """`drain` returns once all that was decided is on disk, and all that was sent has reached NATS."""
        self._drain = drain
        # The bytes of this caller's replies and changes: all so far, and those known to have left.
        self.made = self._gone = 0
        self._turn = asyncio.Lock()

    @property
    def is_ahead(self) -> bool:
        return self.made - self._gone > _AHEAD_BYTES

    async def wait(self) -> None:
        if self.is_ahead:
            made = self.made
            await self._drain()
            self._gone = max(self._gone, made)

    async def wait_in_turn(self) -> None:
        if self.is_ahead:
            async with self:
                return

    async def __aenter__(self) -> None:
        """For calls that run side by side: they enter one at a time, so each finds the last one's reply counted."""
        await self._turn.acquire()
        try:
            await self.wait()
        except BaseException:
            self._turn.release()
            raise

    async def __aexit__(self, *_error: object) -> None:
        self._turn.release()
