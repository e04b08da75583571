"""One look at a whole cluster, for `muster status` and `muster doctor`. What a silent service holds is left out."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from muster.client import Cluster
from muster.context import Context
from muster.errors import Unavailable
from muster.host import health
from muster.host.layout import SERVICES
from muster.kit.clock import now_ms
from muster.proto.jobs_pb2 import Job
from muster.proto.nodes_pb2 import Node
from muster.proto.notices_pb2 import Subscription
from muster.proto.reservations_pb2 import Reservation
from muster.proto.users_pb2 import User
from muster.proto.uses_pb2 import NodeUse


@dataclass
class Survey:
    context: Context
    # Each service's `$SRV.STATS`, or None if it is silent.
    stats: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    # By service: how far its clock is from ours, at least.
    skews_ms: dict[str, int] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    users: list[User] = field(default_factory=list)
    subscriptions: list[Subscription] = field(default_factory=list)
    # Those that have not finished or ended.
    jobs: list[Job] = field(default_factory=list)
    bookings: list[Reservation] = field(default_factory=list)
    node_uses: list[NodeUse] = field(default_factory=list)

    def gauges(self) -> dict[str, dict[str, int]]:
        """Return those of each service that answers."""
        answers = {service: stats["metadata"] for service, stats in self.stats.items() if stats}
        return {service: {name: int(value) for name, value in it.items()} for service, it in answers.items()}


async def take_survey(cluster: Cluster) -> Survey:
    survey = Survey(cluster.bus.context, dict.fromkeys(SERVICES))

    async def ask(service: str) -> None:
        asked_ms = now_ms()
        survey.stats[service] = stats = await health.ask(cluster.bus, "STATS", service)
        if stats:
            time_ms = int(stats["metadata"]["time_ms"])
            survey.skews_ms[service] = max(0, asked_ms - time_ms, time_ms - now_ms())

    async def gather(service: str, found: list[Any], collection: Any, **filters: Any) -> None:
        with suppress(Unavailable):
            if survey.stats[service]:
                found += [record async for record in collection.all(**filters)]

    await asyncio.gather(*map(ask, SERVICES))
    unfinished = Job.RUNNING, Job.WAITING, Job.STOPPING, Job.UNKNOWN
    await asyncio.gather(
        gather("nodes", survey.nodes, cluster.nodes),
        gather("nodes", survey.users, cluster.users),
        gather("nodes", survey.subscriptions, cluster.subscriptions),
        gather("jobs", survey.node_uses, cluster.node_uses),
        gather("planner", survey.bookings, cluster.reservations, start_ms=now_ms(), maintenance=False),
        *(gather("jobs", survey.jobs, cluster.jobs, state=state) for state in unfinished),
    )
    return survey
