"""One table's saved changes that have yet to be folded."""

from bisect import bisect_left
from collections.abc import Iterator
from heapq import merge
from itertools import islice

# Ids are sorted a run at a time, because sorting half a million at once would stop the service for too long.
_RUN = 4096


class Backlog:
    def __init__(self) -> None:
        # The newest saved record of each id, or None if it was removed.
        self.records: dict[str, bytes | None] = {}
        self._runs: list[list[str]] = []
        self._in_runs = 0

    def sort_some(self) -> None:
        """Call this after adding to `records`."""
        if len(self.records) - self._in_runs >= _RUN:
            self._runs.append(self._newest())
            self._in_runs = len(self.records)

    def ids_from(self, first: str) -> Iterator[str]:
        """Yield the ids in order, from `first`."""
        runs = (*self._runs, self._newest())
        return merge(*(map(run.__getitem__, range(bisect_left(run, first), len(run))) for run in runs))

    def _newest(self) -> list[str]:
        return sorted(islice(reversed(self.records), len(self.records) - self._in_runs))
