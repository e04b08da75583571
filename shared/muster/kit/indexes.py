"""Indexes over a table. They are derived from its records, so they are never saved and never disagree with it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView
from itertools import islice, takewhile
from typing import Generic, TypeVar

from sortedcontainers import SortedList

from muster.kit.state import R, Table

K = TypeVar("K", bound=Hashable)


class Groups(Generic[K]):
    """The ids of the records under each key, such as the objects on each node."""

    def __init__(self, table: Table[R], keys_of: Callable[[R], Iterable[K]]) -> None:
        # Dicts, not sets, so that the order is the same in every run.
        self._groups: dict[K, dict[str, None]] = {}
        groups = self._groups

        def observe(id: str, old: R | None, new: R | None) -> None:
            if old is not None:
                for key in set(keys_of(old)):
                    del groups[key][id]
                    if not groups[key]:
                        del groups[key]
            if new is not None:
                for key in keys_of(new):
                    if key in groups:
                        groups[key][id] = None
                    else:
                        groups[key] = {id: None}

        table.observe(observe)

    def __contains__(self, key: K) -> bool:
        return key in self._groups

    def __getitem__(self, key: K) -> KeysView[str]:
        return self._groups.get(key, {}).keys()

    def __iter__(self) -> Iterator[K]:
        return iter(self._groups)


class Timetable:
    """The ids of records in the order of a time that they hold, such as a deadline. A time of 0 means none."""

    def __init__(self, table: Table[R], time_of: Callable[[R], int]) -> None:
        self._entries: SortedList[tuple[int, str]] = SortedList()

        def observe(id: str, old: R | None, new: R | None) -> None:
            if old is not None and (time := time_of(old)):
                self._entries.remove((time, id))
            if new is not None and (time := time_of(new)):
                self._entries.add((time, id))

        table.observe(observe)

    def __len__(self) -> int:
        return len(self._entries)

    def due(self, now: int, most: int) -> list[str]:
        """Return up to `most` ids whose time is `now` or earlier, earliest first."""
        return [id for _, id in takewhile(lambda entry: entry[0] <= now, islice(self._entries, most))]

    def earliest(self, most: int) -> list[str]:
        return [id for _, id in islice(self._entries, most)]
