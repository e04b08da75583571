"""Jobs being added, finished and forgotten."""

from muster.errors import AlreadyExists
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.jobs_pb2 import AddJobRequest, Job, JobReply
from muster_jobs.decisions.job_state import Jobs


def add(state: Jobs, request: AddJobRequest, draft: Draft) -> JobReply:
    id = request.id or draft.new_id()
    if id in state.jobs:
        raise AlreadyExists(f"job {id!r} already exists", fix="Use another id, or leave it out to have one made.")
    job = Job(id=id, user=draft.caller.user, state=Job.RUNNING, added_ms=draft.now_ms, payload=request.payload)
    draft.put(state.jobs, job)
    return JobReply(job=job)


def finish(state: Jobs, request: IdRequest, draft: Draft) -> JobReply:
    job = state.jobs.require(request.id)
    draft.caller.require_owner(job.user, f"job {job.id!r}")
    if job.state != Job.FINISHED:
        job.state, job.finished_ms = Job.FINISHED, draft.now_ms
        draft.put(state.jobs, job, "finished")
    return JobReply(job=job)


def get(state: Jobs, request: IdRequest, _draft: Draft) -> JobReply:
    return JobReply(job=state.jobs.require(request.id))


def forget_finished(state: Jobs, draft: Draft) -> None:
    state.finished_jobs.expire(draft)
