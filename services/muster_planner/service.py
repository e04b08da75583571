from collections.abc import Callable
from typing import Any

from muster.errors import Invalid
from muster.kit.callers import Caller
from muster.kit.retention import Retention
from muster.kit.runtime import Runtime
from muster.kit.service import Mirror, Service, View
from muster.proto.reservations_pb2 import ListReservationsRequest, Reservation
from muster_planner.decisions import (
    claims,
    ending,
    extending,
    fixtures,
    plans,
    queue,
    quotas,
    repair,
    reservations,
    resuming,
    yielding,
)
from muster_planner.decisions.state import Planner


class _ReservationsView(View):
    def selector(self, request: Any, caller: Caller) -> Callable[[Any], bool] | None:
        if not isinstance(request, ListReservationsRequest):
            return None
        start, end = max(0, request.start_ms), request.end_ms
        if 0 < end < start:
            raise Invalid("end_ms is before start_ms", fix="Swap them, or leave one out.", fields=["end_ms"])

        def selects(record: Reservation) -> bool:
            allocations = (*record.allocations, *record.lost_allocations) if start or end > 0 else None
            return (
                request.plan in ("", record.plan)
                and request.user in ("", record.user)
                and (not request.HasField("maintenance") or request.maintenance == record.maintenance)
                and (allocations is None or any(a.end_ms > start and not 0 < end <= a.start_ms for a in allocations))
            )

        return selects


# In this order, each on what the one before it left.
CLAIM_CHORES = yielding.expire, yielding.review, queue.serve
CHORES = repair.repair, repair.restore, ending.end_and_archive, *CLAIM_CHORES


async def _keep_claims_current(runtime: Runtime[Planner]) -> None:
    """Hand on what a change frees without waiting for the chores' next round."""
    state = runtime.state
    changed = runtime.changes_to(state.claims, state.reservations, state.nodes.table)
    while True:
        await changed.wait()
        changed.clear()
        for chore in CLAIM_CHORES if state.claims else ():
            runtime.propose(chore)
        await runtime.saved()


def build(retention: Retention) -> Service[Planner]:
    state = Planner(retention)
    return Service(
        name="planner",
        state=state,
        decisions={
            "plans.create": plans.create,
            "plans.update": plans.update,
            "plans.delete": plans.delete,
            "plans.archive": ending.archive,
            "plans.get": plans.get,
            "plans.usage": plans.usage,
            "reservations.submit": reservations.submit,
            "reservations.update": reservations.update,
            "reservations.extend": extending.extend_reservation,
            "reservations.transfer": reservations.transfer,
            "reservations.delete": reservations.delete,
            "reservations.add": fixtures.add,
            "reservations.maintain": fixtures.maintain,
            "reservations.free": reservations.free,
            "reservations.get": reservations.get,
            "quotas.set": quotas.set_quota,
            "quotas.delete": quotas.delete,
            "claims.request": claims.request,
            "claims.release": claims.release,
            "claims.resume": resuming.resume,
            "claims.extend": extending.extend_claims,
        },
        views={"reservations": _ReservationsView()},
        mirrors=[Mirror("nodes", state.nodes.table), Mirror("users", state.users)],
        chores=CHORES,
        tasks=[_keep_claims_current],
        on_start=plans.make_default,
    )
