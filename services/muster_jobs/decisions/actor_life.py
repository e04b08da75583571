"""An actor's life: PENDING, then ALIVE and RESTARTING in turn while its budget lasts, then DEAD for good.

A runtime brings a registered actor to life by naming its node. A managed one has an `ActorSpec`, and follows its work.
"""

from muster.kit.faults import shorten
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.actors_pb2 import Actor, ActorSpec
from muster.proto.runs_pb2 import Outcome, Process, Work
from muster.runs import CANCELLED, EXITED, FAILED_TO_START, NODE_LOST, REFUSED, TIME_LIMIT
from muster_jobs.decisions import work
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.running_jobs import JOB_FINISHED
from muster_jobs.decisions.state import JobStore

# A process that keeps ending this early is restarted after a pause, which doubles each time.
_EARLY_MS = 60_000
_FIRST_PAUSE_MS, _LONGEST_PAUSE_MS = 250, 30_000
# Starting again would meet the same end.
_FINAL_CAUSES = REFUSED, FAILED_TO_START, CANCELLED, TIME_LIMIT
_NOTE_LETTERS = 200


def save(state: JobStore, actor: Actor, kind: str, draft: Draft) -> None:
    actor.revision = draft.next_revision
    draft.put(state.actors, actor, kind)


def foresee(state: JobStore, actor: Actor) -> Actor:
    """Return an actor as the end of its job leaves it, whether or not the sweep has come to it."""
    if actor.job_id and not (actor.ended_ms or actor.detached or actor.job_id in state.running_jobs):
        _mark_dead(actor, JOB_FINISHED, state.running_jobs.finished_ms(actor.job_id))
    return actor


def die(state: JobStore, actor: Actor, cause: str, draft: Draft) -> None:
    if not foresee(state, actor).ended_ms:
        _mark_dead(actor, cause, draft.now_ms)
    save(state, actor, "dead", draft)
    if spec := draft.get(state.actor_specs, actor.id):
        draft.remove(state.actor_specs, ActorSpec(id=actor.id))
        work.stop(state, spec.work_id, CANCELLED, draft)


def restart_or_die(state: JobStore, actor: Actor, cause: str, draft: Draft) -> bool:
    """Spend one restart, if there is one, and return whether there was."""
    if 0 <= actor.max_restarts <= actor.restarts or foresee(state, actor).ended_ms:
        die(state, actor, cause, draft)
        return False
    actor.state, actor.cause, actor.restarts = Actor.RESTARTING, cause, actor.restarts + 1
    actor.node_id, actor.incarnation, actor.address, actor.pid = "", 0, "", 0
    save(state, actor, "restarting", draft)
    return True


def start_process(state: JobStore, actor: Actor, spec: ActorSpec, draft: Draft) -> None:
    process = Process()
    process.CopyFrom(spec.process)
    variables = {"MUSTER_ACTOR_ID": actor.id, "MUSTER_JOB_ID": actor.job_id, "MUSTER_ACTOR_RESTARTS": actor.restarts}
    # An id can be any text, and a variable cannot.
    process.environment.update({name: str(value).replace("\0", "") for name, value in variables.items()})
    spec.work_id = work.start(state, state.actors, actor.id, process, spec.claim, draft)
    spec.replacing, spec.started_ms, spec.due_ms = False, 0, 0
    draft.put(state.actor_specs, spec)


def replace_process(state: JobStore, spec: ActorSpec, draft: Draft) -> None:
    """Stop an actor's process. The next starts once it has gone, so that the two never overlap."""
    spec.replacing = True
    draft.put(state.actor_specs, spec)
    work.stop(state, spec.work_id, CANCELLED, draft)


def follow_work(state: JobStore, its_work: Work, draft: Draft) -> None:
    spec, actor = draft.get(state.actor_specs, its_work.record_id), draft.get(state.actors, its_work.record_id)
    if not (spec and actor and spec.work_id == its_work.id):
        return
    if spec.replacing:
        if its_work.state == Work.ENDED:
            start_process(state, actor, spec, draft)
    elif its_work.state == Work.ENDED:
        _after_end(state, actor, spec, its_work.outcome, draft)
    elif its_work.state == Work.RUNNING and actor.state != Actor.ALIVE:
        actor.state, actor.cause, actor.reason, actor.pid = Actor.ALIVE, "", "", its_work.pid
        actor.node_id, actor.incarnation = its_work.node_id, its_work.incarnation
        save(state, actor, "alive", draft)
        spec.started_ms = draft.now_ms
        draft.put(state.actor_specs, spec)
    elif its_work.state == Work.WAITING and actor.reason != (reason := shorten(its_work.reason, _NOTE_LETTERS)):
        actor.reason = reason
        save(state, actor, "updated", draft)


def start_due_processes(state: JobStore, draft: Draft) -> None:
    for id in sliced(state.actor_restarts.due(draft.now_ms, SLICE), draft):
        start_process(state, state.actors[id], state.actor_specs[id], draft)


def sweep_ended_nodes(state: JobStore, draft: Draft) -> None:
    for _node_id, id in sliced(state.nodes.left_behind(state.actors_by_node), draft):
        restart_or_die(state, state.actors[id], NODE_LOST, draft)


def sweep_finished_jobs(state: JobStore, draft: Draft) -> None:
    for id in sliced(state.running_jobs.left_behind(state.actors_by_job), draft):
        die(state, state.actors[id], JOB_FINISHED, draft)


def _after_end(state: JobStore, actor: Actor, spec: ActorSpec, outcome: Outcome, draft: Draft) -> None:
    actor.outcome.CopyFrom(outcome)
    if outcome.cause in _FINAL_CAUSES or (outcome.cause == EXITED and not outcome.exit_code):
        die(state, actor, outcome.cause, draft)
    elif restart_or_die(state, actor, outcome.cause, draft):
        has_lasted = spec.started_ms and draft.now_ms - spec.started_ms >= _EARLY_MS
        spec.early_ends = 0 if has_lasted or outcome.cause != EXITED else spec.early_ends + 1
        if spec.early_ends <= 1:
            start_process(state, actor, spec, draft)
        else:
            pause_ms = min(_FIRST_PAUSE_MS << min(spec.early_ends - 2, 16), _LONGEST_PAUSE_MS)
            spec.work_id, spec.due_ms = "", draft.now_ms + pause_ms
            draft.put(state.actor_specs, spec)


def _mark_dead(actor: Actor, cause: str, at_ms: int) -> None:
    actor.state, actor.cause, actor.reason, actor.ended_ms = Actor.DEAD, cause, "", at_ms
