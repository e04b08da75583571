"""Goes through every arrangement of a booking's gangs that could matter, for when the direct search fails.

Gangs are placed in the order of their starts. Whatever fits at all also fits with each gang, in that order, as early
as its sites allow, so later starts need no trying. The exception is ORDER_NO_GAP, where a later start can close a gap.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from muster.proto.reservations_pb2 import ALL, ANY, ORDER_NO_GAP
from muster_planner.decisions import search
from muster_planner.decisions.holds import Hold
from muster_planner.decisions.waves import Room, Waves

# The search recurses once for each gang, and once for each node of a gang.
_MOST_GANGS = 48
_MOST_NODES = 64


def could_help(stages: list[Waves]) -> bool:
    """Return whether the direct search can miss a placement of these stages."""
    interpreter, gangs = stages[0].booking.interpreter, sum([waves.need.gangs for waves in stages])
    if gangs == 1:
        return False
    if interpreter == ORDER_NO_GAP or (interpreter == ALL and len(stages) > 1):
        return True
    return any(waves.need.gangs > 1 and (len(waves.options) > 1 or waves.need.gpus) for waves in stages) and (
        stages[0].options[0][0].node_id != "" if stages[0].options else False
    )


def place(stages: list[Waves], start: int, end: int) -> list[Hold] | None:
    """As `search.place`. Run it as an attempt, since it goes on until the budget is spent."""
    interpreter = stages[0].booking.interpreter
    if interpreter == ANY:
        return next(filter(None, (_exhaust([waves], start, end) for waves in stages)), None)
    if interpreter == ALL and len(stages) > 1:
        if not all(search.fits_alone(waves, start, end) for waves in stages):
            return None
        for first in range(len(stages)):
            if holds := search.place_each([stages[first], *stages[:first], *stages[first + 1 :]], start, end):
                return holds
    return _exhaust(stages, start, end)


def _exhaust(stages: list[Waves], start: int, end: int) -> list[Hold] | None:
    if sum([waves.need.gangs for waves in stages]) > _MOST_GANGS:
        return None
    holds = _Arranger(stages, end, varies_devices=False).arrange([], start, start)
    if holds is None and any(fit.gpus for waves in stages for _, fit in waves.options):
        return _Arranger(stages, end, varies_devices=True).arrange([], start, start)
    return holds


class _Arranger:
    def __init__(self, stages: list[Waves], end: int, *, varies_devices: bool) -> None:
        self._stages = stages
        self._sketch = stages[0].sketch
        self._is_ordered = stages[0].booking.interpreter not in (ALL, ANY)
        self._is_gapless = stages[0].booking.interpreter == ORDER_NO_GAP
        self._end = end
        self._varies_devices = varies_devices
        self._left = {waves: waves.need.gangs for waves in stages}
        # Ordered stages do not overlap, so one that cannot follow a time cannot do so whatever came before.
        self._dead_ends: set[tuple[Waves, int]] = set()

    def arrange(self, holds: list[Hold], last_start: int, last_end: int) -> list[Hold] | None:
        """Place the gangs that are left, after these."""
        pending = [waves for waves in self._stages if self._left[waves]]
        if not pending:
            return holds
        if not self._is_ordered:
            if any(waves.earliest(last_start, self._end - waves.duration) is None for waves in pending):
                return None
            tries = (self._continue(waves, holds, last_start, self._end - waves.duration, 0) for waves in pending)
            return next(filter(None, tries), None)
        waves, latest = pending[0], self._end - sum([waves.duration for waves in pending])
        if self._is_gapless and holds:
            latest = min(latest, last_end)
        if self._left[waves] < waves.need.gangs:
            return self._continue(waves, holds, last_start, latest, last_end)
        if (waves, last_end) in self._dead_ends:
            return None
        found = self._continue(waves, holds, last_end, latest, last_end)
        if found is None:
            self._dead_ends.add((waves, last_end))
        return found

    def _continue(self, waves: Waves, holds: list[Hold], start: int, latest: int, last_end: int) -> list[Hold] | None:
        mark = self._sketch.mark()
        self._left[waves] -= 1
        for gang in self._gangs(waves, start, latest):
            self._sketch.put(gang)
            if found := self.arrange(holds + gang, gang[0].start, max(last_end, gang[0].end)):
                return found
            self._sketch.undo(mark)
        self._left[waves] += 1
        return None

    def _gangs(self, waves: Waves, start: int, latest: int) -> Iterator[list[Hold]]:
        seen = set()
        while (time := waves.earliest(start, latest)) is not None:
            rooms = waves.rooms(time, waves.share, _MOST_NODES)[:_MOST_NODES]
            for gang in self._spreads(waves, rooms, waves.need.gang, time):
                places = tuple((hold.site, hold.count, hold.devices) for hold in gang)
                if self._is_gapless or places not in seen:
                    seen.add(places)
                    yield gang
            if len(waves.options) == 1 and not (self._is_gapless or waves.options[0][1].gpus):
                return
            start = time + waves.step

    def _spreads(self, waves: Waves, rooms: list[Room], containers: int, time: int) -> Iterator[list[Hold]]:
        """Yield each way to put so many containers in these rooms."""
        self._sketch.spend(2)
        if not containers:
            yield []
            return
        sizes = [min(room.containers, waves.share) for room in rooms]
        for index, room in enumerate(rooms):
            least = max(1, containers - sum(sizes[index + 1 :]))
            for count in range(min(containers, sizes[index]), least - 1, -1):
                for choice in self._device_choices(room, count):
                    for rest in self._spreads(waves, rooms[index + 1 :], containers - count, time):
                        yield [waves.hold(choice, time, count), *rest]

    def _device_choices(self, room: Room, count: int) -> Iterator[Room]:
        if not self._varies_devices:
            return iter([room])
        free = [bit for bit in room.fit.devices.values() if bit & room.free]
        return (replace(room, free=sum(bits)) for bits in combinations(free, count * room.fit.gpus))
