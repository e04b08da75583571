"""The TTLs of a table of leases. They run in memory, so a renewal costs no commit."""

from typing import Any

from muster.kit.indexes import Timetable
from muster.kit.retention import SLICE
from muster.kit.state import Draft, State, Table
from muster.proto.store_pb2 import Mark

DEFAULT_TTL_MS = 15_000


class Countdowns:
    def __init__(self, state: State, leases: Table[Any]) -> None:
        self._leases = leases
        # When each lease is due, on the awake clock.
        self._due = state.table(f"{leases.name}_due", Mark, saved=False)
        self._timetable = Timetable(self._due, lambda due: due.value)
        # For a lease not renewed since a restart: when the fresh TTL that this gave it ends, on the wall clock.
        self._reprieves = state.table(f"{leases.name}_reprieves", Mark)

    def start(self, id: str, ttl_ms: int, draft: Draft) -> None:
        """Give a lease a whole TTL from now."""
        draft.put(self._due, Mark(id=id, value=draft.awake_ms + ttl_ms))
        if reprieve := draft.get(self._reprieves, id):
            draft.remove(self._reprieves, reprieve)

    def stop(self, id: str, draft: Draft) -> None:
        for table in self._due, self._reprieves:
            if mark := draft.get(table, id):
                draft.remove(table, mark)

    def run_out(self, draft: Draft) -> list[str]:
        """Return a slice of the leases whose time is up."""
        return self._timetable.due(draft.awake_ms, SLICE)

    def resume(self, draft: Draft) -> None:
        """After a restart, give each lease one fresh TTL, or what is left of the one that an earlier restart gave.

        Its last renewal came before the first of those restarts, so its holder stops trusting it no later than we do.
        """
        for lease in self._leases.values():
            if reprieve := self._reprieves.get(lease.id):
                left_ms = min(max(reprieve.value - draft.now_ms, 1), lease.ttl_ms)
            else:
                left_ms = lease.ttl_ms
                draft.put(self._reprieves, Mark(id=lease.id, value=draft.now_ms + left_ms))
            draft.put(self._due, Mark(id=lease.id, value=draft.awake_ms + left_ms))
