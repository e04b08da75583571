"""How work moves on: with the planner's claims, the agents' reports, the nodes' ends and the time."""

from muster.errors import Forbidden
from muster.kit.faults import shorten
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster.proto.common_pb2 import Error
from muster.proto.runs_pb2 import Outcome, Run, RunReport, Work
from muster.runs import NODE_LOST, REFUSED, TIME_LIMIT, run_prefix
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.work import describe, end, may_run, save, stop, unix_account, unmapped

# After the job store starts, agents get this long to report before any silent work counts as lost.
_HEARING_MS = 30_000
_ERROR_LETTERS = 2000


def follow_claim(state: Jobs, _old: Claim | None, claim: Claim | None, draft: Draft) -> None:
    work = draft.get(state.work, claim.id) if claim else None
    if not (claim and work):
        return
    if claim.state == Claim.WAITING:
        work.reason = claim.reason or "its claim waits for room"
        save(state, work, draft)
    elif claim.state == Claim.GRANTED and work.state == Work.WAITING:
        _place(state, work, claim, draft)
    elif claim.state == Claim.GRANTED:
        work.end_ms = claim.end_ms
        save(state, work, draft)
    elif claim.cause != NODE_LOST or work.state == Work.WAITING:
        stop(state, work.id, claim.cause, draft, claim.reason)
    elif work.incarnation == claim.incarnation:
        # Otherwise this is old news, and a later incarnation has adopted the work.
        _fall_silent(state, work, draft)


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
        if has_ended:
            end(state, work, _bounded(report.outcome), draft)
        else:
            save(state, work, draft)


def stop_overdue(state: Jobs, draft: Draft) -> None:
    """Agents keep time limits themselves. This covers one whose clock is behind."""
    for id in state.work_ends.due(draft.now_ms, SLICE):
        stop(state, id, TIME_LIMIT, draft)


def follow_nodes(state: Jobs, draft: Draft) -> None:
    for node_id, id in state.nodes.left_behind(state.work_held_by):
        work, node = draft.get(state.work, id), state.nodes.table.get(node_id)
        # The planner may have heard of an incarnation before we have.
        if work and node and node.incarnation >= work.incarnation:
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


def _place(state: Jobs, work: Work, claim: Claim, draft: Draft) -> None:
    # The mapping may have gone while it waited.
    if not may_run(state, claim.user, draft):
        refuse(work.id, describe(unmapped(claim.user)), state, draft)
        return
    run = Run(
        id=run_prefix(claim.node_id) + work.id,
        user=claim.user,
        node_id=claim.node_id,
        unix_account=unix_account(state, claim.user, draft),
        process=work.process,
        devices=claim.devices,
        start_ms=draft.now_ms,
        end_ms=claim.end_ms,
    )
    draft.put(state.runs, run)
    work.ClearField("process")
    work.state, work.reason, work.run_id, work.end_ms = Work.PLACED, "", run.id, run.end_ms
    work.node_id, work.incarnation = claim.node_id, claim.incarnation
    work.devices.extend(run.devices)
    save(state, work, draft)


def _fall_silent(state: Jobs, work: Work, draft: Draft) -> None:
    if work.patience_ms:
        work.state, work.lost_ms = Work.SILENT, work.lost_ms or draft.now_ms + work.patience_ms
        save(state, work, draft)
    else:
        end(state, work, Outcome(cause=NODE_LOST), draft)


def _bounded(outcome: Outcome) -> Outcome:
    if outcome.HasField("error"):
        code, message, fix = (
            shorten(getattr(outcome.error, name), _ERROR_LETTERS) for name in ("code", "message", "fix")
        )
        outcome.error.CopyFrom(Error(code=code, message=message, fix=fix))
    return outcome
