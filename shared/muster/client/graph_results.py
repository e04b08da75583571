"""Reads a graph's large result from whichever node still holds it."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from muster.client import Cluster
from muster.errors import Busy, NotFound, Unavailable
from muster.proto.steps_pb2 import StepResult
from muster.reader import FileReader
from muster.reader.bus import BusSource

T = TypeVar("T")

# A node that does not answer is soon either back or dead, and only the directory can tell which.
_PATIENCE_S = 3
_PAUSE_S = 0.2


async def read_result(cluster: Cluster, graph_id: str, result: StepResult, use: Callable[[FileReader], T]) -> T:
    """Return what `use` makes of it, in a thread, starting again after an outage. `NotFound` says that it is lost."""
    cluster, without = cluster.with_timeout(_PATIENCE_S), set[str]()
    turn = 0

    def read(source: BusSource) -> T:
        with FileReader(source, read_all_hint=True) as reader:
            return use(reader)

    while True:
        try:
            locations = (await cluster.objects.get(ids=[result.object_id])).objects[0].locations
            if not (holders := [place.node_id for place in locations if place.node_id not in without]):
                break
            node_id = holders[turn % len(holders)]
            ranges = partial(cluster.graphs.read_result, id=graph_id, number=result.number, node_id=node_id)
            return await asyncio.to_thread(read, BusSource(f"object {result.object_id}", ranges))
        except NotFound:
            without.add(node_id)
        except (Busy, Unavailable):
            if cluster.bus.is_closed:
                raise
            turn += 1
            await asyncio.sleep(_PAUSE_S)
    raise NotFound(f"object {result.object_id!r} is on no node", fix="Retry its run, to have it rebuilt.")
