"""Claims outside any booking: they start now if they can, and else may be promised the earliest start."""

from dataclasses import replace

from muster.errors import NoCapacity, OverQuota
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster_planner.decisions import records, refusals, reservations, shares
from muster_planner.decisions.granter import Granter, Party
from muster_planner.decisions.holds import Booking, Hold
from muster_planner.decisions.meters import Gate
from muster_planner.decisions.needs import Need, fit_of
from muster_planner.decisions.openings import LEAST_STAY_MS, Openings
from muster_planner.decisions.repeats import HORIZON_MS
from muster_planner.decisions.sites import Site
from muster_planner.decisions.timeline import FOREVER
from muster_planner.decisions.waves import Waves
from muster_planner.decisions.words import listed

_PROMISE_STEPS = 20_000
# A promise to a user who has work running leaves a gap before it, of this share of its length and no more than
# this long. Others' short jobs pass there, and if there are none it starts at once.
_COURTESY_SHARE = 12
_MOST_COURTESY_MS = 3_600_000


class Outsider:
    def __init__(self, granter: Granter, only: list[Site] | None = None) -> None:
        self._granter = granter
        self._openings = Openings(granter, only)
        self._possible: set[tuple[str, Need]] = set()
        # The users whose work it has started, and by plan those who have a new claim waiting.
        self._served: set[str] = set()
        self._queued: set[tuple[str, str]] = set()

    def take(self, claim: Claim, draft: Draft) -> None:
        """Decide a new claim: grant it, promise it a start, leave it waiting, or refuse it."""
        state, booking = self._granter.state, self._booking(claim)
        # What has just been freed goes to those who were waiting for it, and a gang to the queue that gathers it.
        may_start = not ((state.agenda.freed and state.queues.outside) or claim.request.gang)
        if may_start and self._start([claim], booking):
            return
        self._require_possible(booking, draft)
        claim.reason = self._quota_rule(booking) or records.WAITS_FOR_CAPACITY
        key = claim.plan, claim.user
        if may_start and is_timed(claim) and key not in self._queued and key not in state.queues.outside:
            self.promise([claim])
        self._queued.add(key)

    def start(self, party: Party) -> None:
        """Start claims in the places promised to them, or else in a gap."""
        if any(claim.HasField("promise") for claim in party):
            self._keep_promise(party)
        elif not self._start(party, booking := self._booking(party[0])):
            for claim in party:
                claim.reason = self._quota_rule(booking) or records.WAITS_FOR_CAPACITY

    def promise(self, party: Party) -> None:
        """Give timed claims their earliest start, if they have none or that is earlier."""
        granter, mark = self._granter, self._granter.mark()
        old = [hold for claim in party if (hold := granter.place_of(claim))]
        is_whole = len(old) == len(party)
        granter.lift(old)
        latest = max(granter.now, old[0].start - 1) if is_whole else granter.now + HORIZON_MS
        holds = granter.attempt(_PROMISE_STEPS, lambda: self._earliest(self._booking(party[0]), latest))
        granter.undo(mark)
        if holds and (not is_whole or holds[0].start < old[0].start or granter.can_start(holds)):
            self._settle(party, holds)
        elif old:
            self._keep_promise(party)

    def _earliest(self, booking: Booking, latest: int) -> list[Hold]:
        granter, now = self._granter, self._granter.now
        waves = Waves(granter, booking, 0, self._openings.sites(booking), 1, self._gates(booking))
        start = waves.earliest(now, latest)
        if start == now:
            if holds := self._openings.find(booking):
                return holds
            # What is free is being kept for GPUs, so it waits for something to end.
            changes = [site.committed.next_change(now) for site, _ in waves.options]
            start = waves.earliest(min(filter(None, changes), default=FOREVER), latest)
        if start is not None and (booking.user in granter.state.running or booking.user in self._served):
            start = waves.earliest(start + min(_MOST_COURTESY_MS, waves.duration // _COURTESY_SHARE), latest)
        return [] if start is None else waves.fill(start, 1)

    def _keep_promise(self, party: Party) -> None:
        granter, now = self._granter, self._granter.now
        holds = [hold for claim in party if (hold := granter.place_of(claim))]
        least = party[0].request.duration_ms // 2 if is_timed(party[0]) else LEAST_STAY_MS
        if len(holds) < len(party) or any(hold.end - now < least or not hold.site.is_open for hold in holds):
            # What is left of the promise is not worth starting in, so it takes its chance again.
            granter.withdraw(party)
        elif granter.can_start(holds):
            self._settle(party, [replace(hold, start=now) for hold in holds])

    def _start(self, party: Party, booking: Booking) -> bool:
        """Grant claims, or promise them places that are being cleared. Return whether it did either."""
        if self._quota_rule(booking) or not (holds := self._openings.next(booking, party[0].request.spread)):
            return False
        self._settle(party, holds)
        return True

    def _settle(self, party: Party, holds: list[Hold]) -> None:
        if party[0].request.gpu_share and self._granter.can_start(holds):
            self._granter.withdraw(party)
            holds = shares.top_up(self._granter, holds)
        self._granter.settle(party, holds)
        if party[0].state == Claim.GRANTED:
            self._served.add(party[0].user)

    def _booking(self, claim: Claim) -> Booking:
        need, kind = records.need_of_claim(claim), records.kind_of(claim)
        return Booking(claim.id, claim.plan, claim.user, kind, self._granter.now, FOREVER, [need])

    def _gates(self, booking: Booking) -> list[Gate]:
        return self._granter.gates(booking.plan, booking.user) if booking.kind.is_charged else []

    def _quota_rule(self, booking: Booking) -> str:
        for gate in self._gates(booking):
            if not gate.allows(booking.needs[0], self._granter.now):
                return gate.rule
        return ""

    def _require_possible(self, booking: Booking, draft: Draft) -> None:
        need, plan = booking.needs[0], booking.plan
        if (plan, need) not in self._possible:
            scope = self._granter.state.scopes[plan]
            # A node that drains may yet come back.
            able = sum(s.runs_work and s.suits(need) and fit_of(need, s.shape).most > 0 for s in scope.nodes.values())
            if able < need.gang:
                reservations.require_current_nodes(scope, draft)
                if lack := refusals.unmet_condition(need, [site for site in scope.nodes.values() if site.runs_work]):
                    fix = "`muster nodes` shows what there is."
                    raise NoCapacity(f"no node that runs work in plan {plan!r} {lack}", fix=fix)
                such = "such " if need.labels or need.node_ids or need.chooses_devices else ""
                nodes = f"fewer than {need.gang} {such}nodes that run" if able else f"no {such}node that runs"
                raise NoCapacity(
                    f"{nodes} work in plan {plan!r} {'have' if able else 'has'} {listed(need.amounts)}",
                    fix="Ask for less, or start an agent on a machine that has it. `muster nodes` shows what there is.",
                )
            self._possible.add((plan, need))
        for gate in self._gates(booking):
            if gate.postpone(need, 1, self._granter.now) >= FOREVER:
                raise OverQuota(f"{gate.rule}, and this alone would pass it", fix="Ask for less, or for less time.")


def is_timed(claim: Claim) -> bool:
    """Return whether a claim is a job with a time limit of its own, which is the kind that holds a promise."""
    return not (claim.booking or claim.borrowing or claim.request.endless)
