"""Commands: the jobs that Muster itself runs."""

from muster.kit.state import Draft
from muster.proto.claims_pb2 import ClaimRequest
from muster.proto.jobs_pb2 import Job, JobReply, SubmitJobRequest
from muster.proto.runs_pb2 import Process, Work
from muster_jobs.decisions import jobs, work
from muster_jobs.decisions.job_state import Jobs

# A switch's reboot must not cost a three-day run.
PATIENCE_MS = 10 * 60 * 1000


def submit(state: Jobs, request: SubmitJobRequest, draft: Draft) -> JobReply:
    job = jobs.new_job(state, request.id, draft)
    work.check(state, job.user, request.command, draft)
    job.state, job.booking = Job.WAITING, request.booking
    job.resources.update(request.resources)
    if not (job.booking or job.resources.get("gpu")):
        job.resources.setdefault("cpu", 1)
    job.command.CopyFrom(Process(argv=request.command.argv, directory=request.command.directory))

    process = Process()
    process.CopyFrom(request.command)
    # An id can be any text, and a variable cannot.
    process.environment["MUSTER_JOB_ID"] = job.id.replace("\0", "")
    claim = ClaimRequest(user=job.user, booking=job.booking, resources=job.resources, duration_ms=request.duration_ms)
    job.work_id = work.start(state, state.jobs, job.id, process, claim, draft, patience_ms=PATIENCE_MS)
    draft.put(state.jobs, job)
    return JobReply(job=job)


def follow_work(state: Jobs, its_work: Work, draft: Draft) -> None:
    job = draft.get(state.jobs, its_work.record_id)
    assert job, "a job is kept until its work has ended"
    job.reason, job.node_id, job.end_ms, job.pid = its_work.reason, its_work.node_id, its_work.end_ms, its_work.pid
    job.devices[:] = its_work.devices
    if job.pid and not job.started_ms:
        job.started_ms = draft.now_ms
    if its_work.state == Work.ENDED:
        job.outcome.CopyFrom(its_work.outcome)
        jobs.mark_finished(state, job, draft)
    else:
        job.state = _state_of(its_work)
        draft.put(state.jobs, job)


def _state_of(its_work: Work) -> Job.State:
    if its_work.state == Work.SILENT:
        return Job.UNKNOWN
    if its_work.stop_cause:
        return Job.STOPPING
    return Job.RUNNING if its_work.state == Work.RUNNING else Job.WAITING
