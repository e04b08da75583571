import asyncio
from collections.abc import Iterator
from typing import Any

from muster.cli.output import Json, cluster_session, print_json, print_table
from muster.kit.clock import now_ms
from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from muster.proto.reservations_pb2 import Reservation
from muster.proto.uses_pb2 import GpuProcess, GpuUse, NodeUse

_HEADINGS = "node", "gpu", "model", "busy", "memory", "booked by", "held by", "processes"


async def command(*, node: str = "", json: Json = False) -> None:
    """Show who has booked each GPU, whose work holds it, and what is running on it, also outside Muster.

    ```
    muster gpus
    muster gpus --node gpu-1 --json
    ```

    Args:
        node: Only this node's.
    """
    now = now_ms()
    async with cluster_session() as cluster:
        nodes, uses, claims = await asyncio.gather(
            cluster.nodes.snapshot(prefix=node), cluster.node_uses.snapshot(prefix=node), cluster.claims.snapshot()
        )
        bookings = [booking async for booking in cluster.reservations.all(start_ms=now, end_ms=now + 1)]
    booked = {
        (held.node_id, id): booking
        for booking in bookings
        for held in booking.allocations
        if held.start_ms <= now < held.end_ms
        for id in held.devices
    }
    held = {(claim.node_id, id): claim for claim in claims.records.values() for id in claim.devices}
    chosen = (one for id, one in sorted(nodes.records.items()) if node in ("", id) and one.state != Node.LEFT)
    gpus = [gpu for one in chosen for gpu in _gpus_of(one, uses.records.get(one.id, NodeUse()), booked, held)]
    if json:
        print_json(gpus)
    else:
        print_table(_HEADINGS, map(_row, gpus))


def _gpus_of(
    node: Node, use: NodeUse, booked: dict[tuple[str, str], Reservation], held: dict[tuple[str, str], Claim]
) -> Iterator[dict[str, Any]]:
    seen = {gpu.id: gpu for gpu in use.gpus}
    for device in node.devices:
        booking, claim = booked.get((node.id, device.id), Reservation()), held.get((node.id, device.id), Claim())
        if device.kind == "gpu":
            yield {
                "node_id": node.id,
                "node_state": Node.State.Name(node.state),
                "device": device,
                "booking": booking.id,
                "booked_by": "maintenance" if booking.maintenance else booking.user,
                "held_by": claim.user,
                "borrowed": claim.borrowing,
                "use": seen.get(device.id),
            }


def _row(gpu: dict[str, Any]) -> list[str]:
    device, use = (
        gpu["device"],
        gpu["use"] or GpuUse(fault=f"unknown: the node is {gpu['node_state']}, or has no agent"),
    )
    return [
        gpu["node_id"],
        device.id + " (draining)" * device.draining,
        device.model,
        f"{use.utilization}%" if use.HasField("utilization") else "",
        f"{use.memory_used_mb / 1024:.1f}/{device.memory_mb / 1024:.0f} GiB"
        if device.memory_mb and not use.fault
        else "",
        gpu["booking"] and f"{gpu['booked_by']} ({gpu['booking']})",
        gpu["held_by"] + " (borrowed)" * gpu["borrowed"],
        use.fault or "; ".join(map(_process, use.processes)),
    ]


def _process(process: GpuProcess) -> str:
    origin = f"job {process.job_id}" if process.job_id else "in Muster" if process.tree_id else "outside Muster"
    warning = f", in the way of {process.in_way_of}" if process.in_way_of else ""
    return f"{process.user or process.account or 'unknown'} pid {process.pid} ({origin}{warning})"
