"""`watch`, for every collection: the log, read from a revision. A commit only wakes those who wait for it."""

import asyncio
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from itertools import islice
from operator import attrgetter
from time import monotonic
from typing import Any

from muster.errors import TooOld
from muster.kit import limits
from muster.kit.archive import Archive
from muster.kit.call import Call
from muster.kit.runtime import Runtime
from muster.kit.schema import Collection
from muster.kit.service import View
from muster.kit.store import LogRow, Store

# The newest commits stay in memory for the watchers that keep up.
_TAIL_CHANGES = 20_000
_TAIL_BYTES = 8 * limits.MIB
_TAIL_ROWS_AT_A_TIME = 256


class _Query:
    """What one watch asks for, and the events found for it so far."""

    def __init__(self, collection: Collection, view: View, request: Any, call: Call) -> None:
        self.table = collection.name
        self._singular = collection.singular
        self._scope = view.scope(request, call.caller)
        self.prefix = self._scope + getattr(request, "prefix", "")
        self.ids = {self._scope + id for id in request.ids}
        self._kinds = set(request.kinds)
        self._complete = view.complete
        self._selects = view.selector(request, call.caller)
        self.reply = call.endpoint.reply()
        self.pace = call.pace
        self._size = 0

    def scan(self, row: LogRow, after: int) -> int:
        """Collect a row's events that come after a revision, and return how far that got."""
        events, skipped = self.reply.events, max(0, after - row.start)
        for revision, change in enumerate(islice(row.changes, skipped, None), row.start + skipped + 1):
            table, id, kind, record, detail, _removes = change
            if table != self.table or not self._wants(id, kind):
                continue
            if len(events) == limits.PAGE_RECORDS or self._size > limits.RECORD_BYTES:
                return revision - 1
            event = events.add(revision=revision, id=id.removeprefix(self._scope), kind=kind)
            event.MergeFromString(detail)
            getattr(event, self._singular).MergeFromString(record)
            if self._selects and not self._selects(getattr(event, self._singular)):
                del events[-1]
            else:
                self._complete(event)
                self._size += len(record) + len(detail)
        return row.revision

    def _wants(self, id: str, kind: str) -> bool:
        return (
            id.startswith(self.prefix) and (not self.ids or id in self.ids) and (not self._kinds or kind in self._kinds)
        )


class _Waiters:
    """The watches that wait on one table, found by id or by prefix so that a commit costs little however many wait."""

    def __init__(self) -> None:
        self._by_id: dict[str, set[asyncio.Future[int]]] = {}
        self._by_prefix: dict[str, set[asyncio.Future[int]]] = {}
        self._prefix_lengths: Counter[int] = Counter()

    def __bool__(self) -> bool:
        return bool(self._by_id or self._by_prefix)

    def add(self, query: _Query, woken: asyncio.Future[int]) -> None:
        index, keys = self._place_of(query)
        if not query.ids:
            self._prefix_lengths[len(query.prefix)] += 1
        for key in keys:
            index.setdefault(key, set()).add(woken)

    def remove(self, query: _Query, woken: asyncio.Future[int]) -> None:
        index, keys = self._place_of(query)
        if not query.ids:
            self._prefix_lengths -= Counter([len(query.prefix)])
        for key in keys:
            index[key].remove(woken)
            if not index[key]:
                del index[key]

    def _place_of(self, query: _Query) -> tuple[dict[str, set[asyncio.Future[int]]], set[str]]:
        return (self._by_id, query.ids) if query.ids else (self._by_prefix, {query.prefix})

    def wake(self, ids: set[str], revision: int) -> None:
        prefixes = {id[:length] for length in self._prefix_lengths for id in ids}
        for index, keys in (self._by_id, ids), (self._by_prefix, prefixes):
            for key in index.keys() & keys:
                for woken in index[key]:
                    _resolve(woken, revision)


class Feed:
    def __init__(self, store: Store, archive: Archive, revision: int) -> None:
        self._store = store
        self._archive = archive
        self._revision = revision
        # No table has changed since its revision here, so a watch on a quiet one reads nothing of a busy one's.
        self._changed: defaultdict[str, int] = defaultdict(lambda: revision)
        self._tail: deque[LogRow] = deque()
        self._tail_sizes: deque[int] = deque()
        self._tail_bytes = 0
        self._waiters: defaultdict[str, _Waiters] = defaultdict(_Waiters)
        self._lag, self._lag_ends_s = 0, 0.0

    @property
    def lag(self) -> int:
        """The most revisions by which a reply has left a watcher behind, in the last minute."""
        return self._lag if monotonic() < self._lag_ends_s else 0

    def note(self, row: LogRow, size: int) -> None:
        """Take note of a saved commit."""
        self._revision = row.revision
        self._tail.append(row)
        self._tail_sizes.append(size)
        self._tail_bytes += size
        while len(self._tail) > 1 and (
            row.revision - self._tail[0].start > _TAIL_CHANGES or self._tail_bytes > _TAIL_BYTES
        ):
            self._tail.popleft()
            self._tail_bytes -= self._tail_sizes.popleft()
        for table in row.tables():
            self._changed[table] = row.revision
            if waiters := self._waiters.get(table):
                waiters.wake({change[1] for change in row.changes if change[0] == table}, row.start)

    async def watch(self, collection: Collection, view: View, _runtime: Runtime[Any], request: Any, call: Call) -> Any:
        query = _Query(collection, view, request, call)
        call.shrink = _halve
        after = request.after_revision if request.HasField("after_revision") else self._revision
        if after > self._revision:
            raise _too_old(f"revision {after} is ahead of this store's {self._revision}, so it was another store's")
        loop = asyncio.get_running_loop()
        deadline = loop.time() + request.wait_ms / 1000
        while not query.reply.events:
            if after >= max(self._changed[query.table], self._archive.trimmed):
                after = self._revision
            if after < self._revision:
                after = await self._read(query, after)
            elif loop.time() < deadline:
                after = await self._wait(query, deadline)
            else:
                break
        query.reply.revision = after
        if after < self._revision and self._revision - after >= self.lag:
            self._lag, self._lag_ends_s = self._revision - after, monotonic() + 60
        return query.reply

    async def _read(self, query: _Query, after: int) -> int:
        """Collect a page of events, or as many as there are, and return how far that got."""
        while True:
            if query.pace.is_ahead or not (rows := self._tail_after(after)):
                async with query.pace:
                    rows = self._tail_after(after) or await self._store.log_after(after)
            if after < self._archive.trimmed:
                raise _too_old(f"events up to revision {self._archive.trimmed} have expired, and {after} is older")
            # The store can show a commit a moment before we have taken note of it.
            for row in (row for row in rows if row.revision <= self._revision):
                after = query.scan(row, after)
                if after < row.revision:
                    return after
            if after == self._revision:
                return after
            await asyncio.sleep(0)

    def _tail_after(self, after: int) -> list[LogRow]:
        """Return the next rows, or none if the first is no longer in memory."""
        if not self._tail or after < self._tail[0].start:
            return []
        if self._tail[-1].start <= after:
            return [self._tail[-1]]
        first = bisect_right(self._tail, after, key=attrgetter("revision"))
        return [self._tail[index] for index in range(first, min(len(self._tail), first + _TAIL_ROWS_AT_A_TIME))]

    async def _wait(self, query: _Query, deadline: float) -> int:
        """Wait for a commit that may concern the query, and return a revision up to which none did."""
        loop = asyncio.get_running_loop()
        woken: asyncio.Future[int] = loop.create_future()
        timer = loop.call_at(deadline, lambda: _resolve(woken, self._revision))
        waiters = self._waiters[query.table]
        waiters.add(query, woken)
        try:
            return await woken
        finally:
            # Later, so that the reply leaves first.
            loop.call_soon(timer.cancel)
            loop.call_soon(waiters.remove, query, woken)


def _resolve(woken: asyncio.Future[int], revision: int) -> None:
    if not woken.done():
        woken.set_result(revision)


def _halve(reply: Any) -> bool:
    if len(reply.events) < 2:
        return False
    del reply.events[len(reply.events) // 2 :]
    reply.revision = reply.events[-1].revision
    return True


def _too_old(message: str) -> TooOld:
    return TooOld(message, fix="List again, and watch from the list's revision.", fields=["after_revision"])
