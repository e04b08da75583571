"""What the job store knows of jobs, and of the work that it runs on agents."""

from collections.abc import Callable
from typing import Any

from muster.kit.indexes import Groups, Timetable
from muster.kit.membership import KnownNodes
from muster.kit.retention import Finished, Retention
from muster.kit.state import Draft, State
from muster.proto.claims_pb2 import Claim
from muster.proto.jobs_pb2 import Job
from muster.proto.runs_pb2 import Run, Work
from muster.proto.users_pb2 import User

# (state, work, draft): brings a record in line with its work, in the same commit. It must not raise.
Listener = Callable[[Any, Work, Draft], None]


class Jobs(State):
    def __init__(self, retention: Retention) -> None:
        super().__init__()
        self.nodes = KnownNodes(self)
        self.users = self.table("known_users", User)
        self.builtin_users = Groups(self.users, lambda user: [user.role] if user.builtin else [])
        self.claims = self.table("known_claims", Claim)

        self.jobs = self.table("jobs", Job)
        self.finished_jobs = Finished(self.jobs, lambda job: job.finished_ms, retention)

        self.work = self.table("work", Work)
        # By the name of the table whose records the work is for.
        self.work_listeners: dict[str, Listener] = {}
        self.work_held_by = Groups(self.work, _holders)
        self.work_ends = Timetable(self.work, lambda work: 0 if work.stop_cause else work.end_ms)
        self.silent_work = Timetable(self.work, lambda work: work.lost_ms)
        self.runs = self.table("runs", Run)
        self.runs_on = Groups(self.runs, lambda run: [run.node_id])


def _holders(work: Work) -> list[tuple[str, int]]:
    return [(work.node_id, work.incarnation)] if work.state in (Work.PLACED, Work.RUNNING) else []
