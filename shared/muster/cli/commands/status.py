import sys
from collections import Counter
from collections.abc import Mapping
from typing import Any

from muster.cli.diagnosis import PROBLEM, diagnose
from muster.cli.output import Json, cluster_session, print_json, printable
from muster.cli.survey import Survey, take_survey
from muster.kit.clock import now_ms
from muster.proto.jobs_pb2 import Job
from muster.proto.nodes_pb2 import Node
from muster.proto.reservations_pb2 import Reservation


async def command(*, json: Json = False) -> None:
    """Show the cluster at a glance. Exits with 1 if `muster doctor` would find a problem.

    ```
    muster status
    ```
    """
    async with cluster_session() as cluster:
        survey = await take_survey(cluster)
    summary, findings = _summary(survey), diagnose(survey)
    problems = [finding.what for finding in findings if finding.level == PROBLEM]
    if json:
        print_json(summary | {"problems": problems})
    else:
        for name, value in summary.items():
            print(f"{name:9} {printable(_in_words(value))}")
        for problem in problems:
            print(f"problem   {printable(problem)}")
        if findings:
            print(f"`muster doctor` has advice on {len(findings)} thing{'s' * (len(findings) > 1)}.")
    sys.exit(int(bool(problems)))


def _summary(survey: Survey) -> dict[str, Any]:
    """What a silent service would have told is None."""
    living, now = [node for node in survey.nodes if node.state in (Node.ALIVE, Node.SUSPECT)], now_ms()
    held = (held for booking in survey.bookings for held in booking.allocations if held.start_ms <= now < held.end_ms)
    gpus = {
        "present": sum(device.kind == "gpu" for node in living for device in node.devices),
        "booked": sum(len(allocation.devices) for allocation in held),
        "busy": sum(bool(gpu.processes) for use in survey.node_uses for gpu in use.gpus),
    }
    up = survey.stats
    return {
        "cluster": survey.context.url,
        "user": survey.context.user,
        "services": Counter("up" if stats else "down" for stats in up.values()),
        "nodes": up["nodes"] and Counter(Node.State.Name(node.state).lower() for node in survey.nodes),
        "gpus": up["nodes"] and up["planner"] and up["jobs"] and (gpus if gpus["present"] else {}),
        "jobs": up["jobs"] and Counter(Job.State.Name(job.state).lower() for job in survey.jobs),
        "bookings": up["planner"] and Counter(Reservation.State.Name(it.state).lower() for it in survey.bookings),
    }


def _in_words(value: str | Mapping[str, int] | None) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{count} {name}" for name, count in value.items()) or "none"
    return value or "unknown"
