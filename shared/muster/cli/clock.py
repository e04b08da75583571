"""The user's clock: it reads the times that they type, asking where those are ambiguous, and shows times to them."""

import os
import re
import signal
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from muster.cli.output import printable
from muster.cli.times import in_order, named_zone, read_time
from muster.errors import Invalid

TimeZone = Annotated[
    str, Parameter(metavar="ZONE", help="Read and show times in this zone, such as Europe/Berlin, not the local one.")
]

# As the services write times. One in quotes is part of a user's text.
_UTC = r"(?<![\w'\"])2[0-9]{3}-[01][0-9]-[0-3][0-9]T[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]{3})?Z"
_UTC_TIMES = re.compile(f"({_UTC})(?: to ({_UTC}))?")


@dataclass
class Clock:
    # In the user's zone.
    now: datetime

    @classmethod
    def local(cls, zone_name: str = "") -> "Clock":
        zone = named_zone(zone_name) if zone_name else _local_zone()
        if zone is None:
            raise Invalid(f"{zone_name!r} is not a time zone", fix="Use a name such as Europe/Berlin or UTC.")
        return cls(datetime.now(zone))

    @property
    def now_ms(self) -> int:
        return to_ms(self.now)

    def read(self, text: str, *, after: datetime | None = None, is_end: bool = False) -> datetime:
        return self.settle(text, read_time(text, self.now, after=after, is_end=is_end), is_end=is_end)

    def read_new_start(self, text: str, old: datetime) -> datetime:
        """Read where something moves to. For one on Friday, `14:00` may be the next such time, or Friday's."""
        readings = read_time(text, self.now)
        if old.date() > self.now.date():
            that_day = read_time(text, self.now, after=old.replace(hour=0, minute=0, second=0, microsecond=0))
            readings += [reading for reading in that_day if reading.date() == old.date()]
        return self.settle(text, in_order(readings))

    def settle(self, text: str, readings: Sequence[datetime], *, is_end: bool = False) -> datetime:
        """Return the reading that the user means, and say on standard error what that is."""
        shown, index = [self.show(to_ms(reading), is_end=is_end) for reading in readings], 0
        if len(readings) > 1:
            index = choose(text, shown)
            # The answer may have taken minutes.
            self.now = datetime.now(self.now.tzinfo)
        print(f"muster: {text!r} is {shown[index]}", file=sys.stderr)
        return readings[index]

    def read_range(self, start: str, end: str) -> tuple[int, int]:
        """Return a start and an end in Unix milliseconds, with 0 for one that is not given."""
        first = self.read(start) if start else None
        last = self.read(end, after=first, is_end=True) if end else None
        if first and last:
            self.require_order(first, last)
        return to_ms(first) if first else 0, to_ms(last) if last else 0

    def require_not_passed(self, start: datetime) -> None:
        """Refuse a start before the present minute, which the planner would silently take for now."""
        if to_ms(start) < self.now_ms // 60_000 * 60_000:
            raise Invalid(f"{self.show(to_ms(start))} has passed", fix="Give a later start, or `now`.")

    def require_order(self, start: datetime, end: datetime) -> None:
        if to_ms(end) <= to_ms(start):
            raise Invalid(
                f"the end, {self.show(to_ms(end), is_end=True)}, is not after the start, {self.show(to_ms(start))}",
                fix="Give a later --until.",
            )

    def at(self, time_ms: int) -> datetime:
        return datetime.fromtimestamp(time_ms / 1000, self.now.tzinfo)

    def show(self, time_ms: int, *, is_end: bool = False) -> str:
        """Return a time in a form that `read` takes back, such as `Fri 2027-01-08 09:00 CET`."""
        return " ".join(self._parts(time_ms, is_end=is_end))

    def span(self, start_ms: int, end_ms: int) -> str:
        """Return two times without what they share, such as `Fri 2027-01-08 09:00 to 13:00 CET`."""
        day, start, zone = self._parts(start_ms, is_end=False)
        end_day, end, end_zone = self._parts(end_ms, is_end=True)
        words = day, start, zone * (zone != end_zone), "to", end_day * (day != end_day), end, end_zone
        return " ".join(filter(None, words))

    def localize(self, message: str) -> str:
        """Return a service's message with its times on this clock."""
        return _UTC_TIMES.sub(self._localized, message)

    def _parts(self, time_ms: int, *, is_end: bool) -> tuple[str, str, str]:
        time = self.at(time_ms)
        reading = f"{time:%T}" if time.second else f"{time:%H:%M}"
        if is_end and reading == "00:00":
            return f"{time - timedelta(days=1):%a %F}", "24:00", f"{time:%Z}"
        return f"{time:%a %F}", reading, f"{time:%Z}"

    def _localized(self, match: re.Match[str]) -> str:
        try:
            times_ms = [to_ms(datetime.fromisoformat(text)) for text in match.groups() if text]
        except ValueError:
            return match[0]
        return self.span(*times_ms) if match[2] else self.show(times_ms[0])


def to_ms(time: datetime) -> int:
    return round(time.timestamp() * 1000)


def choose(text: str, choices: Sequence[str]) -> int:
    """Return the index of what some text means. Only a person at a terminal is asked; a script is refused."""
    undecided = Invalid(f"{text!r} is ambiguous", fix=f"Write {' or '.join(map(repr, choices))}.")
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise undecided
    numbers = [str(number) for number in range(1, len(choices) + 1)]
    menu = "".join(f"  {number}. {printable(choice)}\n" for number, choice in zip(numbers, choices, strict=True))
    # asyncio's own handler would hold Ctrl-C back until the question had been answered.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        print(f"{text!r} can mean:\n{menu}Which one? ", end="", file=sys.stderr, flush=True)
        while answer := sys.stdin.readline().strip():
            if answer in numbers:
                return numbers.index(answer)
            print(f"Type {' or '.join(numbers)}, or nothing to stop: ", end="", file=sys.stderr, flush=True)
    finally:
        signal.signal(signal.SIGINT, handler)
    raise undecided


def _local_zone() -> tzinfo:
    """Return the zone that the C library would use, by its name if it has one, since a repeat needs that."""
    setting = os.environ.get("TZ", "/etc/localtime").removeprefix(":") or "UTC"
    is_file = setting.startswith("/")
    name = str(Path(setting).resolve()).rpartition("/zoneinfo/")[2] if is_file else setting
    if zone := named_zone(name):
        return zone
    # A rule such as `CET-1CEST` holds its offset. For a misspelt name, the C library would silently use UTC.
    if not is_file and not re.search(r"[0-9]", setting):
        raise Invalid(f"TZ is {setting!r}, which is not a time zone", fix="Set it to a name such as Europe/Berlin.")
    from dateutil.tz import tzlocal

    return tzlocal()
