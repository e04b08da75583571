"""Reservations end, and are archived."""

from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.plans_pb2 import ArchiveReply, ArchiveRequest
from muster.proto.reservations_pb2 import Reservation
from muster_planner.decisions import reservations
from muster_planner.decisions.state import Planner


def mark_ended(state: Planner, record: Reservation, now: int) -> None:
    record.state, record.ended_ms, record.archive_ms = Reservation.ENDED, now, now + _keep_ms(state, record.plan)


def end_and_archive(state: Planner, draft: Draft) -> None:
    for id in state.ending.due(draft.now_ms, SLICE):
        record = state.reservations[id]
        mark_ended(state, record, draft.now_ms)
        draft.put(state.reservations, record, "ended")
    surplus = state.expiring.earliest(max(0, min(SLICE, len(state.expiring) - state.retention.finished_count)))
    for id in max(surplus, state.expiring.due(draft.now_ms, SLICE), key=len):
        reservations.remove(state, state.reservations[id], "archived", draft)
    for id in state.forgetting.due(draft.now_ms, SLICE):
        draft.remove(state.spent, state.spent[id])


def archive(state: Planner, request: ArchiveRequest, draft: Draft) -> ArchiveReply:
    name = state.scope(request.name).plan.name
    time = min(request.at_ms, draft.now_ms) if request.HasField("at_ms") else draft.now_ms
    limit = time - _keep_ms(state, name)
    ids = sorted(
        id
        for id, bookings in state.bookings.items()
        if bookings[0].plan == name and all(hold.end <= limit for b in bookings for hold in b.holds + b.lost)
    )[:SLICE]
    for id in () if request.dry_run else ids:
        reservations.remove(state, state.reservations[id], "archived", draft)
    return ArchiveReply(ids=ids)


def _keep_ms(state: Planner, plan: str) -> int:
    return state.scopes[plan].plan.keep_ms or state.retention.finished_ms
