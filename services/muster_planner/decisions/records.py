"""From records to the bookings and holds that the search works on, and back."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import orjson

from muster.kit.limits import KIB
from muster.proto.claims_pb2 import Claim, ClaimRequest
from muster.proto.reservations_pb2 import Allocation, Reservation, Spent
from muster_planner.decisions.amounts import CLOSED, Amounts, as_resources, exact
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Need, need_of
from muster_planner.decisions.repeats import windows_of
from muster_planner.decisions.sites import Site
from muster_planner.decisions.timeline import FOREVER

# With these, a record and the event of any later move are sure to fit a message, also as JSON.
DEFINITION_BYTES = 32 * KIB
ALLOCATIONS_BYTES = 400 * KIB
ALLOCATION_BYTES = 140

WAITS_FOR_CAPACITY = "it waits for capacity"
_NOWHERE = Site()


def unplaced(record: Reservation) -> list[Booking]:
    """Return a booking for each occurrence of a reservation, without its holds."""
    needs, windows = [need_of(stage) for stage in record.stages[:]], windows_of(record)
    kind = Kind.MAINTENANCE if record.maintenance else Kind.PINNED if record.pinned else Kind.FLEXIBLE
    id, plan, user, interpreter, earliest = record.id, record.plan, record.user, record.interpreter, record.earliest
    accepted, occurrences = record.accepted_ms, len(windows)
    return [
        Booking(id, plan, user, kind, arrival, deadline, needs, interpreter, earliest, accepted, index, occurrences)
        for index, (arrival, deadline) in enumerate(windows)
    ]


def bookings_of(record: Reservation, site_of: Callable[[str, str], Site]) -> list[Booking]:
    bookings, has_stages = unplaced(record), bool(record.stages)
    for allocations, is_lost in (record.allocations, False), (record.lost_allocations, True):
        for allocation in allocations[:]:
            booking, stage, count = bookings[allocation.occurrence], allocation.stage, allocation.count
            if not has_stages:
                booking.has_stages, stage = False, len(booking.needs)
                booking.needs.append(need_of_total(allocation, maintenance=record.maintenance))
            site, devices = site_of(booking.plan, allocation.node_id), tuple(allocation.devices[:])
            load = site.pack(booking.needs[stage].amounts, count, devices)
            hold = Hold(booking, stage, site, allocation.start_ms, allocation.end_ms, count, devices, load)
            (booking.lost if is_lost else booking.holds).append(hold)
    return bookings


def need_of_total(allocation: Allocation, *, maintenance: bool = False) -> Need:
    """Return an allocation that has no stage as one container, which is tied to its node and devices."""
    return Need(
        ((CLOSED, 1),) if maintenance else exact(allocation.resources),
        allocation.end_ms - allocation.start_ms,
        node_ids=frozenset([allocation.node_id] if allocation.node_id else ()),
        device_ids=frozenset(allocation.devices),
    )


def allocations_of(holds: Iterable[Hold]) -> list[Allocation]:
    allocations = []
    for hold in sorted(holds, key=lambda hold: (hold.start, hold.stage, hold.site.node_id, hold.devices)):
        booking = hold.booking
        allocation = Allocation(start_ms=hold.start, end_ms=hold.end, count=hold.count, occurrence=booking.occurrence)
        if hold.site.node_id:
            allocation.node_id = hold.site.node_id
            allocation.devices.extend(hold.devices)
        if booking.has_stages:
            allocation.stage = hold.stage
        elif booking.kind is not Kind.MAINTENANCE:
            allocation.resources.update(as_resources(hold.amounts))
        allocations.append(allocation)
    return allocations


def set_holds(record: Reservation, holds: list[Hold], lost: list[Hold] | None = None) -> None:
    lost = lost or []
    del record.allocations[:], record.lost_allocations[:]
    record.allocations.extend(allocations_of(holds))
    if lost:
        record.lost_allocations.extend(allocations_of(lost))
    record.last_end_ms = max([hold.end for hold in holds + lost], default=0)
    record.state = Reservation.DISPLACED if lost else Reservation.BOOKED


def can_be_saved(holds: list[Hold]) -> bool:
    """Return whether the holds of one booking stay within its share of its record."""
    size = len(holds) * ALLOCATION_BYTES
    if holds and holds[0].site.node_id:
        size += len(orjson.dumps([(hold.site.node_id, hold.devices) for hold in holds]))
    return not holds or size * holds[0].booking.occurrences <= ALLOCATIONS_BYTES


def spent_holds(spent: Spent) -> list[Hold]:
    needs = [need_of_total(allocation) for allocation in spent.allocations]
    booking = Booking(spent.id, spent.plan, spent.user, Kind.PINNED, 0, 0, needs)
    return [Hold(booking, i, _NOWHERE, a.start_ms, a.end_ms, 1, (), 0) for i, a in enumerate(spent.allocations)]


def terms_of(request: ClaimRequest) -> bytes:
    """Return what a claim asks for, in a form that is equal for equal claims."""
    terms = ClaimRequest()
    terms.CopyFrom(request)
    terms.id = terms.user = terms.spread = ""
    return terms.SerializeToString(deterministic=True)


def need_of_claim(claim: Claim) -> Need:
    return _need_of_terms(terms_of(claim.request))


@lru_cache(maxsize=256)
def _need_of_terms(terms: bytes) -> Need:
    request = ClaimRequest.FromString(terms)
    return Need(
        exact(request.resources),
        request.duration_ms or FOREVER,
        gang=request.gang_size or 1,
        distinct_nodes=request.gang_size > 1,
        labels=tuple(request.labels.items()),
        node_ids=frozenset(request.node_ids),
        device_models=tuple(request.device_models),
        device_memory_mb=request.device_memory_mb,
        device_ids=frozenset(request.device_ids),
        avoided_node_ids=frozenset(request.avoid_node_ids),
        shares=request.gpu_share,
    )


def kind_of(claim: Claim) -> Kind:
    if claim.state == Claim.REVOKED:
        return Kind.LEAVING
    if claim.borrowing:
        return Kind.BORROWER
    if claim.booking:
        return Kind.INSIDE
    return Kind.ENDLESS if claim.request.endless and not claim.request.protected else Kind.CLAIM


def limit_of(claim: Claim, start: int) -> int:
    """Return the end of the time that a claim asked for."""
    return start + claim.request.duration_ms if claim.request.duration_ms else FOREVER


def hold_of(claim: Claim, site: Site) -> Hold:
    """Return what a claim has been granted or promised."""
    place: Claim | Allocation = claim if claim.node_id else claim.promise
    start, end = place.start_ms, claim.covered_until_ms or place.end_ms or FOREVER
    need, devices = plain_need(exact(place.resources)), tuple(place.devices[:])
    limit = limit_of(claim, start)
    booking = Booking(claim.id, claim.plan, claim.user, kind_of(claim), start, limit, [need], accepted=claim.order)
    booking.has_stages, booking.inside, booking.is_waiting = False, claim.booking, claim.state == Claim.WAITING
    booking.incarnation = claim.incarnation
    return Hold(booking, 0, site, start, end, 1, devices, site.pack(need.amounts, 1, devices))


@lru_cache(maxsize=256)
def plain_need(amounts: Amounts) -> Need:
    return Need(amounts, FOREVER)


def drop_promise(claim: Claim) -> None:
    claim.ClearField("promise")
    claim.start_ms, claim.reason = 0, WAITS_FOR_CAPACITY


def due_ms(claim: Claim) -> int:
    """Return when a claim is next to be looked at, if time alone can change it."""
    return (claim.covered_until_ms or claim.end_ms) if claim.state == Claim.GRANTED else 0
