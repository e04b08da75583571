"""The part of the job store that keeps jobs and runs work on agents."""

from typing import TypeVar

from muster.kit.service import Mirror, Service
from muster_jobs.decisions import jobs
from muster_jobs.decisions.job_state import Jobs

S = TypeVar("S", bound=Jobs)


def build(state: S) -> Service[S]:
    return Service(
        name="jobs",
        state=state,
        decisions={"jobs.add": jobs.add, "jobs.finish": jobs.finish, "jobs.get": jobs.get},
        mirrors=[Mirror("nodes", state.nodes.table)],
        chores=[jobs.forget_finished],
    )
