"""How a run ends, goes on again, and is forgotten."""

from heapq import nsmallest
from itertools import chain, islice

from muster.errors import Conflict
from muster.kit.retention import FINISHED_BYTES, SLICE
from muster.kit.state import Draft
from muster.proto.common_pb2 import Error, IdRequest
from muster.proto.graphs_pb2 import GraphPart, GraphReply, GraphRun, GraphSetting, RetryGraphRequest, StepFailure
from muster.proto.store_pb2 import Mark
from muster.proto.tasks_pb2 import Task
from muster.runs import CANCELLED, DEPENDENCY_FAILED, EXITED
from muster_jobs.decisions import jobs
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.graphs import steps
from muster_jobs.decisions.graphs.course import FAILED, FINISHED, PENDING, RUNNING, SKIPPED
from muster_jobs.decisions.graphs.submitting import require_own, start_job
from muster_jobs.decisions.state import JobStore

STEP_FAILED = "step_failed"
_MOST_FAILURES, _MOST_BLOCKED = 5, 10
# However much else there is, a run's owner has this long to fetch its results.
_GRACE_MS = 60_000


def finish(state: JobStore, run: GraphRun, cause: str, draft: Draft, error: Error | None = None) -> None:
    """End a run, with no cause if it has succeeded. Its agents stop their workers as the slots go."""
    graphs, course = state.graphs, state.graphs.courses[run.id]
    run.state = GraphRun.CANCELLED if cause == CANCELLED else GraphRun.FAILED if cause else GraphRun.SUCCEEDED
    run.cause, run.finished_ms = cause, draft.now_ms
    run.stored_bytes = course.stored_bytes + sum(course.parts.values()) + len(graphs.settings.rows[run.id])
    if error:
        run.error.CopyFrom(error)
    run.failures.extend(_describe(state, run, number) for number in nsmallest(_MOST_FAILURES, course.in_state[FAILED]))
    draft.put(graphs.runs, run, "finished")
    if run.id in graphs.uploads:
        draft.remove(graphs.uploads, Mark(id=run.id))
    for id in course.seats:
        slot = graphs.slots[id]
        slot.run.ClearField("process")
        draft.remove(graphs.slots, slot)
    _skip_some(state, run, draft)
    if job := state.jobs.get(run.job_id):
        job.outcome.cause = cause if cause not in ("", STEP_FAILED) else EXITED
        job.outcome.exit_code = 1 if cause else 0
        if job.finished_ms:
            draft.put(state.jobs, job)
        else:
            jobs.mark_finished(state, job, draft)


def cancel(state: JobStore, request: IdRequest, draft: Draft) -> GraphReply:
    run = require_own(state, request.id, draft)
    if not run.finished_ms:
        finish(state, run, CANCELLED, draft)
    return GraphReply(graph=run)


def retry(state: JobStore, request: RetryGraphRequest, draft: Draft) -> GraphReply:
    run = require_own(state, request.id, draft)
    course = state.graphs.courses[run.id]
    if len(course.steps) < run.steps:
        raise Conflict(f"graph run {run.id!r} has not got all its steps", fix="Submit the graph again.")
    if run.finished_ms and (run.cause or request.lost):
        run.state, run.job_id = GraphRun.RUNNING, start_job(state, run.user, draft, run.id).id
        for field in "started_ms", "finished_ms", "cause", "error", "failures", "served_pools":
            run.ClearField(field)
        run.duration_ms = request.duration_ms or run.duration_ms
        run.booking = request.booking if request.HasField("booking") else run.booking
        draft.put(state.graphs.runs, run, "retried")
        for number in sorted(chain(*(course.in_state[it] for it in (FAILED, SKIPPED, RUNNING, PENDING)))):
            steps.reopen(state, run, steps.task_of(state, run.id, number, draft), draft)
    for lost in request.lost:
        steps.rebuild(state, run, lost, draft)
    return GraphReply(graph=run)


def drop_abandoned_uploads(state: JobStore, draft: Draft) -> None:
    for id in state.graphs.upload_ends.due(draft.now_ms, 1):
        finish(state, state.graphs.runs[id], CANCELLED, draft, Error(message="its client never sent all its steps"))


def forget_old(state: JobStore, draft: Draft) -> None:
    """Runs expire by age, and oldest first once the newer ones alone fill the room for steps or for bytes."""
    graphs, retention = state.graphs, state.graphs.retention
    count, size = graphs.ended_steps + len(graphs.ended), graphs.ended_bytes
    for id in sliced(graphs.ended.due(draft.now_ms - min(_GRACE_MS, retention.finished_ms), SLICE), draft):
        run = graphs.runs[id]
        count, size = count - run.steps - 1, size - run.stored_bytes
        is_young = draft.now_ms - run.finished_ms < retention.finished_ms
        if is_young and count < retention.finished_count and size < FINISHED_BYTES:
            return
        draft.remove(graphs.runs, run)
        draft.remove(graphs.settings, GraphSetting(id=id))


def sweep(state: JobStore, draft: Draft) -> None:
    """Skip a slice of the steps of a run that has ended, or remove a slice of what a forgotten one has left."""
    graphs = state.graphs
    for id in [*islice(graphs.to_sweep, SLICE)]:
        if (run := graphs.runs.get(id)) is None:
            _remove_some(state, id, draft)
        elif run.finished_ms:
            _skip_some(state, run, draft)
        if draft.changes:
            return
        # These are indexes, which only say where to look.
        del graphs.to_sweep[id]
        if run is None:
            graphs.courses.pop(id, None)


def _describe(state: JobStore, run: GraphRun, number: int) -> StepFailure:
    task, blocked = state.tasks[f"{run.id}/{number}"], [*state.graphs.courses[run.id].blocked_by(number)]
    return StepFailure(
        name=task.step.name,
        cause=task.cause,
        failure=task.failure,
        printed=task.step_state.printed,
        node_id=task.node_id,
        blocked=[state.tasks[f"{run.id}/{other}"].step.name for other in blocked[:_MOST_BLOCKED]],
        blocked_count=len(blocked),
    )


def _skip_some(state: JobStore, run: GraphRun, draft: Draft) -> None:
    course = state.graphs.courses[run.id]
    # In order, so that each step finds the reason that its needs were given.
    for number in nsmallest(SLICE, chain(course.in_state[PENDING], course.in_state[RUNNING])):
        task = steps.task_of(state, run.id, number, draft)
        task.state, task.cause, task.failure, task.finished_ms = Task.CANCELLED, run.cause, "", draft.now_ms
        unfinished = (need for need in course.steps[number].needs if course.steps[need].state != FINISHED)
        for need in (steps.task_of(state, run.id, it, draft) for it in unfinished):
            if need.state == Task.FAILED or need.cause == DEPENDENCY_FAILED:
                blame = f"it needs {need.step.name}, which failed ({need.cause})"
                task.cause, task.failure = DEPENDENCY_FAILED, blame if need.state == Task.FAILED else need.failure
                break
        draft.put(state.tasks, task, "cancelled")


def _remove_some(state: JobStore, run_id: str, draft: Draft) -> None:
    course = state.graphs.courses[run_id]
    for number in islice(course.parts, SLICE):
        draft.remove(state.graphs.parts, GraphPart(id=f"{run_id}/{number}"))
    for number in islice(reversed(course.steps), SLICE):
        task = state.tasks[f"{run_id}/{number}"]
        draft.remove(state.tasks, Task(id=task.id, job_id=task.job_id, user=task.user))
