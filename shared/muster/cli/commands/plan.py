from cyclopts import App

from muster.cli.asking import PLAIN, DryRun, Several, Time, planner_session, read_pairs
from muster.cli.clock import Clock, TimeZone, to_ms
from muster.cli.durations import DAY_MS
from muster.cli.output import Json, amounts, print_json, print_table
from muster.cli.plans import Settings, kind_of, print_plan
from muster.cli.showing import print_affected, say
from muster.cli.windows import read_length_ms
from muster.errors import Invalid
from muster.proto.plans_pb2 import PlanReply

command = App(
    help="""Divide capacity into plans: groups of nodes, or fixed pools. Without a command, lists them.

```
muster plan create teaching --label room=b12
muster plan usage --at 'fri 14:00'
```""",
    default_parameter=PLAIN,
)


_UNCHANGED = Settings()
_ARCHIVED_AT_ONCE = 500


@command.default
@command.command(name="list")
async def list_plans(*, json: Json = False) -> None:
    """List the plans by name.

    ```
    muster plan list --json
    ```
    """
    async with planner_session(Clock.local()) as cluster:
        plans = [plan async for plan in cluster.plans.all()]
        if json:
            print_json(plans)
            return
        found = [await cluster.plans.get(name=plan.name) for plan in plans]
    rows = ([each.plan.name, kind_of(each.plan), each.node_count, amounts(each.resources)] for each in found)
    print_table(["name", "holds", "nodes", "capacity"], rows)


@command.command
async def show(name: str = "default", *, time_zone: TimeZone = "", json: Json = False) -> None:
    """Show a plan's capacity and settings.

    ```
    muster plan show teaching
    ```

    Args:
        name: The plan.
    """
    clock = Clock.local(time_zone)
    async with planner_session(clock) as cluster:
        reply = await cluster.plans.get(name=name)
    _report(reply, clock, "Plan", json, counted=True)


@command.command
async def usage(
    name: str = "default", *, at: Time = "", user: str = "", time_zone: TimeZone = "", json: Json = False
) -> None:
    """Show how much of a plan is booked or claimed at one time.

    ```
    muster plan usage --at 'fri 14:00' --user ada
    ```

    Args:
        name: The plan, if not `default`.
        at: The time. By default now.
        user: Only what this user holds.
    """
    clock = Clock.local(time_zone)
    at_ms = to_ms(clock.read(at)) if at else None
    async with planner_session(clock) as cluster:
        used = await cluster.plans.usage(name=name, at_ms=at_ms, user=user)
        capacity = (await cluster.plans.get(name=name)).resources
    if json:
        print_json(used)
    else:
        rows = ([each, f"{held:.15g}", f"{capacity[each]:.15g}"] for each, held in sorted(used.resources.items()))
        print_table(["resource", "held", "capacity"], rows)


@command.command
async def create(
    name: str,
    *,
    label: Several = (),
    step: str = "1s",
    settings: Settings = _UNCHANGED,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Make a plan of the nodes that have some labels, or a fixed pool of any resources.

    ```
    muster plan create teaching --label room=b12 --default-limit 2h
    muster plan create licences --capacity matlab=10 --step 15m
    ```

    Args:
        name: The new plan's name.
        label: It takes the nodes with this label, as NAME=VALUE. May be repeated.
        step: Bookings start on multiples of this. By default 1s.
    """
    if bool(label) == bool(settings.capacity):
        raise Invalid("a plan has either nodes or a fixed capacity", fix="Give --label or --capacity.")
    if (step_ms := read_length_ms(step)) > DAY_MS:
        raise Invalid(f"a step of {step!r} is too long", fix="Give a day at most.")
    clock = Clock.local()
    request = {"selector": read_pairs(label), "step_ms": step_ms, **settings.fields()}
    async with planner_session(clock) as cluster:
        reply = await cluster.plans.create(name=name, dry_run=dry_run, **request)
        if not dry_run:
            # Only this says how many nodes have the labels.
            reply = await cluster.plans.get(name=name)
    _report(reply, clock, "Would create plan" if dry_run else "Created plan", json, counted=not dry_run)


@command.command
async def update(name: str, *, settings: Settings = _UNCHANGED, dry_run: DryRun = False, json: Json = False) -> None:
    """Change a plan's settings, or replace a pool's capacity. Bookings that no longer fit move or lose their place.

    ```
    muster plan update default --freeze 15m --maximum gpu=4
    muster plan update licences --capacity matlab=6 --dry-run
    ```

    Args:
        name: The plan.
    """
    if settings == _UNCHANGED:
        raise Invalid("there is nothing to change", fix="`muster plan update --help` lists the settings.")
    clock = Clock.local()
    async with planner_session(clock) as cluster:
        reply = await cluster.plans.update(name=name, dry_run=dry_run, **settings.fields())
        _report(reply, clock, "Would update plan" if dry_run else "Updated plan", json, counted=False)
        if settings.capacity and not json:
            await print_affected(cluster, reply, clock, clock.now_ms, dry_run=dry_run)


@command.command
async def archive(name: str = "default", *, dry_run: DryRun = False, json: Json = False) -> None:
    """Remove the ended bookings that a plan need no longer keep. The planner also does so unasked.

    ```
    muster plan archive teaching --dry-run
    ```

    Args:
        name: The plan.
    """
    ids: list[str] = []
    async with planner_session(Clock.local()) as cluster:
        while more := (await cluster.plans.archive(name=name, dry_run=dry_run)).ids:
            ids += more
            if dry_run:
                break
    if json:
        print_json(ids)
    else:
        more_left = " or more" if dry_run and len(ids) == _ARCHIVED_AT_ONCE else ""
        say(f"{'Would archive' if dry_run else 'Archived'} {len(ids):,}{more_left} of the bookings of plan {name}.")


@command.command
async def delete(name: str, *, dry_run: DryRun = False, json: Json = False) -> None:
    """Delete a plan that has no bookings, work or quotas. Its nodes go to the plans that remain.

    ```
    muster plan delete teaching
    ```

    Args:
        name: The plan.
    """
    if not name:
        raise Invalid("the plan's name is empty", fix="Check it with `muster plan`.")
    async with planner_session(Clock.local()) as cluster:
        reply = await cluster.plans.delete(name=name, dry_run=dry_run)
    if json:
        print_json(reply)
    else:
        say(f"{'Would delete' if dry_run else 'Deleted'} plan {name}.")


def _report(reply: PlanReply, clock: Clock, opening: str, json: bool, *, counted: bool) -> None:
    if json:
        print_json(reply)
    else:
        print_plan(reply, clock, opening, counted=counted)
