"""Follows other services' watches. The copy, its effects and the revision reached are saved in one commit."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from muster.client import Cluster
from muster.errors import Busy, MusterError, TooOld, Unavailable
from muster.kit.clock import now_ms
from muster.kit.retention import SLICE
from muster.kit.service import Mirror, Service
from muster.kit.state import Draft, Freshness, State
from muster.proto.store_pb2 import Mark

Propose = Callable[[Callable[[Any, Draft], None]], None]

_POLL_MS = 10_000
_RETRY_S = 0.1
_CATCH_UP_S = 2


class Mirrors:
    def __init__(
        self, service: Service[Any], cluster: Cluster, propose: Propose, saved: Callable[[], Awaitable[None]]
    ) -> None:
        # A request is waiting on each catch-up, so nothing here is retried by the client.
        impatient = cluster.with_timeout(0)
        self._followers = [_Follower(mirror, service.state, impatient, propose, saved) for mirror in service.mirrors]

    async def run(self) -> None:
        await asyncio.gather(*(follower.run() for follower in self._followers))

    def lags_ms(self) -> dict[str, int]:
        """Return, by collection, for how long its copy has been cut off or working through a backlog."""
        return {it.collection: now_ms() - it.behind_since_ms if it.behind_since_ms else 0 for it in self._followers}

    async def catch_up(self) -> Freshness:
        """Bring every mirror up to what its service has saved by now, if that service answers."""
        try:
            async with asyncio.timeout(_CATCH_UP_S):
                for follower in self._followers:
                    if follower.vouches:
                        await follower.catch_up()
        except (MusterError, TimeoutError):
            return Freshness.UNREACHABLE
        return Freshness.CAUGHT_UP


class _Follower:
    def __init__(
        self,
        mirror: Mirror[Any, Any],
        state: State,
        cluster: Cluster,
        propose: Propose,
        saved: Callable[[], Awaitable[None]],
    ) -> None:
        self._mirror = mirror
        self.vouches = mirror.vouches
        self.collection = mirror.collection
        self.behind_since_ms = 0
        self._source = getattr(cluster, mirror.collection)
        self._propose = propose
        self._saved = saved
        self._mark = f"followed {mirror.collection}"
        mark = state.marks.get(self._mark)
        # None while the copy must be made from a full list.
        self._revision = None if mark is None else mark.value
        self._reconciling = asyncio.Lock()

    async def run(self) -> None:
        while True:
            try:
                # A long poll would hide for its whole length that the copy has caught up.
                is_current = await self._step(0 if self.behind_since_ms else _POLL_MS) < SLICE
                self.behind_since_ms = 0 if is_current else self.behind_since_ms or now_ms()
                if is_current and self._mirror.lag_s:
                    await asyncio.sleep(self._mirror.lag_s)
            except (Busy, Unavailable):
                self.behind_since_ms = self.behind_since_ms or now_ms()
                await asyncio.sleep(_RETRY_S)

    async def catch_up(self) -> None:
        newest = (await self._source.watch()).revision
        while self._revision is None or self._revision < newest:
            await self._step(0)

    async def _step(self, wait_ms: int) -> int:
        """Return how many events there were."""
        asked_from = self._revision
        if asked_from is None:
            await self._reconcile()
            return 0
        try:
            reply = await self._source.watch(after_revision=asked_from, wait_ms=wait_ms, prefix=self._mirror.prefix)
        except TooOld:
            if self._revision == asked_from:
                self._revision = None
            return 0
        # A catch-up and the long poll can both be told of the same events.
        if self._revision is not None and asked_from <= self._revision < reply.revision:
            events = [event for event in reply.events if event.revision > self._revision]
            if events:
                self._propose(partial(self._copy, list(map(self._source.outcome, events)), reply.revision))
            self._revision = reply.revision
        return len(reply.events)

    async def _reconcile(self) -> None:
        async with self._reconciling:
            if self._revision is not None:
                return
            records, revision = await self._source.snapshot(prefix=self._mirror.prefix)
            gone = [(id, None) for id in self._mirror.table.rows if id not in records]
            outcomes = [*gone, *records.items()]
            for start in range(0, len(outcomes), SLICE):
                self._propose(partial(self._copy, outcomes[start : start + SLICE], None))
                await self._saved()
            self._propose(partial(self._copy, [], revision))
            self._revision = revision

    def _copy(self, outcomes: list[tuple[str, Any]], revision: int | None, state: State, draft: Draft) -> None:
        table = self._mirror.table
        for id, new in outcomes:
            old = draft.get(table, id)
            if new == old:
                continue
            if new is None:
                draft.remove(table, old)
            else:
                draft.put(table, new)
            if self._mirror.on_change:
                self._mirror.on_change(state, old, new, draft)
        if revision is not None:
            draft.put(state.marks, Mark(id=self._mark, value=revision))
