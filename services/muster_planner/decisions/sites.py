"""Where containers lie: a node, or a fixed pool, which is one big node without labels or devices."""

from collections.abc import Iterable

from muster.kit.membership import is_living
from muster.proto.nodes_pb2 import Node
from muster_planner.decisions.amounts import CLOSED, GPU, Amounts, Gpu, Lane, exact, shape_of
from muster_planner.decisions.holds import Hold, Holds, Kind
from muster_planner.decisions.needs import Need
from muster_planner.decisions.timeline import Timeline


class Site:
    def __init__(self, node_id: str = "") -> None:
        self.node_id = node_id
        self.plan = ""
        self.shape = shape_of((CLOSED,), (), ())
        self.labels: dict[str, str] = {}
        # 0 unless the node is living.
        self.incarnation = 0
        # It takes new bookings.
        self.is_open = False
        self.runs_work = False
        # All that is promised here, as a list and as a sum.
        self.holds = Holds()
        self.held = Timeline()
        # The part of that which no move can take away.
        self.fixed = Timeline()
        # In a pool: the work of each booking of several gangs, spread evenly over its window.
        self.demand = Timeline()
        # On a node: what is held, and the endless claims, which other claims must respect but bookings need not.
        self.committed = Timeline()
        self.endless = 0
        # The claims that have or are promised a place here, and the sum of those whose work may be running.
        self.claims: dict[str, Hold] = {}
        self.running = 0
        # How many of them have an end that depends on the others.
        self.unsettled = 0

    def offer(self, capacity: Amounts, gpus: tuple[Gpu, ...] = ()) -> None:
        self.shape = shape_of(self._lanes_with(capacity, (gpu.id for gpu in gpus)), capacity, gpus)

    def follow(self, node: Node | None) -> bool:
        """Offer what a node has now. Return whether that is news."""
        before = self._facts()
        if node is None or not is_living(node):
            self.incarnation, self.is_open = 0, False
            self.offer(())
            return before != self._facts()
        self.incarnation, self.is_open, self.runs_work = node.incarnation, not node.draining, node.runs_work
        self.labels = dict(node.labels)
        gpus = tuple(Gpu(d.id, d.model, d.memory_mb, d.draining) for d in node.devices if d.kind == GPU)
        resources = dict(node.resources)
        if gpus:
            resources[GPU] = min(len(gpus), resources.get(GPU, len(gpus)))
        self.offer(exact(resources), gpus)
        return before != self._facts()

    def pack(self, amounts: Amounts, count: int, devices: tuple[str, ...]) -> int:
        """Return the load of a saved allocation, which may name what the site has lost or is yet to be told of."""
        try:
            return count * self.shape.pack(amounts) + self.shape.pack((), devices)
        except KeyError:
            self.shape = shape_of(
                self._lanes_with(amounts, devices), tuple(self.shape.capacity.items()), self.shape.gpus
            )
            return self.pack(amounts, count, devices)

    def add(self, hold: Hold) -> None:
        if hold.booking.kind.is_firm:
            self.holds.add(hold)
        self._draw(hold, hold.load)

    def remove(self, hold: Hold) -> None:
        if hold.booking.kind.is_firm:
            self.holds.remove(hold)
        self._draw(hold, -hold.load)

    def suits(self, need: Need) -> bool:
        if (need.node_ids and self.node_id not in need.node_ids) or self.node_id in need.avoided_node_ids:
            return False
        return not need.labels or all(self.labels.get(name) == value for name, value in need.labels)

    def still_serves(self, hold: Hold) -> bool:
        """Return whether the labels and devices here are still those that a hold asked for."""
        need, gpus = hold.need, self.shape.gpus
        accepted = [gpu for gpu in gpus if gpu.id in hold.devices and need.accepts(gpu)]
        wanted = hold.count * need.gpus if gpus else len(hold.devices)
        return self.suits(need) and len(accepted) == wanted

    def _draw(self, hold: Hold, load: int) -> None:
        kind = hold.booking.kind
        if kind.is_firm:
            self.held.add(hold.start, hold.end, load)
            self.fixed.add(*hold.fixed_part(), load)
        elif kind is Kind.ENDLESS:
            self.endless += load
        else:
            return
        if self.node_id:
            # Endless claims share one start, so that their number does not lengthen the line.
            self.committed.add(hold.start if kind.is_firm else 0, hold.end, load)

    def _facts(self) -> tuple[object, ...]:
        return self.shape, self.labels, self.incarnation, self.is_open, self.runs_work

    def _lanes_with(self, amounts: Amounts, devices: Iterable[str]) -> tuple[Lane, ...]:
        # Lanes are only ever added at the top, so that the loads packed before stay right.
        wanted: list[Lane] = [*(name for name, _ in amounts), *((id,) for id in devices)]
        return tuple(dict.fromkeys([*self.shape.lanes, *wanted]))
