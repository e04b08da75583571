"""What the job store knows."""

from muster_jobs.decisions.job_state import Jobs


class JobStore(Jobs):
    pass
