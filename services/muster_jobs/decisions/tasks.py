"""Tasks and their reconstruction. `add`, `finish`, `get` and `delete` are each about one item of a batch."""

from muster.errors import AlreadyExists, Conflict, Fenced, NotFound
from muster.kit.room import require_room
from muster.kit.state import Draft
from muster.proto.task_leases_pb2 import TaskLeaseEvent
from muster.proto.tasks_pb2 import NewTask, ReconstructTaskRequest, Task, TaskEnd, TaskReply, TaskResult
from muster.runs import NODE_LOST
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.placement import check_place, place_of, require_owner_or_runner
from muster_jobs.decisions.running_jobs import JOB_FINISHED
from muster_jobs.decisions.state import JobStore


def add(state: JobStore, item: NewTask, draft: Draft) -> None:
    owner = state.running_jobs.require(item.job_id, draft.caller)
    check_place(state.nodes, item, draft)
    if known := draft.get(state.tasks, item.id):
        if _definition(known) != _definition(item):
            raise AlreadyExists(f"task {item.id!r} already exists", fix="Use another id, or delete that task first.")
        return
    task = Task(
        id=item.id,
        job_id=item.job_id,
        user=owner,
        payload=item.payload,
        inputs=item.inputs,
        outputs=item.outputs,
        added_ms=draft.now_ms,
    )
    assign(task, item.node_id, item.incarnation)
    require_room(task)
    draft.put(state.tasks, task, "added")


def finish(state: JobStore, item: TaskEnd, draft: Draft) -> None:
    task = require_changeable(state, item.id, draft)
    check_place(state.nodes, item, draft)
    require_owner_or_runner(state.nodes, task.user, task, f"task {task.id!r}", draft)
    has_moved = item.node_id and task.node_id and place_of(item) != place_of(task)
    if has_moved or (item.HasField("attempt") and item.attempt != task.attempt):
        raise Fenced(f"task {task.id!r} has gone to another node or attempt", fix="Drop this result.")
    outcome = Task.FAILED if item.failure else Task.FINISHED
    if task.finished_ms:
        if task.state != outcome:
            raise has_ended(task)
        return
    task.state, task.failure, task.cause, task.finished_ms = outcome, item.failure, "", draft.now_ms
    if item.node_id:
        task.node_id, task.incarnation = item.node_id, item.incarnation
    _move_on(state, task, "failed" if item.failure else "finished", draft)


def reconstruct(state: JobStore, request: ReconstructTaskRequest, draft: Draft) -> TaskReply:
    task = require_changeable(state, request.id, draft)
    draft.caller.require_owner(task.user, f"task {task.id!r}")
    check_place(state.nodes, request, draft)
    state.running_jobs.require(task.job_id, draft.caller)
    if request.attempt != task.attempt + 1:
        raise Conflict(
            f"the next reconstruction of task {task.id!r} is number {task.attempt + 1}, not {request.attempt}",
            fix="If another caller won yours, wait for its result.",
        )
    task.attempt, task.failure, task.finished_ms = request.attempt, "", 0
    assign(task, request.node_id, request.incarnation)
    _move_on(state, task, "reconstructed", draft)
    return TaskReply(task=task)


def get(state: JobStore, id: str, draft: Draft) -> TaskResult:
    return TaskResult(task=require(state, id, draft))


def delete(state: JobStore, id: str, draft: Draft) -> None:
    if task := draft.get(state.tasks, id):
        draft.caller.require_owner(task.user, f"task {id!r}")
        _refuse_step(task)
        _end_lease(state, id, "deleted", draft)
        task.ClearField("payload")
        draft.remove(state.tasks, task)


def sweep_ended_nodes(state: JobStore, draft: Draft) -> None:
    for _node_id, id in sliced(state.nodes.left_behind(state.tasks_by_node), draft):
        retry(state, state.tasks[id], NODE_LOST, draft)


def sweep_finished_jobs(state: JobStore, draft: Draft) -> None:
    for id in sliced(state.running_jobs.left_behind(state.tasks_by_job), draft):
        _move_on(state, foresee(state, state.tasks[id]), "cancelled", draft)


def require(state: JobStore, id: str, draft: Draft) -> Task:
    if task := draft.get(state.tasks, id):
        return foresee(state, task)
    raise NotFound(f"task {id!r} does not exist", fix="Add it, or watch for it.")


def require_changeable(state: JobStore, id: str, draft: Draft) -> Task:
    _refuse_step(task := require(state, id, draft))
    return task


def foresee(state: JobStore, task: Task) -> Task:
    """Return a task as the end of its job leaves it, whether or not the sweep has come to it."""
    if not task.finished_ms and task.job_id not in state.running_jobs:
        task.state, task.cause = Task.CANCELLED, JOB_FINISHED
        task.finished_ms = state.running_jobs.finished_ms(task.job_id)
    return task


def assign(task: Task, node_id: str, incarnation: int, cause: str = "") -> None:
    task.state = Task.RUNNING if node_id else Task.PENDING
    task.node_id, task.incarnation, task.cause = node_id, incarnation, cause


def retry(state: JobStore, task: Task, cause: str, draft: Draft) -> None:
    """Take a task from its node, so that another can have it."""
    if foresee(state, task).finished_ms:
        _move_on(state, task, "cancelled", draft)
    else:
        assign(task, "", 0, cause)
        _move_on(state, task, "retried", draft)


def has_ended(task: Task) -> Conflict:
    return Conflict(f"task {task.id!r} is {Task.State.Name(task.state)}", fix="Reconstruct it to run it again.")


def _refuse_step(task: Task) -> None:
    if task.HasField("step"):
        raise Conflict(f"task {task.id!r} is a step of a graph", fix="Cancel or retry its run instead.")


def _move_on(state: JobStore, task: Task, kind: str, draft: Draft) -> None:
    _end_lease(state, task.id, task.cause or kind, draft)
    draft.put(state.tasks, task, kind)


def _end_lease(state: JobStore, id: str, cause: str, draft: Draft) -> None:
    if lease := draft.get(state.task_leases, id):
        state.task_lease_ttls.stop(id, draft)
        draft.remove(state.task_leases, lease, TaskLeaseEvent(cause=cause))


def _definition(task: Task | NewTask) -> tuple[object, ...]:
    return task.job_id, task.payload, task.inputs[:], task.outputs[:]
