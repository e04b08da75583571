from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import App, Group, Parameter

from muster.cli import asking
from muster.cli.asking import Amount, Amounts, DryRun, Several, given, planner_session, read_number, read_pairs
from muster.cli.clock import Clock, choose
from muster.cli.durations import DAY_MS, show_duration
from muster.cli.output import Json, amounts, print_json, print_table
from muster.cli.showing import say
from muster.cli.windows import read_length_ms
from muster.client import Cluster
from muster.errors import Invalid, NotFound
from muster.proto.quotas_pb2 import Limits, Quota

command = App(
    help="""Limit what users and teams may hold. Without a command, lists the quotas.

```
muster quota set vision --gpus 4 --gpu-hours 200/week
```""",
    default_parameter=asking.PLAIN,
    group_parameters=asking.OTHER,
)

_WHOSE, _LIMIT = Group("Whose", sort_key=0), Parameter(group=asking.WHAT)
_PERIODS_MS = {"day": DAY_MS, "week": 7 * DAY_MS, "month": 30 * DAY_MS, "year": 365 * DAY_MS}


@Parameter(name="*", group=_WHOSE)
@dataclass(frozen=True, kw_only=True)
class Whose:
    user: str = ""
    "In place of NAME: a user, who need not exist yet."
    team: str = ""
    "In place of NAME: a team, which need not have members yet."
    each_user: bool = False
    "In place of NAME: each user who has no quota of their own."
    plan: str = "default"
    "The plan in which it holds, if not `default`."

    async def find(self, cluster: Cluster, name: str) -> tuple[dict[str, Any], Quota]:
        """Return the fields that say whose quota is meant, and that quota, which is empty if they have none."""
        if sum(map(bool, (name, self.user, self.team, self.each_user))) != 1:
            raise Invalid("it is not clear whose quota is meant", fix="Give one of NAME, --user, --team, --each-user.")
        quotas = {(quota.user, quota.team): quota async for quota in cluster.quotas.all(plan=self.plan)}
        user, team = await _user_or_team(cluster, name, quotas) if name else (self.user, self.team)
        return {"plan": self.plan, "user": user, "team": team}, quotas.get((user, team), Quota())


_NO_PEAK, _BY_NAME = Amounts(), Whose()


@command.command(name="set")
async def set_quota(
    name: Annotated[str, Parameter(group=_WHOSE)] = "",
    *,
    peak: Amounts = _NO_PEAK,
    gpu_hours: Annotated[str | None, _LIMIT] = None,
    cpu_hours: Annotated[str | None, _LIMIT] = None,
    hours: Annotated[Several, _LIMIT] = (),
    average: Annotated[Several, _LIMIT] = (),
    ahead: Annotated[str, _LIMIT] = "",
    gpus_ahead: Annotated[int | None, _LIMIT] = None,
    cpus_ahead: Annotated[Amount | None, _LIMIT] = None,
    replace: bool = False,
    whose: Whose = _BY_NAME,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Set limits for a user or a team. Their other limits stay, and so does what they have booked.

    --gpus, --cpus, --memory-mb and --resource are the most that may be held at one time.

    ```
    muster quota set vision --gpus 4 --gpu-hours 200/week
    muster quota set --each-user --ahead 24h --gpus-ahead 2
    ```

    Args:
        name: A user or a team.
        gpu_hours: The most GPU-hours in any period, such as 200/week or 50/3d.
        cpu_hours: The most CPU-hours in any period.
        hours: The same for any resource, such as licence=40/week. May be repeated.
        average: The most that is held on average in any period, such as gpu=2/day. May be repeated.
        ahead: Nothing may be booked further ahead than this, such as 14d, except as the next two allow.
        gpus_ahead: The most GPUs at one time beyond --ahead.
        cpus_ahead: The most CPUs at one time beyond --ahead.
        replace: Drop the limits that are not given.
    """
    rates = {"hours": given(gpu=gpu_hours, cpu=cpu_hours) | read_pairs(hours), "average": read_pairs(average)}
    limits = {"peak": peak.resources(), "peak_ahead": given(gpu=gpus_ahead, cpu=cpus_ahead), **_read_rates(rates)}
    changes = Limits(**limits, ahead_ms=read_length_ms(ahead))
    if changes == Limits():
        raise Invalid("there is no limit to set", fix="Give one, such as --gpus 4, or use `muster quota remove`.")
    async with planner_session(Clock.local()) as cluster:
        holder, old = await whose.find(cluster, name)
        request: dict[str, Any] = {"limits": _merged(Limits() if replace else old.limits, changes), **holder}
        quota = (await cluster.quotas.set(**request, dry_run=dry_run)).quota
    if json:
        print_json(quota)
        return
    say(f"{'Would limit' if dry_run else 'Limited'} {_holder(quota)} in plan {quota.plan} to {_limits(quota.limits)}.")
    if old.id and old.limits != quota.limits:
        say(f"Before: {_limits(old.limits)}.")


@command.command
async def remove(
    name: Annotated[str, Parameter(group=_WHOSE)] = "",
    *,
    whose: Whose = _BY_NAME,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Remove a user's or a team's quota.

    ```
    muster quota remove vision
    muster quota remove --each-user --plan teaching
    ```

    Args:
        name: A user or a team.
    """
    async with planner_session(Clock.local()) as cluster:
        holder, old = await whose.find(cluster, name)
        if not old.id:
            raise NotFound(f"{_holder(Quota(**holder))} has no quota in plan {whose.plan}", fix="See `muster quota`.")
        quota = (await cluster.quotas.delete(**holder, dry_run=dry_run)).quota
    if json:
        print_json(quota)
    else:
        say(f"{'Would remove' if dry_run else 'Removed'} the quota of {_holder(quota)}: {_limits(quota.limits)}.")


@command.default
@command.command(name="list")
async def list_quotas(*, plan: str = "", json: Json = False) -> None:
    """List the quotas.

    ```
    muster quota list --plan teaching
    ```

    Args:
        plan: Only those of this plan.
    """
    async with planner_session(Clock.local()) as cluster:
        found = [quota async for quota in cluster.quotas.all(plan=plan)]
    if json:
        print_json(found)
    else:
        print_table(["for", "plan", "limits"], ([_holder(each), each.plan, _limits(each.limits)] for each in found))


async def _user_or_team(cluster: Cluster, name: str, holders: Iterable[tuple[str, str]]) -> tuple[str, str]:
    # A quota outlasts its team's members.
    known = [*holders, *[(user.id, user.team) async for user in cluster.users.all()]]
    kinds = [kind for column, kind in enumerate(("user", "team")) if any(row[column] == name for row in known)]
    if not kinds:
        raise NotFound(
            f"there is no user or team called {name!r}",
            fix="Check it with `muster user list`. For one that is yet to be added, use --user or --team.",
        )
    kind = kinds[choose(name, [f"--{kind} {name}" for kind in kinds]) if len(kinds) > 1 else 0]
    return (name, "") if kind == "user" else ("", name)


def _merged(old: Limits, changes: Limits) -> Limits:
    limits, old_period_ms = Limits(), old.period_ms or DAY_MS
    limits.MergeFrom(old)
    limits.MergeFrom(changes)
    keeps_a_rate = len(limits.hours) > len(changes.hours) or len(limits.average) > len(changes.average)
    if keeps_a_rate and changes.period_ms not in (0, old_period_ms):
        raise Invalid(
            f"a quota has one period, and this one's other limits have {show_duration(old_period_ms)}",
            fix="Give that period, or all the limits again with --replace.",
        )
    if limits.peak_ahead and not limits.ahead_ms:
        raise Invalid("a limit on booking ahead needs a distance", fix="Give --ahead too, as in `--ahead 24h`.")
    return limits


def _read_rates(rates: dict[str, dict[str, str]]) -> dict[str, Any]:
    """Read limits such as `200/week` into their amounts, and the one period that a quota has."""
    limits: dict[str, Any] = {kind: {} for kind in rates}
    periods_ms = set()
    for kind, texts in rates.items():
        for resource, text in texts.items():
            amount, _, period = text.lower().partition("/")
            if not period:
                raise Invalid(f"{text!r} has no period", fix="Write it like 200/week, 24/day or 50/3d.")
            limits[kind][resource] = read_number(amount)
            periods_ms.add(_PERIODS_MS.get(period) or read_length_ms(f"1{period}" if period.isalpha() else period))
    if len(periods_ms) > 1:
        different = " and ".join(map(show_duration, sorted(periods_ms)))
        raise Invalid(f"a quota has one period, but these limits have {different}", fix="Give them all the same.")
    return limits | {"period_ms": max(periods_ms, default=0)}


def _holder(quota: Quota) -> str:
    return f"team {quota.team}" if quota.team else f"user {quota.user}" if quota.user else "each user"


def _limits(limits: Limits) -> str:
    period = show_duration(limits.period_ms or DAY_MS)
    parts = [f"{amounts(limits.peak)} at a time"] if limits.peak else []
    parts += [f"{hours:.15g} {name}-hours in any {period}" for name, hours in sorted(limits.hours.items())]
    if limits.average:
        parts.append(f"{amounts(limits.average)} on average in any {period}")
    if limits.ahead_ms:
        parts.append(f"{amounts(limits.peak_ahead) or 'nothing'} more than {show_duration(limits.ahead_ms)} ahead")
    return ", ".join(parts) or "no limit"
