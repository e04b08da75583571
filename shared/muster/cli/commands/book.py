from typing import Annotated, Any

from cyclopts import App, Parameter

from muster.cli import asking
from muster.cli.asking import DryRun, For, From, Time, Wanted, planner_session
from muster.cli.clock import Clock, TimeZone, to_ms
from muster.cli.output import Json, print_json
from muster.cli.showing import print_change, say
from muster.cli.windows import read_length_ms, read_repeat, read_window
from muster.errors import Invalid

command = App(default_parameter=asking.PLAIN, group_parameters=asking.OTHER)

_NOTHING = Wanted()
_WHEN, _REPEATS = Parameter(group=asking.WHEN), Parameter(group=asking.REPEATS)


@command.default
async def book(
    *,
    wanted: Wanted = _NOTHING,
    start: Annotated[From, asking.UNQUOTED, _WHEN] = "",
    duration: Annotated[For, asking.UNQUOTED, _WHEN] = "",
    until: Annotated[Time, asking.UNQUOTED, _WHEN] = "",
    earliest: Annotated[bool, _WHEN] = False,
    pinned: Annotated[bool, _WHEN] = False,
    time_zone: Annotated[TimeZone, _WHEN] = "",
    repeat: Annotated[str, asking.UNQUOTED, _REPEATS] = "",
    times: Annotated[int | None, _REPEATS] = None,
    repeat_until: Annotated[Time, asking.UNQUOTED, _REPEATS] = "",
    name: str = "",
    id: str = "",
    user: str = "",
    dry_run: DryRun = False,
    quiet: Annotated[bool, Parameter(name=["--quiet", "-q"])] = False,
    json: Json = False,
) -> None:
    """Book GPUs, CPUs or other resources on machines, now or ahead.

    ```
    muster book --cpus 1 --for 10m
    muster book --gpus 4 --model a100 --from 'fri 9:00' --until 18:00
    muster book --node n1 --device 0,2 --from +5m --for 2h30m --pinned
    muster book --gpus 8 --for 6h --from 'tomorrow 8:00' --until sun
    muster book --gpus 6 --from '18:00 Europe/Berlin' --for 2h --repeat daily
    ```

    Args:
        start: When it starts, such as +5m, 14:00, 'fri 9:00' or 2027-01-08T09:00. By default now.
        duration: For how long, such as 10m, 2h30m or '90 min'.
        until: When it ends. With --for, the latest end: the planner chooses a time inside the window.
        earliest: Take the earliest place in the window.
        pinned: Never move it, in time or to other devices, to make room for another.
        repeat: Again daily, weekly, on weekdays, on days such as mon,wed-fri, or after a time such as 3d or 12h.
        times: How often in all. By default for two years, if that is 1,000 times at most.
        repeat_until: The last day on which it repeats.
        name: For people to know it by. Everyone can read it.
        id: Its id, if it is not to be made up. An id is never booked twice, so a script can safely try again.
        user: Whose it is, for an admin who books for another.
        quiet: Print only its id.
    """
    stage = wanted.stage()
    if earliest and not (duration and until):
        raise Invalid("--earliest needs a window", fix="Give both --for and --until, or look with `muster free`.")
    if not repeat and (times is not None or repeat_until):
        raise Invalid("there is no repeat to end", fix="Give --repeat too, as in `--repeat daily`.")
    if times is not None and times < 1:
        raise Invalid(f"--times is {times}", fix="Give 1 or more.")
    clock = Clock.local(time_zone)
    first = clock.read(start) if start else clock.now
    window = read_window(clock, first, read_length_ms(duration), until)
    request: dict[str, Any] = {"id": id, "plan": wanted.plan, "user": user, "name": name}
    if repeat:
        until_ms = to_ms(clock.read(repeat_until, after=first, is_end=True)) if repeat_until else 0
        request["repeat"] = read_repeat(repeat, first) | {"count": times, "until_ms": until_ms}
    async with planner_session(clock) as cluster:
        if wanted.plan:
            window = window.covering((await cluster.plans.get(name=wanted.plan)).plan.step_ms, clock.now_ms)
        request |= {"stages": [stage | {"duration_ms": window.duration_ms}], **window.fields()}
        reply = await cluster.reservations.submit(**request, earliest=earliest, pinned=pinned, dry_run=dry_run)
    if json:
        print_json(reply.reservation)
        return
    if not quiet:
        print_change(reply, clock, "Would book" if dry_run else "Booked")
    if not dry_run:
        say(reply.reservation.id if quiet else f"id: {reply.reservation.id}")
