"""Keeps room in a record for what its service adds later, when nobody is there to be refused: a cause, a time."""

from google.protobuf.message import Message

from muster.errors import TooLarge
from muster.kit import json_out, limits

_ROOM_BYTES = 4 * limits.KIB


def has_room(record: Message) -> bool:
    size = record.ByteSize()
    return size <= limits.RECORD_BYTES - _ROOM_BYTES and (
        size <= 64 * limits.KIB or len(json_out.encode(record)) <= limits.BODY_BYTES - 8 * _ROOM_BYTES
    )


def require_room(record: Message) -> None:
    if not has_room(record):
        raise TooLarge(
            f"the {record.DESCRIPTOR.name.lower()} would take {record.ByteSize():,} bytes, over the limit of "
            "512 KiB for a record (1 MiB as JSON), less 4 KiB that are kept for later changes",
            fix="Keep large data elsewhere, and store a reference to it.",
        )
