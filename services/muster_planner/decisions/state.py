"""What the planner knows: its records, and the sites, bookings and queues that are derived from them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from muster.errors import NotFound
from muster.kit.indexes import Groups, Timetable
from muster.kit.membership import KnownNodes
from muster.kit.retention import Retention
from muster.kit.state import State
from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from muster.proto.plans_pb2 import Plan
from muster.proto.quotas_pb2 import Quota
from muster.proto.reservations_pb2 import ANY, Reservation, Spent
from muster.proto.users_pb2 import User
from muster_planner.decisions import records
from muster_planner.decisions.amounts import exact
from muster_planner.decisions.holds import Booking, Hold, Holds, Kind
from muster_planner.decisions.sites import Site
from muster_planner.decisions.waiting import Queues

DEFAULT_PLAN = "default"
# Stands for the user in a quota that is for each user.
EACH_USER = "*"


@dataclass(eq=False)
class Scope:
    """A plan, with the sites that it has now."""

    plan: Plan
    pool: Site | None = None
    nodes: dict[str, Site] = field(default_factory=dict)

    @cached_property
    def sites(self) -> list[Site]:
        """The sites that take new bookings, those to be filled first in front."""
        return [self.pool] if self.pool else in_order(self.nodes.values())

    @cached_property
    def workers(self) -> list[Site]:
        return [site for site in self.sites if site.runs_work]

    def set_node(self, node_id: str, site: Site | None) -> None:
        for name in "sites", "workers":
            vars(self).pop(name, None)
        if site:
            self.nodes[node_id] = site
        else:
            del self.nodes[node_id]


def in_order(sites: Iterable[Site]) -> list[Site]:
    open_sites = (site for site in sites if site.is_open)
    return sorted(open_sites, key=lambda site: (not site.runs_work, len(site.shape.gpus), site.node_id))


@dataclass
class Agenda:
    """What has changed since the chores last looked. Observers add to it, and only chores take from it.

    It is never saved: loading the records puts everything on it. Its dicts are sets that keep their order.
    """

    # Sites that may have lost what is booked on them.
    to_repair: dict[Site, None] = field(default_factory=dict)
    # Whether capacity has come that displaced reservations may want, and those yet to be offered it.
    has_gained: bool = False
    to_restore: dict[str, None] = field(default_factory=dict)
    # Sites whose claims may have to end at another time.
    to_review: dict[Site, None] = field(default_factory=dict)
    # Sites that may have room for a waiting claim.
    freed: dict[Site, None] = field(default_factory=dict)
    # When to go through the queue of each booking again, and under "" through all the others.
    wake_ms: dict[str, int] = field(default_factory=dict)


class Planner(State):
    def __init__(self, retention: Retention) -> None:
        super().__init__()
        self.retention = retention
        self.agenda = Agenda()

        self.nodes = KnownNodes(self)
        self.plans = self.table("plans", Plan)
        self.scopes: dict[str, Scope] = {}
        self.node_sites: dict[str, Site] = {}
        self.pools: dict[str, Site] = {}
        self.nodes.table.observe(self._observe_node)
        self.plans.observe(self._observe_plan)

        self.reservations = self.table("reservations", Reservation)
        self.bookings: dict[str, list[Booking]] = {}
        self.displaced: dict[str, None] = {}
        self.ending = Timetable(self.reservations, lambda record: 0 if record.ended_ms else record.last_end_ms or 1)
        self.expiring = Timetable(self.reservations, lambda record: record.archive_ms)
        self.reservations.observe(self._observe_reservation)

        self.claims = self.table("claims", Claim)
        self.queues = Queues()
        self.claim_ends = Timetable(self.claims, records.due_ms)
        # How many claims each user has been granted and still has, and when they last had one.
        self.running: Counter[str] = Counter()
        self.last_use_ms: dict[str, int] = {}
        self.spread: Counter[tuple[str, Site]] = Counter()
        self.claims.observe(self._observe_claim)

        self.users = self.table("known_users", User)
        self.members = Groups(self.users, lambda user: [user.team] if user.team else [])
        self.quotas = self.table("quotas", Quota)
        self.spent = self.table("spent", Spent)
        self.forgetting = Timetable(self.spent, lambda spent: spent.forget_ms)
        # By plan and user, all that counts against quotas.
        self.charged: dict[tuple[str, str], Holds] = {}
        self._spent_holds: dict[str, list[Hold]] = {}
        self.spent.observe(self._observe_spent)

    def scope(self, name: str) -> Scope:
        """Return the plan that a request names, or refuse it."""
        if scope := self.scopes.get(name or DEFAULT_PLAN):
            return scope
        raise NotFound(f"plan {name!r} does not exist", fix="Check the name against the list of plans.")

    def quotas_of(self, plan: str, user: str) -> list[Quota]:
        """Return the quotas that bind a user: their own or else everyone's, and their team's."""
        if not (self.quotas and user):
            return []
        own = self.quotas.get(quota_id(plan, user=user)) or self.quotas.get(quota_id(plan))
        team = (self.users.get(user) or User()).team
        return [quota for quota in (own, team and self.quotas.get(quota_id(plan, team=team))) if quota]

    def _site(self, plan: str, node_id: str) -> Site:
        sites, key = (self.node_sites, node_id) if node_id else (self.pools, plan)
        if key not in sites:
            sites[key] = Site(node_id)
        return sites[key]

    def _observe_node(self, id: str, _old: Node | None, new: Node | None) -> None:
        site = self._site("", id)
        if site.follow(new):
            self._assign(site)
        if new is None and not (site.holds or site.claims):
            del self.node_sites[id]

    def _assign(self, site: Site) -> None:
        if site.plan in self.scopes:
            self.scopes[site.plan].set_node(site.node_id, None)
        labels = site.labels.items()
        plans = [
            s.plan for s in self.scopes.values() if not s.pool and all(i in labels for i in s.plan.selector.items())
        ]
        site.plan = ""
        if plans and site.incarnation:
            site.plan = min(plans, key=lambda plan: (plan.name == DEFAULT_PLAN, plan.created_revision)).name
            self.scopes[site.plan].set_node(site.node_id, site)
        self._note_new_offer(site)

    def _note_new_offer(self, site: Site) -> None:
        self.agenda.to_repair[site] = None
        self.agenda.has_gained = True
        if site.node_id:
            self.agenda.to_review[site] = None
            self._note_room(site)

    def _note_room(self, site: Site) -> None:
        if site.node_id and self.queues:
            self.agenda.freed[site] = None

    def _note_change(self, hold: Hold) -> None:
        site, booking = hold.site, hold.booking
        if site.claims and (site.unsettled or booking.kind.is_reservation or booking.incarnation != site.incarnation):
            self.agenda.to_review[site] = None

    def _observe_plan(self, name: str, old: Plan | None, new: Plan | None) -> None:
        if new is None:
            del self.scopes[name]
            self.pools.pop(name, None)
        else:
            scope = self.scopes.setdefault(name, Scope(new))
            scope.plan = new
            if new.capacity:
                scope.pool = self._site(name, "")
                scope.pool.plan, scope.pool.is_open = name, True
                scope.pool.offer(exact(new.capacity))
                self._note_new_offer(scope.pool)
        if not (old and new) and not (old or new or Plan()).capacity:
            for site in self.node_sites.values():
                self._assign(site)

    def _observe_reservation(self, id: str, old: Reservation | None, new: Reservation | None) -> None:
        for booking in self.bookings.pop(id, ()):
            for hold in booking.holds:
                self._drop(hold)
            self._note_demand(booking, -1)
            # They refer to each other, and the collector does not look at what was loaded at the start.
            booking.holds, booking.lost = [], []
        self.displaced.pop(id, None)
        if new is not None:
            self.bookings[id] = records.bookings_of(new, self._site)
            for booking in self.bookings[id]:
                self._note_demand(booking, 1)
                for hold in booking.holds:
                    self._keep(hold)
                    if booking.kind is Kind.MAINTENANCE:
                        self.agenda.to_repair[hold.site] = None
            if new.state == Reservation.DISPLACED:
                self.displaced[id] = None
        if old is not None and (new is None or new.accepted_ms != old.accepted_ms):
            self.agenda.has_gained = True
        if id in self.queues.in_bookings:
            self.agenda.wake_ms[id] = 0

    def _note_demand(self, booking: Booking, sign: int) -> None:
        # A lone gang goes by the load itself, and gets out of the way as easily.
        needs = booking.needs[:1] if booking.interpreter == ANY else booking.needs
        is_lone = len(needs) == 1 and needs[0].gangs == 1
        if booking.holds and booking.has_stages and not (is_lone or (pool := booking.holds[0].site).node_id):
            rate = sum([need.work for need in needs]) // (booking.deadline - booking.arrival)
            pool.demand.add(booking.arrival, booking.deadline, sign * rate)

    def _observe_claim(self, id: str, old: Claim | None, new: Claim | None) -> None:
        if old is not None:
            if old.state == Claim.WAITING:
                self.queues.remove(old)
            if node_id := old.node_id or old.promise.node_id:
                site = self.node_sites[node_id]
                self._count(old, site.claims.pop(id), -1)
                self.agenda.has_gained |= new is None and not old.booking
        if new is not None:
            if new.state == Claim.WAITING:
                self.queues.add(new)
            if node_id := new.node_id or new.promise.node_id:
                site = self._site("", node_id)
                site.claims[id] = hold = records.hold_of(new, site)
                self._count(new, hold, 1)
        claim = old or new or Claim()
        is_unheard = old is None and claim.state == Claim.WAITING and (self.agenda.freed or claim.request.gang)
        if claim.booking in self.queues.in_bookings if claim.booking else is_unheard:
            self.agenda.wake_ms[claim.booking] = 0

    def _count(self, claim: Claim, hold: Hold, sign: int) -> None:
        site, user = hold.site, claim.user
        if hold.booking.kind in (Kind.INSIDE, Kind.BORROWER) or hold.end < hold.booking.deadline:
            site.unsettled += sign
        (self._keep if sign > 0 else self._drop)(hold)
        if claim.state != Claim.WAITING:
            site.running += sign * hold.load
            _tally(self.running, user, sign)
            self.last_use_ms[user] = max(self.last_use_ms.get(user, 0), claim.start_ms)
        if claim.request.spread:
            _tally(self.spread, (claim.request.spread, site), sign)

    def _observe_spent(self, id: str, _old: Spent | None, new: Spent | None) -> None:
        for hold in self._spent_holds.pop(id, ()):
            self._uncharge(hold)
        if new is not None:
            self._spent_holds[id] = records.spent_holds(new)
            for hold in self._spent_holds[id]:
                self._charge(hold)

    def _keep(self, hold: Hold) -> None:
        hold.site.add(hold)
        self._note_change(hold)
        if hold.booking.kind.is_charged:
            self._charge(hold)

    def _drop(self, hold: Hold) -> None:
        hold.site.remove(hold)
        self._note_change(hold)
        self._note_room(hold.site)
        if hold.booking.kind.is_charged:
            self._uncharge(hold)

    def _charge(self, hold: Hold) -> None:
        key = hold.booking.plan, hold.booking.user
        if key not in self.charged:
            self.charged[key] = Holds()
        self.charged[key].add(hold)

    def _uncharge(self, hold: Hold) -> None:
        key = hold.booking.plan, hold.booking.user
        self.charged[key].remove(hold)
        if not self.charged[key]:
            del self.charged[key]


def quota_id(plan: str, user: str = "", team: str = "") -> str:
    return f"team:{team}@{plan}" if team else f"user:{user or EACH_USER}@{plan}"


def _tally(counts: Counter[Any], key: Hashable, sign: int) -> None:
    if count := counts.get(key, 0) + sign:
        counts[key] = count
    else:
        del counts[key]
