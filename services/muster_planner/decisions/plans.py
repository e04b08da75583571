"""Making, changing and reading plans."""

from collections import Counter

from muster.errors import AlreadyExists, Invalid
from muster.kit.state import Draft
from muster.proto.plans_pb2 import CreatePlanRequest, Plan, PlanReply, PlanRequest, UsageReply, UsageRequest
from muster_planner.decisions.amounts import as_resources
from muster_planner.decisions.holds import Kind
from muster_planner.decisions.repeats import DAY_MS
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import DEFAULT_PLAN, Planner, Scope

DEFAULT_STEP_MS = 1000
DEFAULT_FREEZE_MS = 5 * 60 * 1000


def make_default(state: Planner, draft: Draft) -> None:
    if DEFAULT_PLAN not in state.plans:
        draft.put(state.plans, _new_plan(CreatePlanRequest(name=DEFAULT_PLAN), draft))


def create(state: Planner, request: CreatePlanRequest, draft: Draft) -> PlanReply:
    if request.name in state.plans:
        raise AlreadyExists(f"plan {request.name!r} already exists", fix="Choose another name, or update that plan.")
    if bool(request.capacity) == bool(request.selector):
        raise Invalid(
            "a plan needs either a capacity or a selector",
            fix="Give capacity for a fixed pool, or selector to follow the nodes with those labels.",
            fields=["capacity", "selector"],
        )
    plan = _new_plan(request, draft)
    if not request.dry_run:
        draft.put(state.plans, plan)
    return PlanReply(plan=plan)


def get(state: Planner, request: PlanRequest, _draft: Draft) -> PlanReply:
    scope = state.scope(request.name)
    name = scope.plan.name
    ends = (
        hold.end
        for site in _sites_in_use(state, scope)
        for hold in site.holds
        if hold.booking.plan == name and hold.booking.kind is not Kind.CLAIM
    )
    return PlanReply(
        plan=scope.plan,
        resources=as_resources(_capacity(scope).items()),
        node_count=len(scope.nodes),
        last_end_ms=max(ends, default=0),
    )


def usage(state: Planner, request: UsageRequest, draft: Draft) -> UsageReply:
    scope = state.scope(request.name)
    time = request.at_ms if request.HasField("at_ms") else draft.now_ms
    totals = Counter(dict.fromkeys(_capacity(scope), 0))
    for site in _sites_in_use(state, scope):
        for hold in site.holds.during(time, time + 1):
            booking = hold.booking
            if (
                booking.plan == scope.plan.name
                and booking.kind is not Kind.MAINTENANCE
                and request.user in ("", booking.user)
            ):
                totals.update({name: amount * hold.count for name, amount in hold.need.amounts})
    return UsageReply(resources=as_resources(totals.items()))


def _new_plan(request: CreatePlanRequest, draft: Draft) -> Plan:
    return Plan(
        name=request.name,
        step_ms=request.step_ms or DEFAULT_STEP_MS,
        capacity=request.capacity,
        selector=request.selector,
        freeze_ms=request.freeze_ms if request.HasField("freeze_ms") else DEFAULT_FREEZE_MS,
        minimum_allocation=request.minimum_allocation,
        maximum_allocation=request.maximum_allocation,
        move_on_expiry=request.move_on_expiry,
        default_limit_ms=request.default_limit_ms or DAY_MS,
        keep_ms=request.keep_ms,
        created_revision=draft.next_revision,
    )


def _capacity(scope: Scope) -> Counter[str]:
    total: Counter[str] = Counter()
    for site in [scope.pool] if scope.pool else scope.nodes.values():
        total.update(site.shape.capacity)
    return total


def _sites_in_use(state: Planner, scope: Scope) -> list[Site]:
    # A booking stays on a node that has since gone to another plan.
    return [scope.pool] if scope.pool else [site for site in state.node_sites.values() if site.holds]
