from muster.kit.retention import Retention
from muster.kit.service import Service
from muster_jobs import job_service
from muster_jobs.decisions.state import JobStore


def build(retention: Retention) -> Service[JobStore]:
    return job_service.build(JobStore(retention))
