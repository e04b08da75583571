"""One table's saved changes that have yet to be folded."""

from bisect import bisect_left
from collections.abc import Iterator
from heapq import merge

# Ids are sorted a run at a time, because sorting half a million at once would stop the service for too long.
_RUN = 8192


class Backlog:
    def __init__(self) -> None:
        # The newest saved record of each id, or None if it was removed.
        self.records: dict[str, bytes | None] = {}
        self._runs: list[list[str]] = []
        self._unsorted: list[str] = []

    def note(self, id: str, record: bytes | None) -> None:
        if id not in self.records:
            self._unsorted.append(id)
            if len(self._unsorted) == _RUN:
                self._runs.append(sorted(self._unsorted))
                self._unsorted = []
        self.records[id] = record

    def ids_from(self, first: str) -> Iterator[str]:
        """Yield the ids in order, from `first`."""
        self._unsorted.sort()
        runs = (*self._runs, self._unsorted.copy())
        return merge(*(map(run.__getitem__, range(bisect_left(run, first), len(run))) for run in runs))
