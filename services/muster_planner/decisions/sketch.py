"""A scratch copy of the plan, on which a decision tries things out. The state itself is only read."""

from collections.abc import Iterable

from muster_planner.decisions.holds import Hold
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import Planner
from muster_planner.decisions.timeline import Budget, Excerpt, Timeline


class Sketch(Budget):
    def __init__(self, state: Planner, now: int, steps: int) -> None:
        super().__init__(steps)
        self.state = state
        self.now = now
        # Each hold that was put in (1) or taken out (-1). Undoing adds to it, so that a reader needs only a position.
        self.log: list[tuple[Hold, int]] = []
        self._standing: list[tuple[Hold, int]] = []
        self._drawn = 0
        self._lines: dict[Site, Excerpt] = {}

    def put(self, holds: Iterable[Hold], sign: int = 1) -> None:
        entries = [(hold, sign) for hold in holds]
        self._standing += entries
        self.log += entries

    def lift(self, holds: Iterable[Hold]) -> None:
        self.put(holds, -1)

    def mark(self) -> int:
        return len(self._standing)

    def undo(self, mark: int) -> None:
        self.log += [(hold, -sign) for hold, sign in self._standing[mark:]]
        del self._standing[mark:]

    def held(self, site: Site, start: int, end: int) -> Timeline:
        """Return the load on a site, good for this interval and until the next change."""
        if self._drawn < len(self.log):
            self._draw()
        line = self._lines.get(site)
        if line is None:
            return site.held
        line.cover(start, end)
        return line

    def _draw(self) -> None:
        for hold, sign in self.log[self._drawn :]:
            line = self._lines.get(hold.site)
            if line is None:
                line = self._lines[hold.site] = Excerpt(hold.site.held, hold.start)
            line.cover(hold.start, hold.end)
            self.steps -= 2 + (line.add(hold.start, hold.end, sign * hold.load) >> 4)
        self._drawn = len(self.log)
