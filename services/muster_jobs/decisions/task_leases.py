"""Task leases. A lease is always on its task's node, so `tasks` ends it whenever the task moves on."""

from muster.errors import Conflict
from muster.kit.state import Draft
from muster.proto.task_leases_pb2 import NewTaskLease, TaskLease, TaskLeaseResult
from muster.runs import NODE_LOST
from muster_jobs.decisions import tasks
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.countdowns import DEFAULT_TTL_MS
from muster_jobs.decisions.placement import check_place, is_stranded, place_of, require_owner_or_runner
from muster_jobs.decisions.state import JobStore


def add(state: JobStore, item: NewTaskLease, draft: Draft) -> TaskLeaseResult:
    task = tasks.require_changeable(state, item.id, draft)
    check_place(state.nodes, item, draft)
    require_owner_or_runner(state.nodes, task.user, task, f"task {task.id!r}", draft)
    if task.finished_ms:
        raise tasks.has_ended(task)
    if is_stranded(state.nodes, task):
        tasks.retry(state, task, NODE_LOST, draft)
    if not task.node_id:
        tasks.assign(task, item.node_id, item.incarnation)
        draft.put(state.tasks, task, "started")
    elif place_of(task) != place_of(item):
        raise Conflict(
            f"task {task.id!r} is running on node {task.node_id!r}",
            fix="Wait for its lease to end, or take it with tasks.reconstruct.",
        )
    lease = draft.get(state.task_leases, task.id) or TaskLease(
        id=task.id,
        job_id=task.job_id,
        node_id=item.node_id,
        incarnation=item.incarnation,
        token=draft.next_revision,
        acquired_ms=draft.now_ms,
    )
    # A shorter TTL would break the promise of an earlier renewal, whose holder may not hear of this one.
    if (ttl_ms := item.ttl_ms or lease.ttl_ms or DEFAULT_TTL_MS) > lease.ttl_ms:
        lease.ttl_ms = ttl_ms
        draft.put(state.task_leases, lease)
    state.task_lease_ttls.start(lease.id, lease.ttl_ms, draft)
    return TaskLeaseResult(task_lease=lease)


def get(state: JobStore, id: str, _draft: Draft) -> TaskLeaseResult:
    lease = state.task_leases.get(id)
    return TaskLeaseResult(task_lease=lease and foresee(state, lease))


def expire(state: JobStore, draft: Draft) -> None:
    for id in sliced(state.task_lease_ttls.run_out(draft), draft):
        tasks.retry(state, state.tasks[id], "lease_expired", draft)


def end_all(state: JobStore, draft: Draft) -> None:
    for id in state.task_leases.rows:
        tasks.retry(state, state.tasks[id], "restored", draft)


def foresee(state: JobStore, lease: TaskLease) -> TaskLease | None:
    return lease if lease.job_id in state.running_jobs else None
