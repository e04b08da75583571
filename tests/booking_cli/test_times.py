"""Durations, times, windows and repeats as people type them, read at a fixed moment."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muster.cli.clock import Clock, to_ms
from muster.cli.durations import parse_duration_ms, show_duration
from muster.cli.times import read_time
from muster.cli.windows import read_repeat, read_window
from muster.errors import Invalid, MusterError

BERLIN = ZoneInfo("Europe/Berlin")
# A Wednesday. Berlin's clocks go forward on 28 March, and back on 31 October.
NOW = datetime(2027, 1, 6, 10, 30, 20, tzinfo=BERLIN)
CLOCK = Clock(NOW)
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000


def readings(text, now=NOW, **options):
    return [CLOCK.show(to_ms(time)) for time in read_time(text, now, **options)]


def ms(text):
    return to_ms(datetime.fromisoformat(text).replace(tzinfo=BERLIN))


@pytest.mark.parametrize(
    ("text", "duration_ms"),
    [
        ("10m", 10 * MINUTE),
        ("+5m", 5 * MINUTE),
        ("2h30m", 150 * MINUTE),
        ("2H 30M", 150 * MINUTE),
        ("90 min", 90 * MINUTE),
        ("1.5 hours", 90 * MINUTE),
        ("1 day, 2 hours and 5 minutes", DAY + 125 * MINUTE),
        ("2w", 14 * DAY),
        ("250ms", 250),
        ("P1DT2H30M", DAY + 150 * MINUTE),
    ],
)
def test_durations(text, duration_ms):
    assert parse_duration_ms(text) == duration_ms


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("90", "90m, 90h or 90d"),
        ("2:30", "2h30m or 2m30s"),
        ("0m", "too short"),
        ("9999999d", "too long"),
        *((text, "not a duration") for text in ("", "-5m", "2h30", "1,5h", "3 months", "P1M", "soon", "1e3s")),
    ],
)
def test_what_is_no_duration_is_refused_with_advice(text, advice):
    with pytest.raises(Invalid, match=advice):
        parse_duration_ms(text)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("now", "Wed 2027-01-06 10:30:20 CET"),
        ("+5m", "Wed 2027-01-06 10:35:20 CET"),
        ("in 90 min", "Wed 2027-01-06 12:00:20 CET"),
        ("2h ago", "Wed 2027-01-06 08:30:20 CET"),
        ("14:00", "Wed 2027-01-06 14:00 CET"),
        ("14", "Wed 2027-01-06 14:00 CET"),
        ("2:15 PM", "Wed 2027-01-06 14:15 CET"),
        ("noon", "Wed 2027-01-06 12:00 CET"),
        ("midnight", "Thu 2027-01-07 00:00 CET"),
        ("12am", "Thu 2027-01-07 00:00 CET"),
        pytest.param("10:30", "Wed 2027-01-06 10:30 CET", id="the present minute has not passed"),
        pytest.param("10:29", "Thu 2027-01-07 10:29 CET", id="a clock time that has passed is tomorrow's"),
        ("tomorrow 14:00", "Thu 2027-01-07 14:00 CET"),
        ("2pm tomorrow", "Thu 2027-01-07 14:00 CET"),
        ("tomorrow", "Thu 2027-01-07 00:00 CET"),
        ("today 9:00", "Wed 2027-01-06 09:00 CET"),
        ("fri 9:00", "Fri 2027-01-08 09:00 CET"),
        ("Friday at 9am", "Fri 2027-01-08 09:00 CET"),
        ("fri 24:00", "Sat 2027-01-09 00:00 CET"),
        pytest.param("wed 11:00", "Wed 2027-01-06 11:00 CET", id="today's weekday, still to come"),
        pytest.param("wed 9:00", "Wed 2027-01-13 09:00 CET", id="today's weekday, passed"),
        ("next mon 9:00", "Mon 2027-01-11 09:00 CET"),
        ("8 jan 9:00", "Fri 2027-01-08 09:00 CET"),
        ("jan 8", "Fri 2027-01-08 00:00 CET"),
        ("March 3rd, 2028 17:00", "Fri 2028-03-03 17:00 CET"),
        ("29 feb", "Tue 2028-02-29 00:00 CET"),
        pytest.param("28 dec", "Mon 2026-12-28 00:00 CET", id="a recent date is not next year's"),
        ("13/02/2027 9:00", "Sat 2027-02-13 09:00 CET"),
        ("02/13/2027", "Sat 2027-02-13 00:00 CET"),
        ("2.2.2027", "Tue 2027-02-02 00:00 CET"),
        pytest.param("mon 01/02/2027", "Mon 2027-02-01 00:00 CET", id="the weekday settles the order"),
        ("2027-02-01", "Mon 2027-02-01 00:00 CET"),
        ("2027-02-01 9:00", "Mon 2027-02-01 09:00 CET"),
        ("2027-02-01 09:00:30", "Mon 2027-02-01 09:00:30 CET"),
        ("2027-07-01T09:00", "Thu 2027-07-01 09:00 CEST"),
        ("2027-07-01T09:00:00.000Z", "Thu 2027-07-01 11:00 CEST"),
        ("20270701T0900-0500", "Thu 2027-07-01 16:00 CEST"),
        ("2027-07-01 09:00 -03:30", "Thu 2027-07-01 14:30 CEST"),
        ("fri 9:00 UTC", "Fri 2027-01-08 10:00 CET"),
        ("18:00 America/New_York", "Thu 2027-01-07 00:00 CET"),
        ("2027-10-31 02:30 CET", "Sun 2027-10-31 02:30 CET"),
        ("2027-10-31T02:30+02:00", "Sun 2027-10-31 02:30 CEST"),
    ],
)
def test_times(text, meant):
    assert readings(text) == [meant]


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("01/02/2027", ["Sat 2027-01-02 00:00 CET", "Mon 2027-02-01 00:00 CET"]),
        ("3/4 17:00", ["Thu 2027-03-04 17:00 CET", "Sat 2027-04-03 17:00 CEST"]),
        ("9", ["Wed 2027-01-06 21:00 CET", "Thu 2027-01-07 09:00 CET"]),
        ("fri 9", ["Fri 2027-01-08 09:00 CET", "Fri 2027-01-08 21:00 CET"]),
        ("2027-01-08 9", ["Fri 2027-01-08 09:00 CET", "Fri 2027-01-08 21:00 CET"]),
        ("fri midnight", ["Fri 2027-01-08 00:00 CET", "Sat 2027-01-09 00:00 CET"]),
        ("next fri 9:00", ["Fri 2027-01-08 09:00 CET", "Fri 2027-01-15 09:00 CET"]),
        pytest.param("31 oct 2:30", ["Sun 2027-10-31 02:30 CEST", "Sun 2027-10-31 02:30 CET"], id="repeated"),
        pytest.param("2027-03-28T02:30", ["Sun 2027-03-28 01:30 CET", "Sun 2027-03-28 03:30 CEST"], id="skipped"),
    ],
)
def test_an_ambiguous_time_has_every_reading_and_each_can_be_typed_back(text, choices):
    assert readings(text) == choices
    assert [readings(choice) for choice in choices] == [[choice] for choice in choices]


@pytest.mark.parametrize(
    "text",
    [
        *("", "soon", "5m", "+5", "25:00", "9:60", "13pm", "9 30", "31 feb", "1/2/27", "fri sat", "9:00 10:00"),
        *("sat 2027-01-08", "2027-13-01T09:00", "9:00 Mars/Olympus", "9:00 EST", "1 jul 9:00 CET"),
        *("0001-01-01T00:00Z", "9999-12-31 23:00"),
    ],
)
def test_what_is_no_time_is_refused(text):
    with pytest.raises(Invalid):
        read_time(text, NOW)


def test_a_distance_is_real_time_and_a_day_keeps_the_clock_when_the_clocks_change():
    eve = datetime(2027, 3, 27, 12, tzinfo=BERLIN)
    assert readings("+24h", eve) == ["Sun 2027-03-28 13:00 CEST"]
    assert readings("tomorrow 12:00", eve) == ["Sun 2027-03-28 12:00 CEST"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("20:00", "Fri 2027-01-08 20:00 CET"),
        ("6:00", "Sat 2027-01-09 06:00 CET"),
        ("18:00", "Sat 2027-01-09 18:00 CET"),
        ("thu 9:00", "Thu 2027-01-14 09:00 CET"),
        pytest.param("fri", "Sat 2027-01-09 00:00 CET", id="a day is included"),
        pytest.param("+3d", "Sat 2027-01-09 10:30:20 CET", id="a distance is still from now"),
    ],
)
def test_an_end_follows_its_start(text, meant):
    assert readings(text, after=datetime(2027, 1, 8, 18, tzinfo=BERLIN), is_end=True) == [meant]


@pytest.mark.parametrize(
    ("start", "duration_ms", "until", "window"),
    [
        pytest.param("now", HOUR, "", (0, HOUR, 0), id="now is left to the planner's clock"),
        pytest.param("10:30", HOUR, "", (0, HOUR, 0), id="so is the present minute"),
        pytest.param("14:00", 0, "16:00", (ms("2027-01-06 14:00"), 2 * HOUR, 0), id="a start and an end"),
        pytest.param("now", 0, "11:00", (ms("2027-01-06 10:30:22"), 1_778_000, 0), id="from now to an end"),
        pytest.param("today", HOUR, "16:00", (0, HOUR, ms("2027-01-06 16:00")), id="a window that has begun"),
    ],
)
def test_windows(start, duration_ms, until, window):
    assert read_window(CLOCK, CLOCK.read(start), duration_ms, until) == window


@pytest.mark.parametrize(
    ("start", "duration_ms", "until", "cause"),
    [
        ("now", 0, "", "no end"),
        ("today 10:29", HOUR, "", "10:29 CET has passed"),
        ("yesterday", HOUR, "today 9:00", "09:00 CET has passed"),
        ("fri 9:00", 0, "tomorrow 9:00", "not after the start"),
        ("14:00", 3 * HOUR, "16:00", "3h does not fit into the 2h"),
    ],
)
def test_impossible_windows(start, duration_ms, until, cause):
    with pytest.raises(Invalid, match=cause):
        read_window(CLOCK, CLOCK.read(start), duration_ms, until)


@pytest.mark.parametrize(
    ("text", "repeat"),
    [
        ("daily", {"every_days": 1, "time_zone": "Europe/Berlin"}),
        ("every 2 weeks", {"every_days": 14, "time_zone": "Europe/Berlin"}),
        ("weekdays", {"weekdays": [1, 2, 3, 4, 5], "time_zone": "Europe/Berlin"}),
        ("Wednesdays, sat-mon", {"weekdays": [1, 3, 6, 7], "time_zone": "Europe/Berlin"}),
        ("12h", {"every_ms": 12 * HOUR}),
    ],
)
def test_repeats(text, repeat):
    assert read_repeat(text, NOW) == repeat


@pytest.mark.parametrize(
    ("setting", "shown"),
    [
        ("Asia/Kolkata", "Thu 2027-07-01 14:30 IST"),
        (":America/Sao_Paulo", "Thu 2027-07-01 06:00 -03"),
        ("", "Thu 2027-07-01 09:00 UTC"),
    ],
)
def test_the_local_zone_is_that_of_tz(monkeypatch, setting, shown):
    monkeypatch.setenv("TZ", setting)
    assert Clock.local().localize("free at 2027-07-01T09:00:00Z.") == f"free at {shown}."


@pytest.mark.parametrize(
    ("start", "end", "shown"),
    [
        ("2027-01-08 09:00", "2027-01-08 13:00", "Fri 2027-01-08 09:00 to 13:00 CET"),
        ("2027-01-08 09:00:30", "2027-01-09 00:00", "Fri 2027-01-08 09:00:30 to 24:00 CET"),
        ("2027-03-27 22:00", "2027-03-28 06:00", "Sat 2027-03-27 22:00 CET to Sun 2027-03-28 06:00 CEST"),
    ],
)
def test_spans(start, end, shown):
    assert CLOCK.span(ms(start), ms(end)) == shown


@pytest.mark.parametrize("zone", ["America/Santiago", "America/Havana", "Asia/Beirut"])
def test_ends_read_back_where_the_clocks_change_at_midnight(zone):
    clock = Clock(NOW.astimezone(ZoneInfo(zone)))
    hours_ms = range(ms("2027-01-01"), ms("2028-01-01"), HOUR)
    near = [t for t in hours_ms if clock.at(t - 2 * HOUR).utcoffset() != clock.at(t + 2 * HOUR).utcoffset()]
    assert [[to_ms(time) for time in read_time(clock.show(t, is_end=True), clock.now)] for t in near] == [
        [t] for t in near
    ]
    assert len(near) == 8


def test_a_clock_time_alone_may_be_on_the_day_of_what_is_moved():
    friday = datetime(2027, 1, 8, 9, tzinfo=BERLIN)
    with pytest.raises(Invalid, match="'Wed 2027-01-06 14:00 CET' or 'Fri 2027-01-08 14:00 CET'"):
        CLOCK.read_new_start("14:00", friday)
    assert [CLOCK.read_new_start(text, friday).day for text in ("fri 14:00", "thu 14:00", "+1h")] == [8, 7, 6]


def test_a_misspelt_zone_is_not_taken_for_utc(monkeypatch):
    monkeypatch.setenv("TZ", "Europe/Berln")
    with pytest.raises(Invalid, match="Europe/Berln"):
        Clock.local()
    with pytest.raises(Invalid, match="not a time zone"):
        Clock.local("../Berlin")


def test_a_name_that_looks_like_a_time_stays_as_it_is():
    message = "reservation '2027-07-01T09:00:00Z' and 2027-19-39T09:00:00Z"
    assert CLOCK.localize(message) == message


ZONES = st.sampled_from(["Europe/Berlin", "Australia/Lord_Howe", "America/Santiago", "Asia/Kathmandu"]).map(ZoneInfo)
WORDS = "now + - in ago at next this today tomorrow fri jan feb 8th noon midnight am pm every h w"
NUMBERS = "0 9 12 29 24:00 02:30 5m 1.5 2027 0001 9999 99999999999 -01- 12-31 W53 +19:59"
MARKS = "T Z P / . , : UTC CET Europe Europe/Berlin ../ \x00 \u0663"
PIECES = [piece for pieces in (WORDS, NUMBERS, MARKS) for piece in pieces.split()]
TYPED = st.text() | st.lists(st.sampled_from(PIECES) | st.just(" "), max_size=8).flatmap(
    lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)])
)


@settings(max_examples=600)
@given(TYPED, ZONES, st.booleans())
def test_nothing_but_a_muster_error_escapes(text, zone, is_end):
    clock = Clock(NOW.astimezone(zone))
    for read in (
        lambda: [clock.show(to_ms(time)) for time in read_time(text, clock.now, is_end=is_end)],
        lambda: parse_duration_ms(text),
        lambda: read_repeat(text, clock.now),
    ):
        try:
            outcome = read()
        except MusterError as error:
            outcome = error.fix and str(error).isprintable()
        assert outcome


@given(st.integers(0, 2 * 365 * 48), st.integers(0, 59), ZONES, st.booleans())
def test_a_time_that_is_shown_reads_back_as_itself(half_hours, seconds, zone, is_end):
    clock, time_ms = Clock(NOW.astimezone(zone)), ms("2027-01-01") + half_hours * 30 * MINUTE + seconds * 1000
    assert [to_ms(time) for time in read_time(clock.show(time_ms, is_end=is_end), clock.now)] == [time_ms]


@given(st.integers(1, 1000 * DAY))
def test_a_duration_that_is_shown_reads_back_as_itself(duration_ms):
    assert parse_duration_ms(show_duration(duration_ms)) == duration_ms
