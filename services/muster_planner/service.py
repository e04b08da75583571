from collections.abc import Callable
from typing import Any

from muster.errors import Invalid
from muster.kit.callers import Caller
from muster.kit.retention import Retention
from muster.kit.runtime import Runtime
from muster.kit.service import Mirror, Service, View
from muster.proto.reservations_pb2 import ListReservationsRequest, Reservation
from muster_planner.decisions import claims, plans, reservations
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


async def _serve_claims_at_once(runtime: Runtime[Planner]) -> None:
    """Hand on what a release frees without waiting for the chores' next round."""
    changed = runtime.changes_to(runtime.state.claims)
    while True:
        await changed.wait()
        changed.clear()
        runtime.propose(claims.serve)
        await runtime.saved()


def build(retention: Retention) -> Service[Planner]:
    state = Planner(retention)
    return Service(
        name="planner",
        state=state,
        decisions={
            "plans.create": plans.create,
            "plans.get": plans.get,
            "plans.usage": plans.usage,
            "reservations.submit": reservations.submit,
            "reservations.delete": reservations.delete,
            "reservations.get": reservations.get,
            "claims.request": claims.request,
            "claims.release": claims.release,
        },
        views={"reservations": _ReservationsView()},
        mirrors=[Mirror("nodes", state.nodes.table)],
        chores=[claims.serve],
        tasks=[_serve_claims_at_once],
        on_start=plans.make_default,
    )
