"""The lines in which callers wait for leases. They are kept in memory, as the calls that wait are."""

import asyncio
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from muster.errors import Conflict
from muster.kit.call import Call
from muster.kit.runtime import Runtime
from muster.kit.state import Draft
from muster.proto.leases_pb2 import AcquireLeaseRequest, LeaseReply, WithdrawRequest
from muster_jobs.decisions import leases
from muster_jobs.decisions.state import JobStore

# How long a ticket keeps its place between one call and the next.
_KEPT_S = 2


@dataclass
class _Place:
    """One waiter's place. A call that is sent again shares it with the first."""

    # Wakes each of the calls that wait here.
    bells: set[asyncio.Event] = field(default_factory=set)
    lapse: asyncio.TimerHandle | None = None

    def ring(self) -> None:
        for bell in self.bells:
            bell.set()


class LeaseLines:
    def __init__(self, state: JobStore) -> None:
        # By lease, then by waiter in the order that they came.
        self._lines: dict[str, dict[Hashable, _Place]] = {}
        state.leases.observe(lambda id, _old, _new: self._call_next(id))

    async def acquire(self, runtime: Runtime[JobStore], request: AcquireLeaseRequest, call: Call) -> Any:
        id = leases.id_of(runtime.state, request, call.caller)
        waiter = (call.caller.user, request.ticket) if request.ticket else call.key or call
        loop = asyncio.get_running_loop()
        deadline, bell = loop.time() + request.wait_ms / 1000, asyncio.Event()

        def decide(state: JobStore, request: AcquireLeaseRequest, draft: Draft) -> LeaseReply:
            return leases.acquire(state, request, draft, is_next=self._next(id) is place)

        with self._in_line(id, waiter, bell) as place:
            while True:
                bell.clear()
                try:
                    return await runtime.decide(call, decide)
                except Conflict:
                    if runtime.is_repeat(call) or not self._holds(id, waiter, place):
                        raise
                    if loop.time() >= deadline:
                        if request.ticket and request.wait_ms and len(place.bells) == 1:
                            place.lapse = loop.call_later(_KEPT_S, self._leave, id, waiter)
                        raise
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await bell.wait()

    async def withdraw(self, runtime: Runtime[JobStore], request: WithdrawRequest, call: Call) -> Any:
        self._leave(leases.id_of(runtime.state, request, call.caller), (call.caller.user, request.ticket))
        return await runtime.decide(call, leases.withdraw)

    @contextmanager
    def _in_line(self, id: str, waiter: Hashable, bell: asyncio.Event) -> Iterator[_Place]:
        place = self._lines.setdefault(id, {}).setdefault(waiter, _Place())
        if place.lapse:
            place.lapse.cancel()
            place.lapse = None
        place.bells.add(bell)
        try:
            yield place
        finally:
            place.bells.remove(bell)
            if not (place.bells or place.lapse) and self._holds(id, waiter, place):
                self._leave(id, waiter)

    def _holds(self, id: str, waiter: Hashable, place: _Place) -> bool:
        return self._lines.get(id, {}).get(waiter) is place

    def _next(self, id: str) -> _Place | None:
        return next(iter(self._lines.get(id, {}).values()), None)

    def _call_next(self, id: str) -> None:
        if place := self._next(id):
            place.ring()

    def _leave(self, id: str, waiter: Hashable) -> None:
        if place := self._lines.get(id, {}).pop(waiter, None):
            if place.lapse:
                place.lapse.cancel()
            place.ring()
            self._call_next(id)
            if not self._lines[id]:
                del self._lines[id]
