"""The job store: `job_service`, and the records that a distributed runtime is built on."""

from dataclasses import replace
from functools import partial

from muster.kit.retention import Retention
from muster.kit.service import Chore, Decision, Service, View
from muster.kit.state import Draft
from muster_jobs import graph_service, job_service
from muster_jobs.decisions import (
    actor_life,
    actors,
    checkpoints,
    keys,
    leases,
    namespaces,
    reports,
    task_leases,
    tasks,
    workers,
)
from muster_jobs.decisions.running_jobs import AheadOfSweep
from muster_jobs.decisions.state import JobStore
from muster_jobs.lease_lines import LeaseLines

DECISIONS: dict[str, Decision[JobStore]] = {
    "namespaces.share": namespaces.share,
    "namespaces.unshare": namespaces.unshare,
    "namespaces.get": namespaces.get,
    "leases.renew": leases.renew,
    "leases.release": leases.release,
    "leases.get": leases.get,
    "keys.put": keys.put,
    "keys.get": keys.get,
    "keys.delete": keys.delete,
    "keys.commit": keys.commit,
    "tasks.add": tasks.add,
    "tasks.finish": tasks.finish,
    "tasks.reconstruct": tasks.reconstruct,
    "tasks.get": tasks.get,
    "tasks.delete": tasks.delete,
    "task_leases.add": task_leases.add,
    "task_leases.get": task_leases.get,
    "actors.register": actors.register,
    "actors.create": actors.create,
    "actors.update": actors.update,
    "actors.kill": actors.kill,
    "actors.get": actors.get,
    "checkpoints.add": checkpoints.add,
    "checkpoints.add_part": checkpoints.add_part,
    "checkpoints.get": checkpoints.get,
    "checkpoints.delete": checkpoints.delete,
    "workers.register": workers.register,
    "workers.fail": workers.fail,
    "workers.unregister": workers.unregister,
    "workers.get": workers.get,
    "errors.report": reports.report_error,
    "profiles.add": reports.add_profile,
}
CHORES: list[Chore[JobStore]] = [
    leases.expire,
    leases.sweep_ended_nodes,
    tasks.sweep_ended_nodes,
    tasks.sweep_finished_jobs,
    task_leases.expire,
    actor_life.sweep_ended_nodes,
    actor_life.sweep_finished_jobs,
    actor_life.start_due_processes,
    checkpoints.forget_dead_actors,
    checkpoints.drop_abandoned_uploads,
    workers.sweep_ended_nodes,
    JobStore.forget_old,
]


def build(retention: Retention) -> Service[JobStore]:
    state = JobStore(retention)
    jobs, lines = graph_service.added_to(job_service.build(state)), LeaseLines(state)
    state.work_listeners[state.actors.name] = actor_life.follow_work

    def on_start(state: JobStore, draft: Draft) -> None:
        if jobs.on_start:
            jobs.on_start(state, draft)
        state.lease_ttls.resume(draft)
        state.task_lease_ttls.resume(draft)

    def on_restore(state: JobStore, draft: Draft) -> None:
        leases.end_all(state, draft)
        task_leases.end_all(state, draft)

    return replace(
        jobs,
        decisions={**jobs.decisions, **DECISIONS},
        relays={**jobs.relays, "leases.acquire": lines.acquire, "leases.withdraw": lines.withdraw},
        views={**jobs.views, **_views(state)},
        chores=[*jobs.chores, *CHORES],
        on_start=on_start,
        on_restore=on_restore,
    )


def _views(state: JobStore) -> dict[str, View]:
    return {
        "leases": namespaces.InNamespace(state.namespaces),
        "keys": namespaces.InNamespace(state.namespaces),
        "tasks": AheadOfSweep(partial(tasks.foresee, state)),
        "task_leases": AheadOfSweep(partial(task_leases.foresee, state)),
        "actors": AheadOfSweep(partial(actor_life.foresee, state)),
        "errors": reports.ErrorsForCaller(),
    }
