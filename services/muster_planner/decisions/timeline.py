"""Load over time, as steps. Every operation reads only the steps inside the times that it is given."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from operator import mul, sub

from muster_planner.decisions.amounts import AMOUNT_MASK
from muster_planner.decisions.needs import Fit

# The length of what has no end, and the edge of every timeline, which lies beyond even that.
FOREVER = 2**58
_EDGE = 2**60
# How many steps an excerpt copies beyond those asked for, so that it seldom has to grow.
_MARGIN = 24
# How many steps of a window are priced, and what overload costs beside load.
_MOST_PRICED = 256
_OVERLOAD = 1000


def round_up(time: int, step: int) -> int:
    return -(-time // step) * step


class OutOfSteps(Exception):
    """A search has used up its budget."""


class Budget:
    """Bounds a search by the work that it does, so that its outcome does not depend on a clock."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfSteps


class Timeline:
    """`loads[i]` is held from `times[i]` until `times[i + 1]`."""

    __slots__ = "loads", "times"

    def __init__(self) -> None:
        self.times = [-_EDGE, _EDGE]
        self.loads = [0, 0]

    def at(self, time: int) -> int:
        return self.loads[bisect_right(self.times, time) - 1]

    def next_change(self, time: int) -> int | None:
        change = self.times[bisect_right(self.times, time)]
        return change if change < FOREVER else None

    def pieces(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Return the start, end and load of each step of an interval."""
        first, last = bisect_right(self.times, start), bisect_left(self.times, end)
        inner = self.times[first:last]
        return zip([start, *inner], [*inner, end], self.loads[first - 1 : last], strict=True)

    def add(self, start: int, end: int, load: int) -> int:
        """Add a load, or take one away with its negative. Return how many steps that changed."""
        if start >= end:
            return 0
        times, loads = self.times, self.loads
        first = bisect_left(times, start)
        if times[first] != start:
            times.insert(first, start)
            loads.insert(first, loads[first - 1])
        last = bisect_left(times, end, first)
        if times[last] != end:
            times.insert(last, end)
            loads.insert(last, loads[last - 1])
        loads[first:last] = [held + load for held in loads[first:last]]
        if loads[last] == loads[last - 1]:
            del times[last], loads[last]
        if loads[first] == loads[first - 1]:
            del times[first], loads[first]
        return last - first

    def first_fit(
        self, fit: Fit, count: int, ceiling: int, start: int, latest: int, duration: int, step: int, budget: Budget
    ) -> int | None:
        """Return the first start, on the step and no later than `latest`, at which so many containers fit."""
        times, loads, guards = self.times, self.loads, fit.guards
        ceiling -= count * fit.load
        gpus, read = count * fit.gpus, 0
        while start <= latest:
            # Backwards, since an obstacle rules out every start before its end.
            index = last = bisect_left(times, start + duration) - 1
            free = fit.usable
            while (left := ceiling - loads[index]) & guards == guards:
                if gpus and (free := free & left).bit_count() < gpus:
                    break
                if times[index] <= start:
                    budget.spend(1 + (read + last - index >> 3))
                    return start
                index -= 1
            read += last - index + 4
            start = -(-times[index + 1] // step) * step
        budget.spend(1 + (read >> 3))
        return None

    def last_fit(
        self, fit: Fit, count: int, ceiling: int, first: int, start: int, duration: int, step: int, budget: Budget
    ) -> int | None:
        """As `first_fit`, but going back from `start` to `first`."""
        times, loads, guards = self.times, self.loads, fit.guards
        ceiling -= count * fit.load
        gpus, read = count * fit.gpus, 0
        while start >= first:
            index = earliest = bisect_right(times, start) - 1
            free, end = fit.usable, start + duration
            while (left := ceiling - loads[index]) & guards == guards:
                if gpus and (free := free & left).bit_count() < gpus:
                    break
                index += 1
                if times[index] >= end:
                    budget.spend(1 + (read + index - earliest >> 3))
                    return start
            read += index - earliest + 4
            start = (times[index] - duration) // step * step
        budget.spend(1 + (read >> 3))
        return None

    def prices(
        self, fit: Fit, count: int, start: int, latest: int, duration: int, step: int, budget: Budget
    ) -> list[tuple[int, int]]:
        """Return the price and the time of each start that could be the cheapest, in that order.

        The price is what so many containers would add to the square of the load, and far more for any overload.
        """
        first = bisect_right(self.times, start)
        last = min(bisect_left(self.times, latest + duration), first + _MOST_PRICED)
        times = [start, *self.times[first:last], min(latest + duration, self.times[last])]
        times[-1] = max(times[-1], start + duration)
        latest = (times[-1] - duration) // step * step
        budget.spend(4 + (len(times) >> 1))
        ceiling, guards = fit.shape.ceiling - count * fit.load, fit.guards
        shift, size, limit = fit.lanes[0]
        size *= count
        rates = []
        for load in self.loads[first - 1 : last]:
            level = load >> shift & AMOUNT_MASK
            rate = size * (2 * level + size)
            if (ceiling - load) & guards != guards:
                # What is short may be another resource, which counts as a little.
                rate += _OVERLOAD * limit * max(level + size - limit, size >> 3)
            rates.append(rate)
        sums = [0, *accumulate(map(mul, rates, map(sub, times[1:], times)))]
        # Between the starts at which either end meets a change, the price is linear.
        starts = {start, latest}
        for time in times:
            if time < latest:
                starts.add(-(-time // step) * step)
            if time - duration > start:
                starts.add((time - duration) // step * step)
        priced, head, tail = [], 0, 0
        for time in sorted(starts):
            while times[head + 1] <= time:
                head += 1
            while times[tail + 1] < time + duration:
                tail += 1
            before, through = (time - times[head]) * rates[head], (time + duration - times[tail]) * rates[tail]
            priced.append((sums[tail] + through - sums[head] - before, time))
        return sorted(priced)

    def room(self, fit: Fit, most: int, ceiling: int, start: int, end: int, budget: Budget) -> tuple[int, int]:
        """Return how many containers, up to `most`, fit all through an interval, and the GPUs that are free."""
        guards, free = fit.guards, fit.usable
        loads = self.loads[bisect_right(self.times, start) - 1 : bisect_left(self.times, end)]
        budget.spend(1 + (len(loads) >> 3))
        reduced = ceiling - most * fit.load
        for load in loads:
            if (reduced - load) & guards != guards:
                if (ceiling - fit.load - load) & guards != guards:
                    return 0, 0
                most = fit.count_in(ceiling - load)
                reduced = ceiling - most * fit.load
        if fit.gpus:
            for load in loads:
                free &= ceiling - load
            most = min(most, free.bit_count() // fit.gpus)
        return most, free

    def first_overload(self, ceiling: int, guards: int, start: int, end: int) -> int | None:
        """Return the first time in an interval at which the load passes a ceiling."""
        times, loads = self.times, self.loads
        for index in range(bisect_right(times, start) - 1, bisect_left(times, end)):
            if (ceiling - loads[index]) & guards != guards:
                return max(start, times[index])
        return None


class Excerpt(Timeline):
    """A scratch copy of part of a timeline. Have it `cover` an interval before reading or changing that."""

    __slots__ = "_base", "_first", "_last"

    def __init__(self, base: Timeline, time: int) -> None:
        self._base = base
        self._first = self._last = bisect_left(base.times, time)
        self.times = [base.times[self._first]]
        self.loads = [base.loads[self._first]]

    def cover(self, start: int, end: int) -> None:
        base = self._base
        if start <= self.times[0]:
            first = max(0, bisect_left(base.times, start) - _MARGIN)
            self.times[:0] = base.times[first : self._first]
            self.loads[:0] = base.loads[first : self._first]
            self._first = first
        if end >= self.times[-1]:
            last = min(len(base.times) - 1, bisect_right(base.times, end) + _MARGIN)
            self.times += base.times[self._last + 1 : last + 1]
            self.loads += base.loads[self._last + 1 : last + 1]
            self._last = last
