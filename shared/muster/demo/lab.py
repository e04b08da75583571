"""A made-up lab: 40 simulated GPUs, six members and a week of their bookings."""

import asyncio
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from muster.client import Cluster
from muster.errors import Busy, Unavailable
from muster.host import accounts
from muster.proto.reservations_pb2 import Reservation

MODELS = {
    "sim-a100-1": "Simulated A100",
    "sim-a100-2": "Simulated A100",
    "sim-h100-1": "Simulated H100",
    "sim-h100-2": "Simulated H100",
    "sim-l40s-1": "Simulated L40S",
}
GPUS = 8
GPU_MEMORY_MB = 48 * 1024
BOOKINGS_PER_NODE = 40
# Each member's team, and what they call their bookings.
MEMBERS = {
    "ada": ("vision", ["segmentation", "ViT ablation", "depth model"]),
    "grace": ("language", ["pretraining", "fine-tuning", "tokenizer sweep"]),
    "alan": ("language", ["evaluation", "reward model"]),
    "emmy": ("physics", ["lattice run", "turbulence"]),
    "linus": ("vision", ["diffusion", "distillation"]),
    "rosalind": ("biology", ["protein folding", "docking"]),
}

_MARK = {"simulated": "true"}
_HOUR_MS = 3_600_000
_REPORT_S = 5
_CLOSED_NODE, _CLOSED_FROM_HOUR, _CLOSED_HOURS = "sim-a100-2", 40, 6


async def furnish(cluster: Cluster, contexts: Path) -> None:
    """Add the lab to an empty cluster, and write its members' contexts into a folder."""
    for name, (team, _) in MEMBERS.items():
        password, password_hash = accounts.new_password()
        await cluster.users.add(name=name, team=team, unix_account=_account(name), password_hash=password_hash)
        replace(cluster.bus.context, user=name, password=password).write(contexts / f"{name}.json")
    for id, model in MODELS.items():
        devices = [{"id": str(it), "kind": "gpu", "model": model, "memory_mb": GPU_MEMORY_MB} for it in range(GPUS)]
        resources = {"gpu": GPUS, "cpu": 64, "memory_mb": 512 * 1024}
        await cluster.nodes.register(id=id, resources=resources, devices=devices, labels=_MARK, ttl_ms=24 * _HOUR_MS)
    hour_ms = time.time_ns() // 10**6 // _HOUR_MS * _HOUR_MS
    dice = random.Random(7)
    await asyncio.gather(*(cluster.reservations.submit(**it) for id in MODELS for it in _bookings(id, hour_ms, dice)))
    await cluster.reservations.maintain(
        node_ids=[_CLOSED_NODE],
        start_ms=hour_ms + _CLOSED_FROM_HOUR * _HOUR_MS,
        duration_ms=_CLOSED_HOURS * _HOUR_MS,
        name="driver update",
    )


async def pretend_to_compute(cluster: Cluster) -> None:
    """Keep the simulated nodes alive, and report most booked GPUs as busy."""
    nodes = [node async for node in cluster.nodes.all(labels=_MARK)]
    while True:
        with suppress(Busy, Unavailable):
            now_ms = time.time_ns() // 10**6
            bookings = [it async for it in cluster.reservations.all(start_ms=now_ms, end_ms=now_ms + 1)]
            for node in nodes:
                await cluster.nodes.heartbeat(id=node.id, incarnation=node.incarnation)
                gpus = list(_readings(node.id, bookings, now_ms))
                await cluster.node_uses.report(id=node.id, incarnation=node.incarnation, gpus=gpus)
        await asyncio.sleep(_REPORT_S)


def _readings(node_id: str, bookings: list[Reservation], now_ms: int) -> Iterator[dict[str, Any]]:
    for booking in bookings:
        dice = random.Random(booking.id)
        if booking.user not in MEMBERS or dice.random() < 0.2:
            continue
        process = {"pid": dice.randrange(1000, 30_000), "account": _account(booking.user)}
        memory_mb, load = dice.randrange(GPU_MEMORY_MB), dice.randrange(40, 90)
        for held in booking.allocations:
            if held.node_id == node_id and held.start_ms <= now_ms < held.end_ms:
                for id in held.devices:
                    busy = load + random.randrange(10)
                    yield {"id": id, "utilization": busy, "memory_used_mb": memory_mb, "processes": [process]}


def _account(member: str) -> str:
    """Return a Unix account that no real machine has."""
    return f"simulated-{member}"


def _bookings(node_id: str, hour_ms: int, dice: random.Random) -> Iterator[dict[str, Any]]:
    """Yield requests that fill a node's GPUs from this hour on, and leave gaps."""
    free_from = [0] * GPUS
    for _ in range(BOOKINGS_PER_NODE):
        size = dice.choice([1, 1, 2, 2, 2, 4, 4])
        first = free_from.index(min(free_from)) // size * size
        start = max(free_from[first : first + size]) + dice.choice([0, 0, 0, 1, 2, 5])
        hours = dice.choice([4, 6, 8, 10, 12, 16, 20])
        if node_id == _CLOSED_NODE and _CLOSED_FROM_HOUR - hours < start < _CLOSED_FROM_HOUR + _CLOSED_HOURS:
            start = _CLOSED_FROM_HOUR + _CLOSED_HOURS
        free_from[first : first + size] = [start + hours] * size
        user = dice.choice(list(MEMBERS))
        # What starts now is shorter by two hours, so that it ends in time however late in this hour it is booked.
        duration_ms = (hours if start else hours - 2) * _HOUR_MS
        devices = [str(index) for index in range(first, first + size)]
        stage = {"resources": {"gpu": size}, "duration_ms": duration_ms, "node_ids": [node_id], "device_ids": devices}
        name = dice.choice(MEMBERS[user][1])
        yield {"user": user, "name": name, "arrival_ms": hour_ms + start * _HOUR_MS, "slack_ms": 0, "stages": [stage]}
