"""Capacity for work that is to run."""

from collections import Counter
from functools import lru_cache

from muster.errors import Forbidden, Invalid, NoCapacity
from muster.kit.state import Behind, Draft, Freshness
from muster.proto.claims_pb2 import Claim, ClaimRequest, ClaimResult
from muster_planner.decisions import reservations
from muster_planner.decisions.amounts import as_resources, exact, in_words
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Need, fit_of
from muster_planner.decisions.sites import Site
from muster_planner.decisions.sketch import Sketch
from muster_planner.decisions.state import DEFAULT_PLAN, Planner
from muster_planner.decisions.timeline import FOREVER
from muster_planner.decisions.waves import Waves


@lru_cache(maxsize=1)
def _scratch(state: Planner, draft: Draft) -> tuple[Sketch, Counter[Site]]:
    return Sketch(state, draft.now_ms, FOREVER), Counter()


def request(state: Planner, wanted: ClaimRequest, draft: Draft) -> ClaimResult:
    if known := draft.get(state.claims, wanted.id):
        return ClaimResult(claim=known)
    claim = Claim(id=wanted.id, user=wanted.user, state=Claim.WAITING, booking=wanted.booking, request=wanted)
    claim.plan, claim.reason = DEFAULT_PLAN, "it waits for capacity"
    need = Need(exact(wanted.resources), 0, node_ids=frozenset(wanted.node_ids))
    if wanted.booking:
        record = reservations.require(state, wanted.booking)
        if record.user != wanted.user:
            raise Forbidden(f"booking {record.id!r} belongs to {record.user}", fix="Use a booking of your own.")
        claim.plan = record.plan
        possible = any(_serves(hold, need, draft.now_ms) for hold in _holds(state, record.id))
    elif not need.amounts:
        raise Invalid("the claim asks for nothing", fix="Ask for some resource.", fields=["resources"])
    else:
        sites = state.scope(DEFAULT_PLAN).sites
        possible = any(site.runs_work and site.suits(need) and fit_of(need, site.shape).most for site in sites)
    if not possible:
        if draft.freshness is Freshness.UNCHECKED:
            raise Behind
        where = f"in booking {wanted.booking!r} " if wanted.booking else ""
        raise NoCapacity(f"no node {where}can run {in_words(need.amounts)}", fix="Ask for less.")
    granted = _grant(state, claim, draft)
    draft.put(state.claims, claim, "granted" if granted else "added")
    return ClaimResult(claim=claim)


def release(state: Planner, id: str, draft: Draft) -> None:
    if claim := draft.get(state.claims, id):
        draft.remove(state.claims, claim)


def serve(state: Planner, draft: Draft) -> None:
    """Revoke the claims that have ended, and then grant those that fit."""
    for booking in state.granted:
        for id in state.granted[booking]:
            claim = state.claims[id]
            if state.node_sites[claim.node_id].incarnation != claim.incarnation:
                _revoke(state, claim, "node_lost", "its node ended", draft)
            elif 0 < claim.end_ms <= draft.now_ms:
                _revoke(state, claim, "time_limit", "its time is over", draft)
            elif booking and booking not in state.bookings:
                _revoke(state, claim, "cancelled", "its booking was cancelled", draft)
    for booking in state.waiting:
        for id in state.waiting[booking]:
            claim = state.claims[id]
            if booking and booking not in state.bookings:
                _revoke(state, claim, "cancelled", "its booking was cancelled", draft)
            elif booking and all(hold.end <= draft.now_ms for hold in _holds(state, booking)):
                _revoke(state, claim, "time_limit", "its booking is over", draft)
            elif _grant(state, claim, draft):
                draft.put(state.claims, claim, "granted")
            else:
                break


def _revoke(state: Planner, claim: Claim, cause: str, reason: str, draft: Draft) -> None:
    claim.state, claim.cause, claim.reason = Claim.REVOKED, cause, reason
    draft.put(state.claims, claim, "revoked")


def _holds(state: Planner, id: str) -> list[Hold]:
    return [hold for booking in state.bookings[id] for hold in booking.holds]


def _serves(hold: Hold, need: Need, now: int) -> bool:
    held = {name: amount * hold.count for name, amount in hold.need.amounts}
    enough = all(held.get(name, 0) >= amount for name, amount in need.amounts)
    return enough and hold.end > now and hold.site.runs_work and hold.site.suits(need)


def _grant(state: Planner, claim: Claim, draft: Draft) -> bool:
    (sketch, started), now, wanted = _scratch(state, draft), draft.now_ms, claim.request
    limit = FOREVER if wanted.endless or claim.booking else state.scope(claim.plan).plan.default_limit_ms
    need = Need(exact(wanted.resources), wanted.duration_ms or limit, node_ids=frozenset(wanted.node_ids))
    end = now + need.duration
    if claim.booking:
        for hold in _holds(state, claim.booking):
            site = hold.site
            if hold.start <= now and _serves(hold, need, now):
                amounts = need.amounts or tuple((name, amount * hold.count) for name, amount in hold.need.amounts)
                fit = fit_of(Need(amounts, 0), site.shape)
                mates = [site.occupants.get(id) for id in state.granted[claim.booking]]
                left = site.shape.guards + hold.load - started[site] - sum(mate.load for mate in mates if mate)
                if fit.most and fit.count_in(left) and fit.count_in(site.shape.ceiling - site.running - started[site]):
                    devices = fit.pick(1, left & ~site.running)
                    if len(devices) == fit.gpus:
                        end = min(end, hold.end)
                        break
        else:
            return False
    else:
        booking = Booking(claim.id, claim.plan, claim.user, Kind.CLAIM, now, end, [need])
        waves = Waves(sketch, booking, 0, [site for site in state.scope(claim.plan).sites if site.runs_work], 1)
        for site, fit in waves.options:
            left = site.shape.ceiling - site.running - started[site]
            room = waves.room(site, fit, 1, now)
            if room.containers and fit.count_in(left) and (room.free & left).bit_count() >= fit.gpus:
                hold = waves.hold(room._replace(free=room.free & left), now, 1)
                sketch.put([hold])
                amounts, devices = need.amounts, hold.devices
                break
        else:
            return False
    started[site] += site.shape.pack(amounts, devices)
    claim.state, claim.reason, claim.node_id, claim.incarnation = Claim.GRANTED, "", site.node_id, site.incarnation
    claim.start_ms, claim.end_ms = now, end if end < FOREVER else 0
    claim.resources.update(as_resources(amounts))
    claim.devices.extend(devices)
    return True
