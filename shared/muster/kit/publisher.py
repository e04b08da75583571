"""Publishes saved events for plain subscribers: as JSON, redacted, and with no promise of delivery."""

import asyncio
from collections.abc import Callable, Iterable
from typing import Any

import orjson

from muster.kit import json_out, schema
from muster.kit.bus import Bus
from muster.kit.callers import ANYONE, subject_token
from muster.kit.redaction import holds_private, redact
from muster.kit.store import LogRow


class Publisher:
    def __init__(self, bus: Bus, collections: Iterable[schema.Collection]) -> None:
        self._bus = bus
        self._collections = {collection.name: collection for collection in collections}
        self._writers = {name: _event_writer(collection) for name, collection in self._collections.items()}

    def note(self, row: LogRow, _size: int) -> None:
        """Take note of a saved commit. Its replies leave, and the next commit starts, before this work is done."""
        asyncio.get_running_loop().call_soon(self._publish, row)

    def _publish(self, row: LogRow) -> None:
        for name, write in self._writers.items():
            events = [
                write(revision, id, kind, record, detail)
                for revision, (table, id, kind, record, detail, _removes) in enumerate(row.changes, row.start + 1)
                if table == name
            ]
            if not self._collections[name].bulk:
                for event in events:
                    self._bus.send(f"{schema.EVENTS}.{name}.{subject_token(event['id'])}".encode(), orjson.dumps(event))
            elif events:
                for body in json_out.encode_batches("events", events):
                    self._bus.send(f"{schema.EVENTS}.{name}.batch".encode(), body)


def _event_writer(collection: schema.Collection) -> Callable[[int, str, str, bytes, bytes], Any]:
    parse, singular = collection.event.FromString, collection.singular
    to_dict, is_private = (
        json_out.writer(collection.event.DESCRIPTOR),
        holds_private(collection.event.DESCRIPTOR, published=True),
    )

    def write(revision: int, id: str, kind: str, record: bytes, detail: bytes) -> Any:
        event = parse(detail)
        event.revision, event.id, event.kind = revision, id, kind
        getattr(event, singular).MergeFromString(record)
        if is_private:
            redact(event, ANYONE)
        return to_dict(event)

    return write
