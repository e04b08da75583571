"""The job store: `job_service`, and the records that a distributed runtime is built on."""

from dataclasses import replace

from muster.kit.retention import Retention
from muster.kit.service import Decision, Service
from muster.kit.state import Draft
from muster_jobs import job_service
from muster_jobs.decisions import keys, leases, namespaces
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
}
CHORES = [leases.expire, leases.sweep_ended_nodes]


def build(retention: Retention) -> Service[JobStore]:
    state = JobStore(retention)
    jobs, lines, in_namespace = job_service.build(state), LeaseLines(state), namespaces.InNamespace(state.namespaces)

    def on_start(state: JobStore, draft: Draft) -> None:
        if jobs.on_start:
            jobs.on_start(state, draft)
        state.lease_ttls.resume(draft)

    return replace(
        jobs,
        decisions={**jobs.decisions, **DECISIONS},
        relays={**jobs.relays, "leases.acquire": lines.acquire, "leases.withdraw": lines.withdraw},
        views={**jobs.views, "leases": in_namespace, "keys": in_namespace},
        chores=[*jobs.chores, *CHORES],
        on_start=on_start,
    )
