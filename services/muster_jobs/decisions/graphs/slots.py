"""A run's slots: each is a claim at the planner and then, on the node that it is granted, a worker."""

from collections import Counter

from muster.errors import NoCapacity
from muster.kit.known_users import unmapped
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim, ClaimRequest
from muster.proto.common_pb2 import Error
from muster.proto.graph_slots_pb2 import GraphSlot
from muster.proto.graphs_pb2 import GraphRun
from muster.proto.runs_pb2 import Run
from muster.runs import CANCELLED, REFUSED, TIME_LIMIT, run_prefix
from muster_jobs.decisions import work
from muster_jobs.decisions.graphs import ending, steps
from muster_jobs.decisions.graphs.course import FAILED
from muster_jobs.decisions.state import JobStore

# Tells our claims from others.
ID_PREFIX = "slot-"
_MOST_WORKERS = 256
# How many claims of a pool may wait, or as many as have been granted if that is more.
_FIRST_CLAIMS = 4
_ASK_AGAIN_MS = 1000


def follow(run_id: str, state: JobStore, draft: Draft) -> None:
    """Bring a run in line with its job, the time, its claims and its nodes."""
    run = state.graphs.runs.get(run_id)
    if run is None or run.finished_ms:
        return
    if run.job_id not in state.running_jobs:
        ending.finish(state, run, CANCELLED, draft)
    elif run.started_ms and 0 < run.duration_ms <= draft.now_ms - run.started_ms:
        ending.finish(state, run, TIME_LIMIT, draft)
    elif state.graphs.courses[run_id].seats and not state.known_users.may_run(run.user):
        ending.finish(state, run, REFUSED, draft, work.describe(unmapped(run.user)))
    else:
        for id in state.graphs.courses[run_id].seats:
            _follow_claim(state, run, state.graphs.slots[id], draft)


def balance(run_id: str, state: JobStore, draft: Draft) -> None:
    """End a run that has nothing more to do. Otherwise, ask for the slots that its ready steps could fill."""
    graphs = state.graphs
    if run_id not in graphs.by_state[GraphRun.RUNNING]:
        return
    run, course = graphs.runs[run_id], graphs.courses[run_id]
    if not (course.ready or course.held):
        ending.finish(state, run, ending.STEP_FAILED if course.in_state[FAILED] else "", draft)
        return
    unserved, placed, waiting = course.ready_counts(), Counter[int](), dict[int, list[str]]()
    for id, seat in course.seats.items():
        if seat.node_id:
            placed[seat.pool] += 1
            unserved[seat.pool] -= seat.claim_id not in course.held
        else:
            waiting.setdefault(seat.pool, []).append(id)
    time_left_ms = run.duration_ms and max(1, run.duration_ms + (run.started_ms or draft.now_ms) - draft.now_ms)
    for pool in sorted({*course.ready, *waiting}):
        most = min((run.workers or _MOST_WORKERS) - placed[pool], max(_FIRST_CLAIMS, placed[pool]))
        wanted, asked = max(0, min(unserved[pool], most)), waiting.get(pool, [])
        for id in asked[wanted:]:
            remove(state, graphs.slots[id], draft)
        for _ in range(wanted - len(asked)):
            id = ID_PREFIX + draft.new_id()
            draft.put(graphs.slots, GraphSlot(id=id, claim_id=id, graph_id=run_id, pool=pool, duration_ms=time_left_ms))


def remove(state: JobStore, slot: GraphSlot, draft: Draft) -> None:
    slot.run.ClearField("process")
    draft.remove(state.graphs.slots, slot)


def request_for(state: JobStore, claim_id: str) -> ClaimRequest | None:
    slot = state.graphs.slots.get(claim_id)
    if slot is None or slot.refused_ms:
        return None
    run, pool = state.graphs.runs[slot.graph_id], state.graphs.settings[slot.graph_id].pools[slot.pool]
    claim = ClaimRequest(
        id=claim_id, user=run.user, booking=run.booking, resources=pool.resources, duration_ms=slot.duration_ms
    )
    claim.node_ids.extend(state.known_users.only_nodes(run.user))
    return claim


def refuse(claim_id: str, error: Error, state: JobStore, draft: Draft) -> None:
    """A claim can never be granted. If others like it have been, their nodes may yet come back."""
    if (slot := state.graphs.slots.get(claim_id)) is None:
        return
    run, course = state.graphs.runs[slot.graph_id], state.graphs.courses[slot.graph_id]
    homes = course.ready.get(slot.pool)
    if not homes or (error.code == NoCapacity.code and slot.pool in run.served_pools):
        slot.reason, slot.refused_ms = error.message, draft.now_ms
        draft.put(state.graphs.slots, slot)
    else:
        name = steps.task_of(state, run.id, next(iter(next(iter(homes.values())))), draft).step.name
        error.message = f"step {name} cannot have a worker: {error.message}"
        ending.finish(state, run, REFUSED, draft, error)


def _follow_claim(state: JobStore, run: GraphRun, slot: GraphSlot, draft: Draft) -> None:
    claim = state.claims.get(slot.claim_id)
    if slot.HasField("run"):
        node = state.nodes.table.get(slot.run.node_id)
        # The planner may have heard of an incarnation before we have.
        if node and node.incarnation >= slot.run.incarnation != state.nodes.living.get(node.id):
            _lose(state, slot, "its node was lost", draft)
        elif claim is None or claim.state == Claim.REVOKED:
            _lose(state, slot, f"its worker lost its place ({claim.cause if claim else CANCELLED})", draft)
        elif claim.end_ms != slot.run.end_ms:
            slot.run.end_ms = claim.end_ms
            draft.put(state.graphs.slots, slot)
    elif claim is None:
        if slot.refused_ms and draft.now_ms - slot.refused_ms >= _ASK_AGAIN_MS:
            remove(state, slot, draft)
    elif claim.state == Claim.GRANTED:
        _place(state, run, slot, claim, draft)
    elif claim.state == Claim.REVOKED:
        remove(state, slot, draft)
    elif claim.reason != slot.reason:
        slot.reason = claim.reason
        draft.put(state.graphs.slots, slot)


def _place(state: JobStore, run: GraphRun, slot: GraphSlot, claim: Claim, draft: Draft) -> None:
    remove(state, slot, draft)
    slot.id, slot.reason = run_prefix(claim.node_id) + slot.claim_id, ""
    worker = Run(
        user=run.user,
        node_id=claim.node_id,
        incarnation=claim.incarnation,
        unix_account=state.known_users.unix_account(run.user),
        process=state.graphs.settings[run.id].worker,
        resources=claim.resources,
        devices=claim.devices,
        start_ms=draft.now_ms,
        end_ms=claim.end_ms,
    )
    slot.run.CopyFrom(worker)
    draft.put(state.graphs.slots, slot)
    if slot.pool not in run.served_pools:
        run.served_pools.append(slot.pool)
        run.started_ms = run.started_ms or draft.now_ms
        draft.put(state.graphs.runs, run)


def _lose(state: JobStore, slot: GraphSlot, reason: str, draft: Draft) -> None:
    for place, number in enumerate(state.graphs.courses[slot.graph_id].held.get(slot.claim_id, ())):
        task = steps.task_of(state, slot.graph_id, number, draft)
        # Slow steps are held one at a time, so it is enough to count the loss against the first.
        if place:
            steps.give_back(state, task, draft)
        else:
            steps.lose(state, task, reason, draft)
    remove(state, slot, draft)
