"""Finished records expire by age and by count, so that a store levels off unattended."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from muster.kit.indexes import Timetable
from muster.kit.state import Draft, R, Table

DAY_MS = 24 * 60 * 60 * 1000
# How many records a chore changes at a time, so that requests never wait long behind it.
SLICE = 500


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
    """The records of a table that have finished, oldest first."""

    def __init__(self, table: Table[R], finished_ms: Callable[[R], int], retention: Retention) -> None:
        self._table = table
        self._by_age = Timetable(table, finished_ms)
        self._retention = retention

    def expired(self, now_ms: int) -> list[R]:
        """Return a slice of the records that are too old, or too many."""
        surplus = self._by_age.earliest(max(0, min(SLICE, len(self._by_age) - self._retention.finished_count)))
        aged = self._by_age.due(now_ms - self._retention.finished_ms, SLICE)
        # Both start from the oldest, so the longer contains the other.
        return [self._table[id] for id in max(surplus, aged, key=len)]

    def expire(self, draft: Draft) -> None:
        for record in self.expired(draft.now_ms):
            draft.remove(self._table, record)
