"""What becomes of the log: it is replayed at a start, folded into the record tables, and at last trimmed."""

import asyncio
from contextlib import suppress
from heapq import nsmallest
from typing import Any

from muster.kit import limits
from muster.kit.clock import now_ms
from muster.kit.receipts import Receipts
from muster.kit.retention import Retention
from muster.kit.state import State
from muster.kit.store import LogRow, Store

# By table and id: the saved record, or None if it was removed.
_Unfolded = dict[str, dict[str, bytes | None]]

# Folding waits for this much, because many records in key order share their pages.
_FOLD_CHANGES = 50_000
_FOLD_BYTES = 32 * limits.MIB
_FOLD_EVERY_S = 5
# A commit waits behind one slice at most.
_SLICE_ROWS = 1000
_SLICE_BYTES = limits.MIB
_TRIM_BYTES = 4 * limits.MIB
_LOG_BYTES = 1024 * limits.MIB
# Past this backlog, writes are answered with `busy`.
_MOST_UNFOLDED = 1_000_000


class Archive:
    def __init__(self, store: Store, receipts: Receipts, retention: Retention) -> None:
        self._store = store
        self._receipts = receipts
        self._retention = retention
        # Events up to here are gone, or going.
        self.trimmed = 0
        self.overloaded = False
        self._revision = self._folded = 0
        self._log_bytes = self._unfolded_bytes = 0
        self._unfolded: _Unfolded = {}
        self._folding: _Unfolded = {}
        self._due = asyncio.Event()

    async def recover(self, state: State) -> int:
        """Load the saved state, and return its revision."""
        self._revision = self._folded = await self._store.folded()
        self._log_bytes = await self._store.log_bytes()
        oldest = await self._store.log_after(0)
        self.trimmed = oldest[0].start if oldest else self._folded
        while rows := await self._store.log_after(self._revision):
            for row in rows:
                self.note(row, 0)
        for name, table in state.tables.items():
            newer = self._unfolded.get(name, {})
            async for records in self._store.records(name):
                for id, record in records:
                    if id not in newer:
                        table.apply(id, record)
            for id, saved in newer.items():
                table.apply(id, saved)
        await self._receipts.load(now_ms())
        return self._revision

    def note(self, row: LogRow, size: int) -> None:
        """Take note of a saved commit."""
        unfolded = self._unfolded
        for table, id, _kind, record, _detail, removes in row.changes:
            if table not in unfolded:
                unfolded[table] = {}
            unfolded[table][id] = None if removes else record
        self._revision = row.revision
        self._log_bytes += size
        self._unfolded_bytes += size
        backlog = self._revision - self._folded
        self.overloaded = backlog > _MOST_UNFOLDED
        if backlog >= min(_FOLD_CHANGES, self._retention.events_count) or self._unfolded_bytes > _FOLD_BYTES:
            self._due.set()

    async def ids_from(self, table: str, first: str, most: int) -> list[str]:
        """Return ids in order from `first`. They include all that are saved now, and perhaps some removed ones."""
        # Taken before the query, since a fold may end while it runs.
        layers = self._folding.get(table, {}), self._unfolded.get(table, {})
        ids = await self._store.ids_from(table, first, most)
        last = ids[-1] if len(ids) == most else None
        newer = (id for layer in layers for id in layer if id >= first and (last is None or id < last))
        return nsmallest(most, {*ids, *newer})

    async def run(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_FOLD_EVERY_S):
                    await self._due.wait()
            await self.fold()
            await self.trim()

    async def fold(self) -> None:
        """Copy the newest version of each changed record to its table. A crash halfway only repeats some of it."""
        revision = self._revision
        if revision > self._folded:
            self._folding, self._unfolded, self._unfolded_bytes = self._unfolded, {}, 0
            for table, records in self._folding.items():
                await self._fold_table(table, records)
            await self._store.set_folded(revision)
            self._folded, self._folding = revision, {}
        self._due.clear()
        self.note(LogRow(self._revision, []), 0)

    async def trim(self) -> None:
        """Delete the events and receipts that retention no longer covers."""
        self._receipts.expire(now_ms())
        await self._receipts.trim()
        while True:
            last, freed = 0, 0
            for revision, at_ms, size in await self._store.oldest_log(_SLICE_ROWS):
                if freed > _TRIM_BYTES or not self._has_expired(revision, at_ms, self._log_bytes - freed):
                    break
                last, freed = revision, freed + size
            if not last:
                return
            # Watches learn of it first, so none can find a hole where the rows were.
            self.trimmed = last
            self._log_bytes -= freed
            await self._store.trim_log(last)

    def _has_expired(self, revision: int, at_ms: int, log_bytes: int) -> bool:
        return revision <= self._folded and (
            revision <= self._revision - self._retention.events_count
            or at_ms < now_ms() - self._retention.events_ms
            or log_bytes > _LOG_BYTES
        )

    async def _fold_table(self, table: str, records: dict[str, bytes | None]) -> None:
        ids = sorted(records)
        for start in range(0, len(ids), _SLICE_ROWS):
            kept: list[Any] = []
            removed: list[str] = []
            size = 0
            for id in ids[start : start + _SLICE_ROWS]:
                if (record := records[id]) is None:
                    removed.append(id)
                    continue
                kept += id, record
                if (size := size + len(record)) > _SLICE_BYTES:
                    await self._store.put_records(table, kept)
                    kept, size = [], 0
            if kept:
                await self._store.put_records(table, kept)
            if removed:
                await self._store.delete_records(table, removed)
