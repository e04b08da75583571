"""What is wrong with a cluster, judged from a survey of it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import muster
from muster.cli.durations import show_duration
from muster.cli.survey import Survey
from muster.kit.limits import MIB
from muster.proto.jobs_pb2 import Job
from muster.proto.nodes_pb2 import Node
from muster.proto.reservations_pb2 import Reservation
from muster.runs import ISOLATION_LABEL

PROBLEM, WARNING = "problem", "warning"

_LOW_DISK_BYTES = 1024 * MIB
_LAG_MS = _SKEW_MS = 5000
_NAMED = 5
_WHILE_DOWN = {
    "nodes": "no node can join, and none is declared dead",
    "objects": "no object can be found",
    "jobs": "no job starts, and keys and leases are out of reach",
    "planner": "nothing can be booked or placed",
    "lrp": "no lost instance is replaced",
}


class Finding(NamedTuple):
    level: str
    what: str
    fix: str


def diagnose(survey: Survey) -> list[Finding]:
    """Return the problems, then the warnings."""
    found = [*_of_services(survey), *_of_nodes(survey), *_of_work(survey), *_of_users(survey)]
    return sorted(found, key=lambda finding: finding.level)


def _of_services(survey: Survey) -> Iterator[Finding]:
    for service, stats in survey.stats.items():
        if stats is None:
            fix = "Running work goes on. Look in its log: `muster up` prints it, as do compose and journalctl."
            yield Finding(PROBLEM, f"the {service} service does not answer, so {_WHILE_DOWN[service]}", fix)
    if other := {it["version"] for it in survey.stats.values() if it} - {muster.__version__}:
        yield Finding(
            WARNING,
            f"this is Muster {muster.__version__}, and the cluster has {_some(sorted(other))}",
            "Install the same version everywhere.",
        )
    if (skew_ms := max(survey.skews_ms.values(), default=0)) > _SKEW_MS:
        yield Finding(
            WARNING,
            f"this machine's clock is {show_duration(skew_ms // 1000 * 1000)} from the cluster's",
            "Turn on time synchronisation on both.",
        )
    gauges = survey.gauges()
    if short := [service for service in gauges if gauges[service]["disk_free_bytes"] < _LOW_DISK_BYTES]:
        yield Finding(
            PROBLEM,
            f"under 1 GiB of disk is free for {_some(short)}",
            "Make room: a service stops when it cannot write.",
        )
    for service in gauges:
        late = [
            name.partition(".")[2]
            for name, ms in gauges[service].items()
            if name.startswith("mirror_lag") and ms > _LAG_MS
        ]
        # If a service is down, that is the cause.
        if late and all(survey.stats.values()):
            yield Finding(
                WARNING,
                f"the {service} service is behind on {_some(late)}",
                "See whether its host is short of CPU or disk.",
            )


def _of_nodes(survey: Survey) -> Iterator[Finding]:
    working = [node for node in survey.nodes if node.runs_work and node.state == Node.ALIVE]
    if survey.stats["nodes"] and all(node.draining for node in working):
        yield Finding(
            WARNING,
            "no node can take work",
            "Add one with `muster node invite`, or end a drain with `muster node drain ID --undo`.",
        )
    for level, ids, what, fix in (
        (
            PROBLEM,
            [it.id for it in survey.nodes if it.state == Node.DEAD and it.runs_work],
            "dead nodes",
            "Start `muster agent` there; it rejoins by itself.",
        ),
        (
            WARNING,
            [it.id for it in survey.nodes if it.state == Node.SUSPECT],
            "nodes that have missed heartbeats",
            "Check their network and load.",
        ),
        (
            WARNING,
            [it.id for it in working if it.draining or any(gpu.draining for gpu in it.devices)],
            "nodes that are drained, or have a drained GPU",
            "`muster node drain ID --undo` ends that.",
        ),
        (
            WARNING,
            [it.id for it in working if it.labels.get(ISOLATION_LABEL) == "none"],
            "nodes that do not enforce CPU and memory limits",
            "Run their agents as root, or with a delegated cgroup.",
        ),
        (
            PROBLEM,
            [f"{use.id}:{gpu.id}" for use in survey.node_uses for gpu in use.gpus if gpu.fault],
            "GPUs whose driver reports a fault",
            "See `muster gpus`, and `muster node drain ID --device GPU`.",
        ),
        (
            WARNING,
            [
                f"{use.id}:{gpu.id}"
                for use in survey.node_uses
                for gpu in use.gpus
                if any(it.in_way_of for it in gpu.processes)
            ],
            "GPUs held by a process that is in their owner's way",
            "`muster gpus` names it.",
        ),
    ):
        if ids:
            yield Finding(level, f"{what}: {_some(ids)}", fix)


def _of_work(survey: Survey) -> Iterator[Finding]:
    if ids := [job.id for job in survey.jobs if job.state == Job.UNKNOWN]:
        yield Finding(
            PROBLEM, f"jobs on a silent node: {_some(ids)}", "They count as lost after 10 minutes, unless it returns."
        )
    if ids := [booking.id for booking in survey.bookings if booking.state == Reservation.DISPLACED]:
        yield Finding(
            WARNING,
            f"bookings that have lost their place: {_some(ids)}",
            "They return with the capacity. `muster booking move` finds another time.",
        )


def _of_users(survey: Survey) -> Iterator[Finding]:
    people = [user for user in survey.users if user.role in ("admin", "member") and not (user.revoked or user.builtin)]
    if ids := [user.id for user in people if not user.unix_account]:
        yield Finding(
            WARNING,
            f"users whose work cannot run, for want of a Unix account: {_some(ids)}",
            "An admin runs `muster user map NAME ACCOUNT`.",
        )
    if ids := sorted({it.user for it in survey.subscriptions if it.failures}):
        yield Finding(
            WARNING, f"users whose notices do not arrive: {_some(ids)}", "`muster notices list` tells each of them why."
        )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
