"""Days that are always ahead, on the clocks of the tests' user."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

BERLIN = ZoneInfo("Europe/Berlin")
HOUR = 3_600_000
YEAR = date.today().year + 1
# In winter time, and far from a change of the clocks.
DAY = date(YEAR, 2, 10)
NEXT_DAY = DAY + timedelta(days=1)


def at(reading, day=DAY):
    return round(datetime.fromisoformat(f"{day} {reading}").replace(tzinfo=BERLIN).timestamp() * 1000)


def last_sunday(month):
    """Return the day on which Berlin's clocks change, in March or October."""
    last = date(YEAR, month, 31)
    return last - timedelta(days=last.isoweekday() % 7)


def place(booking):
    (allocation,) = booking["allocations"]
    return allocation["start_ms"], allocation["end_ms"], allocation["node_id"], allocation["devices"]
