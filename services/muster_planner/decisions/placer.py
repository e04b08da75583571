"""A sketch that knows the plan's rules, and so can place and move bookings, and save what it has moved."""

from collections.abc import Sequence
from typing import TypeVar

from muster.kit.state import Draft
from muster.proto.reservations_pb2 import ReservationEvent
from muster_planner.decisions import backtracking, records, search
from muster_planner.decisions.aiming import aim
from muster_planner.decisions.crowding import Crowd
from muster_planner.decisions.holds import Booking, Hold, Holds
from muster_planner.decisions.meters import Gate, gates_of
from muster_planner.decisions.sites import Site
from muster_planner.decisions.sketch import Sketch
from muster_planner.decisions.state import Planner
from muster_planner.decisions.waves import Waves

# Budgets. A step takes about two microseconds.
DECISION_STEPS = 50_000
# Making room gets more for a booking of more stages, and more for each node, up to so many.
ROOM_STEPS = 350, 350, 600, 2000, 3000
ROOM_STEPS_PER_NODE = 3
ROOM_NODES = 1000
BACKTRACKING_STEPS = 200
# A window of few steps can be searched to its end.
SMALL_WINDOW = 32
SMALL_WINDOW_STEPS = 30_000

W = TypeVar("W", bound=Waves)


class Placer(Sketch):
    def __init__(self, state: Planner, now: int, steps: int = DECISION_STEPS) -> None:
        super().__init__(steps)
        self.state = state
        self.now = now
        # Reservations that must stay where they are for now, although they are flexible.
        self.fixed_ids: set[str] = set()
        self._gates: dict[tuple[str, str], list[Gate]] = {}
        self._surveys: dict[Booking, list[Waves]] = {}

    def admit(self, booking: Booking, start: int) -> list[Hold] | None:
        """Put a booking into the sketch from a time on: in free capacity if it fits, or else by moving others."""
        return self.fit(booking, start) or self.make_room(booking, start)

    def fit(self, booking: Booking, start: int) -> list[Hold] | None:
        """Put a booking into free capacity."""
        stages, end = self.stages(booking, Waves), booking.deadline
        if (holds := search.place(stages, start, end)) or not backtracking.could_help(stages):
            return holds
        for waves in stages:
            waves.is_late = waves.seeks_calm = False
        steps = SMALL_WINDOW_STEPS if end - start <= SMALL_WINDOW * stages[0].step else BACKTRACKING_STEPS
        return self.attempt(steps, lambda: backtracking.place(stages, start, end))

    def make_room(self, booking: Booking, start: int) -> list[Hold] | None:
        steps = ROOM_STEPS[min(len(booking.needs), len(ROOM_STEPS)) - 1]
        steps += ROOM_STEPS_PER_NODE * min(len(self.state.scopes[booking.plan].nodes), ROOM_NODES)
        return self.attempt(steps, lambda: Crowd(self, booking).admit(start))

    def survey(self, booking: Booking) -> list[Waves]:
        """Return searches for the earliest place of each stage, under its owner's quotas."""
        if booking not in self._surveys:
            self._surveys[booking] = self._searches(booking, Waves, range(len(booking.needs)))
        return self._surveys[booking]

    def stages(self, booking: Booking, kind: type[W], only: int | None = None) -> list[W]:
        """Return a search for each of a booking's stages, or for only one."""
        stages = self._searches(booking, kind, range(len(booking.needs)) if only is None else [only])
        if (pool := self.state.scopes[booking.plan].pool) and not (booking.earliest or stages[0].gates):
            aim(stages, pool.demand)
        return stages

    def _searches(self, booking: Booking, kind: type[W], numbers: Sequence[int]) -> list[W]:
        scope = self.state.scopes[booking.plan]
        sites, step, gates = scope.sites, scope.plan.step_ms, self.gates(booking.plan, booking.user)
        self.spend(len(numbers) * (2 + (len(sites) >> 3)))
        return [kind(self, booking, stage, sites, step, gates) for stage in numbers]

    def gates(self, plan: str, user: str) -> list[Gate]:
        state = self.state
        if (plan, user) not in self._gates:
            gates = self._gates[plan, user] = []
            for quota in state.quotas_of(plan, user):
                users = state.members[quota.team] if quota.team else [user]
                charged = {user: state.charged.get((plan, user)) or Holds() for user in users}
                gates += gates_of(quota, f"team {quota.team}" if quota.team else user, charged, self, self.now)
        return self._gates[plan, user]

    def waive_quotas(self, booking: Booking, but: list[Gate] | None = None) -> None:
        self._gates[booking.plan, booking.user] = but or []

    def load_at(self, site: Site, time: int) -> int:
        return self.held.line(site, time, time + 1, self).at(time)

    def first_overload(self, site: Site, start: int, end: int) -> int | None:
        return self.held.line(site, start, end, self).first_overload(site.shape.ceiling, site.shape.guards, start, end)

    def moved_ids(self, subject: str = "") -> list[str]:
        """Return the saved reservations that the sketch has changed, other than the one that the decision is about."""
        changed = {hold.booking.id for hold in self.changes if hold.booking.kind.is_reservation}
        return sorted(id for id in changed if id != subject and id in self.state.bookings)

    def save_move(self, id: str, cause: str, draft: Draft, kind: str = "moved", lost: list[Hold] | None = None) -> None:
        record, bookings = self.state.reservations[id], self.state.bookings[id]
        before = [hold for booking in bookings for hold in booking.holds]
        added = [hold for hold, sign in self.changes.items() if sign > 0 and hold.booking.id == id]
        if lost is None:
            lost = [hold for booking in bookings for hold in booking.lost]
        records.set_holds(record, [hold for hold in before if hold not in self.changes] + added, lost)
        previous = records.allocations_of(hold for hold in before if hold in self.changes)
        draft.put(self.state.reservations, record, kind, ReservationEvent(cause=cause, previous_allocations=previous))
