"""Asks the parts of a cluster whether they answer."""

from contextlib import suppress
from typing import Any

import orjson

from muster.client import Cluster
from muster.errors import NotFound, Unavailable
from muster.kit.bus import Bus
from muster.proto.nodes_pb2 import Node

_TIMEOUT_S = 2


async def ask(bus: Bus, verb: str, service: str) -> dict[str, Any] | None:
    """Return a service's answer to `PING`, `INFO` or `STATS`, if it gives one."""
    with suppress(Unavailable):
        _headers, answer = await bus.ask(f"$SRV.{verb}.muster-{service}".encode(), timeout_s=_TIMEOUT_S)
        return dict(orjson.loads(answer))
    return None


async def is_alive(cluster: Cluster, node_id: str) -> bool:
    """Return whether the registry hears a node's heartbeats."""
    with suppress(NotFound, Unavailable):
        return (await cluster.with_timeout(0).nodes.get(id=node_id)).node.state == Node.ALIVE
    return False
