"""Bookings as an iCalendar file (RFC 5545), for the calendar that people already use."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event, vDuration

from muster.cli.output import printable
from muster.cli.showing import contents, places
from muster.client import Cluster
from muster.kit.callers import subject_token
from muster.proto.reservations_pb2 import Allocation, Reservation

PAST = timedelta(days=30)
_REFRESH = timedelta(minutes=15)


async def export(cluster: Cluster, *, user: str = "", node: str = "") -> bytes:
    """Return what is booked from 30 days ago on. Maintenance concerns everyone, so it is in each user's calendar."""
    now = datetime.now(UTC)
    since_ms = int((now - PAST).timestamp() * 1000)
    listed = cluster.reservations.all(start_ms=since_ms)
    bookings = [booking async for booking in listed if booking.maintenance or user in ("", booking.user)]
    title = " ".join(filter(None, ("Muster bookings", user and f"of {user}", node and f"on {node}")))
    # Thousands of events take seconds, in which the dashboard's pages must still be served.
    return await asyncio.to_thread(write, title, bookings, node, now)


def write(title: str, bookings: Iterable[Reservation], node: str, now: datetime) -> bytes:
    calendar = Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//Muster//Bookings//EN")
    calendar.add("x-wr-calname", printable(title))
    calendar.add("refresh-interval", vDuration(_REFRESH), parameters={"VALUE": "DURATION"})
    for booking in bookings:
        for event in _events(booking, node, now):
            calendar.add_component(event)
    return bytes(calendar.to_ical())


def _events(booking: Reservation, node: str, now: datetime) -> Iterator[Event]:
    """Yield an event for each stretch of time that a booking holds or has lost."""
    stretches: dict[tuple[int, int, int, bool], list[Allocation]] = defaultdict(list)
    for is_lost, allocations in (False, booking.allocations), (True, booking.lost_allocations):
        for part in allocations:
            if node in ("", part.node_id):
                stretches[part.occurrence, part.start_ms, part.end_ms, is_lost].append(part)
    turns: dict[int, int] = defaultdict(int)
    for (occurrence, start_ms, end_ms, is_lost), parts in sorted(stretches.items()):
        turns[occurrence] += 1
        what = "Maintenance" if booking.maintenance else f"{booking.user}: {contents(booking, parts)}"
        summary = "Lost its place: " * is_lost + what + (f" ({booking.name})" if booking.name else "")
        event = Event()
        # It names no time, so that a calendar moves a booking's event and does not add another.
        event.add("uid", f"{subject_token(booking.id)}.{occurrence}.{turns[occurrence]}@muster")
        event.add("dtstamp", now)
        event.add("dtstart", datetime.fromtimestamp(start_ms // 1000, UTC))
        event.add("dtend", datetime.fromtimestamp(-(-end_ms // 1000), UTC))
        # Calendars take a description for HTML, so users' words go only where they stay text.
        event.add("summary", printable(summary))
        event.add("location", printable(places(parts, booking.plan)))
        event.add("description", f"Booking {subject_token(booking.id)}")
        event.add("status", "TENTATIVE" if is_lost else "CONFIRMED")
        # A machine is busy then, and not the person.
        event.add("transp", "TRANSPARENT")
        yield event
