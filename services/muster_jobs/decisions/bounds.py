"""What keeps the store's records, its commits and its memory within bounds."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from google.protobuf.message import Message

from muster.errors import TooLarge
from muster.kit import json_out, limits
from muster.kit.indexes import Timetable
from muster.kit.retention import SLICE, Retention
from muster.kit.state import Draft, R, Table

T = TypeVar("T")

# For each collection.
FINISHED_BYTES = 256 * limits.MIB
_SLICE_BYTES = 2 * limits.MIB
# The share of an overflow, as one in so many, that a slice removes at least.
_CATCH_UP = 8
# For what the store itself adds to a record later: a node, a cause, a time.
_ROOM_BYTES = 4 * limits.KIB


def sliced(items: Iterable[T], draft: Draft) -> Iterator[T]:
    """Yield items until the changes that they lead to are enough for one commit."""
    size = counted = 0
    for item in items:
        size += sum(len(change[3]) for change in draft.changes[counted:])
        counted = len(draft.changes)
        if counted >= SLICE or size >= _SLICE_BYTES:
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


class Backlog(Generic[R]):
    """Finished records that come in bulk and hold users' data. They expire by age, by count and by total size."""

    def __init__(self, table: Table[R], finished_ms: Callable[[R], int], retention: Retention) -> None:
        self._table = table
        self._by_age = Timetable(table, finished_ms)
        self._retention = retention
        self._bytes = 0

        def observe(_id: str, old: R | None, new: R | None) -> None:
            if old is not None and finished_ms(old):
                self._bytes -= old.ByteSize()
            if new is not None and finished_ms(new):
                self._bytes += new.ByteSize()

        table.observe(observe)

    def expire(self, draft: Draft) -> list[str]:
        """Remove a slice of the oldest records, and return their ids."""
        surplus, excess = len(self._by_age) - self._retention.finished_count, self._bytes - FINISHED_BYTES
        aged = len(self._by_age.due(draft.now_ms - self._retention.finished_ms, SLICE))
        if max(surplus, excess, aged) <= 0:
            return []
        # Writers can finish more in a commit than a fixed slice removes, so the slice grows with how far behind it is.
        most, most_bytes = max(SLICE, surplus // _CATCH_UP), max(_SLICE_BYTES, excess // _CATCH_UP)
        ids: list[str] = []
        freed = 0
        for id in self._by_age.earliest(most):
            if freed >= most_bytes or (len(ids) >= max(surplus, aged) and freed >= excess):
                break
            draft.remove(self._table, self._table[id])
            freed += len(self._table.rows[id])
            ids.append(id)
        return ids
