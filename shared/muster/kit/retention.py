"""Finished records expire by age and by count, so that a store levels off unattended."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from muster.kit import limits
from muster.kit.indexes import Timetable
from muster.kit.state import Draft, R, Table

DAY_MS = 24 * 60 * 60 * 1000
# How many records a chore changes at a time, so that requests never wait long behind it.
SLICE = 500
SLICE_BYTES = 2 * limits.MIB
# For each collection.
FINISHED_BYTES = 256 * limits.MIB
# The share of an overflow, as one in so many, that a slice removes at least.
_CATCH_UP = 8


@dataclass(frozen=True)
class Retention:
    """How much a service keeps.

    Args:
        finished_ms: How long finished records stay, such as ended nodes and jobs.
        finished_count: How many finished records of each collection stay.
        events_ms: How far back a watch can start.
        events_count: How many events stay for watches.
    """

    finished_ms: int = 30 * DAY_MS
    finished_count: int = 100_000
    events_ms: int = DAY_MS
    events_count: int = 1_000_000


class Finished(Generic[R]):
    """The records of a table that have finished, oldest first. They expire by age, by count and by total size."""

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

    def expired(self, now_ms: int) -> list[R]:
        """Return a slice of the records that are too old, too many or too large together."""
        surplus, excess = len(self._by_age) - self._retention.finished_count, self._bytes - FINISHED_BYTES
        aged = len(self._by_age.due(now_ms - self._retention.finished_ms, SLICE))
        if max(surplus, excess, aged) <= 0:
            return []
        # Writers can finish more in a commit than a fixed slice removes, so the slice grows with how far behind it is.
        most, most_bytes = max(SLICE, surplus // _CATCH_UP), max(SLICE_BYTES, excess // _CATCH_UP)
        records: list[R] = []
        freed = 0
        for id in self._by_age.earliest(most):
            if freed >= most_bytes or (len(records) >= max(surplus, aged) and freed >= excess):
                break
            records.append(self._table[id])
            freed += len(self._table.rows[id])
        return records

    def expire(self, draft: Draft) -> list[str]:
        """Remove a slice of the expired records, and return their ids."""
        records = self.expired(draft.now_ms)
        for record in records:
            draft.remove(self._table, record)
        return [getattr(record, self._table.key) for record in records]
