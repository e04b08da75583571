"""A made-up lab: 40 simulated GPUs, six members and a week of their bookings."""

import asyncio
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from muster.client import Cluster
from muster.host import accounts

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

_HOUR_MS = 3_600_000
_CLOSED_NODE, _CLOSED_FROM_HOUR, _CLOSED_HOURS = "sim-a100-2", 40, 6


async def furnish(cluster: Cluster, contexts: Path) -> None:
    """Add the lab to an empty cluster, and write its members' contexts into a folder."""
    for name, (team, _) in MEMBERS.items():
        password, password_hash = accounts.new_password()
        await cluster.users.add(name=name, team=team, password_hash=password_hash)
        replace(cluster.bus.context, user=name, password=password).write(contexts / f"{name}.json")
    for id, model in MODELS.items():
        devices = [{"id": str(it), "kind": "gpu", "model": model, "memory_mb": GPU_MEMORY_MB} for it in range(GPUS)]
        resources = {"gpu": GPUS, "cpu": 64, "memory_mb": 512 * 1024}
        await cluster.nodes.register(
            id=id, resources=resources, devices=devices, labels={"simulated": "true"}, ttl_ms=24 * _HOUR_MS
        )
    hour_ms = time.time_ns() // 10**6 // _HOUR_MS * _HOUR_MS
    dice = random.Random(7)
    await asyncio.gather(*(cluster.reservations.submit(**it) for id in MODELS for it in _bookings(id, hour_ms, dice)))
    await cluster.reservations.maintain(
        node_ids=[_CLOSED_NODE],
        start_ms=hour_ms + _CLOSED_FROM_HOUR * _HOUR_MS,
        duration_ms=_CLOSED_HOURS * _HOUR_MS,
        name="driver update",
    )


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
