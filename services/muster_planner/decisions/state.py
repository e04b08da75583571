"""What the planner knows: its records, and the sites and bookings that are derived from them."""

from dataclasses import dataclass, field

from muster.errors import NotFound
from muster.kit.indexes import Groups, Timetable
from muster.kit.membership import KnownNodes
from muster.kit.retention import Retention
from muster.kit.state import State
from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from muster.proto.plans_pb2 import Plan
from muster.proto.reservations_pb2 import Reservation
from muster_planner.decisions.amounts import exact
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Need
from muster_planner.decisions.records import bookings_of
from muster_planner.decisions.sites import Site

DEFAULT_PLAN = "default"


@dataclass(eq=False)
class Scope:
    """A plan, with the sites that it has now."""

    plan: Plan
    pool: Site | None = None
    nodes: dict[str, Site] = field(default_factory=dict)
    _open: list[Site] | None = None

    @property
    def sites(self) -> list[Site]:
        """The sites that take new bookings, those to be filled first in front."""
        if self._open is None:
            sites = [self.pool] if self.pool else [site for site in self.nodes.values() if site.is_open]
            self._open = sorted(sites, key=lambda site: (not site.runs_work, len(site.shape.gpus), site.node_id))
        return self._open

    def set_node(self, node_id: str, site: Site | None) -> None:
        self._open = None
        if site:
            self.nodes[node_id] = site
        else:
            del self.nodes[node_id]


class Planner(State):
    def __init__(self, retention: Retention) -> None:
        super().__init__()
        self.retention = retention
        self.nodes = KnownNodes(self)
        self.plans = self.table("plans", Plan)
        self.reservations = self.table("reservations", Reservation)
        self.claims = self.table("claims", Claim)
        self.scopes: dict[str, Scope] = {}
        self.node_sites: dict[str, Site] = {}
        self.pools: dict[str, Site] = {}
        self.bookings: dict[str, list[Booking]] = {}
        self.waiting = Groups(self.claims, lambda claim: [claim.booking] if claim.state == Claim.WAITING else [])
        self.granted = Groups(self.claims, lambda claim: [claim.booking] if claim.state == Claim.GRANTED else [])
        self.claim_ends = Timetable(self.claims, lambda claim: claim.end_ms if claim.state == Claim.GRANTED else 0)
        self.nodes.table.observe(self._observe_node)
        self.plans.observe(self._observe_plan)
        self.reservations.observe(self._observe_reservation)
        self.claims.observe(self._observe_claim)

    def scope(self, name: str) -> Scope:
        """Return the plan that a request names, or refuse it."""
        if scope := self.scopes.get(name or DEFAULT_PLAN):
            return scope
        raise NotFound(f"plan {name!r} does not exist", fix="Check the name against the list of plans.")

    def _site(self, plan: str, node_id: str) -> Site:
        sites, key = (self.node_sites, node_id) if node_id else (self.pools, plan)
        if key not in sites:
            sites[key] = Site(node_id)
        return sites[key]

    def _observe_node(self, id: str, _old: Node | None, new: Node | None) -> None:
        site = self._site("", id)
        if site.follow(new):
            self._assign(site)

    def _assign(self, site: Site) -> None:
        if site.plan in self.scopes:
            self.scopes[site.plan].set_node(site.node_id, None)
        labels = site.labels.items()
        plans = [s.plan for s in self.scopes.values() if not s.pool and s.plan.selector.items() <= labels]
        site.plan = ""
        if plans and site.incarnation:
            site.plan = min(plans, key=lambda plan: (plan.name == DEFAULT_PLAN, plan.created_revision)).name
            self.scopes[site.plan].set_node(site.node_id, site)

    def _observe_plan(self, name: str, old: Plan | None, new: Plan | None) -> None:
        if new is None:
            del self.scopes[name]
            self.pools.pop(name, None)
        else:
            scope = self.scopes.setdefault(name, Scope(new))
            scope.plan = new
            if new.capacity:
                scope.pool = self._site(name, "")
                scope.pool.plan = name
                scope.pool.offer(exact(new.capacity))
        if not (old and new):
            for site in self.node_sites.values():
                self._assign(site)

    def _observe_reservation(self, id: str, _old: Reservation | None, new: Reservation | None) -> None:
        for booking in self.bookings.pop(id, ()):
            for hold in booking.holds:
                self._release(hold)
        if new is not None:
            self.bookings[id] = bookings_of(new, self._site)
            for booking in self.bookings[id]:
                for hold in booking.holds:
                    self._hold(hold)

    def _observe_claim(self, id: str, old: Claim | None, new: Claim | None) -> None:
        if old and old.node_id:
            site = self.node_sites[old.node_id]
            hold = site.occupants.pop(id)
            site.running -= hold.load
            if old.state == Claim.GRANTED and not old.booking:
                self._release(hold)
        if new and new.node_id:
            site = self._site("", new.node_id)
            end, need, devices = new.end_ms or 2**58, Need(exact(new.resources), 0), tuple(new.devices)
            booking = Booking(id, new.plan, new.user, Kind.CLAIM, new.start_ms, end, [need])
            hold = Hold(booking, 0, site, new.start_ms, end, 1, devices, site.pack(need.amounts, 1, devices))
            site.occupants[id] = hold
            site.running += hold.load
            if new.state == Claim.GRANTED and not new.booking:
                self._hold(hold)

    def _hold(self, hold: Hold) -> None:
        hold.site.holds.add(hold)
        hold.site.held.add(hold.start, hold.end, hold.load)

    def _release(self, hold: Hold) -> None:
        hold.site.holds.remove(hold)
        hold.site.held.add(hold.start, hold.end, -hold.load)
