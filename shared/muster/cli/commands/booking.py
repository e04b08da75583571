from typing import Annotated, Any

from cyclopts import App, Parameter

from muster.cli import showing
from muster.cli.asking import PLAIN, DryRun, For, Several, Time, planner_session
from muster.cli.clock import Clock, TimeZone, to_ms
from muster.cli.output import Json, print_json, print_table
from muster.cli.showing import extent, occurrence, say
from muster.cli.windows import Window, read_length_ms, read_window
from muster.errors import Conflict, Invalid
from muster.kit import json_out
from muster.proto.reservations_pb2 import Reservation, ReservationReply

command = App(
    help="""Show, extend, move or cancel one booking.

```
muster booking show 4k2d9x7mq1ab
muster booking extend 4k2d9x7mq1ab 5m
```""",
    default_parameter=PLAIN,
)


@command.command
async def show(id: str, *, time_zone: TimeZone = "", json: Json = False) -> None:
    """Show a booking with each of its times, nodes and devices.

    ```
    muster booking show 4k2d9x7mq1ab
    ```

    Args:
        id: The booking.
    """
    clock = Clock.local(time_zone)
    async with planner_session(clock) as cluster:
        booking = (await cluster.reservations.get(id=id)).reservation
    if json:
        print_json(booking)
        return
    name = f" ({booking.name})" if booking.name else ""
    say(f"{booking.id}{name} of {booking.user}, in plan {booking.plan}: {showing.state_of(booking, clock)}")
    for sentence in showing.terms(booking, clock):
        say(sentence)
    parts = [(each, "held") for each in booking.allocations] + [(each, "lost") for each in booking.lost_allocations]
    rows = []
    for part, state in sorted(parts, key=lambda each: each[0].start_ms):
        held = showing.share(booking, part), showing.places([part], booking.plan)
        rows.append([clock.show(part.start_ms), clock.show(part.end_ms, is_end=True), *held, state])
    print_table(["start", "end", "what", "where", "state"], rows)


@command.command
async def extend(
    id: str, by: str = "", *, until: Time = "", time_zone: TimeZone = "", dry_run: DryRun = False, json: Json = False
) -> None:
    """Make a booking longer, on the same nodes and devices, if they are free.

    ```
    muster booking extend 4k2d9x7mq1ab 5m
    muster booking extend 4k2d9x7mq1ab --until 18:00
    ```

    Args:
        id: The booking.
        by: How much longer, such as 5m or 1h30m.
        until: Its new end.
    """
    if bool(by) == bool(until):
        raise Invalid("an extension needs either a duration or --until", fix="Write `muster booking extend ID 5m`.")
    clock = Clock.local(time_zone)
    by_ms = read_length_ms(by)
    async with planner_session(clock) as cluster:
        if until:
            booking = (await cluster.reservations.get(id=id)).reservation
            start_ms, end_ms = extent(occurrence(booking, clock.now_ms))
            end = clock.read(until, after=clock.at(max(start_ms, clock.now_ms)), is_end=True)
            if (by_ms := to_ms(end) - end_ms) <= 0:
                raise Invalid(
                    f"booking {id!r} already lasts until {clock.show(end_ms, is_end=True)}",
                    fix="Give a later time, or shorten it with `muster booking move ID --until`.",
                )
        reply = await cluster.reservations.extend(id=id, by_ms=by_ms, dry_run=dry_run)
    _report(reply, clock, f"{'Would extend' if dry_run else 'Extended'} {id}:", json)


@command.command
async def move(
    id: str,
    start: Annotated[Time, Parameter(name=["--from", "--to"])] = "",
    *,
    by: Annotated[str, Parameter(allow_leading_hyphen=True, metavar="DURATION")] = "",
    duration: For = "",
    until: Time = "",
    node: Several = (),
    time_zone: TimeZone = "",
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Give a booking another time, length or node. If that is refused, it stays as it is.

    One that is under way keeps its devices if only its end changes. A new start or node stops the work in it.

    ```
    muster booking move 4k2d9x7mq1ab 'tomorrow 14:00'
    muster booking move 4k2d9x7mq1ab --by 2h
    muster booking move 4k2d9x7mq1ab --node n3 --for 90m
    ```

    Args:
        id: The booking. Of one that repeats, the occurrences that have not ended move.
        start: Its new start. As everywhere, +1h is an hour from now.
        by: Start this much later, or with a minus sign earlier.
        duration: Its new length.
        until: Its new end. With --for, the latest end: the planner chooses a time inside the window.
        node: Put it on this node. May be repeated, for any of several.
    """
    if start and by:
        raise Invalid("both a new start and --by are given", fix="Give one.")
    if not (start or by or duration or until or node):
        raise Invalid("there is nothing to change", fix="Give a new start, --by, --for, --until or --node.")
    clock = Clock.local(time_zone)
    shift_ms = read_length_ms(by.removeprefix("-")) * (-1 if by.startswith("-") else 1)
    duration_ms = read_length_ms(duration)
    async with planner_session(clock) as cluster:
        booking = (await cluster.reservations.get(id=id)).reservation
        _require_movable(booking)
        start_ms, end_ms = extent(occurrence(booking, clock.now_ms))
        if start or by or start_ms > clock.now_ms:
            first = clock.read_new_start(start, clock.at(start_ms)) if start else clock.at(start_ms + shift_ms)
            window = read_window(clock, first, duration_ms or (0 if until else end_ms - start_ms), until)
            if not (start or by or until):
                window = _old_window(booking, window)
            elif duration or until:
                window = window.covering((await cluster.plans.get(name=booking.plan)).plan.step_ms, clock.now_ms)
        elif node:
            window = Window(0, _new_end_ms(booking, clock, duration_ms, until) - clock.now_ms // 1000 * 1000)
        else:
            # Planning it afresh could give it other devices, and so stop its work.
            if not (by_ms := _new_end_ms(booking, clock, duration_ms, until) - end_ms):
                return _report(ReservationReply(reservation=booking), clock, f"{id} stays as it is:", json)
            reply = await cluster.reservations.extend(id=id, by_ms=by_ms, dry_run=dry_run)
            return _report(reply, clock, f"{'Would change' if dry_run else 'Changed'} {id}:", json)
        reply = await cluster.reservations.update(**_again(booking, clock, window, node), dry_run=dry_run)
    return _report(reply, clock, f"{'Would move' if dry_run else 'Moved'} {id}:", json)


@command.command
async def cancel(id: str, *, time_zone: TimeZone = "", dry_run: DryRun = False, json: Json = False) -> None:
    """Cancel a booking, with all of its repeats. Work that runs in it is stopped.

    ```
    muster booking cancel 4k2d9x7mq1ab
    ```

    Args:
        id: The booking.
    """
    clock = Clock.local(time_zone)
    async with planner_session(clock) as cluster:
        booking = (await cluster.reservations.delete(id=id, dry_run=dry_run)).reservation
    if json:
        print_json(booking)
    else:
        repeats = ", and its repeats" if booking.HasField("repeat") else ""
        say(f"{'Would cancel' if dry_run else 'Cancelled'} {id}: {showing.summary(booking, clock)}{repeats}.")


def _report(reply: ReservationReply, clock: Clock, opening: str, json: bool) -> None:
    if json:
        print_json(reply.reservation)
    else:
        showing.print_change(reply, clock, opening)


def _require_movable(booking: Reservation) -> None:
    if booking.maintenance:
        raise Conflict(f"{booking.id!r} is maintenance", fix="Use `muster maintenance cancel`, and add it again.")
    if not booking.stages:
        raise Conflict(f"{booking.id!r} was put in at fixed times, not booked", fix="Cancel it, and add it again.")


def _again(booking: Reservation, clock: Clock, window: Window, node_ids: Several) -> dict[str, Any]:
    """Return the request for what is left of a booking, in a new window."""
    parts = occurrence(booking, clock.now_ms)
    start_ms, end_ms = extent(parts)
    stages = [json_out.to_dict(each) | {"node_ids": node_ids or each.node_ids} for each in booking.stages]
    runs_in_turns = any(part.start_ms > start_ms for part in parts)
    if window.duration_ms != end_ms - start_ms:
        if len(stages) > 1 or runs_in_turns:
            raise Invalid(f"booking {booking.id!r} has parts with lengths of their own", fix="Give only a new start.")
        stages[0]["duration_ms"] = window.duration_ms
    if runs_in_turns and not window.deadline_ms:
        window = window._replace(deadline_ms=(window.start_ms or clock.now_ms) + window.duration_ms)
    request = {field: getattr(booking, field) for field in ("id", "user", "name", "interpreter", "earliest", "pinned")}
    if booking.HasField("repeat"):
        left = booking.repeat.count - parts[0].occurrence
        request["repeat"] = json_out.to_dict(booking.repeat) | {"count": left, "until_ms": 0}
    return request | {"stages": stages, **window.fields()}


def _old_window(booking: Reservation, exact: Window) -> Window:
    """A flexible booking that gets no new time stays as flexible as it was."""
    if not showing.is_flexible(booking) or exact.start_ms >= booking.deadline_ms:
        return exact
    return Window(booking.arrival_ms, exact.duration_ms, max(booking.deadline_ms, exact.start_ms + exact.duration_ms))


def _new_end_ms(booking: Reservation, clock: Clock, duration_ms: int, until: str) -> int:
    """Return the end of a booking that has begun and gets no new start."""
    start_ms, end_ms = extent(occurrence(booking, clock.now_ms))
    if end_ms <= clock.now_ms:
        raise Conflict(f"booking {booking.id!r} has ended", fix="Give it a new start, or book again.")
    if booking.HasField("repeat") or (duration_ms and until):
        what = "its next occurrence" if booking.HasField("repeat") else "its new window"
        raise Conflict(f"booking {booking.id!r} is under way", fix=f"Give the start of {what} too.")
    if duration_ms or until:
        end_ms = to_ms(clock.read(until, is_end=True)) if until else start_ms + duration_ms
    if end_ms <= clock.now_ms:
        raise Invalid(f"{clock.show(end_ms)}, its new end, has passed", fix="Give a later one, or cancel it.")
    return end_ms
