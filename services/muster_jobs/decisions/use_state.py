"""What the job store knows of bookings, and of what is really used."""

from muster.kit.indexes import Groups, Timetable
from muster.kit.retention import Finished, Retention
from muster.kit.state import State, Table
from muster.proto.claims_pb2 import Claim
from muster.proto.plans_pb2 import Plan
from muster.proto.reservations_pb2 import Allocation, Reservation
from muster.proto.store_pb2 import Mark
from muster.proto.users_pb2 import User
from muster.proto.uses_pb2 import BookingUse, DailyUse, NodeUse


class Uses:
    def __init__(self, state: State, users: Table[User], claims: Table[Claim], retention: Retention) -> None:
        self.users_by_account = Groups(users, lambda user: [user.unix_account] if user.unix_account else [])
        self.claims_in = Groups(claims, lambda claim: [claim.booking] if claim.booking else [])
        self.gpu_claims_on = Groups(claims, lambda claim: [claim.node_id] if claim.devices else [])
        self.plans = state.table("known_plans", Plan)
        self.bookings = state.table("known_reservations", Reservation)
        self.booking_starts = Timetable(self.bookings, first_start_ms)
        self.bookings_on = Groups(self.bookings, lambda booking: {held.node_id for held in allocations_of(booking)})

        self.of_nodes = state.table("node_uses", NodeUse)
        self.nodes_by_incarnation = Groups(self.of_nodes, lambda use: [(use.id, use.incarnation)])
        self.of_bookings = state.table("booking_uses", BookingUse)
        self.releases = Timetable(self.of_bookings, lambda use: use.release_ms)
        self.released = Finished(self.of_bookings, lambda use: use.released_ms, retention)
        self.of_days = state.table("daily_uses", DailyUse)
        self.days = Timetable(self.of_days, lambda use: use.day_ms)

        # When each booking, and each node with processes outside Muster, is next looked at.
        self.booking_looks = state.table("booking_looks", Mark, saved=False)
        self.due_bookings = Timetable(self.booking_looks, lambda look: look.value)
        self.node_looks = state.table("node_looks", Mark, saved=False)
        self.due_nodes = Timetable(self.node_looks, lambda look: look.value)


def allocations_of(booking: Reservation | None) -> list[Allocation]:
    """Return those of a booking that has not ended."""
    return [*booking.allocations] if booking and booking.state != Reservation.ENDED and not booking.maintenance else []


def first_start_ms(booking: Reservation) -> int:
    return min((max(1, held.start_ms) for held in allocations_of(booking)), default=0)


def resources_of(booking: Reservation, held: Allocation) -> dict[str, float]:
    if not booking.stages:
        return dict(held.resources)
    return {name: amount * held.count for name, amount in booking.stages[held.stage].resources.items()}
