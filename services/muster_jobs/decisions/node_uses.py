"""What agents see on their machines: whose each process is, and whether it is in somebody's way."""

from muster.kit.callers import ADMIN
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster.proto.common_pb2 import Ack
from muster.proto.store_pb2 import Mark
from muster.proto.uses_pb2 import GpuProcess, NodeUse, ReportNodeUseRequest
from muster.runs import run_prefix
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.use_state import allocations_of

_LOOK_MS = 1000
_NODES_AT_A_TIME = 25


def report(state: Jobs, request: ReportNodeUseRequest, draft: Draft) -> Ack:
    draft.caller.require_node(request.id)
    state.nodes.require_living(request.id, request.incarnation, draft)
    use = NodeUse(id=request.id, incarnation=request.incarnation, gpus=request.gpus, reported_ms=draft.now_ms)

    def users_of(account: str) -> list[str]:
        return [
            *state.uses.users_by_account[account],
            *([ADMIN] if account and account == request.admin_account else []),
        ]

    use.busy_users.extend(user for account in request.busy_accounts for user in users_of(account))
    for gpu in use.gpus:
        for process in gpu.processes:
            its_work = state.work.get(process.tree_id.removeprefix(run_prefix(use.id)))
            process.user = its_work.claim.user if its_work else next(iter(users_of(process.account)), "")
            process.job_id = its_work.record_id if its_work and its_work.table == state.jobs.name else ""
    _judge(state, use, draft)
    return Ack()


def review(state: Jobs, draft: Draft) -> None:
    """A process comes to be in the way when a booking begins, though nothing changes on its node."""
    uses = state.uses
    for id in uses.due_nodes.due(draft.now_ms, _NODES_AT_A_TIME):
        draft.remove(uses.node_looks, Mark(id=id))
        if use := uses.of_nodes.get(id):
            _judge(state, use, draft)


def forget_ended_nodes(state: Jobs, draft: Draft) -> None:
    for id, _ in state.nodes.left_behind(state.uses.nodes_by_incarnation):
        draft.remove(state.uses.of_nodes, NodeUse(id=id))


def resume(state: Jobs, draft: Draft) -> None:
    for id in state.uses.of_nodes.rows:
        draft.put(state.uses.node_looks, Mark(id=id, value=draft.now_ms))


def is_own(state: Jobs, process: GpuProcess, user_id: str) -> bool:
    """Several users may be mapped to one account."""
    return process.user == user_id or user_id in state.uses.users_by_account[process.account]


def _judge(state: Jobs, use: NodeUse, draft: Draft) -> None:
    foreign = [(gpu.id, process) for gpu in use.gpus for process in gpu.processes if not process.tree_id]
    if foreign:
        holders = _holders(state, use.id, draft.now_ms)
        for device, process in foreign:
            user, booking = holders.get(device, ("", ""))
            process.in_way_of, process.booking = ("", "") if is_own(state, process, user) else (user, booking)
        draft.put(state.uses.node_looks, Mark(id=use.id, value=draft.now_ms + _LOOK_MS))
    before = state.uses.of_nodes.get(use.id)
    if use != before:
        draft.put(state.uses.of_nodes, use, "intruded" if _intrusions(use) - _intrusions(before or NodeUse()) else "")


def _holders(state: Jobs, node_id: str, now_ms: int) -> dict[str, tuple[str, str]]:
    """Return the user that each GPU belongs to now, and their booking. A borrower has no right to its own."""
    uses, holders = state.uses, dict[str, tuple[str, str]]()
    for claim in map(state.claims.__getitem__, uses.gpu_claims_on[node_id]):
        if claim.state == Claim.GRANTED and not claim.borrowing:
            holders |= dict.fromkeys(claim.devices, (claim.user, claim.booking))
    for booking in (uses.bookings[id] for id in uses.bookings_on[node_id] if id in uses.of_bookings):
        for held in allocations_of(booking):
            if held.node_id == node_id and held.start_ms <= now_ms < held.end_ms:
                holders |= dict.fromkeys(held.devices, (booking.user, booking.id))
    return holders


def _intrusions(use: NodeUse) -> set[tuple[str, int, str]]:
    return {(gpu.id, one.pid, one.in_way_of) for gpu in use.gpus for one in gpu.processes if one.in_way_of}
