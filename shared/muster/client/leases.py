"""Holding a lease for as long as a block runs."""

import asyncio
import math
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from muster.client.background import in_background
from muster.client.calls.leases import LeasesCalls
from muster.errors import Conflict, Fenced, MusterError
from muster.proto.leases_pb2 import Lease

_RENEWALS_PER_TTL = 4
# Our clock may run a little slower than the store's.
_TRUSTED_SHARE = 0.98
_POLL_S = 20
_FAREWELL_S = 2


class _Stopwatch:
    """Reads two clocks, since the steady one stands still while the machine sleeps and the other can be set back."""

    def __init__(self) -> None:
        self._steady, self._wall = time.monotonic(), time.time()

    @property
    def elapsed_s(self) -> float:
        return max(time.monotonic() - self._steady, time.time() - self._wall)


class HeldLease:
    def __init__(self, lease: Lease, since_sent: _Stopwatch) -> None:
        self.lease = lease
        # Set once the lease is no longer ours.
        self.lost = asyncio.Event()
        # Why: `expired`, `released`, `node_lost` or `fenced`.
        self.cause = ""
        # From the sending of the last renewal that succeeded. The store counts from its arrival, so we give up first.
        self._since_sent = since_sent

    @property
    def token(self) -> int:
        """Pass this with each write that the lease guards, so that a late one can be refused."""
        return self.lease.token

    @property
    def is_held(self) -> bool:
        """This reads the clock, so it is right even just after the program was paused."""
        if self._left_s <= 0:
            self._lose("expired")
        return not self.cause

    @property
    def _left_s(self) -> float:
        return self.lease.ttl_ms / 1000 * _TRUSTED_SHARE - self._since_sent.elapsed_s

    def _lose(self, cause: str) -> None:
        self.cause = self.cause or cause
        self.lost.set()


class Leases(LeasesCalls):
    @asynccontextmanager
    async def hold(
        self, name: str, *, namespace: str = "", wait_s: float = math.inf, interrupt: bool = True, **fields: Any
    ) -> AsyncIterator[HeldLease]:
        """Wait in line for a lease, renew it while the block runs, and release it. `fields` are those of `acquire`.

        Raises `Conflict` if `wait_s` passes first. If the lease is lost, the block is cancelled and `Fenced` is
        raised; with `interrupt=False` the block runs on, and learns of it from `lost` and `is_held`.
        """
        waiter: dict[str, Any] = {"name": name, "namespace": namespace, "ticket": secrets.token_urlsafe(12)}
        try:
            held = await self._win(wait_s, waiter | fields)
            duties = partial(self._keep, held), partial(self._hear_end, held), partial(_guard, held, interrupt)
            try:
                async with in_background(*duties):
                    yield held
            finally:
                held._lose("released")
        finally:
            # Also for a waiter that was cancelled, which may have won without hearing of it. The TTL covers a failure.
            with suppress(MusterError):
                await LeasesCalls(self._link.with_timeout(_FAREWELL_S)).withdraw(**waiter)

    def id_of(self, record: Lease) -> str:
        return record.name

    async def _win(self, wait_s: float, fields: dict[str, Any]) -> HeldLease:
        waited = _Stopwatch()
        while True:
            left_s, since_sent = max(0, wait_s - waited.elapsed_s), _Stopwatch()
            try:
                lease = (await self.acquire(wait_ms=math.ceil(min(left_s, _POLL_S) * 1000), **fields)).lease
            except Conflict:
                if left_s <= _POLL_S:
                    raise
                continue
            with suppress(Fenced):
                # We cannot tell how late in our wait it was granted.
                if since_sent.elapsed_s > _interval_s(lease):
                    since_sent = _Stopwatch()
                    await self.renew(name=lease.name, token=lease.token)
                return HeldLease(lease, since_sent)

    async def _keep(self, held: HeldLease) -> None:
        interval_s, once = _interval_s(held.lease), LeasesCalls(self._link.with_timeout(0))
        while held.is_held:
            # After a failure the interval is already over, so the next attempt comes soon.
            await asyncio.sleep(max(interval_s - held._since_sent.elapsed_s, min(interval_s / 4, 0.25)))
            since_sent = _Stopwatch()
            try:
                if held.is_held:
                    await once.renew(name=held.lease.name, token=held.token)
                    held._since_sent = since_sent
            except Fenced:
                held._lose("fenced")
            except MusterError:
                continue

    async def _hear_end(self, held: HeldLease) -> None:
        """Learn at once of an end that is not ours to foresee, such as its node's. A renewal would only tell later."""
        lease = held.lease
        with suppress(MusterError):
            ends = self.events(lease.token, namespace=lease.namespace, ids=[lease.name], kinds=["removed"])
            held._lose((await anext(ends)).cause)


async def _guard(held: HeldLease, interrupt: bool) -> None:
    while held.is_held:
        with suppress(TimeoutError):
            async with asyncio.timeout(min(held._left_s, 1)):
                await held.lost.wait()
    if interrupt:
        raise Fenced(f"lease {held.lease.name!r} was lost ({held.cause})", fix="Acquire it again before going on.")


def _interval_s(lease: Lease) -> float:
    return lease.ttl_ms / 1000 / _RENEWALS_PER_TTL
