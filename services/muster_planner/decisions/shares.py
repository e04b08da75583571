"""The CPUs and memory that go with a node's GPUs, for work that does not say how much it needs."""

from dataclasses import replace

from muster_planner.decisions import records
from muster_planner.decisions.amounts import GPU, UNIT
from muster_planner.decisions.granter import Granter
from muster_planner.decisions.holds import Hold
from muster_planner.decisions.needs import Need
from muster_planner.decisions.sites import Site

_CPU = "cpu"
_SHARED = _CPU, "memory_mb"


def spares_gpus(site: Site, need: Need, busy: int) -> bool:
    """Return whether a need leaves a CPU for each free GPU, up to half of all. An idle node takes any."""
    shape, capacity = site.shape, site.shape.capacity
    if need.gpus or not (busy and GPU in capacity and need.amount(_CPU)):
        return True
    kept = min(capacity[GPU] - shape.amount(busy, GPU), capacity[_CPU] // 2)
    return kept <= 0 or shape.amount(busy, _CPU) + need.amount(_CPU) + kept <= capacity[_CPU]


def top_up(granter: Granter, holds: list[Hold]) -> list[Hold]:
    """Return holds that are about to start, each with its GPUs' share as far as its node and its quotas allow."""
    mark, grown = granter.mark(), []
    for hold in holds:
        for name in _SHARED if hold.need.gpus else ():
            if not hold.need.amount(name) and (amount := _share(granter, hold, name)):
                booking = replace(
                    hold.booking, needs=[records.plain_need(tuple(sorted([*hold.amounts, (name, amount)])))]
                )
                hold = replace(hold, booking=booking, load=hold.load + hold.site.shape.pack([(name, amount)]))
        granter.put([hold])
        grown.append(hold)
    granter.undo(mark)
    return grown


def _share(granter: Granter, hold: Hold, name: str) -> int:
    site, shape, booking = hold.site, hold.site.shape, hold.booking
    if name not in shape.capacity:
        return 0
    loads = [load for _, _, load in granter.held.line(site, hold.start, hold.end, granter).pieces(hold.start, hold.end)]
    left = shape.capacity[name] - max(shape.amount(load, name) for load in [*loads, granter.busy(site)])
    amount = max(0, min(left, shape.capacity[name] * hold.need.gpus * UNIT // shape.capacity[GPU]))
    gates = granter.gates(booking.plan, booking.user) if booking.kind.is_charged else []
    while amount and not all(gate.allows(Need(((name, amount),), hold.end - hold.start), hold.start) for gate in gates):
        amount = amount // 2 // UNIT * UNIT
    return amount
