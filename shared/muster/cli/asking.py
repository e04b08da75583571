"""The options with which commands ask the planner for capacity, and the session in which they ask."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Group, Parameter, Token

from muster.cli.clock import Clock
from muster.cli.output import cluster_session, printable
from muster.client import Cluster
from muster.errors import Invalid, MusterError


def _amount(_type: type, tokens: Sequence[Token]) -> float:
    return read_number(tokens[0].value)


def _joined(_type: type, tokens: Sequence[Token]) -> str:
    if any(token.index == 0 for token in tokens[1:]):
        raise Invalid(f"{tokens[0].keyword} is given twice", fix="Give it once.")
    return " ".join(token.value for token in tokens)


# For an `App`: no --no-pinned or --empty-node, and the help says in words what an absent option means.
PLAIN = Parameter(negative="", show_default=False)
WHAT, WHERE, WHEN, REPEATS, OTHER = map(Group.create_ordered, ("What", "Where", "When", "Repeats", "Other"))

Several = tuple[str, ...]
Amount = Annotated[float, Parameter(converter=_amount)]
DryRun = Annotated[bool, Parameter(name="--dry-run", help="Say what would happen, and change nothing.")]
From = Annotated[str, Parameter(name="--from", metavar="TIME")]
For = Annotated[str, Parameter(name="--for", metavar="DURATION")]
Time = Annotated[str, Parameter(metavar="TIME")]
# `--from fri 9:00` needs no quotes, in a command that has no positional arguments for it to swallow.
UNQUOTED = Parameter(converter=_joined, n_tokens=-1, consume_multiple=1)

# The planner's fixes for these name fields of the wire, and not our options.
_FIXES = {
    ("too_large", "repeat"): "Repeat it less often, or end it sooner with --times or --repeat-until.",
    ("too_large", "repeat.count"): "Give fewer --times.",
    **{("too_large", field): "End it sooner." for field in ("start_ms", "deadline_ms", "by_ms")},
}


@asynccontextmanager
async def planner_session(clock: Clock) -> AsyncIterator[Cluster]:
    """Reach the cluster, and pass its refusals on with their times on the user's clock."""
    try:
        async with cluster_session() as cluster:
            yield cluster
    except MusterError as error:
        fix = _FIXES.get((error.code, ",".join(error.fields)), error.fix)
        error.message, error.fix = (printable(clock.localize(text)) for text in (error.message, fix))
        raise


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Amounts:
    gpus: Annotated[int | None, Parameter(group=WHAT)] = None
    "How many GPUs."
    cpus: Annotated[Amount | None, Parameter(group=WHAT)] = None
    "How many CPUs."
    memory_mb: Annotated[int | None, Parameter(group=WHAT)] = None
    "How much memory."
    resource: Annotated[Several, Parameter(group=WHAT)] = ()
    "Any other resource, as NAME=AMOUNT. May be repeated."

    def resources(self) -> dict[str, float]:
        return given(gpu=self.gpus, cpu=self.cpus, memory_mb=self.memory_mb) | read_amounts(self.resource)


@Parameter(name="*", group=WHERE)
@dataclass(frozen=True, kw_only=True)
class Wanted(Amounts):
    count: Annotated[int, Parameter(group=WHAT)] = 1
    "This many shares of those resources, all at once. Each share lies on one node."
    model: Several = ()
    "Only GPUs of this model, such as a100. May be repeated, for any of several."
    gpu_memory_mb: int = 0
    "Only GPUs with at least this much memory."
    device: Several = ()
    "Only the GPUs with these ids, such as 0,2. Without --gpus, all of them."
    node: Several = ()
    "Only this node. May be repeated, for any of several."
    label: Several = ()
    "Only nodes with this label, as NAME=VALUE. May be repeated."
    distinct_nodes: bool = False
    "Put each share of --count on a different node."
    plan: str = ""
    "The plan, if not `default`."

    def stage(self) -> dict[str, Any]:
        """Return a stage that lacks only its duration."""
        devices = read_devices(self.device)
        resources = {name: amount for name, amount in ({"gpu": len(devices)} | self.resources()).items() if amount}
        if not resources:
            raise Invalid("no resource is asked for", fix="Give --gpus, --cpus, --device or --resource.")
        if self.count < 1:
            raise Invalid(f"--count is {self.count}", fix="Give 1 or more.")
        return {
            "resources": resources,
            "count": self.count,
            "gang": self.count,
            "labels": read_pairs(self.label),
            "node_ids": self.node,
            "distinct_nodes": self.distinct_nodes,
            "device_models": self.model,
            "device_memory_mb": self.gpu_memory_mb,
            "device_ids": devices,
        }


def read_devices(lists: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(id.strip() for ids in lists for id in ids.split(",") if id.strip()))


def read_pairs(pairs: Sequence[str]) -> dict[str, str]:
    if faulty := [pair for pair in pairs if "=" not in pair[1:]]:
        raise Invalid(f"{faulty[0]!r} is not NAME=VALUE", fix="Write it like rack=a or licence=2.")
    return dict(pair.split("=", 1) for pair in pairs)


def read_amounts(pairs: Sequence[str]) -> dict[str, float]:
    return {name: read_number(text) for name, text in read_pairs(pairs).items()}


def read_number(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?|\.[0-9]+", text.strip()):
        raise Invalid(f"{text!r} is not an amount", fix="Write a number, such as 4 or 0.5.")
    return float(text)


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
