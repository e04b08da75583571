"""Places a booking in the capacity that is free, under each of the four interpreters.

On one site, starting each gang as early as it can is exact for ANY and ORDER. Where it is not, and it fails,
`backtracking` goes through the other arrangements.
"""

from muster.proto.reservations_pb2 import ALL, ANY, ORDER_NO_GAP
from muster_planner.decisions.holds import Hold
from muster_planner.decisions.waves import Waves


def place(stages: list[Waves], start: int, end: int) -> list[Hold] | None:
    """Put a booking's stages into the sketch, between two times. If they do not fit, leave it as it was."""
    interpreter = stages[0].booking.interpreter
    if interpreter == ALL:
        return place_each(sorted(stages, key=_freedom) if len(stages) > 1 else stages, start, end)
    if interpreter == ANY:
        return _place_one(stages, start, end)
    return _place_in_order(stages, start, end, without_gaps=interpreter == ORDER_NO_GAP)


def place_each(stages: list[Waves], start: int, end: int) -> list[Hold] | None:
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


def place_stage(waves: Waves, start: int, end: int) -> list[Hold] | None:
    """Put each gang of a stage into the sketch, as early as it fits."""
    sketch, need = waves.sketch, waves.need
    holds: list[Hold] = []
    left, mark, latest = need.gangs, sketch.mark(), end - need.duration
    while left:
        if (found := waves.earliest(start, latest)) is None:
            sketch.undo(mark)
            return None
        wave = waves.fill(start := found, left)
        sketch.put(wave)
        holds += wave
        left -= sum([hold.count for hold in wave]) // need.gang
    return holds


def _place_one(stages: list[Waves], start: int, end: int) -> list[Hold] | None:
    if len(stages) > 1 and stages[0].booking.earliest:
        stages = sorted(stages, key=lambda waves: waves.earliest(start, end - waves.duration) or end)
    for waves in stages:
        if holds := place_stage(waves, start, end):
            return holds
    return None


def _freedom(waves: Waves) -> float:
    """Return a measure that is least for the stage that is hardest to place."""
    return sum([fit.most for _, fit in waves.options]) / (waves.need.gang * waves.duration)


def _place_in_order(stages: list[Waves], start: int, end: int, *, without_gaps: bool) -> list[Hold] | None:
    sketch = stages[0].sketch
    mark = sketch.mark()
    while True:
        holds: list[Hold] = []
        time, rest, gap = start, sum([waves.duration for waves in stages]), 0
        for waves in stages:
            rest -= waves.duration
            if (placed := place_stage(waves, time, end - rest)) is None:
                sketch.undo(mark)
                return None
            for hold in placed:
                if holds and not gap:
                    gap = max(0, hold.start - time)
                holds.append(hold)
                time = hold.end
            if gap and without_gaps:
                break
        else:
            return holds
        # Try the whole chain again, later by its first gap.
        sketch.undo(mark)
        start = holds[0].start + gap
