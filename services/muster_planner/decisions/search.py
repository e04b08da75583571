"""Places a booking in the capacity that is free, under each of the four interpreters.

On one site, starting each gang as early as it can is exact for ANY and ORDER. Where it is not, and it fails,
`backtracking` goes through the other arrangements.
"""

from collections.abc import Sequence

from muster.proto.reservations_pb2 import ALL, ANY, ORDER_NO_GAP
from muster_planner.decisions.holds import Hold
from muster_planner.decisions.waves import Waves


def place(stages: Sequence[Waves], start: int, end: int, *, is_soonest: bool = False) -> list[Hold] | None:
    """Put a booking's stages into the sketch, between two times. If they do not fit, leave it as it was."""
    interpreter = stages[0].booking.interpreter
    if interpreter == ALL:
        return place_each(sorted(stages, key=_freedom) if len(stages) > 1 else stages, start, end)
    if interpreter == ANY:
        return _place_one(stages, start, end, is_soonest=is_soonest or stages[0].booking.earliest)
    return _place_in_order(stages, start, end, without_gaps=interpreter == ORDER_NO_GAP)


def place_each(stages: Sequence[Waves], start: int, end: int) -> list[Hold] | None:
    """Place stages that may overlap, giving the first the first choice."""
    holds: list[Hold] = []
    mark = stages[0].sketch.mark()
    for waves in stages:
        if (placed := place_stage(waves, start, end)) is None:
            waves.sketch.undo(mark)
            return None
        holds += placed
    return holds


def fits_alone(waves: Waves, start: int, end: int) -> bool:
    mark = waves.sketch.mark()
    fits = place_stage(waves, start, end) is not None
    waves.sketch.undo(mark)
    return fits


def place_stage(waves: Waves, start: int, end: int, gangs: int = 0) -> list[Hold] | None:
    """Put a stage's gangs, or so many of them, into the sketch, where the stage is aimed."""
    if waves.seeks_calm:
        return _place_calmest([waves], start, end)
    return _place_gangs(waves, -end, -start, gangs) if waves.is_late else _place_gangs(waves, start, end, gangs)


def _place_calmest(stages: Sequence[Waves], start: int, end: int) -> list[Hold] | None:
    best, least = None, 0
    for waves in stages:
        if (offer := waves.calmest(start, end - waves.duration)) and (best is None or offer[0] < least):
            best, (least, time) = waves, offer
    if best is None:
        return None
    best.sketch.put(holds := [best.lone_hold(time)])
    return holds


def _place_gangs(waves: Waves, start: int, end: int, gangs: int = 0) -> list[Hold] | None:
    """Start each gang as early as it fits, in the stage's own direction of time."""
    sketch, need = waves.sketch, waves.need
    holds: list[Hold] = []
    left, mark, latest = gangs or need.gangs, sketch.mark(), end - need.duration
    while left:
        if (found := waves.earliest(start, latest)) is None:
            sketch.undo(mark)
            return None
        wave = waves.fill(start := found, left)
        sketch.put(wave)
        holds += wave
        left -= sum([hold.count for hold in wave]) // need.gang
    return holds


def _place_one(stages: Sequence[Waves], start: int, end: int, *, is_soonest: bool) -> list[Hold] | None:
    if all(waves.seeks_calm for waves in stages):
        return _place_calmest(stages, start, end)
    if len(stages) > 1 and is_soonest:
        stages = sorted(stages, key=lambda waves: waves.earliest(start, end - waves.duration) or end)
    for waves in stages:
        if holds := place_stage(waves, start, end):
            return holds
    return None


def _freedom(waves: Waves) -> float:
    """Return a measure that is least for the stage that is hardest to place."""
    return sum([fit.most for _, fit in waves.options]) / (waves.need.gang * waves.duration)


def _place_in_order(stages: Sequence[Waves], start: int, end: int, *, without_gaps: bool) -> list[Hold] | None:
    """Pack the early stages against the start, and then the late ones against the end."""
    early, late = [waves for waves in stages if not waves.is_late], [waves for waves in stages[::-1] if waves.is_late]
    if not (early and late):
        return _place_chain(early or late, start, end, without_gaps=without_gaps)
    sketch = stages[0].sketch
    mark = sketch.mark()
    if head := _place_chain(early, start, end - sum([waves.duration for waves in late]), without_gaps=False):
        if tail := _place_chain(late, head[-1].end, end, without_gaps=False):
            return head + tail
        sketch.undo(mark)
    return None


def _place_chain(stages: Sequence[Waves], start: int, end: int, *, without_gaps: bool) -> list[Hold] | None:
    sketch, is_late = stages[0].sketch, stages[0].is_late
    mark = sketch.mark()
    if is_late:
        start, end = -end, -start
    while True:
        holds: list[Hold] = []
        time, rest, gap = start, sum([waves.duration for waves in stages]), 0
        for waves in stages:
            rest -= waves.duration
            if (placed := _place_gangs(waves, time, end - rest)) is None:
                sketch.undo(mark)
                return None
            for hold in placed:
                begins = waves.real(hold.start)
                if holds and not gap:
                    gap = max(0, begins - time)
                holds.append(hold)
                time = begins + waves.duration
            if gap and without_gaps:
                break
        else:
            return holds
        # Try the whole chain again, later by its first gap.
        sketch.undo(mark)
        start = stages[0].real(holds[0].start) + gap
