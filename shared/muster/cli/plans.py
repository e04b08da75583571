"""A plan's settings, as they are typed and shown."""

from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from muster.cli.asking import Several, read_amounts
from muster.cli.clock import Clock
from muster.cli.durations import show_duration
from muster.cli.output import amounts
from muster.cli.showing import say
from muster.cli.windows import read_length_ms
from muster.proto.plans_pb2 import Plan, PlanReply


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Settings:
    capacity: Several = ()
    "A fixed pool's resources, as NAME=AMOUNT. May be repeated."
    freeze: str = ""
    "A booking stays where it is from this long before its start; 0 for not at all. At first 5m."
    default_limit: str = ""
    "The time limit of a job that names none. At first 24h."
    keep: str = ""
    "How long ended bookings stay; 0 for as long as other finished records."
    minimum: Several = ()
    "The least that one share should ask for, as NAME=AMOUNT. May be repeated."
    maximum: Several = ()
    "The most that one share may ask for, as NAME=AMOUNT. May be repeated."
    move_on_expiry: Annotated[bool | None, Parameter(negative="--no-move-on-expiry")] = None
    "Work that outlasts its booking goes on as a borrower, instead of being stopped."
    idle_warn: str = ""
    "Warn the owner of a booking that has lain unused for this long. At first 1h."
    idle_release: str = ""
    "Cancel a booking that has lain unused for this long; 0, as at first, for never."

    def fields(self) -> dict[str, Any]:
        lengths = {"freeze_ms": self.freeze, "default_limit_ms": self.default_limit, "keep_ms": self.keep}
        lengths |= {"idle_warn_ms": self.idle_warn, "idle_release_ms": self.idle_release}
        return {
            "capacity": read_amounts(self.capacity),
            "minimum_allocation": read_amounts(self.minimum),
            "maximum_allocation": read_amounts(self.maximum),
            "move_on_expiry": self.move_on_expiry,
            **{field: 0 if text == "0" else read_length_ms(text) for field, text in lengths.items() if text},
        }


def kind_of(plan: Plan) -> str:
    if plan.capacity:
        return "a fixed pool"
    labels = " ".join(f"{name}={value}" for name, value in sorted(plan.selector.items()))
    return f"the nodes with {labels}" if labels else "the nodes in no other plan"


def print_plan(reply: PlanReply, clock: Clock, opening: str, *, counted: bool) -> None:
    """Only a reply to `plans.get` has counted the nodes."""
    plan = reply.plan
    say(f"{opening} {plan.name}: {kind_of(plan)}.")
    facts = {
        "nodes": str(reply.node_count) if counted and not plan.capacity else "",
        "capacity": amounts(plan.capacity or reply.resources),
        "last end": clock.show(reply.last_end_ms) if reply.last_end_ms else "",
        "step": show_duration(plan.step_ms),
        "freeze": show_duration(plan.freeze_ms),
        "default limit": show_duration(plan.default_limit_ms),
        "keep": show_duration(plan.keep_ms) if plan.keep_ms else "",
        "minimum": amounts(plan.minimum_allocation),
        "maximum": amounts(plan.maximum_allocation),
        "move on expiry": "yes" if plan.move_on_expiry else "no",
        "idle warn": show_duration(plan.idle_warn_ms) if plan.idle_warn_ms else "",
        "idle release": show_duration(plan.idle_release_ms) if plan.idle_release_ms else "",
    }
    for label, value in facts.items():
        if value:
            say(f"  {label + ':':<16}{value}")
