"""The part of the job store that keeps jobs and runs work on agents."""

from typing import TypeVar

from muster.kit.service import Mirror, Service
from muster_jobs import claiming, output
from muster_jobs.decisions import commands, jobs, runs
from muster_jobs.decisions.job_state import Jobs

S = TypeVar("S", bound=Jobs)


def build(state: S) -> Service[S]:
    state.work_listeners[state.jobs.name] = commands.follow_work
    return Service(
        name="jobs",
        state=state,
        decisions={
            "jobs.add": jobs.add,
            "jobs.submit": commands.submit,
            "jobs.finish": jobs.finish,
            "jobs.get": jobs.get,
            "runs.report": runs.report,
        },
        relays={"jobs.read_output": output.read},
        mirrors=[Mirror("nodes", state.nodes.table), Mirror("users", state.users)],
        chores=[jobs.forget_finished, runs.stop_overdue, runs.follow_nodes, runs.forget_runs_of_forgotten_nodes],
        tasks=[claiming.follow_claims, claiming.request_and_release],
    )
