"""Runs a process on an agent for any record that needs one, such as a command or an actor.

    state.work_listeners["actors"] = follow_work    # once, when the service is built
    actor.work_id = work.start(state, state.actors, actor.id, process, claim, draft)
    work.stop(state, actor.work_id, CANCELLED, draft)

After `start`, the listener hears of every change to the `Work`: `WAITING` with a `reason`, `PLACED` and `RUNNING` with
a `node_id` and an `incarnation`, `SILENT` if it has patience, and last of all, once, `ENDED` with an `outcome`. Any but
the last can be skipped or repeated. The listener may start new work, and should read its record with `draft.get`.

The claim is requested while the work waits and released when it has gone. Work that is started with an empty process
waits on its node until the listener gives its run one.
"""

from typing import Any

from muster.errors import Invalid, MusterError, TooLarge
from muster.kit import json_out, limits
from muster.kit.known_users import unmapped
from muster.kit.membership import require_caught_up
from muster.kit.state import Draft, Table
from muster.proto.claims_pb2 import ClaimRequest
from muster.proto.common_pb2 import Error
from muster.proto.runs_pb2 import Outcome, Process, Work
from muster.runs import EVICTED, STOP_GRACE_MS
from muster_jobs.decisions.job_state import Jobs

# Tells our claims from other services'.
ID_PREFIX = "work-"
# Less than a record's limits, so that no record that a process is later copied into can outgrow them.
_PROCESS_BYTES = 384 * limits.KIB
_PROCESS_JSON_BYTES = 2 * _PROCESS_BYTES


def check(state: Jobs, user: str, process: Process, draft: Draft) -> None:
    """Refuse a process that could never run. Call this in the request that brings it, since `start` refuses nothing."""
    _check_process(process)
    if not state.known_users.may_run(user):
        require_caught_up(draft, f"the Unix account of {user}")
        raise unmapped(user)


def start(
    state: Jobs,
    table: Table[Any],
    record_id: str,
    process: Process,
    claim: ClaimRequest,
    draft: Draft,
    *,
    patience_ms: int = 0,
    at_most_one: bool = False,
) -> str:
    """Return the id of new work. `claim` needs no id. Without patience, the work is lost as soon as its node is."""
    work = Work(
        id=ID_PREFIX + draft.new_id(),
        table=table.name,
        record_id=record_id,
        state=Work.WAITING,
        claim=claim,
        process=process,
        patience_ms=patience_ms,
        at_most_one=at_most_one,
    )
    work.claim.id = work.id
    if only := state.known_users.only_nodes(claim.user):
        work.claim.node_ids[:] = [id for id in claim.node_ids if id in only] or only
    draft.put(state.work, work)
    return work.id


def stop(state: Jobs, work_id: str, cause: str, draft: Draft, reason: str = "") -> None:
    """Have work stopped, unless it is gone or going. The listener hears at once, so put your record first."""
    work = draft.get(state.work, work_id)
    if work is None or work.stop_cause:
        return
    work.stop_cause, work.reason = cause, reason
    if work.state == Work.WAITING:
        end(state, work, Outcome(cause=cause), draft)
        return
    if cause == EVICTED:
        move_end(work, draft.now_ms, EVICTED, draft)
    save(state, work, draft)


def move_end(work: Work, end_ms: int, cause: str, draft: Draft) -> None:
    """An end that is brought forward leaves the work time to go. Whoever needs its place waits for that."""
    soonest_ms = draft.now_ms + STOP_GRACE_MS
    work.end_ms, work.end_cause = end_ms and max(end_ms, min(work.end_ms or soonest_ms, soonest_ms)), cause


def instruct(state: Jobs, work: Work, draft: Draft) -> None:
    """Tell the work's agent when and why it is to end."""
    run = draft.get(state.runs, work.run_id)
    if run and (run.end_ms, run.end_cause, run.stop_cause) != (work.end_ms, work.end_cause, work.stop_cause):
        if run.end_ms != work.end_ms:
            run.notice_ms = draft.now_ms
        run.end_ms, run.end_cause, run.stop_cause = work.end_ms, work.end_cause, work.stop_cause
        draft.put(state.runs, run)


def save(state: Jobs, work: Work, draft: Draft) -> None:
    """Record a change to work, for its agent and its listener too."""
    if work != draft.get(state.work, work.id):
        draft.put(state.work, work)
        _announce(state, work, draft)


def end(state: Jobs, work: Work, outcome: Outcome, draft: Draft) -> None:
    draft.remove(state.work, Work(id=work.id))
    work.state = Work.ENDED
    work.outcome.CopyFrom(outcome)
    # A run that is still there stays, as the order to stop, until its agent returns and reports it gone.
    work.stop_cause = work.stop_cause or outcome.cause
    _announce(state, work, draft)


def describe(error: MusterError) -> Error:
    return Error(code=error.code, message=error.message, fix=error.fix)


def _announce(state: Jobs, work: Work, draft: Draft) -> None:
    instruct(state, work, draft)
    state.work_listeners[work.table](state, work, draft)


def _check_process(process: Process) -> None:
    # No message quotes the process, which is private.
    if not (process.argv and process.argv[0]):
        raise Invalid("the program's name is empty", fix="Put the program first in argv.")
    if any("\0" in text for text in (*process.argv, process.directory, *process.environment.values())):
        raise Invalid("an argument, the directory or a variable holds a NUL", fix="Pass binary data in a file.")
    if any("=" in name or "\0" in name for name in process.environment):
        raise Invalid("the name of an environment variable holds = or a NUL", fix="Rename it.")
    if process.directory and not process.directory.startswith("/"):
        raise Invalid("the directory is not an absolute path", fix="Give its whole path on the node.")
    if process.ByteSize() > _PROCESS_BYTES or len(json_out.encode(process)) > _PROCESS_JSON_BYTES:
        raise TooLarge(
            "the arguments and the environment are over the limit of 384 KiB, or twice that as JSON",
            fix="Pass long input in a file.",
        )
