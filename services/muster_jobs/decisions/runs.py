"""How work moves on: with the planner's claims, the agents' reports, the nodes' ends and the time."""

from muster.errors import Forbidden
from muster.kit.faults import shorten
from muster.kit.known_users import unmapped
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim, ClaimRequest, Resumption
from muster.proto.common_pb2 import Error
from muster.proto.nodes_pb2 import Node
from muster.proto.runs_pb2 import Outcome, Run, RunReport, Work
from muster.runs import EVICTED, EXITED, NODE_LOST, REFUSED, TIME_LIMIT, run_prefix
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.work import describe, end, move_end, save, stop

# After the job store starts, agents get this long to report before any silent work counts as lost.
_HEARING_MS = 30_000
_ERROR_LETTERS = 2000


def follow_claim(state: Jobs, _old: Claim | None, claim: Claim | None, draft: Draft) -> None:
    work = draft.get(state.work, claim.id) if claim else None
    if not (claim and work):
        return
    if claim.state == Claim.WAITING:
        work.reason, work.promised_ms = claim.reason or "its claim waits for room", claim.start_ms
        work.claim.duration_ms = claim.request.duration_ms
        save(state, work, draft)
    elif claim.state == Claim.GRANTED and work.state == Work.WAITING:
        work.claim.duration_ms = claim.request.duration_ms
        place(state, work, claim, draft)
    elif claim.state == Claim.GRANTED:
        if not work.stop_cause:
            move_end(work, claim.end_ms, claim.end_cause, draft)
            save(state, work, draft)
    elif claim.cause != NODE_LOST or work.state == Work.WAITING:
        stop(state, work.id, claim.cause, draft, claim.reason)
    elif work.incarnation == claim.incarnation and not work.at_most_one:
        # Otherwise this is old news, and a later incarnation has adopted the work.
        _fall_silent(state, work, draft)


def claim_to_request(state: Jobs, work_id: str) -> ClaimRequest | None:
    work = state.work[work_id]
    return work.claim if work.state == Work.WAITING else None


def claims_to_resume(state: Jobs) -> list[Resumption]:
    lost = ((state.claims[id], state.work.get(id)) for id in state.claims_by_cause[NODE_LOST])
    return [
        Resumption(id=work.id, incarnation=work.incarnation)
        for claim, work in lost
        if work and work.state == Work.RUNNING and work.incarnation > claim.incarnation
    ]


def refuse(work_id: str, error: Error, state: Jobs, draft: Draft) -> None:
    """End work whose claim can never be granted."""
    if (work := draft.get(state.work, work_id)) and work.state == Work.WAITING:
        end(state, work, Outcome(cause=REFUSED, error=error), draft)


def report(state: Jobs, report: RunReport, draft: Draft) -> None:
    draft.caller.require_node(report.node_id)
    state.nodes.require_living(report.node_id, report.incarnation, draft)
    run = draft.get(state.runs, report.id)
    if run is None:
        return
    if run.node_id != report.node_id:
        raise Forbidden(f"run {run.id!r} is not on node {report.node_id!r}", fix="Report a node's own runs only.")
    has_ended = report.HasField("outcome")
    run.ClearField("process")
    if has_ended:
        draft.remove(state.runs, run)
    elif run.incarnation != report.incarnation:
        run.incarnation = report.incarnation
        draft.put(state.runs, run)
    if work := draft.get(state.work, run.id.removeprefix(run_prefix(run.node_id))):
        work.state, work.incarnation, work.pid, work.lost_ms = Work.RUNNING, report.incarnation, report.pid, 0
        work.port, work.copy = report.port, report.copy
        if report.HasField("tasks"):
            work.tasks.CopyFrom(report.tasks)
        if has_ended:
            end(state, work, _understood(report.outcome, run), draft)
        else:
            save(state, work, draft)


def stop_overdue(state: Jobs, draft: Draft) -> None:
    """Agents keep time limits themselves. This covers one whose clock is behind."""
    for id in state.work_ends.due(draft.now_ms, SLICE):
        stop(state, id, state.work[id].end_cause or TIME_LIMIT, draft)


def follow_nodes(state: Jobs, draft: Draft) -> None:
    for node_id, id in state.nodes.left_behind(state.work_held_by):
        work, node = draft.get(state.work, id), state.nodes.table.get(node_id)
        # The planner may have heard of an incarnation before we have.
        if not (work and node and node.incarnation >= work.incarnation):
            continue
        if work.at_most_one and (node.incarnation, node.state) == (work.incarnation, Node.DEAD):
            # A whole TTL of silence, so its keeper has ended it.
            end(state, work, Outcome(cause=NODE_LOST), draft)
        else:
            _fall_silent(state, work, draft)
    if draft.awake_ms >= _HEARING_MS:
        for id in state.silent_work.due(draft.now_ms, SLICE):
            if work := draft.get(state.work, id):
                end(state, work, Outcome(cause=NODE_LOST), draft)


def forget_runs_of_forgotten_nodes(state: Jobs, draft: Draft) -> None:
    for node_id in state.runs_on:
        if node_id not in state.nodes.table:
            for id in state.runs_on[node_id]:
                if id.removeprefix(run_prefix(node_id)) not in state.work:
                    draft.remove(state.runs, Run(id=id))


def place(state: Jobs, work: Work, claim: Claim, draft: Draft) -> None:
    """Give waiting work the node, the devices and the time that a claim holds."""
    user = work.claim.user
    # The mapping may have gone while it waited.
    if not state.known_users.may_run(user):
        refuse(work.id, describe(unmapped(user)), state, draft)
        return
    run = Run(
        id=run_prefix(claim.node_id) + work.id,
        user=user,
        node_id=claim.node_id,
        unix_account=state.known_users.unix_account(user),
        process=work.process,
        devices=claim.devices,
        resources=claim.resources,
        start_ms=draft.now_ms,
        end_ms=claim.end_ms,
        end_cause=claim.end_cause,
        at_most_one=work.at_most_one,
        borrows=claim.borrowing,
        workspace=work.id,
    )
    draft.put(state.runs, run)
    work.ClearField("process")
    work.state, work.reason, work.promised_ms, work.run_id = Work.PLACED, "", 0, run.id
    work.node_id, work.incarnation, work.end_ms, work.end_cause = (
        run.node_id,
        claim.incarnation,
        run.end_ms,
        run.end_cause,
    )
    work.devices.extend(run.devices)
    save(state, work, draft)


def _fall_silent(state: Jobs, work: Work, draft: Draft) -> None:
    if work.patience_ms:
        work.state, work.lost_ms = Work.SILENT, work.lost_ms or draft.now_ms + work.patience_ms
        save(state, work, draft)
    else:
        end(state, work, Outcome(cause=NODE_LOST), draft)


def _understood(outcome: Outcome, run: Run) -> Outcome:
    if outcome.cause == EXITED and outcome.exit_code and outcome.warned and run.end_cause == EVICTED:
        # It heeded its stop file, and says that it is not done.
        outcome.cause = EVICTED
    outcome.last_stdout, outcome.last_stderr = (
        lines[-_ERROR_LETTERS:] for lines in (outcome.last_stdout, outcome.last_stderr)
    )
    if outcome.HasField("error"):
        code, message, fix = (
            shorten(getattr(outcome.error, name), _ERROR_LETTERS) for name in ("code", "message", "fix")
        )
        outcome.error.CopyFrom(Error(code=code, message=message, fix=fix))
    return outcome
