"""Setting quotas, and remembering the use that they look back on. `meters` enforces them."""

from muster.errors import Invalid
from muster.kit.state import Draft
from muster.proto.quotas_pb2 import DeleteQuotaRequest, Quota, QuotaReply, SetQuotaRequest
from muster.proto.reservations_pb2 import Allocation, Spent
from muster_planner.decisions.amounts import as_resources
from muster_planner.decisions.holds import Hold
from muster_planner.decisions.meters import period_of
from muster_planner.decisions.state import Planner, quota_id

# So few that a record fits, however many resources each names.
_PER_RECORD = 8


def set_quota(state: Planner, request: SetQuotaRequest, draft: Draft) -> QuotaReply:
    limits, plan = request.limits, state.scope(request.plan).plan.name
    if limits.peak_ahead and not limits.ahead_ms:
        raise Invalid(
            "peak_ahead has no ahead_ms", fix="Say from how far ahead it applies.", fields=["limits.ahead_ms"]
        )
    if not (limits.peak or limits.hours or limits.average or limits.ahead_ms):
        raise Invalid("the quota limits nothing", fix="Give a limit, or delete the quota.", fields=["limits"])
    quota = Quota(id=_id(plan, request), plan=plan, user=request.user, team=request.team, limits=limits)
    if not request.dry_run:
        draft.put(state.quotas, quota)
    return QuotaReply(quota=quota)


def delete(state: Planner, request: DeleteQuotaRequest, draft: Draft) -> QuotaReply:
    quota = state.quotas.require(_id(state.scope(request.plan).plan.name, request))
    if not request.dry_run:
        draft.remove(state.quotas, quota)
    return QuotaReply(quota=quota)


def charge_past(state: Planner, holds: list[Hold], draft: Draft, id: str = "") -> None:
    """Keep what these holds of one booking have used, for as long as a quota of their owner looks back on it.

    A single hold's record may be given an id.
    """
    if not (holds and state.quotas and holds[0].booking.kind.is_charged):
        return
    plan, user, now = holds[0].booking.plan, holds[0].booking.user, draft.now_ms
    period = max(map(period_of, state.quotas_of(plan, user)), default=0)
    used = [
        Allocation(start_ms=hold.start, end_ms=min(hold.end, now), resources=as_resources(hold.amounts))
        for hold in holds
        if period and hold.start < now and hold.end > now - period
    ]
    for first in range(0, len(used), _PER_RECORD):
        some = used[first : first + _PER_RECORD]
        spent = Spent(id=id or draft.new_id(), plan=plan, user=user, allocations=some, forget_ms=now + period)
        draft.put(state.spent, spent)


def _id(plan: str, request: SetQuotaRequest | DeleteQuotaRequest) -> str:
    if request.user and request.team:
        raise Invalid("a quota is for a user or a team, not both", fix="Give one of them.", fields=["user", "team"])
    return quota_id(plan, request.user, request.team)
