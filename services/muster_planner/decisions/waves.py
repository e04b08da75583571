"""Finds when and where the gangs of one stage can start. A wave is some of them that start together."""

from dataclasses import dataclass
from heapq import heappop, heappush

from muster.proto.reservations_pb2 import ALL
from muster_planner.decisions.holds import Booking, Hold
from muster_planner.decisions.meters import Gate
from muster_planner.decisions.needs import Fit, fit_of
from muster_planner.decisions.sites import Site
from muster_planner.decisions.sketch import Layer, Sketch

# The tightest fit is chosen among this many sites, so that a large cluster is not searched to its end.
_CHOICES = 16
# A gang is wide if no more than this many would fit side by side.
_WIDE = 4


@dataclass(slots=True)
class Room:
    """How many containers a site takes at some time, and on which GPUs."""

    site: Site
    fit: Fit
    containers: int
    free: int
    # GPUs that are better left alone.
    shunned: int = 0


class Waves:
    def __init__(
        self, sketch: Sketch, booking: Booking, stage: int, sites: list[Site], step: int, gates: list[Gate]
    ) -> None:
        self.sketch = sketch
        self.booking = booking
        self.stage = stage
        self.step = step
        self.gates = gates
        # By how many percent to take each site's capacity as greater than it is.
        self.margin = 0
        # A late stage is searched with time running backwards: an interval from a to b is seen as from -b to -a.
        self.is_late = False
        # Its one gang goes where the load is least.
        self.seeks_calm = False
        self._own: dict[Site, int] = {}
        self.need = need = booking.needs[stage]
        self.duration = need.duration
        if need.chooses_nodes:
            sites = [site for site in sites if site.suits(need)]
        self.options = [(site, fit) for site in sites if (fit := fit_of(need, site.shape)).most]
        # The most containers that one gang may put on a site.
        self.share = 1 if need.distinct_nodes else need.gang

    @property
    def is_possible(self) -> bool:
        """Whether a gang would fit if nothing else were booked."""
        gang, total = self.need.gang, 0
        for _, fit in self.options:
            total += min(fit.most, self.share)
            if total >= gang:
                break
        return total >= gang

    @property
    def is_wide(self) -> bool:
        """Whether a gang takes much of a pool."""
        return self.seeks_calm and self.need.gang * _WIDE >= self.options[0][1].most

    def keep_to(self, holds: list[Hold]) -> None:
        """Use only the sites of these holds, and their GPUs before any others."""
        self._own = {hold.site: 0 for hold in holds}
        for hold in holds:
            self._own[hold.site] |= hold.load
        self.options = [(site, fit) for site, fit in self.options if site in self._own]

    def earliest(self, start: int, latest: int) -> int | None:
        """Return the first start, up to `latest`, at which a gang fits and its owner's quotas allow it."""
        while (found := self._earliest_fit(start, latest)) is not None:
            allowed: int | None = found
            for gate in self.gates:
                if allowed is not None:
                    allowed = gate.earliest(self.need, allowed, latest, self.step)
            if allowed is None or allowed == found:
                return allowed
            start = allowed
        return None

    def _earliest_fit(self, start: int, latest: int) -> int | None:
        gang = self.need.gang
        if gang > 1 and len(self.options) > 1:
            return self._earliest_across(start, latest)
        best, first_fit = None, self.first_fit
        for site, fit in self.options if self.share >= gang else ():
            if fit.most >= gang and (found := first_fit(site, fit, gang, start, latest)) is not None:
                best, latest = found, found - 1
                if found == start:
                    break
        return best

    def calmest(self, start: int, latest: int) -> tuple[int, int] | None:
        """Return the price and the time of the start at which a gang meets the least load in a pool."""
        (site, fit), gang, sketch = self.options[0], self.need.gang, self.sketch
        if (first := self.first_fit(site, fit, gang, start, latest)) is None:
            return None
        if first == latest and self.booking.interpreter == ALL:
            return 0, first
        line = sketch.held.line(site, first, latest + self.duration, sketch)
        for offer in line.prices(fit, gang, first, latest, self.duration, self.step, sketch):
            if offer[1] == first or self.first_fit(site, fit, gang, offer[1], offer[1]) is not None:
                break
        return offer

    def lone_hold(self, start: int) -> Hold:
        """Return one gang in a pool."""
        (site, fit), gang = self.options[0], self.need.gang
        return Hold(self.booking, self.stage, site, start, start + self.duration, gang, (), gang * fit.load)

    def fill(self, start: int, gangs: int) -> list[Hold]:
        """Return holds for as many gangs, up to so many, as can start at this time."""
        gang = self.need.gang
        for gate in self.gates:
            gangs = gate.most(self.need, gangs, start)
        wanted = gang if self.need.distinct_nodes else gangs * gang
        most = 1 if self.need.distinct_nodes else wanted
        rooms = self.rooms(start, most, _CHOICES)
        left = min(wanted, sum([room.containers for room in rooms]) // gang * gang)
        if len(rooms) > 1:
            rooms.sort(key=lambda room: self.rank(room, most))
        holds = []
        for room in rooms:
            if left:
                holds.append(self.hold(room, start, count := min(left, room.containers, most)))
                left -= count
        return holds

    def rooms(self, start: int, most: int, choices: int) -> list[Room]:
        """Return the sites that have room, until so many have been found that take `most` containers."""
        rooms, choices = [], max(choices, self.need.gang if self.need.distinct_nodes else 0)
        for site, fit in self.options:
            room = self.room(site, fit, fit.most if len(self.options) > 1 else min(most, fit.most), start)
            if room.containers:
                rooms.append(room)
                choices -= room.containers >= most
                if not choices:
                    break
        return rooms

    def hold(self, room: Room, start: int, count: int) -> Hold:
        site, fit, start = room.site, room.fit, self.real(start)
        devices = fit.pick(count, room.free, ~self._own[site] if self._own else room.shunned or site.running)
        load = fit.load_of(count, devices)
        return Hold(self.booking, self.stage, site, start, start + self.duration, count, devices, load)

    def first_fit(self, site: Site, fit: Fit, count: int, start: int, latest: int) -> int | None:
        sketch, ceiling = self.sketch, site.shape.ceilings[self.margin]
        if self.is_late:
            return self.scan(sketch.held, site, fit, count, ceiling, start, latest)
        # As `scan` would do. This runs for each node in each pass, where one call less counts.
        line = sketch.held.line(site, start, latest + self.duration, sketch)
        return line.first_fit(fit, count, ceiling, start, latest, self.duration, self.step, sketch)

    def room(self, site: Site, fit: Fit, most: int, start: int) -> Room:
        start, sketch = self.real(start), self.sketch
        end = start + self.duration
        line = sketch.held.line(site, start, end, sketch)
        containers, free = line.room(fit, most, site.shape.ceilings[self.margin], start, end, sketch)
        return Room(site, fit, containers, free)

    def real(self, start: int) -> int:
        """Turn a start as the search sees it into a real one, or back."""
        return -start - self.duration if self.is_late else start

    def scan(self, layer: Layer, site: Site, fit: Fit, count: int, ceiling: int, start: int, latest: int) -> int | None:
        sketch, duration = self.sketch, self.duration
        if not self.is_late:
            line = layer.line(site, start, latest + duration, sketch)
            return line.first_fit(fit, count, ceiling, start, latest, duration, self.step, sketch)
        line = layer.line(site, -latest - duration, -start, sketch)
        found = line.last_fit(fit, count, ceiling, -latest - duration, -start - duration, duration, self.step, sketch)
        return None if found is None else -found - duration

    def rank(self, room: Room, wanted: int) -> tuple[int, ...]:
        """Prefer nodes that run work, then those whose GPUs are not stranded, then few nodes, then those
        where no endless claim would have to yield, then a tight fit.
        """
        strands_gpus = bool(room.site.shape.gpus) and not self.need.gpus
        site, containers = room.site, room.containers
        return not site.runs_work, strands_gpus, -min(containers, wanted), bool(site.endless), containers

    def _earliest_across(self, start: int, latest: int) -> int | None:
        """Sweep through the times at which some site gains room, with an upper bound on the room of each."""
        bounds: dict[int, int] = {}
        gains: list[tuple[int, int]] = []
        awaited: dict[int, int | None] = {}

        def measure(index: int, time: int) -> int:
            site, fit = self.options[index]
            most, before = min(fit.most, self.share), bounds.pop(index, 0)
            if room := self.room(site, fit, most, time).containers:
                bounds[index] = room
            if room < most and (room != before or awaited.get(index) is None):
                awaited[index] = gain = self.first_fit(site, fit, room + 1, time + self.step, latest)
                if gain is not None:
                    heappush(gains, (gain, index))
            return room - before

        total, gang = 0, self.need.gang
        for index in range(len(self.options) if start <= latest else 0):
            if (total := total + measure(index, start)) >= gang:
                return start
        while gains:
            time, index = heappop(gains)
            if awaited[index] == time:
                awaited[index] = None
                total += measure(index, time)
                if total >= gang and (total := total + sum([measure(other, time) for other in [*bounds]])) >= gang:
                    return time
        return None
