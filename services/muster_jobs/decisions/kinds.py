from muster.kit.state import Draft
from muster_jobs.decisions.courses import Course
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.ranks import Ranks
from muster_jobs.decisions.sweeps import Sweep


def course_of(state: Jobs, job_id: str, draft: Draft) -> Course:
    """Return an unfinished command, as the draft would leave it."""
    job, progress = draft.get(state.jobs, job_id), draft.get(state.progress, job_id)
    assert job
    assert progress
    return (Sweep if job.tally.total else Ranks)(state, job, progress, draft)
