"""Submitting, changing and cancelling reservations."""

from contextlib import suppress

from muster.errors import AlreadyExists, MusterError, NoCapacity, NotFound
from muster.kit.state import Behind, Draft, Freshness
from muster.proto.common_pb2 import IdRequest
from muster.proto.reservations_pb2 import (
    DeleteReservationRequest,
    Reservation,
    ReservationEvent,
    ReservationReply,
    SubmitReservationRequest,
)
from muster_planner.decisions import records, search
from muster_planner.decisions.definitions import define
from muster_planner.decisions.sketch import Sketch
from muster_planner.decisions.state import Planner
from muster_planner.decisions.timeline import OutOfSteps
from muster_planner.decisions.waves import Waves


def submit(state: Planner, request: SubmitReservationRequest, draft: Draft) -> ReservationReply:
    scope = state.scope(request.plan)
    user = request.user or draft.caller.user
    draft.caller.require_owner(user, "the new reservation")
    if known := state.reservations.get(request.id):
        with suppress(MusterError):
            if define(request, scope.plan, known.id, user, known.accepted_ms) == _definition(known):
                return ReservationReply(reservation=known)
        raise AlreadyExists(f"reservation {known.id!r} already exists", fix="Choose another id, or update that one.")
    record = define(request, scope.plan, request.id or draft.new_id(), user, draft.now_ms)
    sketch, holds = Sketch(state, draft.now_ms, 100_000), []
    for booking in records.unplaced(record):
        stages = [Waves(sketch, booking, stage, scope.sites, scope.plan.step_ms) for stage in range(len(booking.needs))]
        placed = None
        with suppress(OutOfSteps):
            placed = search.place(stages, booking.arrival, booking.deadline)
        if placed is None:
            if not scope.pool and draft.freshness is Freshness.UNCHECKED:
                raise Behind
            raise NoCapacity(f"plan {record.plan!r} has no room for this", fix="Ask for less, or widen the window.")
        holds += placed
    records.set_allocations(record, [hold.as_allocation() for hold in holds])
    if not request.dry_run:
        draft.put(state.reservations, record)
    return ReservationReply(reservation=record)


def delete(state: Planner, request: DeleteReservationRequest, draft: Draft) -> ReservationReply:
    record = require_own(state, request.id, draft)
    if not request.dry_run:
        draft.remove(state.reservations, record, ReservationEvent(cause="cancelled"))
    return ReservationReply(reservation=record)


def get(state: Planner, request: IdRequest, _draft: Draft) -> ReservationReply:
    return ReservationReply(reservation=require(state, request.id))


def require(state: Planner, id: str) -> Reservation:
    if record := state.reservations.get(id):
        return record
    raise NotFound(f"reservation {id!r} does not exist in the plan", fix="Check the id with `muster bookings`.")


def require_own(state: Planner, id: str, draft: Draft) -> Reservation:
    record = require(state, id)
    draft.caller.require_owner(record.user, f"reservation {id!r}")
    return record


def _definition(record: Reservation) -> Reservation:
    """Return a reservation as it was before it was placed."""
    bare = Reservation()
    bare.CopyFrom(record)
    del bare.allocations[:], bare.lost_allocations[:]
    bare.state, bare.ended_ms = Reservation.BOOKED, 0
    return bare
