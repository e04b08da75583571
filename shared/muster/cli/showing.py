"""How bookings are shown. Of one that repeats, the next occurrence stands for all."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from muster.cli.clock import Clock
from muster.cli.durations import show_duration
from muster.cli.output import amounts, print_json, print_table, printable
from muster.cli.times import WEEKDAYS
from muster.client import Cluster
from muster.errors import NotFound
from muster.proto.plans_pb2 import PlanReply
from muster.proto.reservations_pb2 import Allocation, Repeat, Reservation, ReservationReply

_MOST_NODES = 4
_COLUMNS = "id", "user", "state", "start", "for", "what", "where"


def say(text: str) -> None:
    print(printable(text))


def occurrence(booking: Reservation, since_ms: int) -> list[Allocation]:
    """Return the allocations, held or lost, of the first occurrence that ends after a time, or else of the last."""
    if not (allocations := [*booking.allocations, *booking.lost_allocations]):
        return []
    coming = [allocation.occurrence for allocation in allocations if allocation.end_ms > since_ms]
    number = min(coming) if coming else max(allocation.occurrence for allocation in allocations)
    return [allocation for allocation in allocations if allocation.occurrence == number]


def extent(allocations: Sequence[Allocation]) -> tuple[int, int]:
    starts, ends = [each.start_ms for each in allocations], [each.end_ms for each in allocations]
    return min(starts, default=0), max(ends, default=0)


def places(allocations: Iterable[Allocation], plan: str) -> str:
    """Return the nodes and their devices, such as `n1 (GPUs 0,2), n2`."""
    devices: dict[str, dict[str, None]] = {}
    for allocation in allocations:
        devices.setdefault(allocation.node_id or f"pool {plan}", {}).update(dict.fromkeys(allocation.devices))
    nodes = [f"{node} (GPU{'s' * (len(ids) > 1)} {','.join(ids)})" if ids else node for node, ids in devices.items()]
    more = f" and {len(nodes) - _MOST_NODES} more" if len(nodes) > _MOST_NODES else ""
    return ", ".join(nodes[:_MOST_NODES]) + more


def share(booking: Reservation, allocation: Allocation) -> str:
    if booking.maintenance:
        return "everything"
    if not booking.stages:
        return amounts(allocation.resources)
    resources = booking.stages[allocation.stage].resources
    return amounts({name: amount * allocation.count for name, amount in resources.items()})


def contents(booking: Reservation, allocations: Sequence[Allocation]) -> str:
    """Return what these allocations of a booking hold, such as `2 x gpu=4`."""
    if not booking.stages:
        return "; ".join(dict.fromkeys(share(booking, allocation) for allocation in allocations))
    stages = (booking.stages[index] for index in sorted({allocation.stage for allocation in allocations}))
    return "; ".join(f"{stage.count} x " * (stage.count > 1) + amounts(stage.resources) for stage in stages)


def summary(booking: Reservation, clock: Clock) -> str:
    allocations = occurrence(booking, clock.now_ms)
    if not allocations:
        return "nothing"
    what = "" if booking.maintenance else f"{contents(booking, allocations)} on "
    start_ms, end_ms = extent(allocations)
    when = f"{clock.span(start_ms, end_ms)} ({show_duration(end_ms - start_ms)})"
    return f"{what}{places(allocations, booking.plan)} from {when}"


def is_flexible(booking: Reservation) -> bool:
    """Return whether its window is longer than it is."""
    start_ms, end_ms = extent(occurrence(booking, 0))
    return bool(booking.stages) and booking.deadline_ms - booking.arrival_ms > end_ms - start_ms


def terms(booking: Reservation, clock: Clock) -> list[str]:
    """Return sentences on how a booking repeats, and on how it may move."""
    sentences = []
    if booking.HasField("repeat"):
        last_ms, _ = extent(occurrence(booking, 2**63))
        repeats = f"{_period(booking.repeat)}, {booking.repeat.count} times in all"
        sentences.append(f"It repeats {repeats}; the last starts {clock.show(last_ms)}.")
    if booking.pinned and not booking.maintenance:
        sentences.append("It is pinned: it is never moved to make room for another.")
    elif is_flexible(booking) and extent(occurrence(booking, clock.now_ms))[0] > clock.now_ms:
        window = clock.span(booking.arrival_ms, booking.deadline_ms)
        sentences.append(f"To make room for another, it may move inside its window: {window}.")
    return sentences


def print_bookings(bookings: Iterable[Reservation], clock: Clock, since_ms: int, *, json: bool = False) -> None:
    """List bookings by start."""
    shown = [(booking, occurrence(booking, since_ms)) for booking in bookings]
    shown.sort(key=lambda each: extent(each[1]))
    if json:
        print_json([booking for booking, _ in shown])
        return
    rows = [_row(booking, allocations, clock) for booking, allocations in shown]
    columns = [*_COLUMNS, *(column for column in ("repeats", "name") if any(row[column] for row in rows))]
    print_table(columns, ([row[column] for column in columns] for row in rows))


async def print_affected(
    cluster: Cluster, reply: ReservationReply | PlanReply, clock: Clock, since_ms: int, *, dry_run: bool
) -> None:
    """List the bookings that a loss of capacity moves or displaces."""
    if not (reply.moved_ids or reply.displaced_ids):
        print("No booking is affected.")
    for ids, would, did in (
        (
            reply.moved_ids,
            "These would move to another time or place. Now they are here:",
            "These moved, and are now here:",
        ),
        (reply.displaced_ids, "These would lose their place:", "These lost their place:"),
    ):
        bookings = []
        for id in ids:
            # Its owner may have cancelled it since.
            with suppress(NotFound):
                bookings.append((await cluster.reservations.get(id=id)).reservation)
        if bookings:
            print(f"\n{would if dry_run else did}")
            print_bookings(bookings, clock, since_ms)
    if reply.incomplete:
        print("\nThousands are affected, and these are only the first.")


def print_change(reply: ReservationReply, clock: Clock, opening: str) -> None:
    """Say what a booking holds after a change."""
    say(f"{opening} {summary(reply.reservation, clock)}.")
    for sentence in terms(reply.reservation, clock):
        say(sentence)
    if reply.moved_ids:
        say(f"Making room for it moves {', '.join(reply.moved_ids)}.")


def state_of(booking: Reservation, clock: Clock) -> str:
    if booking.state != Reservation.BOOKED:
        return Reservation.State.Name(booking.state)
    if booking.maintenance:
        return "MAINTENANCE"
    return "ACTIVE" if any(each.start_ms <= clock.now_ms < each.end_ms for each in booking.allocations) else "BOOKED"


def _row(booking: Reservation, allocations: Sequence[Allocation], clock: Clock) -> dict[str, str]:
    start_ms, end_ms = extent(allocations)
    return {
        "id": booking.id,
        "user": booking.user,
        "state": state_of(booking, clock),
        "start": clock.show(start_ms) if allocations else "",
        "for": show_duration(end_ms - start_ms),
        "what": contents(booking, allocations),
        "where": places(allocations, booking.plan),
        "repeats": _period(booking.repeat) if booking.HasField("repeat") else "",
        "name": booking.name,
    }


def _period(repeat: Repeat) -> str:
    if repeat.every_ms:
        return f"every {show_duration(repeat.every_ms)}"
    weekdays = ",".join(WEEKDAYS[day - 1][:3].title() for day in repeat.weekdays)
    days = {0: f"on {weekdays}", 1: "daily", 7: "weekly"}.get(repeat.every_days, f"every {repeat.every_days} days")
    return f"{days} ({repeat.time_zone or 'UTC'})"
