"""Publishes saved events for plain subscribers: as JSON, redacted, and with no promise of delivery."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import orjson

from muster.errors import MusterError
from muster.kit import json_out, schema
from muster.kit.bus import Bus
from muster.kit.callers import ANYONE, subject_token
from muster.kit.redaction import holds_private, redact
from muster.kit.service import View
from muster.kit.state import Change
from muster.kit.store import LogRow

# With this many events in hand, it pays to find out whether anyone is listening before encoding them.
_WORTH_ASKING = 32
# While nobody is, asking once for several commits will do.
_UNHEARD_PAUSE_S = 0.02
_EVENTS_AT_A_TIME = 1000
_GATHER_S = 0.01


class Publisher:
    def __init__(self, bus: Bus, collections: Iterable[schema.Collection], view: Callable[[str], View]) -> None:
        self._outlets = {found.name: _Outlet(bus, found, view(found.name)) for found in collections}
        self._rows: list[LogRow] = []
        self._noted = asyncio.Event()

    def note(self, row: LogRow, _size: int) -> None:
        """Take note of a saved commit. Its replies leave, and the next commit starts, before we work on it."""
        self._rows.append(row)
        self._noted.set()

    async def run(self) -> None:
        while True:
            await self._noted.wait()
            # Encoding now would take a core from those who are passing the replies on.
            await asyncio.sleep(_GATHER_S)
            self._noted.clear()
            rows, self._rows = self._rows, []
            for name in {table for row in rows for table in row.tables()} & self._outlets.keys():
                changes = (at for row in rows for at in enumerate(row.changes, row.start + 1) if at[1][0] == name)
                await self._outlets[name].publish(changes)


class _Outlet:
    """Publishes one collection's events."""

    def __init__(self, bus: Bus, collection: schema.Collection, view: View) -> None:
        self._bus = bus
        self._collection = collection
        self._write = _event_writer(collection, view)

    async def publish(self, changes: Iterator[tuple[int, Change]]) -> None:
        some = list(islice(changes, _WORTH_ASKING))
        # The first event is the question. Whoever subscribed before these were saved receives it.
        if self._collection.bulk and len(some) == _WORTH_ASKING and not await self._is_heard(some.pop(0)):
            await asyncio.sleep(_UNHEARD_PAUSE_S)
            return
        changes = chain(some, changes)
        while some := list(islice(changes, _EVENTS_AT_A_TIME)):
            self._send([self._write(*change) for change in some])
            await asyncio.sleep(0)

    async def _is_heard(self, change: tuple[int, Change]) -> bool:
        with suppress(MusterError):
            return await self._bus.is_heard(self._subject("batch"), orjson.dumps({"events": [self._write(*change)]}))
        return False

    def _send(self, events: list[Any]) -> None:
        if self._collection.bulk:
            for body in json_out.encode_batches("events", events):
                self._bus.send(self._subject("batch"), body)
        else:
            for event in events:
                self._bus.send(self._subject(subject_token(event["id"])), orjson.dumps(event))

    def _subject(self, last_token: str) -> bytes:
        return f"{schema.EVENTS}.{self._collection.name}.{last_token}".encode()


def _event_writer(collection: schema.Collection, view: View) -> Callable[[int, Change], Any]:
    parse, singular = collection.event.FromString, collection.singular
    to_dict = json_out.writer(collection.event.DESCRIPTOR)
    is_private = holds_private(collection.event.DESCRIPTOR, published=True)

    def write(revision: int, change: Change) -> Any:
        _table, id, kind, record, detail, _removes = change
        event = parse(detail)
        event.revision, event.id, event.kind = revision, id, kind
        getattr(event, singular).MergeFromString(record)
        view.complete(event)
        if is_private:
            redact(event, ANYONE)
        return to_dict(event)

    return write
