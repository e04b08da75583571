"""Changes the length of a reservation or a claim, on the same nodes and devices."""

from collections import Counter
from dataclasses import replace

from muster.errors import Conflict, Invalid, NoCapacity, OverQuota
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim, ExtendClaimsReply, ExtendClaimsRequest
from muster.proto.reservations_pb2 import ExtendReservationRequest, Reservation, ReservationReply
from muster_planner.decisions import records, refusals, reservations
from muster_planner.decisions.crowding import Crowd
from muster_planner.decisions.definitions import require_within_horizon
from muster_planner.decisions.granter import Granter, set_end
from muster_planner.decisions.holds import Hold, Kind
from muster_planner.decisions.inside import cover_line
from muster_planner.decisions.needs import Need
from muster_planner.decisions.placer import DECISION_STEPS, Placer
from muster_planner.decisions.state import Planner
from muster_planner.decisions.timeline import FOREVER, round_up
from muster_planner.decisions.words import length, moment


def extend_reservation(state: Planner, request: ExtendReservationRequest, draft: Draft) -> ReservationReply:
    record, now = reservations.require_own(state, request.id, draft), draft.now_ms
    last = _last_holds(state, record, now)
    by = round_up(request.by_ms, state.scope(record.plan).plan.step_ms)
    end, placer = record.last_end_ms + by, Placer(state, now, FOREVER)
    require_within_horizon(end, now, "by_ms")
    if end <= max(now, last[0].start):
        raise Invalid("the reservation would have nothing left", fix="Give less back, or cancel it.", fields=["by_ms"])
    if by > 0:
        extra = [_lengthen(placer, hold, end) for hold in last]
        if not placer.attempt(DECISION_STEPS // 10, lambda: Crowd(placer, last[0].booking).relieve(extra) or None):
            raise _no_room(placer, extra)
    for stage in {hold.stage for hold in last}:
        record.stages[stage].duration_ms += by
    record.deadline_ms = max(record.deadline_ms, end)
    holds = reservations.holds_of(state, record.id)
    records.set_holds(record, [replace(hold, end=end) if hold.end == last[0].end else hold for hold in holds])
    return reservations.accept(placer, record, draft, dry_run=request.dry_run)


def extend_claims(state: Planner, request: ExtendClaimsRequest, draft: Draft) -> ExtendClaimsReply:
    granter = Granter(state, draft.now_ms)
    for id in dict.fromkeys(request.ids):
        claim = state.claims.require(id)
        if claim.state == Claim.REVOKED or claim.request.endless:
            raise Conflict(f"claim {id!r} has no time limit to change", fix="Name claims that are timed and live.")
        if claim.request.duration_ms == request.duration_ms:
            continue
        claim.request.duration_ms = request.duration_ms
        if claim.state == Claim.WAITING:
            granter.withdraw([claim])
        else:
            set_end(state, claim, _new_end(granter, claim))
        draft.put(state.claims, claim)
    return ExtendClaimsReply()


def _new_end(granter: Granter, claim: Claim) -> int:
    hold, end = granter.state.node_sites[claim.node_id].claims[claim.id], records.limit_of(claim, claim.start_ms)
    if end <= hold.end or hold.booking.kind is Kind.BORROWER:
        # The review of its site finds out how much longer a borrower can stay.
        return min(end, hold.end)
    if hold.booking.kind is Kind.INSIDE:
        cover = cover_line(reservations.holds_on(granter.state, claim.booking, hold.site))
        guards = hold.site.shape.guards
        if (time := cover.first_overload(guards - hold.load, guards, hold.end, end)) is not None:
            raise NoCapacity(f"booking {claim.booking!r} ends at {moment(time)}", fix="Extend the booking first.")
        return hold.end
    extra = _lengthen(granter, hold, end)
    if granter.first_overload(hold.site, extra.start, end) is not None:
        raise _no_room(granter, [extra])
    return end


def _lengthen(placer: Placer, hold: Hold, end: int) -> Hold:
    """Put into the sketch what a hold would gain, if its owner's quotas allow that."""
    for gate in placer.gates(hold.booking.plan, hold.booking.user):
        if not gate.allows(Need(hold.amounts, end - hold.end), hold.end):
            raise OverQuota(f"{gate.rule}, and {length(end - hold.end)} more would pass it", fix="Extend it by less.")
    placer.put([extra := replace(hold, start=hold.end, end=end)])
    return extra


def _last_holds(state: Planner, record: Reservation, now: int) -> list[Hold]:
    """Return the holds whose end is to change, the one that starts last first, or refuse."""
    if record.last_end_ms <= now:
        raise Conflict(f"reservation {record.id!r} has ended", fix="Book again.")
    last = [hold for hold in reservations.holds_of(state, record.id) if hold.end == record.last_end_ms]
    containers: Counter[int] = Counter()
    for hold in last:
        containers[hold.stage] += hold.count
    if record.state == Reservation.DISPLACED:
        problem = "has lost its place"
    elif record.HasField("repeat") or not record.stages:
        problem = "repeats" if record.stages else "has no stages"
    elif any(count != record.stages[stage].count for stage, count in containers.items()):
        problem = "has a last stage whose gangs end at different times"
    else:
        return last[::-1]
    raise Conflict(
        f"reservation {record.id!r} {problem}, so its length cannot change in place",
        fix="Update it, as `muster booking move` does, or book more.",
    )


def _no_room(placer: Placer, extra: list[Hold]) -> NoCapacity:
    clashes = [(time, h) for h in extra if (time := placer.first_overload(h.site, h.start, h.end)) is not None]
    time, hold = min(clashes, key=lambda clash: clash[0])
    others = [other for other in placer.during(hold.site, time, time + 1) if other.booking is not hold.booking]
    sharing = [other for other in others if set(other.devices) & set(hold.devices)]
    noun, fix = "claim", "Let it end, and run it again."
    if hold.booking.kind.is_reservation:
        noun, fix = "reservation", "Book again, or update it, as `muster booking move` does."
    return NoCapacity(
        f"{noun} {hold.booking.id!r} cannot go on past {moment(time)}{refusals.in_the_way(sharing or others)}",
        fix=f"Extend it by {length(time - hold.start)} at most." if time > hold.start else fix,
    )
