"""Keeps a store in step with its stream while another host leads, and takes over when that one falls silent."""

import asyncio
import logging
from collections import deque
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from muster.client import Cluster
from muster.client.background import in_background
from muster.client.downloads import download_store
from muster.errors import Busy, Conflict, NotFound, Unavailable
from muster.kit import limits
from muster.kit.archive import Archive
from muster.kit.leader import LEASE_S, Leader, lease_clock_s, sent_by_s
from muster.kit.receipts import Receipts, digest
from muster.kit.retention import Retention
from muster.kit.service import Service
from muster.kit.state import State
from muster.kit.store import Commit, LogRow, Place, Store, unpack_changes
from muster.kit.stream import Overtaken, Stream
from muster.proto import store_pb2

log = logging.getLogger(__name__)

_POLL_S = 0.1
_ENTRIES_AT_A_TIME = 32
# Once the stream is back from an election of its own, a leader that lives has this long to show it.
_GRACE_S = 0.7
_COMPLAIN_S = 15
# What stays in the stream for a host that is away. One that needs more takes a copy.
KEPT_ENTRIES, _KEPT_BYTES = 20_000, 64 * limits.MIB
_TRIM_EVERY_S = 5


class _NeedsCopy(Exception):
    """The stream no longer has all that the store lacks."""


async def wait_to_lead(service: Service[Any], store: Store, cluster: Cluster, retention: Retention) -> Leader:
    while True:
        standby = _Standby(service, store, Stream(cluster.bus, service.name), retention)
        try:
            return await standby.run()
        except _NeedsCopy:
            await _fetch_copy(service.name, store, cluster)


async def _fetch_copy(service: str, store: Store, cluster: Cluster) -> None:
    log.warning("this host is too far behind, so it is fetching a copy")
    with store.scratch_file() as file:
        try:
            await download_store(cluster, service, file)
        except (Busy, NotFound, Unavailable) as error:
            log.warning("%s; trying again", error.message)
        else:
            await store.replace_with(Path(file.name))


class _Standby:
    def __init__(self, service: Service[Any], store: Store, stream: Stream, retention: Retention) -> None:
        self._store = store
        self._stream = stream
        self._duty = service.on_standby
        # A host that takes over loads its state as after a restart, so only what the duty reads is kept in memory.
        self._state = self._duty.make_state() if self._duty else State()
        self._receipts = Receipts(store)
        self._archive = Archive(self._state, store, self._receipts, retention)
        self._place = Place()
        # The last entry read, and the parts so far of a commit that takes several.
        self._sequence = 0
        self._parts = bytearray()
        # That entry was sent no later than this.
        self._sent_s = lease_clock_s()
        self._kept_sizes: deque[int] = deque()
        self._kept_bytes = 0

    async def run(self) -> Leader:
        await self._archive.recover()
        self._place = await self._store.place()
        self._sequence = self._place.sequence
        duties = [partial(self._duty.run, self._store.path.parent, self._state)] if self._duty else []
        async with in_background(self._archive.run, self._trim, *duties):
            return await self._follow()

    async def _follow(self) -> Leader:
        stirred_s = reached_s = lease_clock_s()
        is_ready = False
        while True:
            try:
                span = await self._span()
                reached_s = lease_clock_s()
                if self._sequence < span.stop - 1:
                    while self._sequence < span.stop - 1:
                        await self._apply(range(self._sequence + 1, span.stop)[:_ENTRIES_AT_A_TIME])
                    stirred_s = lease_clock_s()
                elif not self._sequence or reached_s > max(self._sent_s + LEASE_S, stirred_s + _GRACE_S):
                    leader = Leader(self._stream, self._store, self._place, last_sequence=self._sequence)
                    await leader.renew()
                    return leader
                if not is_ready:
                    log.info("serving as a standby, at revision %d", self._place.revision)
                    is_ready = True
            except (Overtaken, Unavailable) as error:
                stirred_s = lease_clock_s()
                if stirred_s - reached_s > _COMPLAIN_S:
                    log.warning("waiting for a majority of the control hosts: %s", error.message)
                    reached_s = stirred_s
            await asyncio.sleep(_POLL_S)

    async def _span(self) -> range:
        span = await self._stream.span()
        if span is None and not self._sequence:
            await self._stream.create()
            raise Unavailable("its stream is new")
        if span is None:
            raise Unavailable("its stream is gone. If two hosts were lost, restore a backup")
        if self._sequence + 1 < span.start:
            raise _NeedsCopy
        if self._sequence >= span.stop:
            raise Unavailable("its stream is behind this store. If two hosts were lost, restore a backup")
        return span

    async def _apply(self, sequences: range) -> None:
        entries = await asyncio.gather(*map(self._stream.read, sequences))
        commits: list[Commit] = []
        rows: list[LogRow] = []
        for self._sequence, entry in zip(sequences, entries, strict=True):
            self._kept_sizes.append(len(entry))
            self._kept_bytes += len(entry)
            parsed = store_pb2.Entry.FromString(entry)
            self._sent_s = sent_by_s(parsed, self._sent_s, lease_clock_s())
            if whole := self._assemble(parsed):
                commit, row = self._check(whole)
                self._place = Place(self._sequence, commit.revision, commit.serial, digest(whole))
                commits.append(commit)
                rows.append(row)
        if commits:
            await self._store.append_many(commits, self._place)
        for commit, row in zip(commits, rows, strict=True):
            self._state.apply([change for change in row.changes if change[0] in self._state.tables])
            self._archive.note(row, len(commit.changes))
            if commit.receipts:
                self._receipts.learn(commit.serial, commit.receipts)

    def _assemble(self, entry: store_pb2.Entry) -> bytes | None:
        """A first part drops what a leader left unfinished, which nobody was told of."""
        self._parts[entry.offset :] = entry.part
        return bytes(self._parts) if len(self._parts) == entry.size else None

    def _check(self, whole: bytes) -> tuple[Commit, LogRow]:
        found = store_pb2.Commit.FromString(whole)
        commit = Commit(found.revision, found.serial, found.at_ms, found.changes, found.receipts)
        row = LogRow(commit.revision, unpack_changes(commit.changes))
        if not self._place.sequence and row.start > self._place.revision:
            # The cluster began as one host, with records that the stream never carried.
            raise _NeedsCopy
        if (row.start, found.previous) != (self._place.revision, self._place.checksum):
            raise Conflict(
                f"entry {self._sequence} of the replicated log does not follow from {self._store.path}",
                fix="One is damaged, or another cluster's. Move this host's store away to fetch the leader's.",
            )
        return commit, row

    async def _trim(self) -> None:
        """Only a standby trims, and only what it has saved, so whatever leaves the stream is on two hosts."""
        while True:
            await asyncio.sleep(_TRIM_EVERY_S)
            count = len(self._kept_sizes)
            while len(self._kept_sizes) > KEPT_ENTRIES or self._kept_bytes > _KEPT_BYTES:
                self._kept_bytes -= self._kept_sizes.popleft()
            if len(self._kept_sizes) < count:
                first_kept = self._sequence + 1 - len(self._kept_sizes)
                with suppress(Unavailable):
                    await self._stream.trim(before=min(first_kept, (await self._store.place()).sequence))
