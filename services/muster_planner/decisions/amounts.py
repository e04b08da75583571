"""Exact amounts, and their packing into one integer, so that a whole vector is added or compared in one operation.

Each resource and each GPU of a site has a lane of bits, topped by a guard bit. A ceiling is a capacity with every
guard set. Subtracting a load from it clears the guard of just those lanes that are overdrawn.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

GPU = "gpu"
# Amounts are counted in thousandths.
UNIT = 1000
# The lane of maintenance. No site has any capacity in it, so that nothing fits beside a load there.
CLOSED = ""
# By how many percent a site may be overbooked while room is made, tried in turn so that little has to move.
MARGINS = 10, 100

# Wide enough for the greatest amount times the greatest count, many times over.
_RESOURCE_BITS = 79
_DEVICE_BITS = 14
AMOUNT_MASK = (1 << _RESOURCE_BITS) - 1

# By name, without zeros.
Amounts = tuple[tuple[str, int], ...]
# A resource's name, or a GPU's id alone in a tuple.
Lane = str | tuple[str]


class Gpu(NamedTuple):
    id: str
    model: str
    memory_mb: int
    draining: bool


def exact(resources: Mapping[str, float]) -> Amounts:
    return tuple([(name, amount) for name in sorted(resources) if (amount := round(resources[name] * UNIT))])


def as_resources(amounts: Iterable[tuple[str, int]]) -> dict[str, float]:
    return {name: amount / UNIT for name, amount in amounts}


class Shape:
    """What a site offers, and where each part lies in its loads. Equal sites share one, through `shape_of`."""

    def __init__(self, lanes: tuple[Lane, ...], capacity: Amounts, gpus: tuple[Gpu, ...]) -> None:
        self.lanes = lanes
        self.capacity = dict(capacity)
        self.gpus = gpus
        self.shifts: dict[Lane, int] = {}
        self._guard_of: dict[Lane, int] = {}
        shift = 0
        for lane in lanes:
            self.shifts[lane] = shift
            shift += _RESOURCE_BITS if isinstance(lane, str) and lane != CLOSED else _DEVICE_BITS
            self._guard_of[lane] = 1 << shift
            shift += 1
        self.guards = sum(self._guard_of.values())
        self.device_bits = sum(1 << self.shifts[lane] for lane in lanes if isinstance(lane, tuple))
        self.ceiling = self.guards + self.pack(capacity, (gpu.id for gpu in gpus))
        # By margin. In any but 0, GPUs can be taken twice.
        self.ceilings = {0: self.ceiling} | {
            margin: self.ceiling + self.device_bits + self.pack((name, n * margin // 100) for name, n in capacity)
            for margin in MARGINS
        }

    def pack(self, amounts: Iterable[tuple[str, int]], devices: Iterable[str] = ()) -> int:
        load, shifts = 0, self.shifts
        for name, amount in amounts:
            load += amount << shifts[name]
        for id in devices:
            load += 1 << shifts[id,]
        return load

    def amount(self, load: int, lane: Lane) -> int:
        """Return one lane of a load, or of a ceiling that is not overdrawn."""
        return (load & (self._guard_of[lane] - 1)) >> self.shifts[lane]

    def holds(self, load: int) -> bool:
        return (self.ceiling - load) & self.guards == self.guards

    def excess(self, load: int) -> dict[Lane, int]:
        """Return by how much a load passes the capacity, in each lane where it does."""
        left = self.ceiling - load
        return {
            lane: self.amount(load, lane) - self.amount(self.ceiling, lane)
            for lane, guard in self._guard_of.items()
            if not left & guard
        }

    def relief(self, load: int, excess: dict[Lane, int]) -> float:
        """Return the share of an excess that would go with a load, from 0 to 1."""
        return sum([min(self.amount(load, lane), over) / over for lane, over in excess.items()]) / len(excess)


shape_of = lru_cache(maxsize=1024)(Shape)
