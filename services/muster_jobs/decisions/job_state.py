"""What the job store knows of jobs, and of the work that it runs on agents."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from muster.kit.indexes import Groups, Timetable
from muster.kit.known_users import KnownUsers
from muster.kit.membership import KnownNodes
from muster.kit.retention import DAY_MS, Finished, Retention
from muster.kit.state import Draft, State
from muster.proto.attempts_pb2 import Attempt
from muster.proto.claims_pb2 import Claim
from muster.proto.commands_pb2 import Progress, Submission
from muster.proto.jobs_pb2 import Job
from muster.proto.runs_pb2 import Run, Work
from muster.runs import warning_ms
from muster_jobs.decisions.running_jobs import RunningJobs
from muster_jobs.decisions.use_state import Uses

# How long a command that failed can be retried. Its environment is kept for no longer.
_RETRY_MS = 7 * DAY_MS

# (state, work, draft): brings a record in line with its work, in the same commit. It must not raise.
Listener = Callable[[Any, Work, Draft], None]


class Jobs(State):
    def __init__(self, retention: Retention) -> None:
        super().__init__()
        self.nodes = KnownNodes(self)
        self.known_users = KnownUsers(self)
        self.users = self.known_users.table
        self.claims = self.table("known_claims", Claim)
        self.claims_by_cause = Groups(self.claims, lambda claim: [claim.cause] if claim.cause else [])

        self.jobs = self.table("jobs", Job)
        self.finished_jobs = Finished(self.jobs, lambda job: job.finished_ms, retention)
        self.running_jobs = RunningJobs(self.jobs)
        self.job_warnings = Timetable(self.jobs, _warning_ms)

        self.submissions = self.table("submissions", Submission)
        briefly = replace(retention, finished_ms=min(retention.finished_ms, _RETRY_MS))
        self.finished_submissions = Finished(self.submissions, lambda submission: submission.finished_ms, briefly)
        self.progress = self.table("progress", Progress)
        self.awaiting = Groups(self.progress, lambda progress: progress.awaited)
        self.needing_snapshot = Groups(self.progress, lambda progress: filter(None, [progress.snapshot]))
        self.attempts = self.table("attempts", Attempt)
        self.finished_attempts = Finished(self.attempts, lambda attempt: attempt.finished_ms, retention)

        self.work = self.table("work", Work)
        # By the name of the table whose records the work is for.
        self.work_listeners: dict[str, Listener] = {}
        self.work_held_by = Groups(self.work, _holders)
        self.work_ends = Timetable(self.work, lambda work: 0 if work.stop_cause else work.end_ms)
        self.silent_work = Timetable(self.work, lambda work: work.lost_ms)
        self.runs = self.table("runs", Run)
        self.runs_on = Groups(self.runs, lambda run: [run.node_id])

        self.uses = Uses(self, self.users, self.claims, retention)


def _warning_ms(job: Job) -> int:
    is_due = job.state == Job.RUNNING and job.end_ms and not job.ending
    return warning_ms(job.started_ms, job.end_ms) if is_due else 0


def _holders(work: Work) -> list[tuple[str, int]]:
    return [(work.node_id, work.incarnation)] if work.state in (Work.PLACED, Work.RUNNING) else []
