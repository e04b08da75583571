from typing import Annotated

from cyclopts import App, Parameter

from muster.cli.asking import PLAIN, UNQUOTED, From, Time, planner_session
from muster.cli.clock import Clock, TimeZone
from muster.cli.output import Json
from muster.cli.showing import print_bookings
from muster.errors import Invalid
from muster.proto.reservations_pb2 import Reservation

command = App(default_parameter=PLAIN)


@command.default
async def bookings(
    *,
    everything: Annotated[bool, Parameter(name=["--all", "-a"])] = False,
    mine: bool = False,
    user: str = "",
    node: str = "",
    plan: str = "",
    start: Annotated[From, UNQUOTED] = "",
    until: Annotated[Time, UNQUOTED] = "",
    time_zone: TimeZone = "",
    json: Json = False,
) -> None:
    """List the bookings and the maintenance that have not ended, by start.

    ```
    muster bookings --mine
    muster bookings --node n2 --from fri --until sun
    muster bookings --all --json
    ```

    Args:
        everything: List those that have ended too.
        mine: Only yours.
        user: Only this user's.
        node: Only those on this node.
        plan: Only those of this plan.
        start: Only those that end after this time. By default now.
        until: Only those that start before this time.
    """
    if mine and user:
        raise Invalid("both --mine and --user are given", fix="Give one.")
    clock = Clock.local(time_zone)
    start_ms, end_ms = clock.read_range(start, until)
    since_ms = start_ms or clock.now_ms
    async with planner_session(clock) as cluster:
        if plan:
            # A misspelt plan is an error, not one without bookings.
            await cluster.plans.get(name=plan)
        listed = cluster.reservations.all(
            plan=plan,
            user=cluster.bus.context.user if mine else user,
            start_ms=start_ms if everything else since_ms,
            end_ms=end_ms,
        )
        found = [booking async for booking in listed if not node or _is_on(booking, node)]
    print_bookings(found, clock, since_ms, json=json)


def _is_on(booking: Reservation, node: str) -> bool:
    return any(allocation.node_id == node for allocation in (*booking.allocations, *booking.lost_allocations))
