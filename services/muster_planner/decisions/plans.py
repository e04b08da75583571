"""Making, changing and reading plans."""

from collections import Counter

from muster.errors import AlreadyExists, Conflict, Invalid
from muster.kit.state import Draft
from muster.proto.plans_pb2 import (
    CreatePlanRequest,
    Plan,
    PlanReply,
    PlanRequest,
    UpdatePlanRequest,
    UsageReply,
    UsageRequest,
)
from muster_planner.decisions.amounts import as_resources, exact
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Need
from muster_planner.decisions.repair import Repair
from muster_planner.decisions.repeats import DAY_MS
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import DEFAULT_PLAN, Planner, Scope
from muster_planner.decisions.timeline import FOREVER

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


def update(state: Planner, request: UpdatePlanRequest, draft: Draft) -> PlanReply:
    scope, plan = state.scope(request.name), state.plans[request.name]
    if request.capacity and not scope.pool:
        raise Invalid(f"plan {plan.name!r} follows nodes", fix="Change its nodes instead.", fields=["capacity"])
    for field, value in request.ListFields():
        if field.is_repeated:
            plan.ClearField(field.name)
            getattr(plan, field.name).update(value)
        elif field.name != "dry_run":
            setattr(plan, field.name, value)
    repair, is_complete = Repair(state, draft.now_ms), True
    if scope.pool and request.capacity:
        repair.put([_loss(scope.pool, plan)])
        is_complete = repair.mend([scope.pool])
    if not request.dry_run:
        repair.save("capacity_lost", draft)
        draft.put(state.plans, plan)
    moved, displaced = repair.outcome()
    return PlanReply(plan=plan, moved_ids=moved, displaced_ids=displaced, incomplete=not is_complete)


def delete(state: Planner, request: PlanRequest, draft: Draft) -> PlanReply:
    plan = state.scope(request.name).plan
    if plan.name == DEFAULT_PLAN:
        raise Invalid("the default plan cannot be deleted", fix="Name another.", fields=["name"])
    users = {
        "reservations": (bookings[0].plan for bookings in state.bookings.values()),
        "claims": (claim.plan for claim in state.claims.values()),
        "quotas": (quota.plan for quota in state.quotas.values()),
    }
    for noun, plans in users.items():
        if plan.name in plans:
            raise Conflict(f"plan {plan.name!r} still has {noun}", fix="Delete them first.")
    if not request.dry_run:
        draft.remove(state.plans, plan)
    return PlanReply(plan=plan)


def get(state: Planner, request: PlanRequest, _draft: Draft) -> PlanReply:
    scope = state.scope(request.name)
    name = scope.plan.name
    ends = (
        hold.end
        for site in _sites_in_use(state, scope)
        for hold in site.holds
        if hold.booking.plan == name and hold.booking.kind.is_reservation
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
            if booking.plan == scope.plan.name and booking.kind.is_charged and request.user in ("", booking.user):
                totals.update(dict(hold.amounts))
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
        idle_warn_ms=request.idle_warn_ms,
        idle_release_ms=request.idle_release_ms,
        created_revision=draft.next_revision,
    )


def _loss(pool: Site, plan: Plan) -> Hold:
    """Return a hold on what a pool is about to lose, which makes a sketch of it as small as it will be."""
    kept = dict(exact(plan.capacity))
    need = Need(tuple((name, max(0, had - kept.get(name, 0))) for name, had in pool.shape.capacity.items()), FOREVER)
    booking = Booking("", plan.name, "", Kind.MAINTENANCE, 0, FOREVER, [need])
    return Hold(booking, 0, pool, 0, FOREVER, 1, (), pool.shape.pack(need.amounts))


def _capacity(scope: Scope) -> Counter[str]:
    total: Counter[str] = Counter()
    for site in [scope.pool] if scope.pool else scope.nodes.values():
        total.update(site.shape.capacity)
    return total


def _sites_in_use(state: Planner, scope: Scope) -> list[Site]:
    # A booking stays on a node that has since gone to another plan.
    return [scope.pool] if scope.pool else [site for site in state.node_sites.values() if site.holds]
