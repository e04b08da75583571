"""Reservations that an admin puts in a given place: exact allocations, and maintenance."""

from muster.errors import Invalid, NoCapacity, NotFound
from muster.kit.membership import require_caught_up
from muster.kit.state import Draft
from muster.proto.reservations_pb2 import (
    AddReservationRequest,
    Allocation,
    MaintenanceRequest,
    Reservation,
    ReservationReply,
)
from muster_planner.decisions import ending, records, refusals, reservations
from muster_planner.decisions.definitions import require_within_horizon
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.placer import Placer
from muster_planner.decisions.repair import Repair
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import DEFAULT_PLAN, Planner, Scope
from muster_planner.decisions.timeline import FOREVER, round_up
from muster_planner.decisions.waves import Waves
from muster_planner.decisions.words import listed, moment


def add(state: Planner, request: AddReservationRequest, draft: Draft) -> ReservationReply:
    # The work is bounded by the number of allocations.
    scope, placer = state.scope(request.plan), Placer(state, draft.now_ms, FOREVER)
    if request.replace:
        placer.lift(reservations.holds_of(state, reservations.require(state, request.id).id))
    elif request.id in state.reservations:
        raise reservations.already_exists(request.id)
    record = Reservation(id=request.id, plan=scope.plan.name, user=request.user, pinned=True, accepted_ms=draft.now_ms)
    booking = _booking(record, Kind.PINNED)
    holds = []
    for index, allocation in enumerate(request.allocations):
        _check(allocation, f"allocations[{index}]", scope, draft.now_ms)
        booking.needs.append(records.need_of_total(allocation))
        holds.append(_put(placer, scope, booking, allocation, draft))
    _set_place(record, holds)
    if record.ByteSize() > records.ALLOCATIONS_BYTES // 4:
        raise refusals.too_many_allocations()
    if record.last_end_ms <= draft.now_ms:
        ending.mark_ended(state, record, draft.now_ms)
    if not request.dry_run:
        draft.put(state.reservations, record)
    return ReservationReply(reservation=record)


def maintain(state: Planner, request: MaintenanceRequest, draft: Draft) -> ReservationReply:
    if request.id in state.reservations:
        raise reservations.already_exists(request.id)
    sites = [_known_site(state, id, draft) for id in dict.fromkeys(request.node_ids)]
    plan = state.scope(sites[0].plan or DEFAULT_PLAN).plan
    asked = max(request.start_ms, draft.now_ms)
    start = asked // plan.step_ms * plan.step_ms
    # An earlier start must not reopen the nodes early, by a second or more.
    end = start + round_up(request.duration_ms + (asked - start) // 1000 * 1000, plan.step_ms)
    require_within_horizon(end, draft.now_ms, "start_ms")
    record = Reservation(
        id=request.id or draft.new_id(),
        plan=plan.name,
        user=draft.caller.user,
        name=request.name,
        pinned=True,
        maintenance=True,
        accepted_ms=draft.now_ms,
    )
    booking = _booking(record, Kind.MAINTENANCE)
    booking.needs.append(need := records.need_of_total(Allocation(start_ms=start, end_ms=end), maintenance=True))
    holds = [Hold(booking, 0, site, start, end, 1, (), site.shape.pack(need.amounts)) for site in sites]
    _set_place(record, holds)
    repair = Repair(state, draft.now_ms)
    repair.put(holds)
    is_complete = repair.mend(sites)
    if not request.dry_run:
        repair.save("maintenance", draft)
        draft.put(state.reservations, record)
    moved, displaced = repair.outcome()
    return ReservationReply(
        reservation=record,
        moved_ids=moved,
        displaced_ids=displaced,
        evicted_claim_ids=repair.evicted(),
        incomplete=not is_complete,
    )


def _booking(record: Reservation, kind: Kind) -> Booking:
    return Booking(record.id, record.plan, record.user, kind, 0, 0, [], has_stages=False)


def _set_place(record: Reservation, holds: list[Hold]) -> None:
    records.set_holds(record, holds)
    record.arrival_ms, record.deadline_ms = min((hold.start for hold in holds), default=0), record.last_end_ms


def _known_site(state: Planner, node_id: str, draft: Draft) -> Site:
    if node_id not in state.nodes.table:
        require_caught_up(draft, f"node {node_id!r}")
        raise NotFound(f"node {node_id!r} does not exist", fix="Check the id with `muster nodes`.")
    return state.node_sites[node_id]


def _check(allocation: Allocation, field: str, scope: Scope, now: int) -> None:
    require_within_horizon(allocation.end_ms, now, f"{field}.end_ms")
    if allocation.end_ms <= allocation.start_ms:
        problem, fix = "does not end after it starts", "Give an end_ms after its start_ms."
    elif allocation.count > 1 or allocation.stage or allocation.occurrence:
        problem, fix = "has a count, stage or occurrence", "Give its total in resources, and leave those out."
    elif scope.pool and (allocation.node_id or allocation.devices):
        problem, fix = "names a node or devices in a fixed pool", "Leave out node_id and devices."
    elif not (scope.pool or allocation.node_id):
        problem, fix = "names no node", "Give its node_id, since this plan follows nodes."
    elif allocation.devices and len(set(allocation.devices)) != dict(allocation.resources).get("gpu"):
        problem, fix = "does not name one device for each gpu", "Name as many devices as it has GPUs, or none."
    else:
        return
    raise Invalid(f"{field} {problem}", fix=fix, fields=[field])


def _put(placer: Placer, scope: Scope, booking: Booking, allocation: Allocation, draft: Draft) -> Hold:
    site, start, end = (
        scope.pool or _known_site(placer.state, allocation.node_id, draft),
        allocation.start_ms,
        allocation.end_ms,
    )
    waves = Waves(placer, booking, len(booking.needs) - 1, [site] if site.plan == booking.plan else [], 1, [])
    if not waves.need.amounts:
        return Hold(booking, waves.stage, site, start, end, 1, (), 0)
    if not (holds := waves.fill(start, 1)):
        reservations.require_current_nodes(scope, draft)
        raise NoCapacity(
            f"plan {booking.plan!r} has no room for {listed(waves.need.amounts)} from {moment(start)} to {moment(end)}"
            + refusals.in_the_way(placer.during(site, start, end)),
            fix="Add less, or submit it with a window so that the planner finds a place.",
        )
    placer.put(holds)
    return holds[0]
