"""Jobs being added, finished and forgotten."""

from muster.errors import AlreadyExists
from muster.kit.room import require_room
from muster.kit.state import Draft
from muster.proto.commands_pb2 import Submission
from muster.proto.common_pb2 import IdRequest
from muster.proto.jobs_pb2 import AddJobRequest, Job, JobReply
from muster.proto.runs_pb2 import Outcome
from muster.runs import CANCELLED
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.kinds import course_of


def add(state: Jobs, request: AddJobRequest, draft: Draft) -> JobReply:
    job = new_job(state, request.id, draft)
    job.state, job.payload = Job.RUNNING, request.payload
    require_room(job)
    draft.put(state.jobs, job)
    return JobReply(job=job)


def finish(state: Jobs, request: IdRequest, draft: Draft) -> JobReply:
    job = state.jobs.require(request.id)
    draft.caller.require_owner(job.user, f"job {job.id!r}")
    if job.id in state.progress:
        course_of(state, job.id, draft).halt(Outcome(cause=CANCELLED), f"{draft.caller.user} cancelled it")
    elif job.state != Job.FINISHED:
        mark_finished(state, job, draft)
    return JobReply(job=draft.get(state.jobs, job.id))


def get(state: Jobs, request: IdRequest, _draft: Draft) -> JobReply:
    return JobReply(job=state.jobs.require(request.id))


def forget_finished(state: Jobs, draft: Draft) -> None:
    for finished in state.finished_attempts, state.finished_submissions:
        finished.expire(draft)
    for id in state.finished_jobs.expire(draft):
        if draft.get(state.submissions, id):
            draft.remove(state.submissions, Submission(id=id))


def new_job(state: Jobs, id: str, draft: Draft) -> Job:
    if id in state.jobs:
        raise AlreadyExists(f"job {id!r} already exists", fix="Use another id, or leave it out to have one made.")
    return Job(id=id or draft.new_id(), user=draft.caller.user, added_ms=draft.now_ms)


def mark_finished(state: Jobs, job: Job, draft: Draft) -> None:
    """Finish a job that is not a command."""
    job.state, job.finished_ms = Job.FINISHED, draft.now_ms
    draft.put(state.jobs, job, "finished")
