"""Whether bookings are used. In doubt they are: one is idle only if the agents on all its nodes can tell."""

from collections import Counter

from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster.proto.plans_pb2 import Plan
from muster.proto.reservations_pb2 import Allocation, Reservation
from muster.proto.runs_pb2 import Work
from muster.proto.store_pb2 import Mark
from muster.proto.uses_pb2 import BookingUse, NodeUse
from muster.runs import EVICTED
from muster_jobs.decisions import daily_uses, node_uses, work
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.use_state import allocations_of, resources_of

_LOOK_MS = 2000
_BOOKINGS_AT_A_TIME = 100
_DEFAULT_WARN_MS = 3_600_000
# Agents report once a minute at least.
_STALE_MS = 180_000


def follow_booking(state: Jobs, old: Reservation | None, new: Reservation | None, draft: Draft) -> None:
    daily_uses.follow_booking(state, old, new, draft)
    uses, id = state.uses, (new or old or Reservation()).id
    use = draft.get(uses.of_bookings, id)
    if new is None and use and 0 < use.release_ms <= draft.now_ms:
        use.release_ms, use.released_ms = 0, draft.now_ms
        draft.put(uses.of_bookings, use, "released")
    elif use or any(held.node_id for held in allocations_of(new)):
        draft.put(uses.booking_looks, Mark(id=id, value=draft.now_ms))


def follow_claim(state: Jobs, claim: Claim, draft: Draft) -> None:
    """A job may come and go between two looks."""
    if claim.booking and (use := draft.get(state.uses.of_bookings, claim.booking)) and use.idle_since_ms:
        use.idle_since_ms = use.warned_ms = use.release_ms = 0
        draft.put(state.uses.of_bookings, use)


def review(state: Jobs, draft: Draft) -> None:
    uses, now_ms = state.uses, draft.now_ms
    uses.released.expire(draft)
    for id in uses.due_bookings.due(now_ms, _BOOKINGS_AT_A_TIME):
        booking, use = uses.bookings.get(id), draft.get(uses.of_bookings, id)
        left = [held for held in allocations_of(booking) if held.node_id and held.end_ms > now_ms]
        next_ms = min((held.start_ms for held in left), default=None)
        if booking and next_ms is not None and next_ms <= now_ms:
            _look(state, booking, left, draft)
            next_ms = now_ms + _LOOK_MS
        elif use and not use.released_ms:
            daily_uses.charge_outside_use(state, use, draft)
            draft.remove(uses.of_bookings, use)
        if next_ms is None:
            draft.remove(uses.booking_looks, Mark(id=id))
        else:
            draft.put(uses.booking_looks, Mark(id=id, value=next_ms))


def resume(state: Jobs, draft: Draft) -> None:
    uses = state.uses
    for id in {*uses.booking_starts.earliest(len(uses.booking_starts)), *uses.of_bookings.rows}:
        draft.put(uses.booking_looks, Mark(id=id, value=draft.now_ms))


def due_for_release(state: Jobs, now_ms: int) -> list[str]:
    return state.uses.releases.due(now_ms, SLICE)


def _look(state: Jobs, booking: Reservation, left: list[Allocation], draft: Draft) -> None:
    uses, now_ms = state.uses, draft.now_ms
    before = draft.get(uses.of_bookings, booking.id)
    use = BookingUse(id=booking.id, user=booking.user)
    if before and not before.released_ms:
        use.CopyFrom(before)
    present = [held for held in left if held.start_ms <= now_ms]
    outside, is_known = Counter[str](), True
    for held in present:
        seen = uses.of_nodes.get(held.node_id) or NodeUse()
        sighted = {gpu.id for gpu in seen.gpus if not gpu.fault}
        is_known &= now_ms - seen.reported_ms < _STALE_MS and sighted.issuperset(held.devices)
        outside.update(_outside_use(state, booking, held, seen, draft))
    if outside != dict(use.outside_resources):
        daily_uses.charge_outside_use(state, use, draft)
        use.outside_resources.clear()
        use.outside_resources.update(outside)
        use.outside_since_ms = now_ms if outside else 0
    news = ""
    if outside or booking.id in uses.claims_in or not is_known:
        use.idle_since_ms = use.warned_ms = use.release_ms = 0
    else:
        # Cancelling would take its later stages or repeats too.
        news = _lie_idle(use, uses.plans.get(booking.plan) or Plan(), now_ms, may_go=len(present) == len(left))
    if use != before:
        draft.put(uses.of_bookings, use, news)


def _lie_idle(use: BookingUse, plan: Plan, now_ms: int, *, may_go: bool) -> str:
    """Return `idle` when the owner is to be warned. A release never comes sooner after that than the plan has it."""
    use.idle_since_ms, release_ms = use.idle_since_ms or now_ms, plan.idle_release_ms if may_go else 0
    warn_ms = plan.idle_warn_ms or _DEFAULT_WARN_MS
    if 0 < release_ms <= warn_ms:
        warn_ms = release_ms // 2
    is_news = not use.warned_ms and now_ms >= use.idle_since_ms + warn_ms
    if is_news:
        use.warned_ms = now_ms
    use.release_ms = use.warned_ms + release_ms - warn_ms if use.warned_ms and release_ms else 0
    return "idle" if is_news else ""


def _outside_use(state: Jobs, booking: Reservation, held: Allocation, seen: NodeUse, draft: Draft) -> dict[str, float]:
    """Return what the owner uses of an allocation outside Muster, and evict whoever has borrowed that."""
    if not held.devices:
        is_used = booking.user in seen.busy_users and booking.id not in state.uses.claims_in
        return resources_of(booking, held) if is_used else {}
    devices = {
        gpu.id
        for gpu in seen.gpus
        if gpu.id in held.devices
        and any(not process.tree_id and node_uses.is_own(state, process, booking.user) for process in gpu.processes)
    }
    counted = set(devices)
    for claim in map(state.claims.__getitem__, state.uses.gpu_claims_on[held.node_id] if devices else ()):
        if claim.booking == booking.id:
            counted.difference_update(claim.devices)
        elif claim.borrowing and devices.intersection(claim.devices) and _is_running(state, claim.id):
            work.stop(state, claim.id, EVICTED, draft, f"{booking.user} is using the booking that it borrowed")
    return {"gpu": len(counted)} if counted else {}


def _is_running(state: Jobs, work_id: str) -> bool:
    return work_id in state.work and state.work[work_id].state == Work.RUNNING
