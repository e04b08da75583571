"""Keeps the end of each granted claim in step with the plan, and revokes the claim when that end comes.

An end is set as soon as it is known, so that the work is warned in time, and a service can start it elsewhere first.
"""

from dataclasses import replace
from itertools import islice

from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster_planner.decisions import claims, records, reservations
from muster_planner.decisions.granter import set_end
from muster_planner.decisions.holds import Hold, Kind
from muster_planner.decisions.inside import cover_line
from muster_planner.decisions.needs import Need
from muster_planner.decisions.openings import borrowers_line
from muster_planner.decisions.placer import Placer
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import Planner
from muster_planner.decisions.timeline import FOREVER, Excerpt, Timeline

_REASONS = {"time_limit": "its time is over", "evicted": "its place is needed, or has gone"}


def expire(state: Planner, draft: Draft) -> None:
    for id in state.claim_ends.due(draft.now_ms, SLICE):
        claim = state.claims[id]
        if claim.incarnation != state.node_sites[claim.node_id].incarnation:
            claims.revoke(state, claim, "node_lost", "its node ended", draft)
        elif claim.covered_until_ms:
            claim.borrowing, claim.covered_until_ms = True, 0
            draft.put(state.claims, claim)
        elif claim.booking and not claim.borrowing and claim.booking not in state.bookings:
            claims.revoke_with_booking(state, claim, draft)
        else:
            claims.revoke(state, claim, claim.end_cause, _REASONS[claim.end_cause], draft)


def review(state: Planner, draft: Draft) -> None:
    """Look again at the claims on a slice of the sites that have changed."""
    agenda = state.agenda.to_review
    placer = Placer(state, draft.now_ms, FOREVER) if agenda else None
    for site in [*islice(agenda, 4 * SLICE)]:
        if placer is None or len(draft.changes) >= SLICE:
            break
        del agenda[site]
        if site.claims:
            _Review(placer, site, draft).run()


class _Review:
    def __init__(self, placer: Placer, site: Site, draft: Draft) -> None:
        self._placer = placer
        self._state = placer.state
        self._site = site
        self._draft = draft
        self._now = draft.now_ms

    def run(self) -> None:
        site, now = self._site, self._now
        by_kind: dict[Kind, list[Hold]] = {kind: [] for kind in Kind}
        for hold in sorted(site.claims.values(), key=lambda hold: hold.booking.accepted):
            booking = hold.booking
            if booking.kind is Kind.LEAVING:
                continue
            if booking.is_waiting:
                if not site.is_open and booking.kind is not Kind.INSIDE:
                    self._drop_promise(hold)
                elif booking.kind is Kind.ENDLESS:
                    by_kind[booking.kind].append(hold)
            elif booking.incarnation != site.incarnation:
                claims.revoke(self._state, self._state.claims[booking.id], "node_lost", "its node ended", self._draft)
            elif hold.end > now:
                by_kind[booking.kind].append(hold)
        self._review_insiders(by_kind[Kind.INSIDE])
        if by_kind[Kind.ENDLESS]:
            line = Excerpt(site.held, now)
            line.cover(now, FOREVER)
            self._fit_in_turn(by_kind[Kind.ENDLESS], line, site.shape.ceiling)
        if borrowers := by_kind[Kind.BORROWER]:
            others = [hold for hold in site.claims.values() if hold.booking.kind is not Kind.BORROWER]
            end = max(hold.booking.deadline for hold in borrowers)
            self._fit_in_turn(borrowers, borrowers_line(site, others, now, end), site.shape.ceiling)
        if not self._draft.changes:
            for hold in by_kind[Kind.CLAIM]:
                if hold.end < hold.booking.deadline and self._lengthen(hold):
                    return

    def _review_insiders(self, holds: list[Hold]) -> None:
        state, site = self._state, self._site
        for id in dict.fromkeys(hold.booking.inside for hold in holds):
            cover = cover_line(reservations.holds_on(state, id, site))
            self._fit_in_turn([hold for hold in holds if hold.booking.inside == id], cover, site.shape.guards)

    def _fit_in_turn(self, holds: list[Hold], line: Timeline, ceiling: int) -> None:
        """Let each claim, oldest first, stay until it would overload the line."""
        for hold in holds:
            limit = hold.booking.deadline
            end = line.first_overload(ceiling - hold.load, self._site.shape.guards, self._now, limit) or limit
            if end > self._now:
                line.add(self._now, end, hold.load)
            if end != hold.end and hold.booking.is_waiting:
                self._drop_promise(hold)
            elif end != hold.end:
                self._set_end(hold, end)

    def _lengthen(self, hold: Hold) -> bool:
        """Give back the time that a claim lost, as to maintenance that has since been cancelled."""
        site, booking = self._site, hold.booking
        limit = booking.deadline
        end = site.committed.first_overload(site.shape.ceiling - hold.load, site.shape.guards, hold.end, limit) or limit
        gates, more = self._placer.gates(booking.plan, booking.user), Need(hold.amounts, end - hold.end)
        if end == hold.end or not all(gate.allows(more, hold.end) for gate in gates):
            return False
        self._placer.put([replace(hold, start=hold.end, end=end)])
        self._set_end(hold, end)
        return True

    def _set_end(self, hold: Hold, end: int) -> None:
        claim = self._state.claims[hold.booking.id]
        set_end(self._state, claim, end)
        self._draft.put(self._state.claims, claim)

    def _drop_promise(self, hold: Hold) -> None:
        claim = self._state.claims[hold.booking.id]
        records.drop_promise(claim)
        self._draft.put(self._state.claims, claim)
