"""Submitting, changing and cancelling reservations."""

from contextlib import suppress
from dataclasses import replace

from muster.errors import AlreadyExists, Invalid, MusterError, NotFound, TooLarge
from muster.kit.state import Behind, Draft, Freshness
from muster.proto.common_pb2 import IdRequest
from muster.proto.reservations_pb2 import (
    DeleteReservationRequest,
    FreeSlots,
    FreeSlotsRequest,
    Reservation,
    ReservationEvent,
    ReservationReply,
    SubmitReservationRequest,
    TransferReservationRequest,
)
from muster_planner.decisions import quotas, records, refusals, search
from muster_planner.decisions.definitions import define
from muster_planner.decisions.holds import Hold
from muster_planner.decisions.placer import DECISION_STEPS, Placer
from muster_planner.decisions.repeats import HORIZON_MS
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import Planner, Scope
from muster_planner.decisions.timeline import OutOfSteps
from muster_planner.decisions.waves import Waves

_DEFAULT_SLOTS = 3
# Each occurrence of a repeat adds this to the decision's budget.
_OCCURRENCE_STEPS = 150
_MANY_CONTAINERS = 1000


def submit(state: Planner, request: SubmitReservationRequest, draft: Draft) -> ReservationReply:
    scope, user = state.scope(request.plan), request.user or draft.caller.user
    if request.user:
        draft.caller.require_owner(user, "the new reservation")
    if known := state.reservations.get(request.id):
        with suppress(MusterError):
            if define(request, scope.plan, known.id, user, known.accepted_ms) == _definition(known):
                return ReservationReply(reservation=known)
        raise already_exists(known.id)
    record = define(request, scope.plan, request.id or draft.new_id(), user, draft.now_ms)
    placer = Placer(state, draft.now_ms)
    _place(placer, scope, record, draft)
    return accept(placer, record, draft, dry_run=request.dry_run)


def update(state: Planner, request: SubmitReservationRequest, draft: Draft) -> ReservationReply:
    if not request.id:
        raise Invalid("id is required", fix="Name the reservation to update.", fields=["id"])
    old = require_own(state, request.id, draft)
    if old.maintenance:
        raise Invalid(f"reservation {old.id!r} is maintenance", fix="Delete it, and add another.", fields=["id"])
    scope, user, now = state.scope(request.plan or old.plan), request.user or old.user, draft.now_ms
    draft.caller.require_owner(user, "the new reservation")
    record = define(request, scope.plan, old.id, user, now)
    placer, holds = Placer(state, now), holds_of(state, old.id)
    placer.lift(holds)
    # What it has used takes no room, but still counts against quotas.
    placer.put([replace(hold, end=min(hold.end, now), load=0) for hold in holds if hold.start < now])
    if not _keep_place(placer, record, [hold for hold in holds if hold.start <= now < hold.end]):
        _place(placer, scope, record, draft)
    if not request.dry_run:
        quotas.charge_past(state, holds, draft)
    return accept(placer, record, draft, dry_run=request.dry_run)


def transfer(state: Planner, request: TransferReservationRequest, draft: Draft) -> ReservationReply:
    record = require(state, request.id)
    record.user = request.user
    draft.put(state.reservations, record)
    return ReservationReply(reservation=record)


def delete(state: Planner, request: DeleteReservationRequest, draft: Draft) -> ReservationReply:
    record = require_own(state, request.id, draft)
    if not request.dry_run:
        remove(state, record, "cancelled", draft)
    return ReservationReply(reservation=record)


def get(state: Planner, request: IdRequest, _draft: Draft) -> ReservationReply:
    return ReservationReply(reservation=require(state, request.id))


def free(state: Planner, request: FreeSlotsRequest, draft: Draft) -> FreeSlots:
    scope, now = state.scope(request.plan), draft.now_ms
    asked = SubmitReservationRequest(
        arrival_ms=request.arrival_ms,
        deadline_ms=request.deadline_ms or now + HORIZON_MS,
        interpreter=request.interpreter,
        stages=request.stages,
    )
    (booking,) = records.unplaced(define(asked, scope.plan, "", draft.caller.user, now))
    require_current_nodes(scope, draft)
    placer, reply, start = Placer(state, now), FreeSlots(), booking.arrival
    refusals.require_possible(placer, booking)
    with suppress(OutOfSteps):
        while len(reply.slots) < (request.limit or _DEFAULT_SLOTS):
            if not (holds := refusals.first_slot(placer, booking, start, booking.deadline)):
                break
            start, allocations = max(hold.end for hold in holds), records.allocations_of(holds)
            reply.slots.add(start_ms=allocations[0].start_ms, end_ms=start, allocations=allocations)
    return reply


def require(state: Planner, id: str) -> Reservation:
    if record := state.reservations.get(id):
        return record
    raise NotFound(f"reservation {id!r} does not exist in the plan", fix="Check the id with `muster bookings`.")


def require_own(state: Planner, id: str, draft: Draft) -> Reservation:
    record = require(state, id)
    draft.caller.require_owner(record.user, f"reservation {id!r}")
    return record


def already_exists(id: str) -> AlreadyExists:
    return AlreadyExists(f"reservation {id!r} already exists", fix="Choose another id, or update that one.")


def require_current_nodes(scope: Scope, draft: Draft) -> None:
    """Hear of the newest nodes before refusing for lack of them. With the registry down, those known will do."""
    if not scope.pool and draft.freshness is Freshness.UNCHECKED:
        raise Behind


def holds_of(state: Planner, id: str) -> list[Hold]:
    return [hold for booking in state.bookings[id] for hold in booking.holds]


def holds_on(state: Planner, id: str, site: Site) -> list[Hold]:
    """Return what a reservation holds on a site, which is nothing once it has gone."""
    return [hold for booking in state.bookings.get(id, ()) for hold in booking.holds if hold.site is site]


def remove(state: Planner, record: Reservation, cause: str, draft: Draft) -> None:
    quotas.charge_past(state, holds_of(state, record.id), draft)
    draft.remove(state.reservations, record, ReservationEvent(cause=cause))


def _place(placer: Placer, scope: Scope, record: Reservation, draft: Draft) -> None:
    bookings, holds = records.unplaced(record), []
    placer.steps += (len(bookings) - 1) * _OCCURRENCE_STEPS
    try:
        if sum([need.gang * need.gangs for need in bookings[0].needs]) * len(bookings) > _MANY_CONTAINERS:
            require_current_nodes(scope, draft)
            refusals.require_sane(placer, bookings[0])
        for booking in bookings:
            if not (placed := placer.fit(booking, booking.arrival)):
                require_current_nodes(scope, draft)
                refusals.require_possible(placer, booking)
                if not (placed := placer.make_room(booking, booking.arrival)):
                    raise refusals.refusal(placer, booking)
            if not records.can_be_saved(placed):
                raise refusals.too_many_allocations()
            holds += placed
    except OutOfSteps:
        raise TooLarge(
            f"placing the reservation takes more than the limit of {DECISION_STEPS:,} steps of search",
            fix="Narrow its window, or split it into several reservations.",
        ) from None
    records.set_holds(record, holds)


def _keep_place(placer: Placer, record: Reservation, in_use: list[Hold]) -> bool:
    """Place a reservation that is under way from now, on its present nodes and GPUs, so that its work goes on."""
    if record.arrival_ms > placer.now or record.HasField("repeat") or not any(hold.site.node_id for hold in in_use):
        return False
    (booking,) = records.unplaced(record)
    stages = placer.stages(replace(booking, earliest=True), Waves)
    for waves in stages:
        waves.keep_to(in_use)
    holds = placer.attempt(DECISION_STEPS // 10, lambda: search.place(stages, booking.arrival, booking.deadline))
    if holds:
        records.set_holds(record, holds)
    return bool(holds)


def accept(placer: Placer, record: Reservation, draft: Draft, *, dry_run: bool) -> ReservationReply:
    moved = placer.moved_ids(record.id)
    if not dry_run:
        # The moves come first, so that a watcher never sees the plan overbooked by the newcomer.
        for id in moved:
            placer.save_move(id, "made_room", draft)
        draft.put(placer.state.reservations, record)
    return ReservationReply(reservation=record, moved_ids=moved)


def _definition(record: Reservation) -> Reservation:
    """Return a reservation as it was before it was placed."""
    bare = Reservation()
    bare.CopyFrom(record)
    for name in "allocations", "lost_allocations", "state", "last_end_ms", "ended_ms", "archive_ms":
        bare.ClearField(name)
    return bare
