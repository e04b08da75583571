"""The clocks that decisions are given."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from muster.errors import MusterError
from muster.kit.bus import Bus

_TICK_MS = 100
# A longer gap between ticks is a stall, ours or the bus's.
_STALL_MS = 300
# NATS clients wait up to two seconds between attempts to reconnect.
_RECONNECT_MS = 2500


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def steady_ms() -> int:
    return time.monotonic_ns() // 1_000_000


class AwakeClock:
    """Counts the time during which this service could hear the bus, so that its own stall is nobody's silence.

    A tick is a message to ourselves. It arrives behind all that was sent to us before, so when the clock
    moves, every heartbeat that came in time has been read.
    """

    def __init__(self) -> None:
        # As of the last tick. Deadlines are judged by this.
        self.confirmed_ms = 0
        self._ticked_at_ms = steady_ms()
        self._ticked = asyncio.Event()
        # While a tick is on its way, when it was sent. All that arrives before it was waiting at NATS then.
        self.sent_ms: int | None = None

    def read_ms(self) -> int:
        """Return the time now, never less than a later tick could confirm. Deadlines are set by this."""
        return self.confirmed_ms + min(steady_ms() - self._ticked_at_ms, _STALL_MS)

    async def tick(self) -> None:
        await self._ticked.wait()

    async def run(self, bus: Bus, is_answering: Callable[[], bool]) -> None:
        reconnects, paused_until_ms = 0, 0
        while True:
            await asyncio.sleep(_TICK_MS / 1000)
            with suppress(MusterError):
                self.sent_ms = steady_ms()
                await bus.ask(None, timeout_s=5)
                self.sent_ms = None
                at_ms = steady_ms()
                if bus.stats["reconnects"] != reconnects or not is_answering():
                    reconnects, paused_until_ms = bus.stats["reconnects"], at_ms + _RECONNECT_MS
                if at_ms >= paused_until_ms:
                    gap_ms = at_ms - self._ticked_at_ms
                    self.confirmed_ms += gap_ms if gap_ms <= _STALL_MS else _TICK_MS
                self._ticked_at_ms = at_ms
                self._ticked.set()
                self._ticked.clear()
