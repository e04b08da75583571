"""What a stage asks for, and what that comes to on one kind of site."""

import re
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache

from muster.proto.reservations_pb2 import Stage
from muster_planner.decisions.amounts import AMOUNT_MASK, GPU, UNIT, Amounts, Gpu, Shape, exact


@dataclass(eq=False, slots=True)
class Need:
    """A stage in exact numbers. It never changes, and equal stages share one."""

    # Of one container.
    amounts: Amounts
    duration: int
    gang: int = 1
    gangs: int = 1
    labels: tuple[tuple[str, str], ...] = ()
    node_ids: frozenset[str] = frozenset()
    distinct_nodes: bool = False
    device_models: tuple[str, ...] = ()
    device_memory_mb: int = 0
    device_ids: frozenset[str] = frozenset()
    avoided_node_ids: frozenset[str] = frozenset()
    # It takes or leaves the CPUs that go with GPUs.
    shares: bool = False
    gpus: int = field(init=False)
    chooses_nodes: bool = field(init=False)
    chooses_devices: bool = field(init=False)
    # A measure of its size: its first resource, times its containers and its duration.
    work: int = field(init=False)

    def __post_init__(self) -> None:
        self.gpus = self.amount(GPU) // UNIT
        self.chooses_nodes = bool(self.labels or self.node_ids or self.avoided_node_ids or self.distinct_nodes)
        self.chooses_devices = bool(self.device_models or self.device_memory_mb or self.device_ids)
        self.work = self.amounts[0][1] * self.gang * self.gangs * self.duration if self.amounts else 0

    def amount(self, resource: str) -> int:
        return dict(self.amounts).get(resource, 0)

    def accepts(self, gpu: Gpu) -> bool:
        return (
            gpu.memory_mb >= self.device_memory_mb
            and (not self.device_ids or gpu.id in self.device_ids)
            and (not self.device_models or self.accepts_model(gpu.model))
        )

    def accepts_model(self, model: str) -> bool:
        return any(_words(wanted) in _words(model) for wanted in self.device_models)


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])


def need_of(stage: Stage) -> Need:
    """Return the need of a stage whose defaults are filled in."""
    encoded = stage.SerializeToString(deterministic=True)
    return _shared_need(encoded) if len(encoded) < 1024 else _read_need(encoded)


def _read_need(encoded: bytes) -> Need:
    stage = Stage.FromString(encoded)
    return Need(
        exact(stage.resources),
        stage.duration_ms,
        stage.gang,
        stage.count // stage.gang,
        tuple(stage.labels.items()),
        frozenset(stage.node_ids),
        stage.distinct_nodes,
        tuple(stage.device_models),
        stage.device_memory_mb,
        frozenset(stage.device_ids),
    )


_shared_need = lru_cache(maxsize=1024)(_read_need)


class Fit:
    """One container of a need, on sites of one shape."""

    __slots__ = "counted", "devices", "gpus", "guards", "lanes", "load", "most", "shape", "usable"

    def __init__(self, need: Need, shape: Shape) -> None:
        self.shape = shape
        self.guards = shape.guards
        # How many containers the empty site takes.
        self.most = min([shape.capacity.get(name, 0) // amount for name, amount in need.amounts], default=0)
        sizes = need.amounts if self.most else ()
        self.load = shape.pack(sizes)
        # Of each resource, the scarcest first: its lane's shift, the container's amount and the site's.
        self.lanes = [(shape.shifts[name], amount, shape.capacity[name]) for name, amount in sizes]
        self.lanes.sort(key=lambda lane: lane[2] / lane[1])
        # A site that lists no devices has its GPUs as a plain count.
        self.gpus = need.gpus if shape.gpus or need.chooses_devices else 0
        self.devices = {
            gpu.id: 1 << shape.shifts[gpu.id,]
            for gpu in shape.gpus
            if self.gpus and not gpu.draining and need.accepts(gpu)
        }
        self.usable = sum(self.devices.values())
        # The same, with its GPUs counted but not told apart.
        self.counted = self
        if self.gpus:
            self.most = min(self.most, len(self.devices) // self.gpus)
            self.counted = copy(self)
            self.counted.gpus = 0

    def count_in(self, left: int) -> int:
        """Return how many containers' resources fit in what is left of a ceiling that is not overdrawn."""
        return min([(left >> shift & AMOUNT_MASK) // size for shift, size, _ in self.lanes])

    def load_of(self, count: int, devices: tuple[str, ...]) -> int:
        return count * self.load + (sum([self.devices[id] for id in devices]) if devices else 0)

    def pick(self, count: int, free: int, shunned: int = 0) -> tuple[str, ...]:
        """Return the GPUs for so many containers from the free ones: in order, but the shunned last."""
        if not self.gpus:
            return ()
        devices = self.devices
        ranked = sorted((id for id in devices if devices[id] & free), key=lambda id: bool(devices[id] & shunned))
        chosen = set(ranked[: count * self.gpus])
        return tuple(id for id in devices if id in chosen)


fit_of = lru_cache(maxsize=4096)(Fit)
