"""Checks a request, and rounds it to its plan's step."""

from collections.abc import Iterable

from muster.errors import Invalid, TooLarge
from muster.proto.plans_pb2 import Plan
from muster.proto.reservations_pb2 import ALL, ANY, Reservation, Stage, SubmitReservationRequest
from muster_planner.decisions import repeats
from muster_planner.decisions.amounts import UNIT, exact
from muster_planner.decisions.needs import need_of
from muster_planner.decisions.records import DEFINITION_BYTES
from muster_planner.decisions.repeats import HORIZON_MS
from muster_planner.decisions.timeline import round_up
from muster_planner.decisions.words import length, moment


def span_of(durations: Iterable[int], interpreter: int) -> int:
    """Return the least time in which stages of these durations could run."""
    return max(durations) if interpreter == ALL else min(durations) if interpreter == ANY else sum(durations)


def define(request: SubmitReservationRequest, plan: Plan, id: str, user: str, now: int) -> Reservation:
    """Return the reservation that a request asks for, as yet without allocations."""
    step = plan.step_ms
    arrival = max(request.arrival_ms, now) // step * step
    record = Reservation(
        id=id,
        plan=plan.name,
        user=user,
        arrival_ms=arrival,
        interpreter=request.interpreter,
        stages=request.stages,
        earliest=request.earliest,
        pinned=request.pinned,
        name=request.name,
        accepted_ms=now,
    )
    if record.ByteSize() > DEFINITION_BYTES:
        raise TooLarge("the stages are over the limit of 32 KiB", fix="Choose nodes by label.", fields=["stages"])
    span = span_of([_settle(stage, index, plan) for index, stage in enumerate(record.stages[:])], record.interpreter)
    deadline = round_up(_deadline(request, arrival + span, now), step)
    require_within_horizon(deadline - step, now, "deadline_ms")
    if deadline - arrival < span:
        raise Invalid(
            f"the window is shorter than its stages, which take {length(span)}",
            fix="Give a later deadline_ms, or slack_ms in its place.",
            fields=["deadline_ms"],
        )
    record.deadline_ms = deadline
    if request.HasField("repeat"):
        record.repeat.CopyFrom(request.repeat)
        if request.arrival_ms and request.arrival_ms < arrival - step:
            raise Invalid("a repeat cannot arrive in the past", fix="Start from the next one.", fields=["arrival_ms"])
        repeats.settle(record, step, now)
    return record


def require_within_horizon(time: int, now: int, field: str) -> None:
    if time > now + HORIZON_MS:
        raise TooLarge(
            "the reservation would reach past the limit of two years from now",
            fix="End it sooner. Times are Unix milliseconds.",
            fields=[field],
        )


def _deadline(request: SubmitReservationRequest, soonest_end: int, now: int) -> int:
    if request.HasField("slack_ms"):
        if request.deadline_ms:
            raise Invalid(
                "both deadline_ms and slack_ms are given", fix="Give one.", fields=["deadline_ms", "slack_ms"]
            )
        return soonest_end + request.slack_ms
    if request.deadline_ms <= now:
        raise Invalid(
            f"the deadline, {moment(request.deadline_ms)}, has passed",
            fix="Give a deadline_ms in the future, in Unix milliseconds.",
            fields=["deadline_ms"],
        )
    return request.deadline_ms


def _settle(stage: Stage, index: int, plan: Plan) -> int:
    """Check a stage and fill in its defaults. Return its duration."""

    def invalid(field: str, problem: str, fix: str) -> Invalid:
        return Invalid(f"stage {index} {problem}", fix=fix, fields=[f"stages[{index}]{field}"])

    stage.count = count = stage.count or 1
    stage.gang = gang = stage.gang or 1
    stage.duration_ms = round_up(stage.duration_ms, plan.step_ms)
    if count % gang:
        raise invalid(
            ".gang", f"has {count:,} containers, not whole gangs of {gang:,}", "Make count a multiple of gang."
        )
    need = need_of(stage)
    if not need.amounts:
        raise invalid(".resources", "asks for nothing", "Ask for more than 0 of some resource.")
    if (need.chooses_nodes or need.chooses_devices) and plan.capacity:
        raise invalid("", f"chooses nodes or devices, but {plan.name!r} is a fixed pool", "Use a plan that has nodes.")
    if need.chooses_devices and not need.gpus:
        raise invalid(".resources", "chooses devices, but asks for no gpu", "Say how many GPUs a container needs.")
    if 0 < len(need.device_ids) < need.gpus:
        raise invalid(".device_ids", f"asks for {need.gpus} GPUs, but names fewer", "Name at least as many.")
    if plan.maximum_allocation:
        for name, amount in exact(stage.resources):
            if name in plan.maximum_allocation and amount > round((most := plan.maximum_allocation[name]) * UNIT):
                problem = f"asks for more {name} than the plan's maximum allocation of {most:.15g}"
                raise invalid(f".resources.{name}", problem, "Use more and smaller containers.")
    return need.duration
