"""A sketch that also knows what work is running, and so can turn a place into a grant or a promise.

A claim starts when the plan has a place for it and the work that was there has gone. A place whose work is still
there, because it borrows or is being stopped, is promised from now, and that promise is what evicts a borrower.
"""

from collections import defaultdict
from functools import lru_cache
from operator import attrgetter

from muster.proto.claims_pb2 import Claim
from muster_planner.decisions import records
from muster_planner.decisions.amounts import Amounts, as_resources
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Fit
from muster_planner.decisions.placer import Placer
from muster_planner.decisions.sites import Site
from muster_planner.decisions.sketch import Layer
from muster_planner.decisions.state import Planner
from muster_planner.decisions.timeline import FOREVER, Timeline
from muster_planner.decisions.words import moment

# The claims that start together: a gang, or one alone.
Party = list[Claim]


class Granter(Placer):
    def __init__(self, state: Planner, now: int) -> None:
        super().__init__(state, now, FOREVER)
        self.held = Layer(self.log, attrgetter("committed"))
        # The claims that it has placed anew, and the load and the spread of those that it has started.
        self._placed: defaultdict[Site, dict[str, Hold | None]] = defaultdict(dict)
        self._started: defaultdict[Site, int] = defaultdict(int)
        self._spread: defaultdict[tuple[str, Site], int] = defaultdict(int)

    def settle(self, party: Party, holds: list[Hold]) -> None:
        """Give each claim its hold, in place of any promise: as grants if all can start, and else as promises."""
        self.withdraw(party)
        can_start = self.can_start(holds)
        for claim, hold in zip(party, holds, strict=True):
            self._note(claim, hold, 1)
            claim.start_ms = hold.start
            (self._grant if can_start else self._promise)(claim, hold)

    def withdraw(self, party: Party) -> list[Hold]:
        """Take back the places that are promised to these claims, and return them."""
        holds = []
        for claim in party:
            if hold := self.place_of(claim):
                holds.append(hold)
                self._note(claim, hold, -1)
                records.drop_promise(claim)
        return holds

    def can_start(self, holds: list[Hold]) -> bool:
        return all(map(self.is_clear, holds))

    def is_clear(self, hold: Hold) -> bool:
        """Return whether a hold is due, and the work that was in its place has gone."""
        return hold.start <= self.now and hold.site.shape.holds(self.busy(hold.site) + hold.load)

    def busy(self, site: Site) -> int:
        """Return the load of the work that may be running on a site."""
        return site.running + self._started.get(site, 0)

    def spread(self, group: str, site: Site) -> int:
        return self.state.spread.get((group, site), 0) + self._spread.get((group, site), 0)

    def place_of(self, claim: Claim) -> Hold | None:
        """Return the place that is promised to a claim."""
        if not claim.HasField("promise"):
            return None
        site = self.state.node_sites[claim.promise.node_id]
        return self._placed[site].get(claim.id) or site.claims[claim.id]

    def claims_on(self, site: Site) -> list[Hold]:
        return [hold for hold in (site.claims | self._placed[site]).values() if hold]

    def place_in(self, line: Timeline, ceiling: int, booking: Booking, site: Site, fit: Fit, end: int) -> Hold | None:
        """Return a hold from now until a time, if it fits under a ceiling. It takes idle GPUs before busy ones."""
        fits, free = line.room(fit, 1, ceiling, self.now, end, self)
        if not fits:
            return None
        devices = fit.pick(1, free, shunned=self.busy(site))
        return Hold(booking, 0, site, self.now, end, 1, devices, fit.load_of(1, devices))

    def _grant(self, claim: Claim, hold: Hold) -> None:
        site = hold.site
        self._started[site] += hold.load
        claim.state, claim.reason, claim.node_id, claim.incarnation = Claim.GRANTED, "", site.node_id, site.incarnation
        claim.MergeFromString(_holding(hold.amounts, hold.devices))
        set_end(self.state, claim, hold.end)

    def _promise(self, claim: Claim, hold: Hold) -> None:
        promise = claim.promise
        promise.node_id, promise.start_ms = hold.site.node_id, hold.start
        promise.end_ms = hold.end if hold.end < FOREVER else 0
        promise.devices.extend(hold.devices)
        promise.resources.update(as_resources(hold.amounts))
        is_later = hold.start > self.now
        claim.reason = (
            f"it is promised a start by {moment(hold.start)}" if is_later else "other work is stopping for it"
        )

    def _note(self, claim: Claim, hold: Hold, sign: int) -> None:
        self._placed[hold.site][claim.id] = hold if sign > 0 else None
        if hold.booking.kind in (Kind.CLAIM, Kind.ENDLESS):
            self.put([hold], sign)
        if group := claim.request.spread:
            self._spread[group, hold.site] += sign


@lru_cache(maxsize=1024)
def _holding(amounts: Amounts, devices: tuple[str, ...]) -> bytes:
    return Claim(resources=as_resources(amounts), devices=devices).SerializeToString()


def set_end(state: Planner, claim: Claim, end: int) -> None:
    """Say that a granted claim has its place until a time."""
    limit, is_inside = records.limit_of(claim, claim.start_ms), claim.booking and not claim.borrowing
    claim.covered_until_ms = 0
    if is_inside and end < limit and state.scopes[claim.plan].plan.move_on_expiry:
        claim.covered_until_ms, end = end, limit
    claim.end_ms = end if end < FOREVER else 0
    claim.end_cause = "" if end >= FOREVER else "evicted" if end < limit and not is_inside else "time_limit"
