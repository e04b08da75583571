from typing import Annotated

from cyclopts import App, Parameter

from muster.cli.asking import PLAIN, DryRun, For, From, Time, planner_session
from muster.cli.clock import Clock, TimeZone
from muster.cli.output import Json, print_json, printable
from muster.cli.showing import print_affected, print_bookings, say, summary
from muster.cli.windows import read_length_ms, read_window
from muster.errors import Conflict, Invalid

command = App(
    help="""Close nodes for a time. Without a command, lists the maintenance that is planned.

```
muster maintenance add n2 --from 'fri 09:00' --for 4h --dry-run
```""",
    default_parameter=PLAIN,
)


@command.command
async def add(
    *nodes: Annotated[str, Parameter(name="NODE")],
    start: From = "",
    duration: For = "",
    until: Time = "",
    name: str = "",
    id: str = "",
    time_zone: TimeZone = "",
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Close nodes. Their bookings move if they can, and otherwise lose their place.

    ```
    muster maintenance add n2 --from 'fri 09:00' --for 4h --dry-run
    muster maintenance add n1 n2 --from 'sat 8:00' --until sun --name 'new drivers'
    ```

    Args:
        nodes: The nodes, all of one plan.
        start: When it starts. By default now.
        duration: For how long, such as 4h.
        until: When it ends, in place of --for.
        name: What it is for. Everyone can read it.
        id: Its id, if it is not to be made up.
    """
    if not nodes:
        raise Invalid("there is no node to close", fix="Name one, as in `muster maintenance add n2 --for 4h`.")
    if duration and until:
        raise Invalid("both --for and --until are given", fix="Give one: maintenance has a fixed time.")
    clock = Clock.local(time_zone)
    first = clock.read(start) if start else clock.now
    window = read_window(clock, first, read_length_ms(duration), until)
    async with planner_session(clock) as cluster:
        reply = await cluster.reservations.maintain(
            id=id, node_ids=nodes, start_ms=window.start_ms, duration_ms=window.duration_ms, name=name, dry_run=dry_run
        )
        if json:
            print_json(reply)
            return
        say(f"{'Would close' if dry_run else 'Closed'} {summary(reply.reservation, clock)}.")
        if not dry_run:
            say(f"id: {reply.reservation.id}")
        await print_affected(cluster, reply, clock, window.start_ms or clock.now_ms, dry_run=dry_run)
    if reply.evicted_claim_ids:
        claims = printable(", ".join(reply.evicted_claim_ids))
        print(f"\nThis work {'would be' if dry_run else 'will be'} stopped early: {claims}")


@command.default
@command.command(name="list")
async def list_maintenance(
    *,
    everything: Annotated[bool, Parameter(name=["--all", "-a"])] = False,
    time_zone: TimeZone = "",
    json: Json = False,
) -> None:
    """List the maintenance that has not ended, by start.

    ```
    muster maintenance list --all
    ```

    Args:
        everything: List what has ended too.
    """
    clock = Clock.local(time_zone)
    async with planner_session(clock) as cluster:
        listed = cluster.reservations.all(maintenance=True, start_ms=0 if everything else clock.now_ms)
        found = [maintenance async for maintenance in listed]
    print_bookings(found, clock, clock.now_ms, json=json)


@command.command
async def cancel(id: str, *, time_zone: TimeZone = "", dry_run: DryRun = False, json: Json = False) -> None:
    """Call maintenance off, or end it early. Bookings that lost their place to it return.

    ```
    muster maintenance cancel 4k2d9x7mq1ab
    ```

    Args:
        id: The maintenance, as `muster maintenance` lists it.
    """
    clock = Clock.local(time_zone)
    async with planner_session(clock) as cluster:
        found = (await cluster.reservations.get(id=id)).reservation
        if not found.maintenance:
            raise Conflict(f"{id!r} is a booking of {found.user}, not maintenance", fix="Use `muster booking cancel`.")
        await cluster.reservations.delete(id=id, dry_run=dry_run)
    if json:
        print_json(found)
    else:
        say(f"{'Would reopen' if dry_run else 'Reopened'} {summary(found, clock)}.")
