"""Claims inside a booking, which share what it holds in the order that they came."""

from collections import Counter
from itertools import islice

from muster.errors import Conflict, NoCapacity
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster_planner.decisions import records, reservations
from muster_planner.decisions.granter import Granter, Party
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Need, fit_of
from muster_planner.decisions.records import need_of_claim
from muster_planner.decisions.sites import Site
from muster_planner.decisions.timeline import FOREVER, Timeline
from muster_planner.decisions.words import listed, moment


def cover_line(holds: list[Hold]) -> Timeline:
    """Return a booking's holds on one site as negative loads, so that its claims fit where the sum is not above 0."""
    line = Timeline()
    for hold in holds:
        line.add(hold.start, hold.end, -hold.load)
    return line


class Insider:
    """One booking, as a pass over its claims sees it."""

    def __init__(self, granter: Granter, id: str) -> None:
        self._granter = granter
        self._now = now = granter.now
        self.id = id
        bookings = granter.state.bookings.get(id, [])
        self.is_displaced = any(hold.end > now for booking in bookings for hold in booking.lost)
        self.holds = [hold for booking in bookings for hold in booking.holds if hold.end > now]
        self._by_site: dict[Site, list[Hold]] = {}
        for hold in self.holds:
            if hold.site.runs_work:
                self._by_site.setdefault(hold.site, []).append(hold)
        self._lines: dict[Site, Timeline] = {}
        self._starts: dict[Need, int | None] = {}
        self._is_full_for: set[Need] = set()

    def take(self, claim: Claim, draft: Draft) -> None:
        """Decide a new claim: grant it, leave it waiting, or refuse it."""
        state = self._granter.state
        if not (self.holds or self.is_displaced):
            raise Conflict(f"booking {self.id!r} has ended", fix="Book again.")
        if not self.can_serve(claim):
            reservations.require_current_nodes(state.scopes[claim.plan], draft)
            raise self._never(claim)
        if self.id in state.queues.in_bookings or claim.request.gang or not self.start([claim]):
            claim.start_ms, claim.reason = self.prospect(claim)

    def can_serve(self, claim: Claim) -> bool:
        return self.is_displaced or self._first_start(need_of_claim(claim)) is not None

    def prospect(self, claim: Claim) -> tuple[int, str]:
        """Return when a claim that waits can start, or 0, and the reason."""
        start = self._first_start(need_of_claim(claim))
        if start is None:
            return 0, "its booking has lost its place"
        return (start, f"its booking starts at {moment(start)}") if start > self._now else (0, "its booking is full")

    def next_change(self) -> int:
        times = (hold.start if hold.start > self._now else hold.end for hold in self.holds)
        return min(times, default=self._now + 1000)

    def start(self, party: Party) -> bool:
        """Grant claims, or promise them places that are being cleared. Return whether it did either."""
        asked, old = need_of_claim(party[0]), self.withdraw(party)
        places = (self._place_on(site, party[0], asked) for site in self._by_site)
        if asked in self._is_full_for or len(holds := [*islice(filter(None, places), len(party))]) < len(party):
            self._is_full_for.add(asked)
            return False
        for hold in holds:
            self._line(hold.site).add(self._now, hold.end, hold.load)
        # A promise that still stands is kept as it is, so that waiting writes nothing.
        stands = [(h.site, h.load) for h in old if h.end > self._now] == [(h.site, h.load) for h in holds]
        self._granter.settle(party, old if stands and not self._granter.can_start(holds) else holds)
        return True

    def withdraw(self, party: Party) -> list[Hold]:
        """Take back what claims were promised, so that they can be placed as the booking is now."""
        for hold in (holds := self._granter.withdraw(party)):
            self._lines.pop(hold.site, None)
            self._is_full_for.clear()
        return holds

    def _place_on(self, site: Site, claim: Claim, asked: Need) -> Hold | None:
        need, now = asked if asked.amounts else self._all_on(site), self._now
        fit, guards = fit_of(need, site.shape), site.shape.guards
        if not (fit.most and site.incarnation and site.suits(asked)):
            return None
        booking = Booking(claim.id, claim.plan, claim.user, Kind.INSIDE, now, FOREVER, [need], inside=self.id)
        line, limit = self._line(site), min(FOREVER, now + asked.duration)
        if hold := self._granter.place_in(line, guards, booking, site, fit, now + 1):
            hold.end = line.first_overload(guards - hold.load, guards, now, limit) or limit
        return hold

    def _line(self, site: Site) -> Timeline:
        if site not in self._lines:
            line = self._lines[site] = cover_line(self._by_site[site])
            for hold in self._granter.claims_on(site):
                if hold.booking.kind is Kind.INSIDE and hold.booking.inside == self.id and hold.end > self._now:
                    line.add(self._now, hold.end, hold.load)
        return self._lines[site]

    def _all_on(self, site: Site) -> Need:
        total: Counter[str] = Counter()
        for hold in self._by_site[site]:
            if hold.start <= self._now:
                total.update(dict(hold.amounts))
        return records.plain_need(tuple(sorted(total.items())))

    def _first_start(self, need: Need) -> int | None:
        """Return when the booking, if it were empty, would first have room for a need."""
        if need not in self._starts:
            starts: list[int | None] = []
            for site, holds in self._by_site.items():
                fit = fit_of(need, site.shape)
                if site.suits(need) and not need.amounts:
                    starts.append(max(self._now, min(hold.start for hold in holds)))
                elif site.suits(need) and fit.most:
                    line, last = cover_line(holds), max(hold.end for hold in holds)
                    starts.append(line.first_fit(fit, 1, fit.guards, self._now, last, 1, 1, self._granter))
            ranked = sorted(start for start in starts if start is not None)
            self._starts[need] = ranked[need.gang - 1] if len(ranked) >= need.gang else None
        return self._starts[need]

    def _never(self, claim: Claim) -> NoCapacity:
        need, hold = need_of_claim(claim), self.holds[0]
        if not hold.site.node_id:
            return NoCapacity(f"booking {self.id!r} is in a fixed pool, which has no nodes", fix="Book on nodes.")
        if not any(site.suits(need) for site in self._by_site):
            return NoCapacity(
                f"booking {self.id!r} is on {hold.site.node_id!r}, which cannot run this work",
                fix="Book a node that has an agent, and on which you have an account.",
            )
        if len(self._by_site) < need.gang:
            return NoCapacity(f"booking {self.id!r} is on fewer than {need.gang} nodes", fix="Ask for fewer nodes.")
        return NoCapacity(
            f"booking {self.id!r} holds {listed(hold.amounts)} on a node, which does not cover {listed(need.amounts)}",
            fix="Ask for no more than it holds, or for nothing to take all of it.",
        )
