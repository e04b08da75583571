"""Bookings as the search sees them, what they hold, and an index of that by time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from muster.proto.reservations_pb2 import ALL, Allocation
from muster_planner.decisions.needs import Need

if TYPE_CHECKING:
    from muster_planner.decisions.sites import Site


class Kind(Enum):
    FLEXIBLE = auto()
    PINNED = auto()
    MAINTENANCE = auto()
    CLAIM = auto()


@dataclass(eq=False, slots=True)
class Booking:
    """What is placed and moved as a whole: a reservation, one occurrence of a repeat, or a claim."""

    id: str
    plan: str
    user: str
    kind: Kind
    arrival: int
    deadline: int
    needs: list[Need]
    interpreter: int = ALL
    earliest: bool = False
    occurrence: int = 0
    accepted: int = 0
    # What it holds in the saved plan, by start.
    holds: list["Hold"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Hold:
    """Some containers of one stage on one site."""

    booking: Booking
    stage: int
    site: "Site"
    start: int
    end: int
    count: int
    devices: tuple[str, ...]
    # Packed in the site's lanes.
    load: int

    @property
    def need(self) -> Need:
        return self.booking.needs[self.stage]

    def as_allocation(self) -> Allocation:
        return Allocation(
            stage=self.stage,
            start_ms=self.start,
            end_ms=self.end,
            count=self.count,
            node_id=self.site.node_id,
            devices=self.devices,
            occurrence=self.booking.occurrence,
        )


class Holds:
    """Holds by time. They are sorted by start in classes of like length, so a long one does not slow a look-up."""

    __slots__ = ("_classes",)

    def __init__(self) -> None:
        # By a bound on the length.
        self._classes: dict[int, tuple[list[int], list[Hold]]] = {}

    def __bool__(self) -> bool:
        return bool(self._classes)

    def __iter__(self) -> Iterator[Hold]:
        return (hold for _, holds in self._classes.values() for hold in holds)

    def add(self, hold: Hold) -> None:
        starts, holds = self._classes.setdefault(_bound(hold), ([], []))
        index = bisect_right(starts, hold.start)
        starts.insert(index, hold.start)
        holds.insert(index, hold)

    def remove(self, hold: Hold) -> None:
        bound = _bound(hold)
        starts, holds = self._classes[bound]
        index = holds.index(hold, bisect_left(starts, hold.start))
        del starts[index], holds[index]
        if not holds:
            del self._classes[bound]

    def during(self, start: int, end: int) -> list[Hold]:
        """Return the holds that overlap an interval, in no fixed order."""
        return [
            hold
            for bound, (starts, holds) in self._classes.items()
            for hold in holds[bisect_right(starts, start - bound) : bisect_left(starts, end)]
            if hold.end > start
        ]


def _bound(hold: Hold) -> int:
    return 1 << (hold.end - hold.start).bit_length()
