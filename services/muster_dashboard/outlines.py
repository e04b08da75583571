"""Bookings cut down to what the calendar draws: a fifth of their JSON, which the planner then need not write."""

import asyncio
from functools import partial
from typing import Any

import orjson

from muster.client import Cluster
from muster.proto.reservations_pb2 import Allocation, Reservation

CALL = "reservations.outline"

_STATES = {number: name for name, number in Reservation.State.items()}


async def outline(cluster: Cluster, start_ms: Any, end_ms: Any) -> bytes:
    """Return the bookings that touch a time as pages of rows, for bookings.js, and the revision to watch from."""
    ask = partial(cluster.reservations.list, start_ms=start_ms, end_ms=end_ms)
    pages, page = [], await ask()
    while token := page.next_page_token:
        # The planner makes the next page while we cut this one down.
        following = asyncio.ensure_future(ask(page_token=token))
        await asyncio.sleep(0)
        cluster.bus.send_now()
        pages.append(_rows(page))
        page = await following
    return orjson.dumps({"pages": [*pages, _rows(page)], "revision": page.revision})


def _rows(page: Any) -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps([_row(booking) for booking in page.reservations[:]]))


def _row(it: Reservation) -> Any:
    held, lost = [_part(each) for each in it.allocations[:]], [_part(each) for each in it.lost_allocations[:]]
    # A bar on GPUs shows its size by its height; any other needs words.
    is_on_gpus = not lost and all(part[3] for part in held)
    stages = [None] * len(it.stages) if is_on_gpus else [dict(stage.resources) for stage in it.stages]
    repeats = it.HasField("repeat")
    return it.id, it.plan, it.user, it.name, _STATES[it.state], it.maintenance, repeats, stages, held, lost


def _part(it: Allocation) -> Any:
    resources = dict(it.resources) if not (devices := it.devices[:]) else None
    return it.start_ms, it.end_ms, it.node_id, devices, it.count, it.stage, it.occurrence, resources
