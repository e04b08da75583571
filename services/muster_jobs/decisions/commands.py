"""Requests about commands: the jobs that Muster itself runs."""

from muster import arrays
from muster.errors import Conflict, Invalid, NoCapacity, NotFound, Unavailable
from muster.kit.callers import Caller
from muster.kit.membership import require_caught_up
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.commands_pb2 import Progress, Submission
from muster.proto.jobs_pb2 import ExtendJobRequest, Job, JobReply, RetryJobRequest, SubmitJobRequest
from muster.proto.runs_pb2 import Outcome, Work
from muster.runs import CONTAINERS_LABEL, DEPENDENCY_FAILED, is_success
from muster_jobs.decisions import jobs, work
from muster_jobs.decisions.bounds import sliced
from muster_jobs.decisions.courses import Course
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.kinds import course_of

_MOST_AT_A_TIME = 1000
_MOST_PORTS = 16
_MOST_GUESTS = 16
# All that a job beside another can be given. The rest is its host's.
_OF_A_GUEST = frozenset(("id", "name", "command", "beside", "ports"))


def submit(state: Jobs, request: SubmitJobRequest, draft: Draft) -> JobReply:
    submission = Submission(request=request)
    if request.array:
        tasks, submission.at_a_time = arrays.parse(request.array)
        submission.tasks = arrays.pack(tasks)
    return _accept(state, jobs.new_job(state, request.id, draft), submission, draft)


def retry(state: Jobs, request: RetryJobRequest, draft: Draft) -> JobReply:
    old = own_command(state, request.id, draft.caller)
    if not old.finished_ms:
        raise Conflict(f"job {old.id!r} has not finished", fix="Wait for it, or cancel it.")
    if is_success(old.outcome):
        raise Conflict(f"job {old.id!r} succeeded, so there is nothing to retry", fix="Submit the command anew.")
    if not (submission := state.submissions.get(old.id)):
        raise NotFound(f"job {old.id!r} is too old to retry", fix="Submit the command anew.")
    if request.failed:
        submission.tasks = arrays.pack(arrays.unpack(submission.tasks) & ~arrays.unpack(submission.succeeded))
    submission.finished_ms, submission.succeeded, asked = 0, b"", submission.request
    asked.duration_ms = request.duration_ms or asked.duration_ms
    if request.HasField("booking"):
        asked.booking = request.booking
    asked.after[:] = [latest.id for id in asked.after if (latest := _latest_retry(state, id))]
    job = jobs.new_job(state, "", draft)
    job.user, job.retry_of, old.retried_as = old.user, old.id, job.id
    draft.put(state.jobs, old)
    return _accept(state, job, submission, draft)


def claims_to_extend(state: Jobs, request: ExtendJobRequest, caller: Caller) -> list[str]:
    """Return the claims to which the planner must give more time before `extend` records it."""
    job = own_command(state, request.id, caller)
    if job.finished_ms or job.state == Job.STOPPING:
        raise Conflict(f"job {job.id!r} has ended, or is ending", fix="Run it again with a longer limit.")
    if job.beside:
        raise Conflict(f"job {job.id!r} ends with the job that it runs beside", fix=f"Extend {job.beside!r}.")
    ids = [slot.work_id for slot in state.progress[job.id].slots]
    if not all(id in state.claims for id in ids):
        raise Unavailable(f"the planner has not yet answered about job {job.id!r}", fix="Try again.")
    return ids


def extend(state: Jobs, request: ExtendJobRequest, draft: Draft) -> JobReply:
    job = own_command(state, request.id, draft.caller)
    if job.id in state.progress:
        submission = state.submissions[job.id]
        submission.request.duration_ms = job.duration_ms = request.duration_ms
        draft.put(state.submissions, submission)
        draft.put(state.jobs, job)
    return JobReply(job=job)


def own_command(state: Jobs, id: str, caller: Caller) -> Job:
    job = state.jobs.require(id)
    caller.require_owner(job.user, f"job {job.id!r}")
    if not job.attempts_prefix:
        raise Invalid(f"job {job.id!r} is not a command", fix="Ask the runtime that added it.")
    return job


def follow_work(state: Jobs, its_work: Work, draft: Draft) -> None:
    if draft.get(state.progress, its_work.record_id):
        course_of(state, its_work.record_id, draft).hear(its_work)


def follow_dependencies(state: Jobs, draft: Draft) -> None:
    for id in sliced(dict.fromkeys(state.running_jobs.left_behind(state.awaiting)), draft):
        _await_or_begin(state, course_of(state, id, draft))


def announce_ends(state: Jobs, draft: Draft) -> None:
    for id in sliced(state.job_warnings.due(draft.now_ms, SLICE), draft):
        job = state.jobs[id]
        job.ending = True
        draft.put(state.jobs, job, "ending")


def _accept(state: Jobs, job: Job, submission: Submission, draft: Draft) -> JobReply:
    request, command = submission.request, submission.request.command
    _check(state, job.user, request, draft)
    if not (request.booking or request.beside or request.resources.get("gpu")):
        request.resources.setdefault("cpu", 1)
    request.id = submission.id = job.id
    job.state, job.attempts_prefix = Job.WAITING, f"{draft.new_id()}/"
    job.command.CopyFrom(command)
    job.command.ClearField("environment")
    for name in "booking", "duration_ms", "name", "nodes", "requeue", "evictable", "beside":
        setattr(job, name, getattr(request, name))
    job.resources.update(request.resources)
    job.after.extend(dict.fromkeys(request.after))
    job.ports.extend(request.ports)
    progress = Progress(id=job.id, awaited=job.after, snapshot=command.snapshot, pending=submission.tasks)
    if submission.tasks:
        job.tally.total = arrays.unpack(submission.tasks).bit_count()
        progress.at_a_time = min(submission.at_a_time or _MOST_AT_A_TIME, _MOST_AT_A_TIME)
    draft.put(state.submissions, submission)
    draft.put(state.progress, progress)
    draft.put(state.jobs, job)
    _await_or_begin(state, course_of(state, job.id, draft))
    return JobReply(job=draft.get(state.jobs, job.id))


def _await_or_begin(state: Jobs, course: Course) -> None:
    awaited = []
    for id in course.progress.awaited:
        if id in state.running_jobs:
            awaited.append(id)
        elif not ((other := state.jobs.get(id)) and is_success(other.outcome)):
            course.halt(Outcome(cause=DEPENDENCY_FAILED), f"job {id} did not succeed")
            return
    course.await_jobs(awaited)


def _latest_retry(state: Jobs, id: str) -> Job | None:
    job = state.jobs.get(id)
    while job and (newer := state.jobs.get(job.retried_as)) and newer.retry_of == job.id:
        job = newer
    return job


def _check(state: Jobs, user: str, request: SubmitJobRequest, draft: Draft) -> None:
    work.check(state, user, request.command, draft)
    is_interactive = request.ports or request.command.HasField("terminal")
    for is_wrong, problem, fix in (
        (request.array and request.nodes, "an array cannot span nodes", "Submit a job for each index."),
        (request.array and is_interactive, "an array has no terminal or ports", "Run one task by itself for that."),
        (request.nodes > 1 and request.command.HasField("terminal"), "a terminal has one node", "Ask for one."),
        (request.evictable and request.booking, "a job in a booking does not borrow", "Give one of the two."),
        (request.plan and request.booking, "a booking has its own plan", "Give one of the two."),
        (len(request.ports) > _MOST_PORTS, f"a job has at most {_MOST_PORTS} ports", "Name fewer."),
    ):
        if is_wrong:
            raise Invalid(problem, fix=fix)
    for id in request.after:
        state.jobs.require(id)
    if request.beside:
        _check_guest(state, user, request)
    if request.command.image and not any(CONTAINERS_LABEL in node.labels for node in state.nodes.table.values()):
        require_caught_up(draft, "a node with Docker or Podman")
        raise NoCapacity("no node has Docker or Podman", fix="An admin installs one, and restarts that node's agent.")
    only = state.known_users.only_nodes(user)
    if only and request.node_ids and not set(only) & set(request.node_ids):
        raise NoCapacity(
            f"{user} has no Unix account, so their work runs only on {only[0]!r}",
            fix=f"Map one with `muster user map {user} ACCOUNT`.",
        )


def _check_guest(state: Jobs, user: str, request: SubmitJobRequest) -> None:
    if extra := [field.name for field, _ in request.ListFields() if field.name not in _OF_A_GUEST]:
        raise Invalid(f"a job beside another takes no {extra[0]}", fix="Leave it out.", fields=extra)
    host = state.jobs.require(request.beside)
    if host.user != user or host.beside:
        raise Invalid(f"job {host.id!r} is another's, or is itself beside one", fix="Name a job of your own.")
    slots = state.progress[host.id].slots if host.id in state.progress else ()
    if host.state != Job.RUNNING or not any(slot.attempt for slot in slots):
        raise Conflict(f"job {host.id!r} is not a running command", fix="Name one that is.")
    if sum(id in state.work for slot in slots for id in slot.guests) >= _MOST_GUESTS:
        raise NoCapacity(f"job {host.id!r} has {_MOST_GUESTS} jobs beside it, which is the limit", fix="End one.")
