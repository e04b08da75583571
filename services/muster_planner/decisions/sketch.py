"""A scratch copy of the plan, on which a decision tries things out. The state itself is only read."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import TypeVar

from muster_planner.decisions.holds import Booking, Hold
from muster_planner.decisions.sites import Site
from muster_planner.decisions.timeline import Budget, Excerpt, OutOfSteps, Timeline

T = TypeVar("T")

# Each hold that was put in (1) or lifted out (-1). Undoing adds to it, so that a reader needs only a position.
Log = list[tuple[Hold, int]]
_HELD = attrgetter("held")


class Layer:
    """One of each site's timelines, as the log would leave it. Only what is changed and then read is copied."""

    def __init__(self, log: Log, base: Callable[[Site], Timeline]) -> None:
        self._log = log
        self._base = base
        self._read = 0
        # For each site that has been changed: its copy, and the changes that are yet to be drawn on it.
        self._lines: dict[Site, Excerpt] = {}
        self._pending: dict[Site, dict[Hold, int]] = {}

    def extent(self, hold: Hold) -> tuple[int, int]:
        """Return the part of a hold that counts in this layer."""
        return hold.start, hold.end

    def line(self, site: Site, start: int, end: int, budget: Budget) -> Timeline:
        """Return a site's timeline, good for this interval and until the next change."""
        if self._read < len(self._log):
            self._catch_up()
        if site in self._pending:
            for hold, sign in self._pending.pop(site).items():
                self.add(site, *self.extent(hold), sign * hold.load, budget)
        line = self._lines.get(site)
        if line is None:
            return self._base(site)
        line.cover(start, end)
        return line

    def add(self, site: Site, start: int, end: int, load: int, budget: Budget) -> None:
        if start < end:
            line = self._lines.get(site)
            if line is None:
                line = self._lines[site] = Excerpt(self._base(site), start)
            line.cover(start, end)
            # Not `spend`, which could leave a change half made.
            budget.steps -= 2 + (line.add(start, end, load) >> 4)

    def forget(self) -> None:
        """Drop the copies, now that the log adds up to nothing."""
        self._read, self._lines, self._pending = len(self._log), {}, {}

    def _catch_up(self) -> None:
        for hold, sign in self._log[self._read :]:
            pending = self._pending.setdefault(hold.site, {})
            if pending.pop(hold, 0) != -sign:
                pending[hold] = sign
        self._read = len(self._log)


class Sketch(Budget):
    def __init__(self, steps: int) -> None:
        super().__init__(steps)
        self.log: Log = []
        self.held = Layer(self.log, _HELD)
        # How it differs from the state: each new hold (1), and each that is gone (-1).
        self.changes: dict[Hold, int] = {}
        self._standing: Log = []

    def put(self, holds: Iterable[Hold], sign: int = 1) -> None:
        entries = [(hold, sign) for hold in holds]
        self._standing += entries
        self._enter(entries)

    def lift(self, holds: Iterable[Hold]) -> None:
        self.put(holds, -1)

    def mark(self) -> int:
        return len(self._standing)

    def undo(self, mark: int) -> None:
        if mark < len(self._standing):
            self._enter([(hold, -sign) for hold, sign in self._standing[mark:]])
            del self._standing[mark:]
            if not mark:
                self.held.forget()

    def attempt(self, steps: int, search: Callable[[], T | None]) -> T | None:
        """Run a search on at most so many of the steps that are left. If it finds nothing, it leaves no trace."""
        mark, reserve = self.mark(), max(0, self.steps - steps)
        self.steps -= reserve
        try:
            found = search()
        except OutOfSteps:
            found = None
        self.steps += reserve
        if found is None:
            self.undo(mark)
        return found

    def during(self, site: Site, start: int, end: int) -> list[Hold]:
        """Return the holds on a site that overlap an interval, in no fixed order."""
        changes, saved = self.changes, site.holds.during(start, end)
        self.steps -= 4 + (len(changes) + len(saved) >> 3)
        added = [h for h, sign in changes.items() if sign > 0 and h.site is site and h.start < end and start < h.end]
        return [hold for hold in saved if hold not in changes] + added

    def holds_of(self, booking: Booking) -> list[Hold]:
        changes = self.changes
        added = [hold for hold, sign in changes.items() if hold.booking is booking and sign > 0]
        return [hold for hold in booking.holds if hold not in changes] + added

    def _enter(self, entries: Log) -> None:
        self.log += entries
        changes = self.changes
        for hold, sign in entries:
            if changes.pop(hold, 0) != -sign:
                changes[hold] = sign
