"""A run being made, and given its code and its steps."""

import hashlib

from muster.errors import AlreadyExists, Conflict, Invalid, NotFound, TooLarge
from muster.kit.limits import KIB, MIB
from muster.kit.state import Draft
from muster.proto.graphs_pb2 import (
    AddStepsRequest,
    CreateGraphRequest,
    GraphPart,
    GraphReply,
    GraphRun,
    GraphSetting,
    RecallReply,
    RecallRequest,
)
from muster.proto.jobs_pb2 import Job
from muster.proto.steps_pb2 import GraphStep
from muster.proto.store_pb2 import Mark
from muster.proto.tasks_pb2 import Task
from muster_jobs.decisions import jobs, work
from muster_jobs.decisions.graphs.course import FINISHED, NOT_NEEDED
from muster_jobs.decisions.graphs.state import REUSABLE, split_id
from muster_jobs.decisions.state import JobStore

_UPLOAD_MS = 10 * 60 * 1000
_PART_BYTES = 384 * KIB
# The job store keeps code in memory.
_USER_BYTES = 1024 * MIB


def recall(state: JobStore, request: RecallRequest, draft: Draft) -> RecallReply:
    return RecallReply(known=[bool(_earlier(state, _object_id(draft.caller.user, key))) for key in request.keys])


def create(state: JobStore, request: CreateGraphRequest, draft: Draft) -> GraphReply:
    work.check(state, draft.caller.user, request.worker, draft)
    if request.worker.image or request.worker.snapshot or request.worker.HasField("terminal"):
        raise Invalid("a worker can have no image, snapshot or terminal", fix="Leave them out.", fields=["worker"])
    if not all(any(pool.resources.values()) for pool in request.pools):
        raise Invalid("a pool asks for nothing", fix="Ask for more than 0 of some resource.", fields=["pools"])
    job = start_job(state, draft.caller.user, draft)
    run = GraphRun(
        id=job.id,
        user=job.user,
        job_id=job.id,
        steps=request.steps,
        booking=request.booking,
        workers=request.workers,
        duration_ms=request.duration_ms,
        added_ms=draft.now_ms,
        named=request.named,
    )
    draft.put(state.graphs.settings, GraphSetting(id=run.id, worker=request.worker, pools=request.pools))
    return _await_steps(state, run, 0, draft)


def add(state: JobStore, request: AddStepsRequest, draft: Draft) -> GraphReply:
    run = require_own(state, request.id, draft)
    if run.state != GraphRun.UPLOADING:
        raise Conflict(f"graph run {run.id!r} takes no more steps", fix="Submit the graph again.")
    course, pools = state.graphs.courses[run.id], len(state.graphs.settings[run.id].pools)
    _add_parts(state, run, request.parts[:], draft)
    first, parts = len(course.steps), len(course.parts) + len(request.parts)
    if first + len(request.steps) > run.steps:
        raise Invalid(f"graph run {run.id!r} was made for {run.steps:,} steps", fix="Add no more.", fields=["steps"])
    run_id, user = run.id, run.user
    object_ids: list[str] = []
    for number, step in enumerate(request.steps[:], first):
        id, needs = f"{run_id}/{number}", step.needs[:]
        if (needs and max(needs) >= number) or (step.fused and len(needs) != 1):
            raise _faulty(number, first, "must need only earlier steps, and exactly one if it is fused")
        if step.pool >= pools or not 0 < step.part_count <= parts - step.first_part:
            raise _faulty(number, first, "names a pool or a part that the run does not have")
        if id in state.tasks:
            raise AlreadyExists(f"task {id!r} already exists", fix="Submit the graph again.")
        object_ids.append(_object_id(user, step.key) if step.key else id)
        task = Task(id=id, job_id=run_id, user=user, state=Task.PENDING, added_ms=draft.now_ms, step=step)
        task.outputs.append(object_ids[-1])
        if needs:
            task.inputs.extend(course.steps[n].object_id if n < first else object_ids[n - first] for n in needs)
        if step.use:
            _set_aside(state, task, draft)
        draft.put(state.tasks, task, "added")
    return _await_steps(state, run, first + len(request.steps), draft)


def require(state: JobStore, id: str) -> GraphRun:
    if run := state.graphs.runs.get(id):
        return run
    raise NotFound(f"graph run {id!r} does not exist", fix="`muster graph list` shows the runs that are kept.")


def require_own(state: JobStore, id: str, draft: Draft) -> GraphRun:
    run = require(state, id)
    draft.caller.require_owner(run.user, f"graph run {id!r}")
    return run


def start_job(state: JobStore, user: str, draft: Draft, run_id: str = "") -> Job:
    job = jobs.new_job(state, "", draft)
    job.state, job.user, job.name = Job.RUNNING, user, f"graph {run_id or job.id}"
    draft.put(state.jobs, job)
    return job


def _await_steps(state: JobStore, run: GraphRun, count: int, draft: Draft) -> GraphReply:
    before = run.state
    run.state = GraphRun.UPLOADING if count < run.steps else GraphRun.RUNNING
    if run.state == GraphRun.UPLOADING:
        draft.put(state.graphs.uploads, Mark(id=run.id, value=draft.now_ms + _UPLOAD_MS))
    elif before:
        draft.remove(state.graphs.uploads, Mark(id=run.id))
    if run.state != before:
        draft.put(state.graphs.runs, run)
    return GraphReply(graph=run)


def _add_parts(state: JobStore, run: GraphRun, parts: list[bytes], draft: Draft) -> None:
    if not all(0 < len(part) <= _PART_BYTES for part in parts):
        raise Invalid("a part must take from 1 byte to 384 KiB", fix="Split it.", fields=["parts"])
    if state.graphs.part_bytes[run.user] + sum(map(len, parts)) > _USER_BYTES:
        raise TooLarge(
            f"the code and the inputs of {run.user}'s graph runs are over the limit of 1 GiB",
            fix="Have steps read large data from files, or wait for retention to remove earlier runs.",
        )
    for number, data in enumerate(parts, len(state.graphs.courses[run.id].parts)):
        draft.put(state.graphs.parts, GraphPart(id=f"{run.id}/{number}", user=run.user, data=data))


def _set_aside(state: JobStore, task: Task, draft: Draft) -> None:
    task.finished_ms = draft.now_ms
    if task.step.use == GraphStep.SPARE:
        task.state, task.cause = Task.CANCELLED, NOT_NEEDED
        return
    task.state, task.cause = Task.FINISHED, "reused"
    if earlier := _earlier(state, task.outputs[0]):
        maker = state.tasks[earlier]
        task.node_id, task.incarnation = maker.node_id, maker.incarnation
        task.step_state.value, task.step_state.size = maker.step_state.value, maker.step_state.size
    else:
        # It has expired since it was recalled. As an object that no node holds, it will be rebuilt.
        task.step_state.size = 1


def _earlier(state: JobStore, object_id: str) -> str:
    """Return the id of the newest task that has made a reusable result, if any has."""
    for id in reversed(state.graphs.makers.get(object_id, {})):
        run_id, number = split_id(id)
        if state.graphs.courses[run_id].steps[number].state == FINISHED:
            return id
    return ""


def _object_id(user: str, key: str) -> str:
    """The user is part of it, so that nobody is given another's result, whatever key they send."""
    return REUSABLE + hashlib.sha256(f"{user}\0{key}".encode()).hexdigest()[:28]


def _faulty(number: int, first: int, problem: str) -> Invalid:
    return Invalid(f"step {number} {problem}", fix="Use cluster.graphs.run.", fields=[f"steps[{number - first}]"])
