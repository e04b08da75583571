"""Quotas as the search meets them: gates that each gang must pass, so that it is placed around them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from muster.proto.quotas_pb2 import Quota
from muster_planner.decisions.amounts import UNIT
from muster_planner.decisions.holds import Hold, Holds
from muster_planner.decisions.needs import Need
from muster_planner.decisions.repeats import DAY_MS
from muster_planner.decisions.sketch import Sketch
from muster_planner.decisions.timeline import FOREVER, Timeline, round_up
from muster_planner.decisions.words import length, number

_HOUR_MS = 3_600_000


class Meter:
    """How much of one resource some users hold in a plan, as the sketch has it. It reads only the times asked about."""

    def __init__(self, sketch: Sketch, plan: str, users: dict[str, Holds], resource: str) -> None:
        self.sketch = sketch
        self.resource = resource
        self._plan = plan
        self._users = users
        self._line = Timeline()
        self._counted: set[Hold] = set()
        self._covered: tuple[int, int] | None = None
        self._read = 0

    def pieces(self, start: int, end: int) -> list[tuple[int, int, int]]:
        first, last = self._covered or (start, start)
        for gap in (start, first), (last, end):
            if gap[0] < gap[1]:
                self._load(*gap)
        self._covered = min(start, first), max(end, last)
        for hold, sign in self.sketch.log[self._read :]:
            booking = hold.booking
            if booking.user in self._users and booking.plan == self._plan and booking.kind.is_charged:
                self._count(hold, sign)
        self._read = len(self.sketch.log)
        pieces = list(self._line.pieces(start, end))
        self.sketch.spend(2 + (len(pieces) >> 3))
        return pieces

    def _load(self, start: int, end: int) -> None:
        for holds in self._users.values():
            for hold in holds.during(start, end):
                if hold not in self._counted:
                    self._counted.add(hold)
                    self._count(hold, 1)

    def _count(self, hold: Hold, sign: int) -> None:
        if amount := hold.need.amount(self.resource):
            self._line.add(hold.start, hold.end, sign * amount * hold.count)


@dataclass
class Gate:
    # The rule, in words.
    rule: str

    def postpone(self, need: Need, gangs: int, start: int) -> int:
        """Return `start` if so many gangs may start then. If not, return a later time before which they may not."""
        raise NotImplementedError

    def allows(self, need: Need, start: int) -> bool:
        return self.postpone(need, 1, start) == start

    def earliest(self, need: Need, start: int, latest: int, step: int) -> int | None:
        while start <= latest:
            if (later := self.postpone(need, 1, start)) == start:
                return start
            start = round_up(later, step)
        return None

    def most(self, need: Need, gangs: int, start: int) -> int:
        """Return how many gangs, up to so many, may start at a time."""
        if self.postpone(need, gangs, start) == start:
            return gangs
        return bisect_right(range(1, gangs), False, key=lambda count: self.postpone(need, count, start) > start)


@dataclass
class Horizon(Gate):
    """Nothing is held after a time."""

    end: int

    def postpone(self, need: Need, gangs: int, start: int) -> int:
        return start if start + need.duration <= self.end else FOREVER


@dataclass
class Peak(Gate):
    """From some time on, no more than a limit is held at once."""

    meter: Meter
    limit: int
    since: int

    def postpone(self, need: Need, gangs: int, start: int) -> int:
        amount, end = need.amount(self.meter.resource) * need.gang * gangs, start + need.duration
        if not amount or end <= self.since:
            return start
        if amount > self.limit:
            return FOREVER
        pieces = self.meter.pieces(max(start, self.since), end)
        return max((until for _, until, held in pieces if held + amount > self.limit), default=start)


@dataclass
class Volume(Gate):
    """In any stretch of one period, amount times duration stays within a limit."""

    meter: Meter
    limit: int
    period: int

    def postpone(self, need: Need, gangs: int, start: int) -> int:
        amount, end, period = need.amount(self.meter.resource) * need.gang * gangs, start + need.duration, self.period
        if not amount:
            return start
        if amount * min(need.duration, period) > self.limit:
            return FOREVER
        pieces = self.meter.pieces(start - period, end + period)
        times = [time for time, _, _ in pieces]
        sums = [0, *accumulate((until - time) * held for time, until, held in pieces)]
        if sums[-1] + amount * need.duration <= self.limit:
            return start

        def used_before(time: int) -> int:
            index = bisect_right(times, time) - 1
            return sums[index] + (time - times[index]) * pieces[index][2]

        # The sum over a stretch is greatest where one of its ends meets a change.
        later = start
        self.meter.sketch.spend(len(times))
        for opens in {time - lead for time in (start, end, *times) for lead in (0, period)}:
            if start - period <= opens <= end:
                spare = self.limit - used_before(opens + period) + used_before(opens)
                if amount * (min(end, opens + period) - max(start, opens)) > spare:
                    later = max(later, start + 1, opens + period - max(0, spare) // amount)
        return later


def period_of(quota: Quota) -> int:
    """Return how far back a quota looks."""
    limits = quota.limits
    return (limits.period_ms or DAY_MS) if limits.hours or limits.average else 0


def gates_of(quota: Quota, holder: str, users: dict[str, Holds], sketch: Sketch, now: int) -> Iterator[Gate]:
    limits, period = quota.limits, period_of(quota)
    named = {*limits.peak, *limits.peak_ahead, *limits.hours, *limits.average}
    allows, ahead = f"the quota of {holder} allows", f"more than {length(limits.ahead_ms)} ahead"
    if limits.ahead_ms and not limits.peak_ahead:
        yield Horizon(f"{allows} nothing {ahead}", now + limits.ahead_ms)
    for name in sorted(named):
        meter = Meter(sketch, quota.plan, users, name)
        if name in limits.peak:
            most = round(limits.peak[name] * UNIT)
            yield Peak(f"{allows} a peak of {number(most)} {name}", meter, most, now)
        if name in limits.peak_ahead:
            most = round(limits.peak_ahead[name] * UNIT)
            yield Peak(f"{allows} {number(most)} {name} {ahead}", meter, most, now + limits.ahead_ms)
        if name in limits.hours:
            most = round(limits.hours[name] * UNIT)
            yield Volume(
                f"{allows} {number(most)} {name}-hours in any {length(period)}", meter, most * _HOUR_MS, period
            )
        if name in limits.average:
            most = round(limits.average[name] * UNIT)
            rule = f"{allows} an average of {number(most)} {name} over any {length(period)}"
            yield Volume(rule, meter, most * period, period)
