"""What becomes of the log: it is replayed at a start, folded into the record tables, and at last trimmed."""

import asyncio
from collections import defaultdict
from heapq import merge
from itertools import groupby, islice
from typing import Any

from google.protobuf.message import DecodeError

from muster.errors import Internal
from muster.kit import limits
from muster.kit.backlog import Backlog
from muster.kit.clock import now_ms
from muster.kit.receipts import Receipts
from muster.kit.retention import Retention
from muster.kit.state import State
from muster.kit.store import LogRow, Store

# A fold of scattered ids rewrites most of a table, however few they are. So it waits for a lull, and under
# steady load for a backlog that is large, yet quick to replay after a crash.
_FOLD_CHANGES = 500_000
_FOLD_BYTES = 128 * limits.MIB
_FOLD_EVERY_S = 60
_LULL_S = 5
_LOOK_S = 0.25
# A commit waits behind one slice at most.
_SLICE_ROWS = 1000
_SLICE_BYTES = limits.MIB
_TRIM_BYTES = 4 * limits.MIB
_LOG_BYTES = 1024 * limits.MIB
# Past this backlog, writes are answered with `busy`.
_MOST_UNFOLDED = 4 * _FOLD_CHANGES


class Archive:
    def __init__(self, state: State, store: Store, receipts: Receipts, retention: Retention) -> None:
        self._state = state
        self._store = store
        self._receipts = receipts
        self._retention = retention
        # Events up to here are gone, or going.
        self.trimmed = 0
        self._revision = self._folded = 0
        self._log_bytes = self._unfolded_bytes = 0
        self._unfolded: defaultdict[str, Backlog] = defaultdict(Backlog)
        self._folding: defaultdict[str, Backlog] = defaultdict(Backlog)

    @property
    def overloaded(self) -> bool:
        return self._revision - self._folded > _MOST_UNFOLDED

    async def recover(self) -> None:
        """Load the saved state."""
        try:
            await self._load()
        except DecodeError:
            raise Internal(
                f"the store {self._store.path} is damaged: a record cannot be read",
                fix="Restore a backup; on one of three hosts, move the store away to fetch the leader's.",
            ) from None

    async def _load(self) -> None:
        self._revision = self._folded = await self._store.folded()
        self._log_bytes = await self._store.log_bytes()
        oldest = await self._store.log_after(0)
        self.trimmed = oldest[0].start if oldest else self._folded
        while rows := await self._store.log_after(self._revision):
            for row in rows:
                self.note(row, 0)
        for name, table in self._state.tables.items():
            newer = self._unfolded[name].records
            async for records in self._store.records(name):
                for id, record in records:
                    if id not in newer:
                        table.apply(id, record)
            for count, (id, saved) in enumerate(newer.items()):
                table.apply(id, saved)
                if not count % _SLICE_ROWS:
                    # A leader renews its lease meanwhile.
                    await asyncio.sleep(0)
        await self._receipts.load()

    def note(self, row: LogRow, size: int) -> None:
        """Take note of a saved commit."""
        unfolded = self._unfolded
        for table, id, _kind, record, _detail, removes in row.changes:
            unfolded[table].records[id] = None if removes else record
        for backlog in unfolded.values():
            backlog.sort_some()
        self._revision = row.revision
        self._log_bytes += size
        self._unfolded_bytes += size

    async def ids_from(self, table: str, first: str, most: int) -> list[str]:
        """Return ids in order from `first`. They include all that are saved now, and perhaps some removed ones."""
        # Taken before the query, since a fold may end while it runs.
        backlogs = self._folding[table], self._unfolded[table]
        folded = await self._store.ids_from(table, first, most)
        ids = merge(folded, *(backlog.ids_from(first) for backlog in backlogs))
        return [id for id, _repeats in islice(groupby(ids), most)]

    async def run(self) -> None:
        every_s = min(_FOLD_EVERY_S, self._retention.events_ms / 1000)
        waited_s = quiet_s = 0.0
        while True:
            revision = self._revision
            await asyncio.sleep(_LOOK_S)
            waited_s, quiet_s = waited_s + _LOOK_S, quiet_s + _LOOK_S if revision == self._revision else 0
            backlog = self._revision - self._folded
            is_heavy = backlog > min(_FOLD_CHANGES, self._retention.events_count) or self._unfolded_bytes > _FOLD_BYTES
            if is_heavy or waited_s >= every_s or (backlog and quiet_s >= _LULL_S):
                await self.fold()
                await self.trim()
                waited_s = 0

    async def fold(self) -> None:
        """Copy the newest version of each changed record to its table. A crash halfway only repeats some of it."""
        revision = self._revision
        if revision > self._folded:
            self._folding, self._unfolded, self._unfolded_bytes = self._unfolded, defaultdict(Backlog), 0
            for table, backlog in list(self._folding.items()):
                await self._fold_table(table, backlog)
            await self._store.set_folded(revision)
            self._folded, self._folding = revision, defaultdict(Backlog)

    async def trim(self) -> None:
        """Delete the events and receipts that retention no longer covers."""
        self._receipts.expire()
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

    async def _fold_table(self, table: str, backlog: Backlog) -> None:
        records, ids = backlog.records, backlog.ids_from("")
        while some := list(islice(ids, _SLICE_ROWS)):
            kept: list[Any] = []
            removed: list[str] = []
            size = 0
            for id in some:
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
