"""The windows of a reservation that repeats."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from itertools import count, islice, takewhile
from zoneinfo import ZoneInfo, available_timezones

from muster.errors import Invalid, TooLarge
from muster.proto.reservations_pb2 import Repeat, Reservation

DAY_MS = 24 * 60 * 60 * 1000
# How far ahead a reservation may lie: two years, with a leap day.
HORIZON_MS = 731 * DAY_MS
MOST_OCCURRENCES = 1000
# Every time zone is a multiple of this away from UTC.
_ZONE_GRAIN_MS = 15 * 60 * 1000
_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)


def windows_of(record: Reservation) -> list[tuple[int, int]]:
    """Return the arrival and the deadline of each occurrence of a record that has been through `settle`."""
    if not record.HasField("repeat"):
        return [(record.arrival_ms, record.deadline_ms)]
    length = record.deadline_ms - record.arrival_ms
    return [(at, at + length) for at in islice(_arrivals(record.repeat, record.arrival_ms), record.repeat.count)]


def settle(record: Reservation, step: int, now: int) -> None:
    """Check a record's repeat, and fill in its count."""
    repeat, length = record.repeat, record.deadline_ms - record.arrival_ms
    if [bool(repeat.every_ms), bool(repeat.every_days), bool(repeat.weekdays)].count(True) != 1:
        raise _invalid("a repeat needs exactly one of every_ms, every_days and weekdays", "Give one of them.")
    if repeat.time_zone and repeat.time_zone not in _time_zones():
        raise _invalid(f"{repeat.time_zone!r} is not a time zone", "Use a name such as Europe/Berlin.")
    if (repeat.every_ms or _ZONE_GRAIN_MS) % step:
        raise _invalid(
            f"the repeats would not fall on the plan's step of {step:,} ms", "Give every_ms as a multiple of the step."
        )
    end = min(now + HORIZON_MS - length + 1, repeat.until_ms or now + HORIZON_MS)
    within = takewhile(lambda arrival: arrival < end, _arrivals(repeat, record.arrival_ms))
    arrivals = list(islice(within, repeat.count or MOST_OCCURRENCES + 1))
    if len(arrivals) > MOST_OCCURRENCES:
        raise TooLarge(
            f"the repeat has over the limit of {MOST_OCCURRENCES:,} occurrences",
            fix="Repeat less often, or end it with count or until_ms.",
            fields=["repeat"],
        )
    if repeat.until_ms > now + HORIZON_MS or (len(arrivals) < repeat.count and not repeat.until_ms):
        raise TooLarge("the repeat goes past the limit of two years", fix="End it sooner.", fields=["repeat"])
    if not arrivals:
        raise _invalid("the repeat ends before its first occurrence", "Give a later until_ms.")
    # Not by the arrivals, so that a window of a whole day is not refused for the day on which the clocks change.
    days = sorted(set(repeat.weekdays))
    gaps = [(later - day - 1) % 7 + 1 for day, later in zip(days, days[1:] + days[:1], strict=True)]
    if (repeat.every_ms or (repeat.every_days or min(gaps)) * DAY_MS) < length:
        raise _invalid("the repeat's period is shorter than its window", "Shorten the window, or repeat less often.")
    repeat.count = len(arrivals)


def _arrivals(repeat: Repeat, first_ms: int) -> Iterator[int]:
    if repeat.every_ms:
        return count(first_ms, repeat.every_ms)
    zone: tzinfo = ZoneInfo(repeat.time_zone) if repeat.time_zone else UTC
    first, weekdays = (_EPOCH + first_ms * _MILLISECOND).astimezone(zone), set(repeat.weekdays)
    # Days added to a local time keep its reading on the clock.
    times = (first + timedelta(days=days) if days else first for days in count(0, repeat.every_days or 1))
    return ((time - _EPOCH) // _MILLISECOND for time in times if not weekdays or time.isoweekday() in weekdays)


@cache
def _time_zones() -> set[str]:
    return available_timezones() - {"localtime"}


def _invalid(message: str, fix: str) -> Invalid:
    return Invalid(message, fix=fix, fields=["repeat"])
