"""What the job store knows of jobs, and of the work that it runs on agents."""

from muster.kit.membership import KnownNodes
from muster.kit.retention import Finished, Retention
from muster.kit.state import State
from muster.proto.jobs_pb2 import Job


class Jobs(State):
    def __init__(self, retention: Retention) -> None:
        super().__init__()
        self.nodes = KnownNodes(self)
        self.jobs = self.table("jobs", Job)
        self.finished_jobs = Finished(self.jobs, lambda job: job.finished_ms, retention)
