"""From a reservation's record to the bookings that the search works on, and back."""

from collections.abc import Callable, Iterable

from muster.proto.reservations_pb2 import Allocation, Reservation
from muster_planner.decisions.amounts import CLOSED, exact
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Need, need_of
from muster_planner.decisions.repeats import windows_of
from muster_planner.decisions.sites import Site


def unplaced(record: Reservation) -> list[Booking]:
    """Return a booking for each occurrence of a reservation, without its holds."""
    needs = [need_of(stage) for stage in record.stages[:]]
    kind = Kind.MAINTENANCE if record.maintenance else Kind.PINNED if record.pinned else Kind.FLEXIBLE
    id, plan, user, interpreter, earliest = record.id, record.plan, record.user, record.interpreter, record.earliest
    return [
        Booking(id, plan, user, kind, arrival, deadline, needs, interpreter, earliest, occurrence, record.accepted_ms)
        for occurrence, (arrival, deadline) in enumerate(windows_of(record))
    ]


def bookings_of(record: Reservation, site_of: Callable[[str, str], Site]) -> list[Booking]:
    bookings = unplaced(record)
    has_stages = bool(record.stages)
    for allocation in record.allocations[:]:
        booking, stage, count = bookings[allocation.occurrence], allocation.stage, allocation.count
        if not has_stages:
            stage, count = len(booking.needs), 1
            booking.needs.append(need_of_total(allocation, maintenance=record.maintenance))
        site, devices = site_of(booking.plan, allocation.node_id), tuple(allocation.devices[:])
        load = site.pack(booking.needs[stage].amounts, count, devices)
        booking.holds.append(Hold(booking, stage, site, allocation.start_ms, allocation.end_ms, count, devices, load))
    return bookings


def need_of_total(allocation: Allocation, *, maintenance: bool = False) -> Need:
    """Return an allocation that has no stage as one container."""
    amounts = ((CLOSED, 1),) if maintenance else exact(allocation.resources)
    return Need(amounts, allocation.end_ms - allocation.start_ms)


def set_allocations(record: Reservation, allocations: Iterable[Allocation]) -> None:
    ordered = sorted(allocations, key=lambda found: (found.start_ms, found.stage, found.node_id))
    del record.allocations[:]
    record.allocations.extend(ordered)
