"""What becomes of a step: it is handed to a slot, and then finishes, fails, or goes back to wait."""

from collections.abc import Iterable, Iterator

from muster.kit.limits import KIB
from muster.kit.state import Draft
from muster.proto.graph_slots_pb2 import ExchangeReply, GraphSlot
from muster.proto.graphs_pb2 import GraphRun
from muster.proto.steps_pb2 import StepEnd, StepResult, StepTry
from muster.proto.tasks_pb2 import Task
from muster.runs import TIME_LIMIT
from muster_jobs.decisions.graphs.course import NOT_NEEDED, Course
from muster_jobs.decisions.state import JobStore

RAISED, LOST = "raised", "lost"
# A step that kills its worker must not be tried for ever.
MOST_LOSSES = 3
# Of steps or of results, in one reply. As JSON they can take a third more.
_REPLY_BYTES = 256 * KIB


def task_of(state: JobStore, run_id: str, number: int, draft: Draft) -> Task:
    task = draft.get(state.tasks, f"{run_id}/{number}")
    assert task, "a run keeps its steps until it is removed"
    return task


def hand_out(state: JobStore, slot: GraphSlot, numbers: Iterable[int], most: int, draft: Draft) -> ExchangeReply:
    """Give a slot the first of these ready steps, each with those that are fused to it."""
    run_id, claim_id, node_id, incarnation = slot.graph_id, slot.claim_id, slot.run.node_id, slot.run.incarnation
    course, reply, size = state.graphs.courses[run_id], ExchangeReply(), 0
    orders, needs = reply.orders, dict[int, None]()
    for count, (number, follows) in enumerate(_with_followers(course, numbers)):
        entry, task = course.steps[number], state.tasks[f"{run_id}/{number}"]
        # If a slot is lost, only its first step is known to have begun. And none should wait for another's download.
        if count and (count >= most or size > _REPLY_BYTES or task.step.once or entry.home not in (None, "", node_id)):
            break
        task.state, task.node_id, task.incarnation = Task.RUNNING, node_id, incarnation
        task.step_state.claim_id = claim_id
        draft.put(state.tasks, task, "started")
        orders.add(number=number, attempt=task.attempt, step=task.step, object_id=entry.object_id, follows=follows)
        size += entry.stored_bytes
        if entry.needs and not follows:
            needs.update(dict.fromkeys(entry.needs))
            size += sum(course.steps[need].stored_bytes for need in entry.needs)
    reply.inputs.extend(results(state, run_id, needs))
    return reply


def results(state: JobStore, run_id: str, numbers: Iterable[int]) -> list[StepResult]:
    """Return the results of the first of these steps, as many as fit a reply."""
    found, size = [], 0
    for number in numbers:
        if size > _REPLY_BYTES:
            break
        task = state.tasks[f"{run_id}/{number}"]
        value = task.step_state.value
        result = StepResult(number=number, attempt=task.attempt, value=value, outputs=task.step.outputs)
        if not value:
            result.object_id = task.outputs[0]
        found.append(result)
        size += result.ByteSize()
    return found


def end(state: JobStore, run: GraphRun, task: Task, ending: StepEnd, draft: Draft) -> None:
    """Record how a running step's try ended."""
    progress = task.step_state
    progress.claim_id, progress.printed = "", ending.printed
    if ending.cause == StepEnd.SUCCEEDED:
        task.state, task.cause, task.failure, task.finished_ms = Task.FINISHED, "", "", draft.now_ms
        progress.value, progress.size = ending.value, ending.size
        draft.put(state.tasks, task, "finished")
    elif ending.cause == StepEnd.INPUT_LOST:
        give_back(state, task, draft)
        rebuild(state, run, ending.lost, draft)
    elif ending.cause == StepEnd.WORKER_LOST:
        lose(state, task, f"its worker {ending.failure}", draft)
    else:
        progress.failures += 1
        cause = RAISED if ending.cause == StepEnd.RAISED else TIME_LIMIT
        (_fail if progress.failures > task.step.retries else _try_again)(state, task, cause, ending.failure, draft)


def give_back(state: JobStore, task: Task, draft: Draft) -> None:
    """Take a step that never began from its slot."""
    _make_pending(task)
    draft.put(state.tasks, task, "retried")


def lose(state: JobStore, task: Task, reason: str, draft: Draft) -> None:
    """Have a step that may have begun run again, if it may."""
    task.step_state.losses += 1
    if task.step.once:
        _fail(state, task, LOST, f"{reason}, and it is declared to run only once", draft)
    elif task.step_state.losses > MOST_LOSSES:
        _fail(state, task, LOST, f"{reason}, and it had been lost {MOST_LOSSES} times before", draft)
    else:
        _try_again(state, task, LOST, reason, draft)


def rebuild(state: JobStore, run: GraphRun, lost: StepTry, draft: Draft) -> None:
    """Have a lost result made again. Whether its own inputs are still to be had shows when they are wanted."""
    course = state.graphs.courses[run.id]
    task = task_of(state, run.id, lost.number, draft) if lost.number in course.steps else None
    if not (task and task.state == Task.FINISHED and task.attempt == lost.attempt):
        return
    task.job_id = run.job_id
    lose(state, task, "its result is no longer on any node", draft)
    waiting = [*course.steps[lost.number].needs]
    while waiting:
        if (spare := task_of(state, run.id, number := waiting.pop(), draft)).cause == NOT_NEEDED:
            reopen(state, run, spare, draft)
            waiting += course.steps[number].needs


def reopen(state: JobStore, run: GraphRun, task: Task, draft: Draft) -> None:
    """Give a step that has failed, or was never run, a fresh start."""
    task.job_id = run.job_id
    task.ClearField("step_state")
    _try_again(state, task, "", "", draft)


def _try_again(state: JobStore, task: Task, cause: str, failure: str, draft: Draft) -> None:
    _make_pending(task)
    task.attempt, task.cause, task.failure = task.attempt + 1, cause, failure
    draft.put(state.tasks, task, "reconstructed")


def _make_pending(task: Task) -> None:
    task.state, task.node_id, task.incarnation, task.finished_ms = Task.PENDING, "", 0, 0
    task.step_state.claim_id, task.step_state.value, task.step_state.size = "", b"", 0


def _fail(state: JobStore, task: Task, cause: str, failure: str, draft: Draft) -> None:
    task.state, task.cause, task.failure, task.finished_ms = Task.FAILED, cause, failure, draft.now_ms
    task.step_state.claim_id = ""
    draft.put(state.tasks, task, "failed")


def _with_followers(course: Course, numbers: Iterable[int]) -> Iterator[tuple[int, bool]]:
    for number in numbers:
        yield number, False
        follower = course.follower(number)
        while follower is not None:
            yield follower, True
            follower = course.follower(follower)
