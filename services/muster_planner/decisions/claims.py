"""Requests for capacity for work that is to run, and their release."""

from functools import cache, lru_cache, partial

from muster.errors import Forbidden, Invalid, TooLarge
from muster.kit.limits import KIB
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim, ClaimRequest, ClaimResult
from muster_planner.decisions import quotas, records, reservations
from muster_planner.decisions.amounts import exact
from muster_planner.decisions.granter import Granter
from muster_planner.decisions.inside import Insider
from muster_planner.decisions.outside import Outsider
from muster_planner.decisions.state import Planner

# Leaves room in its record for what is granted.
_REQUEST_BYTES = 64 * KIB


class _Batch:
    """What the items of one request share, since the indexes show only what came before it."""

    def __init__(self, state: Planner, draft: Draft) -> None:
        self.granter = granter = Granter(state, draft.now_ms)
        self.outsider = Outsider(granter)
        self.insider = cache(partial(Insider, granter))


batch_of = lru_cache(maxsize=1)(_Batch)


def request(state: Planner, wanted: ClaimRequest, draft: Draft) -> ClaimResult:
    if known := draft.get(state.claims, wanted.id):
        return ClaimResult(claim=known)
    if problem := _problem(records.terms_of(wanted)):
        field, words, fix = problem
        raise Invalid(f"claim {wanted.id!r} {words}", fix=fix, fields=[field])
    claim = Claim(
        id=wanted.id,
        user=wanted.user,
        state=Claim.WAITING,
        booking=wanted.booking,
        request=wanted,
        order=draft.next_revision,
        borrowing=wanted.borrow,
    )
    batch = batch_of(state, draft)
    if wanted.booking:
        record = reservations.require(state, wanted.booking)
        if record.user != wanted.user or record.maintenance:
            raise Forbidden(f"booking {record.id!r} is not {wanted.user}'s to run in", fix="Use a booking of your own.")
        claim.plan = record.plan
        batch.insider(record.id).take(claim, draft)
    else:
        plan = state.scope(wanted.plan).plan
        claim.plan = plan.name
        if not (wanted.duration_ms or wanted.endless):
            claim.request.duration_ms = plan.default_limit_ms
        batch.outsider.take(claim, draft)
    draft.put(state.claims, claim, "granted" if claim.state == Claim.GRANTED else "added")
    return ClaimResult(claim=claim)


def release(state: Planner, id: str, draft: Draft) -> None:
    if claim := draft.get(state.claims, id):
        charge_past(state, claim, draft)
        draft.remove(state.claims, claim)


def revoke(state: Planner, claim: Claim, cause: str, reason: str, draft: Draft) -> None:
    charge_past(state, claim, draft)
    claim.state, claim.cause, claim.reason = Claim.REVOKED, cause, reason
    claim.ClearField("promise")
    draft.put(state.claims, claim, "revoked")


def revoke_with_booking(state: Planner, claim: Claim, draft: Draft) -> None:
    if claim.booking in state.bookings:
        revoke(state, claim, "time_limit", "its booking has no more for it", draft)
    else:
        revoke(state, claim, "cancelled", "its booking was cancelled", draft)


def charge_past(state: Planner, claim: Claim, draft: Draft) -> None:
    if claim.state == Claim.GRANTED:
        quotas.charge_past(state, [state.node_sites[claim.node_id].claims[claim.id]], draft, spent_id(claim))


def spent_id(claim: Claim) -> str:
    return f"claim-{claim.order}"


@lru_cache(maxsize=256)
def _problem(terms: bytes) -> tuple[str, str, str] | None:
    """Return the field, the fault and the fix of terms that make no sense."""
    if len(terms) > _REQUEST_BYTES:
        raise TooLarge("the claim is over the limit of 64 KiB", fix="Choose nodes by label, not by so many ids.")
    wanted = ClaimRequest.FromString(terms)
    if not (wanted.booking or exact(wanted.resources)):
        return "resources", "asks for nothing", "Ask for more than 0 of some resource."
    if wanted.endless and wanted.duration_ms:
        return "duration_ms", "is endless and has a duration", "Give one of them."
    if wanted.protected and (wanted.borrow or not wanted.endless):
        return "protected", "is protected", "Protect only an endless claim that does not borrow."
    if wanted.borrow and wanted.booking:
        return "borrow", "both borrows and has a booking", "Give one of them."
    if bool(wanted.gang) != bool(wanted.gang_size):
        return "gang", "has only one of gang and gang_size", "Give both, or neither."
    if (wanted.device_models or wanted.device_memory_mb or wanted.device_ids) and not wanted.resources.get("gpu"):
        return "resources", "chooses devices, but asks for no gpu", "Say how many GPUs it needs."
    return None
