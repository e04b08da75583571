"""When a booking is: its window and its repeat, from what the user typed."""

import re
from datetime import datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from muster.cli.clock import Clock, to_ms
from muster.cli.durations import DAY_MS, parse_duration_ms, show_duration
from muster.cli.times import weekday_of
from muster.errors import Invalid, TooLarge

_HORIZON_MS = 731 * DAY_MS
# A booking from now to a given end starts this late, so that the request's journey does not push its end back.
_LEAD_MS = 2000
_REPEAT_WORDS = {"hourly": "1h", "hour": "1h", "day": "1d", "daily": "1d", "week": "7d", "weekly": "7d"}
_REPEAT_WORDS |= {"weekday": "mon-fri", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}


class Window(NamedTuple):
    # 0 is now, on the planner's clock.
    start_ms: int
    duration_ms: int
    # The latest end, if the planner may choose the start.
    deadline_ms: int = 0

    def fields(self) -> dict[str, Any]:
        """Return it as `reservations.submit` takes it."""
        end = {"deadline_ms": self.deadline_ms} if self.deadline_ms else {"slack_ms": 0}
        return {"arrival_ms": self.start_ms, **end}

    def covering(self, step_ms: int, now_ms: int) -> "Window":
        """Add the whole seconds by which a plan's step brings a fixed start forward, so that it ends no sooner."""
        if self.deadline_ms:
            return self
        return self._replace(duration_ms=self.duration_ms + (self.start_ms or now_ms) % step_ms // 1000 * 1000)


def read_length_ms(text: str) -> int:
    """Read a duration that a plan can hold, or 0 for an option that is not given."""
    if (length_ms := parse_duration_ms(text) if text else 0) > _HORIZON_MS:
        raise TooLarge(f"{text!r} is over the limit of two years", fix="Give a shorter time.")
    return length_ms


def read_window(clock: Clock, start: datetime, duration_ms: int, until: str) -> Window:
    """Either a duration or an end says how long a booking is. Together they leave the planner a choice."""
    if not until:
        if not duration_ms:
            raise Invalid("there is no end", fix="Give --for, as in `--for 2h`, or --until.")
        clock.require_not_passed(start)
        return Window(to_ms(start) if to_ms(start) > clock.now_ms else 0, duration_ms)
    end = clock.read(until, after=start, is_end=True)
    if (end_ms := to_ms(end)) <= clock.now_ms:
        raise Invalid(f"{clock.show(end_ms, is_end=True)} has passed", fix="Give a later --until.")
    clock.require_order(start, end)
    start_ms = to_ms(start) if to_ms(start) > clock.now_ms else 0
    # The planner rounds starts down and lengths up. Whole seconds keep that from adding up to a later end.
    first_ms = (start_ms or clock.now_ms + (0 if duration_ms else _LEAD_MS)) // 1000 * 1000
    room_ms = max(1, end_ms // 1000 * 1000 - first_ms)
    if room_ms < duration_ms:
        raise Invalid(
            f"{show_duration(duration_ms)} does not fit into the {show_duration(room_ms)} before {until!r}",
            fix="Give a shorter --for, or a later --until.",
        )
    if duration_ms:
        return Window(start_ms, duration_ms, end_ms)
    if room_ms > _HORIZON_MS:
        raise TooLarge(f"{until!r} is past the limit of two years from now", fix="End it sooner.")
    return Window(first_ms, room_ms)


def read_repeat(text: str, start: datetime) -> dict[str, Any]:
    """Read `daily`, `weekdays`, `mon,wed-fri` or `12h` as a repeat. Whole days follow the clocks of the start."""
    words = text.lower().strip().removeprefix("every ")
    words = _REPEAT_WORDS.get(words, words)
    repeat: dict[str, Any]
    if re.match(r"[0-9.]", words):
        period_ms = parse_duration_ms(words)
        if period_ms % DAY_MS:
            return {"every_ms": period_ms}
        repeat = {"every_days": period_ms // DAY_MS}
    else:
        repeat = {"weekdays": sorted({day for part in words.split(",") for day in _weekdays(part, text)})}
    if not isinstance(start.tzinfo, ZoneInfo):
        raise Invalid("the local time zone has no name for the repeat to follow", fix="Give --time-zone.")
    return repeat | {"time_zone": start.tzinfo.key}


def _weekdays(part: str, text: str) -> list[int]:
    first_word, dash, last_word = (word.strip().removesuffix("s") for word in part.partition("-"))
    first, last = weekday_of(first_word), weekday_of(last_word if dash else first_word)
    if first is None or last is None:
        raise Invalid(f"{text!r} is not a repeat", fix="Write daily, weekly, weekdays, mon,wed-fri, 3d or 12h.")
    return [(first + days) % 7 + 1 for days in range((last - first) % 7 + 1)]
