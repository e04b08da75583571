from typing import Annotated

from cyclopts import App, Parameter

from muster.cli import asking
from muster.cli.asking import For, From, Time, Wanted, planner_session
from muster.cli.clock import Clock, TimeZone, to_ms
from muster.cli.durations import show_duration
from muster.cli.output import Json, amounts, print_json, print_table, printable
from muster.cli.showing import places
from muster.cli.windows import Window, read_length_ms, read_window
from muster.errors import Invalid, NoCapacity

command = App(default_parameter=asking.PLAIN, group_parameters=asking.OTHER)

_NOTHING = Wanted()
_WHEN = Parameter(group=asking.WHEN)
_MOST_SLOTS = 20


@command.default
async def free(
    *,
    wanted: Wanted = _NOTHING,
    duration: Annotated[For, asking.UNQUOTED, _WHEN] = "",
    start: Annotated[From, asking.UNQUOTED, _WHEN] = "",
    until: Annotated[Time, asking.UNQUOTED, _WHEN] = "",
    time_zone: Annotated[TimeZone, _WHEN] = "",
    limit: int = 3,
    json: Json = False,
) -> None:
    """Find the earliest times that you could book, within your quota and with no other booking moved.

    ```
    muster free --gpus 4 --model a100 --for 6h
    muster free --gpus 8 --count 2 --for 2d --from mon --until fri
    ```

    Args:
        duration: For how long, such as 6h or '90 min'. By default 1h.
        start: Look from this time, such as 'tomorrow 9:00'. By default now.
        until: Only slots that end by this time.
        limit: How many slots to find, at most 20. By default 3.
    """
    if not 1 <= limit <= _MOST_SLOTS:
        raise Invalid(f"--limit is {limit}", fix=f"Give 1 to {_MOST_SLOTS}.")
    length_ms = read_length_ms(duration or "1h")
    stage, clock = wanted.stage(), Clock.local(time_zone)
    stage["duration_ms"] = length_ms
    first = clock.read(start) if start else clock.now
    window = read_window(clock, first, length_ms, until) if until else Window(to_ms(first) if start else 0, length_ms)
    async with planner_session(clock) as cluster:
        found = await cluster.reservations.free(
            plan=wanted.plan, arrival_ms=window.start_ms, deadline_ms=window.deadline_ms, stages=[stage], limit=limit
        )
    if json:
        print_json(list(found.slots))
    elif found.slots:
        now_ms = Clock.local(time_zone).now_ms
        rows = (
            [
                # A time that is now would have passed before it was typed into `muster book`.
                "now" if slot.start_ms <= now_ms else clock.show(slot.start_ms),
                clock.show(slot.end_ms, is_end=True),
                places(slot.allocations, wanted.plan),
            ]
            for slot in found.slots
        )
        print_table(["start", "end", "where"], rows)
    else:
        asked = f"{printable(amounts(stage['resources']))} for {show_duration(length_ms)}"
        when = f"before {clock.show(window.deadline_ms, is_end=True)}" if until else "in the next two years"
        raise NoCapacity(
            f"no free slot for {asked} was found {when}", fix="`muster book --dry-run` with those options says why."
        )
