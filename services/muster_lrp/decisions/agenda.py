"""What has to be looked at, now or later. It is never saved: a start puts everything on it."""

from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Generic, TypeVar

from sortedcontainers import SortedList

K = TypeVar("K", bound=Hashable)


class Agenda(Generic[K]):
    def __init__(self) -> None:
        # A dict, to keep the order.
        self._now: dict[K, None] = {}
        self._times: dict[K, int] = {}
        self._later: SortedList[tuple[int, K]] = SortedList()

    def __bool__(self) -> bool:
        return bool(self._now)

    def add(self, key: K) -> None:
        self._now[key] = None

    def add_all(self, keys: Iterable[K]) -> None:
        self._now.update(dict.fromkeys(keys))

    def add_at(self, key: K, time_ms: int) -> None:
        """Have it looked at by this time."""
        if key not in self._times or time_ms < self._times[key]:
            self._unschedule(key)
            self._times[key] = time_ms
            self._later.add((time_ms, key))

    def take(self, now_ms: int, most: int) -> list[K]:
        """Return what is due, and forget its later times: whoever looks at it sets those again."""
        while self._later and self._later[0][0] <= now_ms:
            self.add(key := self._later[0][1])
            self._unschedule(key)
        keys = list(islice(self._now, most))
        for key in keys:
            del self._now[key]
            self._unschedule(key)
        if not self._now:
            # A dict that was once large stays slow to walk.
            self._now.clear()
        return keys

    def _unschedule(self, key: K) -> None:
        if key in self._times:
            self._later.remove((self._times.pop(key), key))
