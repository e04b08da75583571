"""What keeps the store's records, its commits and its memory within bounds."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from google.protobuf.message import Message

from muster.errors import TooLarge
from muster.kit import json_out, limits
from muster.kit.retention import SLICE, SLICE_BYTES
from muster.kit.state import Draft

T = TypeVar("T")

# For what the store itself adds to a record later: a node, a cause, a time.
_ROOM_BYTES = 4 * limits.KIB


def sliced(items: Iterable[T], draft: Draft) -> Iterator[T]:
    """Yield items until the changes that they lead to are enough for one commit."""
    size = counted = 0
    for item in items:
        size += sum(len(change[3]) for change in draft.changes[counted:])
        counted = len(draft.changes)
        if counted >= SLICE or size >= SLICE_BYTES:
            return
        yield item


def require_room(record: Message) -> None:
    """Refuse a record so large that a chore, which nobody can refuse, might push it past the kit's limits."""
    size = record.ByteSize()
    if size > limits.RECORD_BYTES - _ROOM_BYTES or (
        size > 64 * limits.KIB and len(json_out.encode(record)) > limits.BODY_BYTES - 8 * _ROOM_BYTES
    ):
        raise TooLarge(
            f"the {record.DESCRIPTOR.name.lower()} would take {size:,} bytes, and the limit for a record is 512 KiB "
            "(1 MiB as JSON), of which 4 KiB are kept for later changes",
            fix="Keep large data elsewhere, and store a reference to it.",
        )


def serial_id(draft: Draft) -> str:
    """Return an id for the next change's record, greater than any made before."""
    return f"{draft.next_revision:016x}"
