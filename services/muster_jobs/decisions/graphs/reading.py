"""What owners ask about their runs."""

from muster.errors import NotFound
from muster.kit.callers import Caller
from muster.kit.state import Draft
from muster.proto.graphs_pb2 import GetOutputsRequest, GraphRun, ReadResultRequest, StepResults
from muster_jobs.decisions.graphs import steps
from muster_jobs.decisions.graphs.course import FAILED, FINISHED, PENDING, RUNNING, SKIPPED
from muster_jobs.decisions.graphs.submitting import require, require_own
from muster_jobs.decisions.state import JobStore


def get_outputs(state: JobStore, request: GetOutputsRequest, draft: Draft) -> StepResults:
    run = require_own(state, request.id, draft)
    known = state.graphs.courses[run.id].steps
    entries = ((number, known[number]) for number in range(request.first, len(known)))
    numbers = (number for number, entry in entries if entry.is_output and entry.state == FINISHED)
    results = steps.results(state, run.id, numbers)
    return StepResults(results=results, more=bool(results) and results[-1].number + 1 < len(known), user=run.user)


def object_to_read(state: JobStore, request: ReadResultRequest, caller: Caller) -> str:
    run = require(state, request.id)
    course = state.graphs.courses[run.id]
    if not any(caller.is_node(seat.node_id) for seat in course.seats.values()):
        caller.require_owner(run.user, f"graph run {run.id!r}")
    entry = course.steps.get(request.number)
    if entry is None or request.node_id not in state.nodes.living:
        raise NotFound(f"node {request.node_id!r} has no such result", fix="Ask objects.get where it is.")
    return entry.object_id


def present(state: JobStore, run: GraphRun) -> None:
    counts, progress = state.graphs.courses[run.id].in_state, run.progress
    progress.pending, progress.running, progress.finished, progress.failed, progress.skipped = (
        len(counts[it]) for it in (PENDING, RUNNING, FINISHED, FAILED, SKIPPED)
    )
    for id, seat in state.graphs.courses[run.id].seats.items():
        if seat.node_id:
            progress.workers += 1
        else:
            progress.reason = progress.reason or state.graphs.slots[id].reason
    if progress.reason and not (run.duration_ms or run.booking or run.started_ms):
        progress.reason += "; without a time limit it asks for the plan's default, and a shorter one may start sooner"
