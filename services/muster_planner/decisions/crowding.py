"""Makes room for a booking by moving the few that are in its way.

The booking is put where only what might move is in its way, and as little of that as can be. Each time that is then
overbooked is relieved by placing others again, inside their own windows. One that finds no other place becomes an
anchor, and the booking is put somewhere that avoids it. For a wide booking, which has few places to choose from,
those that it pushes may push others in turn.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from muster.proto.reservations_pb2 import ALL, ANY
from muster_planner.decisions import records, search
from muster_planner.decisions.amounts import MARGINS, Lane, Shape
from muster_planner.decisions.holds import Booking, Hold
from muster_planner.decisions.needs import Fit
from muster_planner.decisions.sites import Site
from muster_planner.decisions.sketch import Layer
from muster_planner.decisions.timeline import round_up
from muster_planner.decisions.waves import Room, Waves

if TYPE_CHECKING:
    from muster_planner.decisions.placer import Placer


class Anchors(Layer):
    """What a booking cannot push aside: itself, and the parts of others that cannot move."""

    def __init__(self, placer: "Placer", placing: set[Booking]) -> None:
        super().__init__(placer.log, attrgetter("fixed"))
        self._placer = placer
        self._placing = placing

    def extent(self, hold: Hold) -> tuple[int, int]:
        return (hold.start, hold.end) if hold.booking in self._placing else hold.fixed_part()

    def anchor(self, hold: Hold) -> None:
        start, end = hold.fixed_part()
        self.add(hold.site, hold.start, start, hold.load, self._placer)
        self.add(hold.site, end, hold.end, hold.load, self._placer)


class CrowdingWaves(Waves):
    """Waves that keep clear of the anchors, and may overbook the rest by their `margin`."""

    anchors: Anchors

    def first_fit(self, site: Site, fit: Fit, count: int, start: int, latest: int) -> int | None:
        ceiling = site.shape.ceiling
        while (clear := self.scan(self.anchors, site, fit, count, ceiling, start, latest)) is not None:
            if (tolerable := super().first_fit(site, fit.counted, count, clear, latest)) is None or tolerable == clear:
                return tolerable
            start = tolerable
        return None

    def room(self, site: Site, fit: Fit, most: int, start: int) -> Room:
        first = self.real(start)
        end = first + self.duration
        line = self.anchors.line(site, first, end, self.sketch)
        most, free = line.room(fit, most, site.shape.ceiling, first, end, self.sketch)
        if not most:
            return Room(site, fit, 0, 0)
        self.sketch.spend(2)
        taken = 0
        if fit.gpus:
            for _, _, load in self.sketch.held.line(site, first, end, self.sketch).pieces(first, end):
                taken |= load
        return Room(site, fit, super().room(site, fit.counted, most, start).containers, free, taken)

    def rank(self, room: Room, wanted: int) -> tuple[int, ...]:
        """Prefer the nodes on which the least would have to move."""
        busy_gpus = (room.shunned & room.fit.usable).bit_count()
        return not room.site.runs_work, -min(room.containers, wanted), busy_gpus, -room.containers


class Crowd:
    def __init__(self, placer: "Placer", booking: Booking, pusher: Booking | None = None) -> None:
        """`pusher` is the newcomer for which this booking has itself been lifted."""
        self._placer = placer
        self._booking = booking
        self._plan = placer.state.scopes[booking.plan].plan
        self._thaw = placer.now + self._plan.freeze_ms
        self._placing = {booking, pusher or booking}
        self._anchors = Anchors(placer, self._placing)
        self._anchored: set[Hold] = set()
        self._stuck: set[Booking] = set()
        self._pushes_on = False

    def admit(self, start: int) -> list[Hold] | None:
        """Put the booking into the sketch from a time on, with the moves that it takes."""
        stages = self._placer.stages(self._booking, CrowdingWaves)
        self._pushes_on = any(waves.is_wide for waves in stages)
        return self._press(stages, lambda: search.place(stages, start, self._booking.deadline))

    def relieve(self, holds: list[Hold]) -> bool:
        """Move others until nothing is overbooked during these holds. On failure the caller undoes the moves."""
        placer = self._placer
        for hold in holds:
            site, time = hold.site, hold.start
            while (found := placer.first_overload(site, time, hold.end)) is not None:
                if not self._relieve_at(site, time := found):
                    return False
        return True

    def _press(self, stages: list[CrowdingWaves], place: Callable[[], list[Hold] | None]) -> list[Hold] | None:
        placer, mark = self._placer, self._placer.mark()
        # A search that compares prices, or nodes, finds a small overload unaided.
        compares = all(waves.seeks_calm or len(waves.options) > 1 for waves in stages)
        for margin in MARGINS[-1:] if compares else MARGINS:
            for waves in stages:
                waves.anchors, waves.margin = self._anchors, margin
            while holds := place():
                if self.relieve(holds):
                    return holds
                placer.undo(mark)
        return None

    def _relieve_at(self, site: Site, time: int) -> bool:
        placer, shape, anchors = self._placer, site.shape, self._anchors
        load = placer.load_at(site, time)
        others = [
            hold
            for hold in placer.during(site, time, time + 1)
            if hold.booking not in self._placing and hold not in self._anchored and hold.could_leave(time)
        ]
        excess = shape.excess(load)
        others.sort(key=lambda hold: _rank(hold, shape, excess))
        for hold in others:
            if placer.changes.get(hold, 0) < 0 or not any(shape.amount(hold.load, lane) for lane in excess):
                continue
            if self._move(hold):
                if shape.holds(load := placer.load_at(site, time)):
                    return True
                excess = shape.excess(load)
                continue
            self._anchored.add(hold)
            anchors.anchor(hold)
            if not shape.holds(anchors.line(site, time, time + 1, placer).at(time)):
                return False
        placer.spend(20)
        return False

    def _move(self, hold: Hold) -> bool:
        """Place a hold's gangs again, if they may still be moved and there is another place."""
        placer, booking = self._placer, hold.booking
        if booking.lost or booking.id in placer.fixed_ids or booking in self._stuck:
            return False
        holds = placer.holds_of(booking)
        if min([hold.start for hold in holds]) <= self._thaw:
            return False
        mark, start = placer.mark(), max(booking.arrival, round_up(self._thaw, self._plan.step_ms))
        is_free = booking.interpreter == ALL
        if is_free:
            # Its waves do not depend on each other, so only this one need go.
            holds = [other for other in holds if other.stage == hold.stage and other.start == hold.start]
        # Work that waits for a booking was told what it holds, so that one keeps its alternative.
        keeps_stage = is_free or (booking.interpreter == ANY and booking.id in placer.state.queues.in_bookings)
        only, gangs = hold.stage if keeps_stage else None, sum([other.count for other in holds]) // hold.need.gang

        def place(stages: Sequence[Waves]) -> list[Hold] | None:
            if keeps_stage:
                return search.place_stage(stages[0], start, booking.deadline, gangs)
            return search.place(stages, start, booking.deadline)

        placer.lift(holds)
        moved = place(placer.stages(booking, Waves, only))
        if not moved and self._pushes_on:
            stages = placer.stages(booking, CrowdingWaves, only)
            moved = Crowd(placer, booking, self._booking)._press(stages, lambda: place(stages))
        if moved and records.can_be_saved(placer.holds_of(booking)):
            return True
        placer.undo(mark)
        if not is_free:
            self._stuck.add(booking)
        return False


def _rank(hold: Hold, shape: Shape, excess: dict[Lane, int]) -> tuple[float, str, int, int]:
    """Put first the holds that relieve the most, and that have the most freedom to go elsewhere."""
    booking = hold.booking
    freedom = (booking.deadline - booking.arrival) / (hold.end - hold.start)
    return -shape.relief(hold.load, excess) * freedom, booking.id, hold.start, hold.stage
