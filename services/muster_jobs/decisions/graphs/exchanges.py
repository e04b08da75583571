"""What agents say and ask about their slots."""

from collections.abc import Iterator
from itertools import islice

from muster.errors import NotFound
from muster.kit.callers import Caller
from muster.kit.state import Draft
from muster.proto.common_pb2 import Error
from muster.proto.graph_slots_pb2 import (
    ExchangeReply,
    ExchangeRequest,
    GetInputsRequest,
    GetPartRequest,
    GraphSlot,
    ObjectIds,
)
from muster.proto.graphs_pb2 import GraphRun, ResultRange, StepResults
from muster.runs import FAILED_TO_START
from muster_jobs.decisions.graphs import ending, slots, steps
from muster_jobs.decisions.graphs.state import REUSABLE
from muster_jobs.decisions.state import JobStore

# After this long, a slot makes way between two steps if another user's work is waiting.
_TURN_MS = 60_000


def report(state: JobStore, request: ExchangeRequest, draft: Draft) -> ExchangeReply:
    """The first half of an exchange."""
    slot = _require_slot(state, request.id, draft.caller)
    state.nodes.require_living(slot.run.node_id, request.incarnation, draft)
    run = state.graphs.runs[slot.graph_id]
    if request.failure:
        message = f"on node {slot.run.node_id!r}, {request.failure}"
        ending.finish(state, run, FAILED_TO_START, draft, Error(code="unavailable", message=message))
        return ExchangeReply()
    held = dict(state.graphs.courses[run.id].held.get(slot.claim_id, {}))
    for end in request.ends[:]:
        if end.number in held and (task := state.tasks[f"{run.id}/{end.number}"]).attempt == end.attempt:
            del held[end.number]
            steps.end(state, run, task, end, draft)
    for number in sorted(held.keys() - set(request.kept)):
        task = state.tasks[f"{run.id}/{number}"]
        if request.unsure:
            steps.lose(state, task, "its agent restarted", draft)
        else:
            steps.give_back(state, task, draft)
    return ExchangeReply()


def take(request: ExchangeRequest, state: JobStore, draft: Draft, *, is_last_look: bool) -> ExchangeReply | None:
    """The second half: the slot's share of the ready steps, or None if it should wait for some."""
    slot = state.graphs.slots.get(request.id)
    if slot is None or not request.wanted or request.kept:
        return ExchangeReply()
    course = state.graphs.courses[slot.graph_id]
    seats = course.seats.values()
    if slot.claim_id in course.held:
        return ExchangeReply()
    if not _must_make_way(state, slot, draft):
        # Half an even share, so that the last steps are spread too.
        share = -(-course.ready_counts()[slot.pool] // (2 * sum(seat.pool == slot.pool for seat in seats)))
        if numbers := [*islice(_nearest_first(state, slot), min(request.wanted, share))]:
            return steps.hand_out(state, slot, numbers, request.wanted, draft)
        # Another pool may be waiting for the very CPU that this slot holds.
        is_in_the_way = any(not seat.node_id and seat.pool != slot.pool for seat in seats)
        if not (is_last_look or is_in_the_way):
            return None
    slots.remove(state, slot, draft)
    return ExchangeReply()


def get_inputs(state: JobStore, request: GetInputsRequest, draft: Draft) -> StepResults:
    slot = _require_slot(state, request.id, draft.caller)
    known = state.graphs.courses[slot.graph_id].steps
    results = steps.results(state, slot.graph_id, (number for number in request.numbers if number in known))
    return StepResults(results=results, more=len(results) < len(request.numbers), node_id=slot.run.node_id)


def get_part(state: JobStore, request: GetPartRequest, draft: Draft) -> ResultRange:
    slot = _require_slot(state, request.id, draft.caller)
    data = state.graphs.parts.require(f"{slot.graph_id}/{request.number}").data
    return ResultRange(data=data, size=len(data), complete=True)


def find_unneeded(state: JobStore, request: ObjectIds, _draft: Draft) -> ObjectIds:
    graphs = state.graphs

    def is_needed(object_id: str) -> bool:
        if object_id.startswith(REUSABLE):
            return object_id in graphs.makers
        task, run_id = state.tasks.get(object_id), object_id.rpartition("/")[0]
        return bool(task and (task.step.outputs or run_id not in graphs.by_state[GraphRun.SUCCEEDED]))

    return ObjectIds(ids=[id for id in request.ids if not is_needed(id)])


def _require_slot(state: JobStore, id: str, caller: Caller) -> GraphSlot:
    slot = state.graphs.slots.get(id)
    if not (slot and slot.HasField("run")):
        raise NotFound(f"slot {id!r} does not exist", fix="Stop its worker.")
    caller.require_node(slot.run.node_id)
    return slot


def _must_make_way(state: JobStore, slot: GraphSlot, draft: Draft) -> bool:
    if draft.now_ms - slot.run.start_ms < _TURN_MS or state.graphs.runs[slot.graph_id].booking:
        return False
    return any(user != slot.run.user for user in state.graphs.waiting_users)


def _nearest_first(state: JobStore, slot: GraphSlot) -> Iterator[int]:
    """Yield the ready steps whose inputs are here or anywhere, then those whose own node has no idle worker."""
    course = state.graphs.courses[slot.graph_id]
    homes = course.ready.get(slot.pool, {})
    for home in slot.run.node_id, "":
        yield from homes.get(home, ())
    seats = course.seats.values()
    idle = {seat.node_id for seat in seats if seat.pool == slot.pool and seat.claim_id not in course.held}
    for home, numbers in homes.items():
        if home and home not in idle:
            yield from numbers
