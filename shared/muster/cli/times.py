"""Times as people type them. Where words can mean several times, all of them are returned and none is preferred.

A time is relative (`now`, `+5m`, `2h ago`), or ISO 8601, or a day and a clock time in either order, of which one may
be missing, and then perhaps a zone. General parsers (dateparser, parsedatetime, dateutil's) return one guess, such as
September for `9`, which leaves nothing to ask about.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from muster.cli.durations import parse_duration_ms
from muster.errors import Invalid

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_DAY = timedelta(days=1)
_YEARS = range(1971, 2200)
# Each number in the text is tried as its clock time, so the cost grows with the square of its length.
_LONGEST = 200
_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
# A date without a year is the next such date, unless there was one as recently as this.
_RECENT = 31 * _DAY
_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")

_RELATIVE = re.compile(r"(?:now ?)?\+ ?(?P<later>.+)|in (?P<within>.+)|(?P<ago>.+) ago")
_ISO = re.compile(r"[0-9]{4}[-0-9W]{3,6}[T ][0-9][-+0-9:.,Z]*")
_ZONE = re.compile(r"(?P<rest>.+) (?P<zone>[A-Za-z]+/[-+/\w]+|[+-][0-9]{2}(?::?[0-9]{2})?|[A-Za-z]{1,5})")
_OFFSET = re.compile(r"([+-])([01][0-9]):?([0-5][0-9])?")
_CLOCK = re.compile(r"(?:^| )(?:at )?(noon|midnight|([0-9]{1,2})(?::([0-5][0-9])(?::([0-5][0-9]))?)? ?(am|pm)?)(?= |$)")


def read_time(text: str, now: datetime, *, after: datetime | None = None, is_end: bool = False) -> list[datetime]:
    """Return each time that some text can mean, earliest first, in the zone that it names or else that of `now`.

    What leaves its date open, such as `fri 9:00`, is the next such time from `after`, if given, and on its clocks.
    A day alone means its start, or with `is_end` its end.
    """
    words = " ".join(text.replace(", ", " ").split())
    times: list[datetime] = []
    if len(words) <= _LONGEST:
        with suppress(ValueError, OverflowError):
            times = _relative(words.lower(), now) or _iso(words, now) or _absolute(words, now, after or now, is_end)
    if not times:
        raise Invalid(
            f"{text!r} is not a time",
            fix="Write it as +5m, 14:00, 'fri 9:00', 'tomorrow 2pm', '8 jan 9:00' or 2027-01-08T09:00.",
        )
    if any(reading.year not in _YEARS for reading in times):
        raise Invalid(f"{text!r} is too far from today", fix="Check the year.")
    return in_order(times)


def in_order(times: list[datetime]) -> list[datetime]:
    """Return each instant once, earliest first."""
    # By their timestamps, since two datetimes of one zone are equal if their clocks read the same.
    return [reading for _, reading in sorted({reading.timestamp(): reading for reading in times}.items())]


def named_zone(name: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def weekday_of(word: str) -> int | None:
    """Return 0 for `mon` or `monday`, and so on."""
    return next((number for number, name in enumerate(WEEKDAYS) if len(word) >= 3 and name.startswith(word)), None)


def _relative(words: str, now: datetime) -> list[datetime]:
    if words == "now":
        return [now]
    if not (match := _RELATIVE.fullmatch(words)):
        return []
    distance = timedelta(milliseconds=parse_duration_ms(match["later"] or match["within"] or match["ago"]))
    return [(now.astimezone(UTC) + (-distance if match["ago"] else distance)).astimezone(now.tzinfo)]


def _iso(words: str, now: datetime) -> list[datetime]:
    # `2027-01-08 9` is not ISO's nine o'clock, but a person's, which may be in the evening.
    if not _ISO.fullmatch(words.upper()) or re.search(r" [0-9]{1,2}$| [0-9]:", words):
        return []
    from dateutil.parser import isoparse

    stated = isoparse(words.upper())
    return [stated.astimezone(now.tzinfo)] if stated.tzinfo else _instants(stated, now.tzinfo)


def _absolute(words: str, now: datetime, after: datetime, is_end: bool) -> list[datetime]:
    if times := _on_the_clocks(words.lower(), now, after, is_end):
        return times
    if not (match := _ZONE.fullmatch(words)):
        return []
    rest, name = match["rest"].lower(), match["zone"]
    if zone := _zone(name):
        times = _on_the_clocks(rest, now, after.astimezone(zone), is_end)
        return times if isinstance(zone, ZoneInfo) else [reading.astimezone(now.tzinfo) for reading in times]
    # Abbreviations are not unique across the world, so only those of our own clocks count.
    times = _on_the_clocks(rest, now, after, is_end)
    matching = [reading for reading in times if reading.tzname() == name.upper()]
    if times and not matching:
        raise Invalid(
            f"{name!r} is not a time zone, nor what the local one is called at that time ({times[0].tzname()})",
            fix="Leave it out, or name one like Europe/Berlin, UTC or +01:00.",
        )
    return matching


def _zone(name: str) -> tzinfo | None:
    if offset := _OFFSET.fullmatch(name):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    if name.upper() in ("UTC", "GMT", "Z"):
        return ZoneInfo("UTC")
    return named_zone(name) if "/" in name else None


def _on_the_clocks(words: str, now: datetime, after: datetime, is_end: bool) -> list[datetime]:
    zone = after.tzinfo
    today = now.astimezone(zone).date()
    # The present minute has not passed, but an end comes strictly after its start.
    threshold = after.timestamp() + 0.001 if is_end else after.replace(second=0, microsecond=0).timestamp()
    times = []
    for day_words, since_midnight in _splits(words, is_end):
        for days in _days(day_words, today, after.date()):
            for day in days:
                instants = _instants(datetime.combine(day, time()) + since_midnight, zone)
                if instants[-1].timestamp() >= threshold:
                    break
            times += instants
    return times


def _splits(words: str, is_end: bool) -> list[tuple[str, timedelta]]:
    """Return each way to take the words as a day, which may not be one, and a time since its midnight."""
    splits = [(words, _DAY if is_end else timedelta())] if words else []
    for match in _CLOCK.finditer(words):
        day_words = (words[: match.start()] + words[match.end() :]).strip()
        splits += [(day_words, since_midnight) for since_midnight in _clock_times(match)]
    return splits


def _clock_times(match: re.Match[str]) -> list[timedelta]:
    word, hour_digits, minutes, seconds, half = match.groups()
    if not hour_digits:
        return [_DAY / 2] if word == "noon" else [timedelta(), _DAY]
    hour = int(hour_digits)
    if half:
        hours = [hour % 12 + (12 if half == "pm" else 0)] if 1 <= hour <= 12 else []
    elif minutes is None and 1 <= hour <= 12:
        hours = [hour, hour + 12]
    else:
        hours = [hour]
    times = (timedelta(hours=hour, minutes=int(minutes or 0), seconds=int(seconds or 0)) for hour in hours)
    return [since_midnight for since_midnight in times if since_midnight <= _DAY]


def _days(words: str, today: date, first: date) -> list[list[date]]:
    """Return each reading of a day as a list of dates, of which the first that has not passed is meant."""
    if not words:
        return [[first - _DAY, first, first + _DAY]]
    if words in _DAYS_FROM_TODAY:
        return [[today + _DAYS_FROM_TODAY[words] * _DAY]]
    head, _, rest = words.partition(" ")
    if head in ("this", "next") and (weekday := weekday_of(rest)) is not None:
        coming = _coming(weekday, today + _DAY if head == "next" else today)
        # To some, next Friday is the coming one; to others, next week's.
        is_disputed = head == "next" and weekday > today.weekday()
        return [[coming], [coming + 7 * _DAY]] if is_disputed else [[coming]]
    if (weekday := weekday_of(head)) is None:
        return [[day] for day in _dates(words, first)]
    if rest:
        return [[day] for day in _dates(rest, first) if day.weekday() == weekday]
    coming = _coming(weekday, first)
    return [[coming, coming + 7 * _DAY]]


def _coming(weekday: int, first: date) -> date:
    return first + (weekday - first.weekday()) % 7 * _DAY


def _dates(words: str, first: date) -> list[date]:
    # Numbers with only spaces between them are no date: `9 30` is more likely a clock time.
    if re.search(r"(?:^| )[0-9]{1,2} [0-9]{1,2}(?: |$)", words):
        return []
    parts = re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b|[-/.]", " ", words).replace("sept ", "sep ").split()
    years = [""] if len(parts) == 3 else [f" {year}" for year in range(first.year - 1, first.year + 5)]
    dates = []
    for layout in _DATE_FORMATS:
        for year in years:
            with suppress(ValueError):
                day = datetime.strptime(" ".join(parts) + year, layout).date()
                if not year or day >= first - _RECENT:
                    dates.append(day)
                    break
    return dates


def _instants(reading: datetime, zone: tzinfo | None) -> list[datetime]:
    """Return when a zone's clocks show a reading: twice if they go back, and if they skip it, its two neighbours."""
    offsets = {(reading + shift).replace(tzinfo=zone).utcoffset() or timedelta() for shift in (-_DAY, _DAY)}
    instants = [(reading - offset).replace(tzinfo=UTC).astimezone(zone) for offset in sorted(offsets, reverse=True)]
    return [instant for instant in instants if instant.replace(tzinfo=None) == reading] or instants
