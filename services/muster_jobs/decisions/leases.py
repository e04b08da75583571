"""Leases being granted, renewed and ended. Who is next in line is the business of `muster_jobs.lease_lines`."""

from muster.errors import Conflict, Fenced, NotFound
from muster.kit.callers import Caller
from muster.kit.state import Draft
from muster.proto.common_pb2 import Ack
from muster.proto.leases_pb2 import (
    AcquireLeaseRequest,
    Lease,
    LeaseEvent,
    LeaseReply,
    LeaseTokenRequest,
    WithdrawRequest,
)
from muster.proto.namespaces_pb2 import NameRequest
from muster.runs import NODE_LOST
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.countdowns import DEFAULT_TTL_MS
from muster_jobs.decisions.namespace_state import scope
from muster_jobs.decisions.placement import check_place, is_stranded
from muster_jobs.decisions.state import JobStore

_WAIT = "Pass wait_ms to wait in line for it."


def id_of(state: JobStore, request: AcquireLeaseRequest | NameRequest | WithdrawRequest, caller: Caller) -> str:
    return scope(state.namespaces.look_in(request.namespace, caller)) + request.name


def acquire(state: JobStore, request: AcquireLeaseRequest, draft: Draft, *, is_next: bool = True) -> LeaseReply:
    namespace = state.namespaces.write_in(request.namespace, draft)
    check_place(state.nodes, request, draft)
    id = scope(namespace) + request.name
    if lease := state.leases.get(id):
        if not _was_won_by(lease, request.ticket, draft.caller):
            raise Conflict(f"lease {lease.name!r} is held by {lease.holder!r}", fix=_WAIT)
    elif not is_next:
        raise Conflict(f"lease {request.name!r} is going to a caller who has waited longer", fix=_WAIT)
    else:
        lease = Lease(
            id=id,
            name=request.name,
            namespace=namespace,
            token=draft.next_revision,
            ttl_ms=request.ttl_ms or DEFAULT_TTL_MS,
            holder=request.holder or draft.caller.user,
            payload=request.payload,
            node_id=request.node_id,
            incarnation=request.incarnation,
            user=draft.caller.user,
            acquired_ms=draft.now_ms,
            ticket=request.ticket,
        )
        draft.put(state.leases, lease)
    state.lease_ttls.start(id, lease.ttl_ms, draft)
    return LeaseReply(lease=lease)


def renew(state: JobStore, request: LeaseTokenRequest, draft: Draft) -> LeaseReply:
    lease = _named(state, request, draft.caller)
    state.lease_ttls.start(lease.id, lease.ttl_ms, draft)
    return LeaseReply(lease=lease)


def release(state: JobStore, request: LeaseTokenRequest, draft: Draft) -> LeaseReply:
    lease = _named(state, request, draft.caller)
    _end(state, lease, "released", draft)
    return LeaseReply(lease=lease)


def withdraw(state: JobStore, request: WithdrawRequest, draft: Draft) -> Ack:
    lease = state.leases.get(id_of(state, request, draft.caller))
    if lease and _was_won_by(lease, request.ticket, draft.caller):
        _end(state, lease, "released", draft)
    return Ack()


def get(state: JobStore, request: NameRequest, draft: Draft) -> LeaseReply:
    if lease := state.leases.get(id_of(state, request, draft.caller)):
        return LeaseReply(lease=lease)
    raise NotFound(f"lease {request.name!r} is not held", fix="Acquire it, or watch for its next holder.")


def require_held(state: JobStore, token: int, caller: Caller) -> Lease:
    """Return the lease with this token, if it is still held and in a namespace that the caller may use."""
    for id in state.leases_by_token[token]:
        lease = state.leases[id]
        if state.namespaces.may_use(lease.namespace, caller) and not is_stranded(state.nodes, lease):
            return lease
    raise _fenced(f"token {token} is not that of a lease that is held")


def expire(state: JobStore, draft: Draft) -> None:
    for id in sliced(state.lease_ttls.run_out(draft), draft):
        _end(state, state.leases[id], "expired", draft)


def end_all(state: JobStore, draft: Draft) -> None:
    """After a restore, since any of them may have gone to another holder meanwhile."""
    for lease in state.leases.values():
        _end(state, lease, "restored", draft)


def sweep_ended_nodes(state: JobStore, draft: Draft) -> None:
    for _node_id, id in sliced(state.nodes.left_behind(state.leases_by_node), draft):
        _end(state, state.leases[id], NODE_LOST, draft)


def _named(state: JobStore, request: LeaseTokenRequest, caller: Caller) -> Lease:
    state.namespaces.look_in(request.namespace, caller)
    lease = require_held(state, request.token, caller)
    if lease.name != request.name or request.namespace not in ("", lease.namespace):
        raise _fenced(f"token {request.token} is not that of lease {request.name!r}")
    return lease


def _fenced(message: str) -> Fenced:
    return Fenced(message, fix="Stop acting as its holder, and acquire it again.")


def _was_won_by(lease: Lease, ticket: str, caller: Caller) -> bool:
    return bool(ticket) and (lease.ticket, lease.user) == (ticket, caller.user)


def _end(state: JobStore, lease: Lease, cause: str, draft: Draft) -> None:
    # In the same commit, so that the next holder never sees the last one's keys.
    for key_id in state.keys_by_token[lease.token]:
        state.drop_key(state.keys[key_id], draft)
    state.lease_ttls.stop(lease.id, draft)
    draft.remove(state.leases, lease, LeaseEvent(cause=cause))
