"""Makes room for a booking by moving the few that are in its way.

The booking is put where only what might move is in its way, and as little of that as can be. Each time that is then
overbooked is relieved by placing others again, inside their own windows. One that finds no other place becomes an
anchor, and the booking is put somewhere that avoids it.
"""

from typing import TYPE_CHECKING

from muster_planner.decisions import search
from muster_planner.decisions.amounts import Lane, Shape
from muster_planner.decisions.holds import Booking, Hold
from muster_planner.decisions.needs import Fit
from muster_planner.decisions.sites import Site
from muster_planner.decisions.sketch import Layer
from muster_planner.decisions.timeline import Timeline
from muster_planner.decisions.waves import Room, Waves

if TYPE_CHECKING:
    from muster_planner.decisions.placer import Placer

# How far a site may be overbooked before anything has moved, in percent, from the first try to the last.
TOLERANCES = (6, 25, 100)


class Anchors(Layer):
    """What a booking cannot push aside: itself, and the parts of others that cannot move."""

    def __init__(self, placer: "Placer", booking: Booking) -> None:
        super().__init__(placer.log)
        self._placer = placer
        self._booking = booking
        self.stuck: set[Booking] = set()

    def base(self, site: Site) -> Timeline:
        return site.fixed

    def extent(self, hold: Hold) -> tuple[int, int]:
        return (hold.start, hold.end) if hold.booking is self._booking else hold.fixed_part()

    def anchor(self, hold: Hold) -> None:
        start, end = hold.fixed_part()
        self.add(hold.site, hold.start, start, hold.load, self._placer)
        self.add(hold.site, end, hold.end, hold.load, self._placer)


class CrowdingWaves(Waves):
    """Waves that keep clear of the anchors, and may overbook the rest by their `margin`."""

    anchors: Anchors

    def first_fit(self, site: Site, fit: Fit, count: int, start: int, latest: int) -> int | None:
        sketch, duration, found = self.sketch, self.duration, super().first_fit
        line = self.anchors.line(site, start, latest + duration, sketch)
        while (
            clear := line.first_fit(fit, count, site.shape.ceiling, start, latest, duration, self.step, sketch)
        ) is not None:
            if (tolerable := found(site, fit.counted, count, clear, latest)) is None or tolerable == clear:
                return tolerable
            start = tolerable
        return None

    def room(self, site: Site, fit: Fit, most: int, start: int) -> Room:
        end, ceiling = start + self.duration, site.shape.ceiling
        line = self.anchors.line(site, start, end, self.sketch)
        most, free = line.room(fit, most, ceiling, start, end, self.sketch)
        if not most:
            return Room(site, fit, 0, 0)
        taken = 0
        if fit.gpus:
            for _, _, load in self.sketch.held.line(site, start, end, self.sketch).pieces(start, end):
                taken |= load
        return Room(site, fit, super().room(site, fit.counted, most, start).containers, free, taken)


class Crowd:
    def __init__(self, placer: "Placer", booking: Booking) -> None:
        self._placer = placer
        self._booking = booking
        self._anchors = Anchors(placer, booking)
        self._anchored: set[Hold] = set()

    def place(self, start: int, end: int) -> list[Hold] | None:
        """Put the booking into the sketch between two times, with the moves that it takes."""
        placer, mark = self._placer, self._placer.mark()
        stages = placer.stages(self._booking, CrowdingWaves)
        for waves in stages:
            assert isinstance(waves, CrowdingWaves)
            waves.anchors = self._anchors
        for tolerance in TOLERANCES:
            for waves in stages:
                waves.margin = tolerance
            while holds := search.place(stages, start, end):
                if self.relieve(holds):
                    return holds
                placer.undo(mark)
        return None

    def relieve(self, holds: list[Hold]) -> bool:
        """Move others until nothing is overbooked during these holds. On failure the caller undoes the moves."""
        placer = self._placer
        for hold in holds:
            site, time = hold.site, hold.start
            while (found := placer.first_overload(site, time, hold.end)) is not None:
                if not self._relieve_at(site, time := found):
                    return False
        return True

    def _relieve_at(self, site: Site, time: int) -> bool:
        placer, shape, anchors = self._placer, site.shape, self._anchors
        load = placer.load_at(site, time)
        others = [
            hold
            for hold in placer.during(site, time, time + 1)
            if hold.booking is not self._booking and hold not in self._anchored and hold.could_leave(time)
        ]
        excess = shape.excess(load)
        others.sort(key=lambda hold: _rank(hold, shape, excess))
        for hold in others:
            booking = hold.booking
            if placer.changes.get(hold, 0) < 0 or not any(shape.amount(hold.load, lane) for lane in excess):
                continue
            if booking not in anchors.stuck and placer.move(booking):
                if shape.holds(load := placer.load_at(site, time)):
                    return True
                excess = shape.excess(load)
                continue
            anchors.stuck.add(booking)
            self._anchored.add(hold)
            anchors.anchor(hold)
            if not shape.holds(anchors.line(site, time, time + 1, placer).at(time)):
                return False
        placer.spend(20)
        return False


def _rank(hold: Hold, shape: Shape, excess: dict[Lane, int]) -> tuple[float, str, int, int]:
    """Put first the holds that relieve the most, and that have the most freedom to go elsewhere."""
    booking = hold.booking
    freedom = (booking.deadline - booking.arrival) / (hold.end - hold.start)
    return -shape.relief(hold.load, excess) * freedom, booking.id, hold.start, hold.stage
