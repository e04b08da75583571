"""Work that outlived the loss of its node gets its claim back."""

from dataclasses import replace

from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim, Resumption
from muster_planner.decisions import claims, records, reservations
from muster_planner.decisions.granter import Granter, set_end
from muster_planner.decisions.holds import Hold, Kind
from muster_planner.decisions.inside import cover_line
from muster_planner.decisions.needs import Need
from muster_planner.decisions.state import Planner


def resume(state: Planner, request: Resumption, draft: Draft) -> None:
    claim = draft.get(state.claims, request.id)
    if not (claim and claim.state == Claim.REVOKED and claim.cause == "node_lost"):
        return
    state.nodes.require_living(claim.node_id, request.incarnation, draft)
    claim.state, claim.incarnation, claim.cause, claim.reason = Claim.GRANTED, request.incarnation, "", ""
    now, limit = draft.now_ms, records.limit_of(claim, claim.start_ms)
    hold = replace(records.hold_of(claim, state.node_sites[claim.node_id]), start=now, end=max(now, limit))
    end = limit
    if limit > now and not claim.borrowing:
        granter = claims.batch_of(state, draft).granter
        end = _end_inside(state, hold) if claim.booking else _end_outside(granter, hold, draft)
        if end == now:
            claim.borrowing, end = True, _limit_as_borrower(state, claim, now)
    if spent := state.spent.get(claims.spent_id(claim)):
        # The claim counts for itself again.
        draft.remove(state.spent, spent)
    set_end(state, claim, end)
    draft.put(state.claims, claim, "granted")


def _end_inside(state: Planner, hold: Hold) -> int:
    cover, guards = cover_line(reservations.holds_on(state, hold.booking.inside, hold.site)), hold.site.shape.guards
    return cover.first_overload(guards - hold.load, guards, hold.start, hold.end) or hold.end


def _end_outside(granter: Granter, hold: Hold, draft: Draft) -> int:
    """Return until when a claim has its place again. Promises give way to it, and bookings do not."""
    state, site, booking = granter.state, hold.site, hold.booking
    gates = granter.gates(booking.plan, booking.user) if booking.kind.is_charged else []
    if not all(gate.allows(Need(hold.amounts, hold.end - hold.start), hold.start) for gate in gates):
        return hold.start
    granter.put([hold])
    for other in granter.claims_on(site):
        is_promise = other.booking.is_waiting and other.booking.kind in (Kind.CLAIM, Kind.ENDLESS)
        if is_promise and granter.first_overload(site, max(hold.start, other.start), other.end) is not None:
            granter.withdraw([waiting := state.claims[other.booking.id]])
            draft.put(state.claims, waiting)
    end = granter.first_overload(site, hold.start, hold.end) or hold.end
    granter.lift([hold])
    granter.put([replace(hold, end=end)])
    return end


def _limit_as_borrower(state: Planner, claim: Claim, now: int) -> int:
    if claim.booking and not claim.request.duration_ms:
        booking = state.reservations.get(claim.booking)
        claim.request.duration_ms = max(now, booking.last_end_ms if booking else 0) - claim.start_ms or 1
    return records.limit_of(claim, claim.start_ms)
