"""Bookings as the search sees them, what they hold, and an index of that by time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from muster.proto.reservations_pb2 import ALL, ANY
from muster_planner.decisions.amounts import Amounts
from muster_planner.decisions.needs import Need

if TYPE_CHECKING:
    from muster_planner.decisions.sites import Site


class Kind(Enum):
    # Reservations.
    FLEXIBLE = auto()
    PINNED = auto()
    MAINTENANCE = auto()
    # A claim that is as firm as a booking: a job with a time limit, the promise of one, or a protected claim.
    CLAIM = auto()
    # A claim that yields to bookings and maintenance.
    ENDLESS = auto()
    # Claims that take no place of their own in the plan.
    INSIDE = auto()
    BORROWER = auto()
    # A claim that is revoked, but whose work may still be there.
    LEAVING = auto()

    # Members are singletons, and Enum's own hash is a Python call.
    __hash__ = object.__hash__

    def __init__(self, _value: int) -> None:
        self.is_reservation = self.name in ("FLEXIBLE", "PINNED", "MAINTENANCE")
        # Others cannot book what it holds.
        self.is_firm = self.is_reservation or self.name == "CLAIM"
        # It counts against quotas.
        self.is_charged = self.is_firm and self.name != "MAINTENANCE"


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
    # Greater for what came later: a reservation's time of acceptance, or a claim's order.
    accepted: int = 0
    occurrence: int = 0
    occurrences: int = 1
    # False where each need stands for one allocation that was given outright.
    has_stages: bool = True
    # What it holds in the saved plan, and what it has lost.
    holds: list["Hold"] = field(default_factory=list)
    lost: list["Hold"] = field(default_factory=list)
    # Of a claim: the reservation that it runs in, whether it is only promised, and its node's incarnation.
    inside: str = ""
    is_waiting: bool = False
    incarnation: int = 0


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

    @property
    def amounts(self) -> Amounts:
        amounts, count = self.booking.needs[self.stage].amounts, self.count
        return amounts if count == 1 else tuple([(name, amount * count) for name, amount in amounts])

    def fixed_part(self) -> tuple[int, int]:
        """Return the interval in which it stays on its site however its booking moves. An empty one is at its end."""
        booking = self.booking
        if booking.kind is not Kind.FLEXIBLE:
            return self.start, self.end
        if self.site.node_id or (booking.interpreter == ANY and len(booking.needs) > 1):
            return self.end, self.end
        start, end = booking.deadline - (self.end - self.start), booking.arrival + (self.end - self.start)
        if booking.interpreter != ALL:
            start -= sum([need.duration for need in booking.needs[self.stage + 1 :]])
            end += sum([need.duration for need in booking.needs[: self.stage]])
        start, end = max(start, self.start), min(end, self.end)
        return (start, end) if start < end else (self.end, self.end)

    def could_leave(self, time: int) -> bool:
        start, end = self.fixed_part()
        return not start <= time < end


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
