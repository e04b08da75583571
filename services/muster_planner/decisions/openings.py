"""Finds places from now for claims outside any booking.

A picky search takes only a place whose work has gone and, for an endless claim, where nothing is booked ahead.
"""

from collections.abc import Iterator

from muster_planner.decisions import shares
from muster_planner.decisions.amounts import CLOSED
from muster_planner.decisions.granter import Granter
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Fit, Need, fit_of
from muster_planner.decisions.sites import Site
from muster_planner.decisions.timeline import FOREVER, Timeline

# Work that may be evicted is not started for less than this.
LEAST_STAY_MS = 1000
# As many overlapping maintenances as could be.
_ALL_MAINTENANCE = 2**13

_Search = tuple[str, Need, Kind, bool]


class Openings:
    """It lasts for one decision, in which a site that has no room for a need is not asked about that need again."""

    def __init__(self, granter: Granter, only: list[Site] | None = None) -> None:
        self._granter = granter
        self._only = only
        self._candidates: dict[_Search, dict[Site, None]] = {}
        self._rounds: dict[tuple[_Search, str], Iterator[Site]] = {}

    def sites(self, booking: Booking) -> list[Site]:
        # A gang can join a site that has just been freed to others that were idle.
        if self._only is None or booking.needs[0].gang > 1:
            return self._granter.state.scopes[booking.plan].workers
        return [site for site in self._only if site.runs_work and site.plan == booking.plan]

    def next(self, booking: Booking, spread: str) -> list[Hold]:
        """As `find`, but going on from where the search for an equal claim ended."""
        if booking.needs[0].gang > 1:
            return self.find(booking)
        for is_picky in _manners(booking):
            search = booking.plan, booking.needs[0], booking.kind, is_picky
            if (candidates := self._candidates.get(search)) is None:
                candidates = self._candidates[search] = dict.fromkeys(self.sites(booking))
            if (search, spread) not in self._rounds:
                self._rounds[search, spread] = self._in_turn(candidates, spread)
            for site in self._rounds[search, spread]:
                if hold := self._place_on(site, booking, is_picky=is_picky):
                    return [hold]
                del candidates[site]
        return []

    def find(self, booking: Booking) -> list[Hold]:
        """Return a place for each of a gang, on different sites, or none."""
        found: dict[Site, Hold] = {}
        for is_picky in _manners(booking):
            for site in self.sites(booking):
                if site not in found and (hold := self._place_on(site, booking, is_picky=is_picky)):
                    found[site] = hold
                    if len(found) == booking.needs[0].gang:
                        return [*found.values()]
        return []

    def _in_turn(self, candidates: dict[Site, None], group: str) -> Iterator[Site]:
        """Yield each site until it is full or, for claims that spread, until it has more of them than another."""
        spread, fewest = self._granter.spread, 0
        while candidates:
            for site in [*candidates]:
                while site in candidates and (not group or spread(group, site) <= fewest):
                    yield site
            fewest = min((spread(group, site) for site in candidates), default=0)

    def _place_on(self, site: Site, booking: Booking, *, is_picky: bool) -> Hold | None:
        granter, need, shape = self._granter, booking.needs[0], site.shape
        granter.steps -= 1
        fit = fit_of(need, shape)
        if not (fit.most and site.suits(need)) or (is_picky and not shape.holds(granter.busy(site) + fit.load)):
            return None
        if need.shares and not shares.spares_gpus(site, need, granter.busy(site)):
            return None
        now, limit = granter.now, min(FOREVER, granter.now + need.duration)
        if booking.kind is Kind.BORROWER:
            line = borrowers_line(site, granter.claims_on(site), now, limit)
        else:
            line = granter.held.line(site, now, limit, granter)
        hold = granter.place_in(line, shape.ceiling, booking, site, fit, limit)
        if hold is None and (booking.kind is Kind.BORROWER or (limit == FOREVER and not is_picky)):
            hold = self._place_for_a_while(line, site, booking, fit, limit)
        return hold if hold and (not (is_picky and hold.devices) or granter.is_clear(hold)) else None

    def _place_for_a_while(self, line: Timeline, site: Site, booking: Booking, fit: Fit, limit: int) -> Hold | None:
        """Return a place that lasts until something with a better right needs it."""
        granter, shape, now = self._granter, site.shape, self._granter.now
        least = min(limit, now + LEAST_STAY_MS)
        if booking.kind is Kind.CLAIM:
            # It is protected, so it must fit beside all but maintenance.
            open_ceiling = shape.ceiling + shape.pack([(CLOSED, _ALL_MAINTENANCE)])
            hold = granter.place_in(line, open_ceiling, booking, site, fit, limit)
        else:
            hold = granter.place_in(line, shape.ceiling, booking, site, fit, least)
        if hold is None:
            return None
        ceiling = shape.ceiling - hold.load
        hold.end = line.first_overload(ceiling, shape.guards, now, limit) or limit
        if booking.kind is Kind.ENDLESS:
            # It would not give way to a promise, so it must leave room for each.
            promises = [h for h in granter.during(site, now, limit) if h.booking.kind is Kind.CLAIM and h.start > now]
            if any(line.first_overload(ceiling, shape.guards, other.start, other.end) for other in promises):
                return None
        return hold if hold.end >= least else None


def _manners(booking: Booking) -> tuple[bool, ...]:
    """Return whether to be picky, for each search in turn. Nothing is cleared for a borrower."""
    return (True,) if booking.kind is Kind.BORROWER else (True, False)


def borrowers_line(site: Site, claims: list[Hold], now: int, end: int) -> Timeline:
    """Return the load that a borrower must fit beside: all but the bookings that have started and lie idle."""
    line = Timeline()
    for hold in site.holds.during(now, end):
        kind = hold.booking.kind
        if kind is Kind.MAINTENANCE or (kind.is_reservation and hold.start > now):
            line.add(hold.start, hold.end, hold.load)
    for hold in claims:
        if hold.booking.kind is not Kind.LEAVING and hold.end > now:
            line.add(max(now, hold.start), hold.end, hold.load)
    return line
