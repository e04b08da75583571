"""After capacity is lost, moves the bookings that held it, cuts as few as it can, and later brings those back."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster_planner.decisions import records, search
from muster_planner.decisions.amounts import CLOSED
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.placer import Placer
from muster_planner.decisions.sites import Site
from muster_planner.decisions.state import Planner
from muster_planner.decisions.timeline import FOREVER
from muster_planner.decisions.waves import Waves

# The budget of one repair, of a chore's share of one, and of the search for one booking's new place.
_REPAIR_STEPS = 400_000
_SLICE_STEPS = 20_000
_BOOKING_STEPS = 5_000


def repair(state: Planner, draft: Draft) -> None:
    """Mend a slice of the sites that have changed."""
    agenda = state.agenda.to_repair
    if agenda:
        mender = Repair(state, draft.now_ms, _SLICE_STEPS)
        for site in [*agenda]:
            if site.holds and not mender.mend([site]):
                break
            del agenda[site]
        mender.save("capacity_lost", draft)


def restore(state: Planner, draft: Draft) -> None:
    """Offer capacity that has come to a slice of the displaced reservations, oldest first."""
    agenda = state.agenda
    if agenda.has_gained and not agenda.to_restore:
        agenda.has_gained = False
        ids = sorted(state.displaced, key=lambda id: (state.bookings[id][0].accepted, id))
        agenda.to_restore = dict.fromkeys(ids)
    if agenda.to_restore:
        mender = Repair(state, draft.now_ms, _SLICE_STEPS)
        for id in [*agenda.to_restore]:
            if mender.has_done_enough:
                break
            del agenda.to_restore[id]
            for booking in state.bookings[id] if id in state.displaced else ():
                mender.bring_back(booking)
        mender.save("made_room", draft)
        # A long repeat can use up the budget before its last occurrence.
        agenda.has_gained |= mender.has_done_enough and bool(draft.changes)


class Repair(Placer):
    def __init__(self, state: Planner, now: int, steps: int = _REPAIR_STEPS) -> None:
        # The search that is under way when the budget ends may finish.
        super().__init__(state, now, steps + _BOOKING_STEPS)
        # What each booking has lost, where that is not what its record says.
        self._lost: dict[Booking, list[Hold]] = {}
        # Claims that must end early, and when.
        self._ends: dict[Booking, int] = {}

    @property
    def has_done_enough(self) -> bool:
        return self.steps <= _BOOKING_STEPS

    def mend(self, sites: Iterable[Site]) -> bool:
        """Leave nothing on these sites that they cannot serve from now on. Return False if the budget ends first."""
        for site in sites:
            for hold in _oldest_first(self.during(site, self.now, FOREVER) if site.node_id else []):
                if hold.booking.has_stages and self.changes.get(hold, 0) >= 0 and not site.still_serves(hold):
                    if self.has_done_enough:
                        return False
                    if not self._relocate(hold, self.now):
                        self._cut(hold, self.now)
            time: int | None = self.now
            while time is not None and (time := self.first_overload(site, time, FOREVER)) is not None:
                if self.has_done_enough:
                    return False
                time = self._relieve(site, time)
        return True

    def bring_back(self, booking: Booking) -> None:
        """Find a place for what a booking has lost: at its old times if it can, and else anywhere in its window."""
        wanted = [hold for hold in booking.lost if hold.end > self.now]
        if not self.holds_of(booking) and booking.lost:
            start = min(hold.start for hold in booking.lost)
            patch = partial(self._patch_all, wanted, self.now, booking.user)
            if (start > self.now and self._try(patch)) or self._try(partial(self._place_afresh, booking)):
                self._lost[booking] = []
                return
            if start > self.now:
                return
        left = [hold for hold in wanted if not self._try(partial(self._patch_all, [hold], self.now, booking.user))]
        if len(left) < len(booking.lost):
            self._lost[booking] = left

    def outcome(self) -> tuple[list[str], list[str]]:
        """Return the ids of the reservations that have only moved, and of those that have lost something."""
        displaced = sorted({booking.id for booking, lost in self._lost.items() if lost})
        return [id for id in self.moved_ids() if id not in displaced], displaced

    def evicted(self) -> list[str]:
        return sorted(booking.id for booking in self._ends if not booking.is_waiting)

    def save(self, cause: str, draft: Draft) -> None:
        for id in sorted({*self.moved_ids(), *(booking.id for booking in self._lost)}):
            bookings = self.state.bookings[id]
            lost = [hold for booking in bookings for hold in self._lost.get(booking, booking.lost)]
            had_lost = {hold for booking in bookings for hold in booking.lost}
            kind = "displaced" if set(lost) - had_lost else "restored" if had_lost - set(lost) else "moved"
            self.save_move(id, "" if kind == "restored" else cause, draft, kind, lost)
        for booking, end in self._ends.items():
            claim = self.state.claims[booking.id]
            if claim.state == Claim.WAITING:
                records.drop_promise(claim)
            else:
                claim.end_ms, claim.end_cause = end, "evicted"
            draft.put(self.state.claims, claim)

    def _relieve(self, site: Site, time: int) -> int | None:
        """Take one hold away from an overbooked time. Return from when to look for more."""
        shape, present = site.shape, self.during(site, time, time + 1)
        excess = shape.excess(self.load_at(site, time))

        def relief(hold: Hold) -> float:
            return 1 if CLOSED in excess else shape.relief(hold.load, excess)

        culprits = _oldest_first(hold for hold in present if hold.booking.kind is not Kind.MAINTENANCE and relief(hold))
        if not culprits:
            # Nothing here but the maintenance itself, so go on to whatever starts next.
            line = self.held.line(site, time, FOREVER, self)
            return line.next_change(time)
        if CLOSED in excess or not shape.capacity:
            culprits = culprits[:1]
        # The most recently accepted give way first, and promises to queued work before any booking.
        culprits.sort(key=lambda hold: (not hold.booking.is_waiting, -relief(hold), -hold.booking.accepted))
        if culprits[0].booking.is_waiting or not any(self._relocate(hold, time) for hold in culprits):
            self._cut(culprits[0], time)
        return time

    def _relocate(self, hold: Hold, time: int) -> bool:
        booking, holds = hold.booking, self.holds_of(hold.booking)
        if not (booking.kind.is_reservation and booking.has_stages):
            return False

        def elsewhere() -> list[Hold] | None:
            # Its owner's use stays the same at every time, so no quota is asked.
            return self._patch_all([self._give_up(hold, time)], self.now, "")

        def afresh() -> list[Hold] | None:
            self.lift(holds)
            return self._place_afresh(booking)

        may_start_over = not (self._has_started(booking) or self._lost.get(booking, booking.lost))
        return bool((hold.site.node_id and self._try(elsewhere)) or (may_start_over and self._try(afresh)))

    def _cut(self, hold: Hold, time: int) -> None:
        booking = hold.booking
        self.steps -= 20
        if not booking.kind.is_reservation:
            self._ends[booking] = time
            self._give_up(hold, time)
            return
        if self._has_started(booking) or not booking.has_stages:
            lost = [self._give_up(hold, time)]
        else:
            self.lift(lost := self.holds_of(booking))
        self._lost[booking] = [*self._lost.get(booking, booking.lost), *lost]

    def _give_up(self, hold: Hold, time: int) -> Hold:
        """Lift a hold, and return what that takes from it. One that has started keeps its time until then."""
        self.lift([hold])
        if hold.start > self.now or hold.booking.is_waiting:
            return hold
        step = self.state.scopes[hold.booking.plan].plan.step_ms if hold.booking.kind.is_reservation else 1
        if (time := time // step * step) <= hold.start:
            return hold
        self.put([replace(hold, end=time)])
        return replace(hold, start=time)

    def _place_afresh(self, booking: Booking) -> list[Hold] | None:
        if booking.kind is not Kind.FLEXIBLE:
            return None
        step = self.state.scopes[booking.plan].plan.step_ms
        start = max(booking.arrival, self.now // step * step)
        holds = self.admit(booking, start)
        return holds if holds and records.can_be_saved(holds) else None

    def _patch_all(self, lost: list[Hold], since: int, user: str) -> list[Hold] | None:
        """Put in, for each of these holds, the same containers at the same time wherever they fit."""
        patches: list[Hold] = []
        for hold in lost:
            booking, scope = hold.booking, self.state.scopes[hold.booking.plan]
            start = max(hold.start, since // scope.plan.step_ms * scope.plan.step_ms)
            need = replace(hold.need, duration=hold.end - start, gang=hold.count, gangs=1)
            if need.distinct_nodes:
                taken = {
                    other.site
                    for other in self.holds_of(booking)
                    if other.stage == hold.stage and other.end == hold.end
                }
                others = frozenset(site.node_id for site in scope.sites if site.suits(need) and site not in taken)
                if not others:
                    return None
                need = replace(need, node_ids=others)
            stand_in = Booking(
                booking.id, booking.plan, user if booking.has_stages else "", Kind.PINNED, start, hold.end, [need]
            )
            # Making room must not move the rest of the same booking.
            self.fixed_ids.add(booking.id)
            patch = self._adopt(self._put_back(stand_in, hold) or self.admit(stand_in, start), booking, hold.stage)
            if not (patch and records.can_be_saved(self.holds_of(booking) + self._lost.get(booking, booking.lost))):
                return None
            patches += patch
        return patches

    def _put_back(self, stand_in: Booking, hold: Hold) -> list[Hold] | None:
        """Take the node and GPUs that a hold had, where its work may still be running."""
        (waves,) = self.stages(stand_in, Waves)
        waves.keep_to([hold])
        return search.place_stage(waves, stand_in.arrival, stand_in.deadline)

    def _adopt(self, holds: list[Hold] | None, booking: Booking, stage: int) -> list[Hold] | None:
        """Hand a stand-in's holds to the booking that it stood in for."""
        if holds is None:
            return None
        self.lift(holds)
        self.put(adopted := [replace(hold, booking=booking, stage=stage) for hold in holds])
        return adopted

    def _try(self, search: Callable[[], list[Hold] | None]) -> list[Hold] | None:
        holds = self.attempt(_BOOKING_STEPS, search)
        self.fixed_ids.clear()
        return holds

    def _has_started(self, booking: Booking) -> bool:
        return any(hold.start <= self.now for hold in self.holds_of(booking))


def _oldest_first(holds: Iterable[Hold]) -> list[Hold]:
    return sorted(
        holds, key=lambda hold: (hold.booking.accepted, hold.booking.id, hold.start, hold.stage, hold.devices)
    )
