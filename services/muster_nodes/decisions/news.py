"""Which of the other services' events people are told of, and in what words. Only public fields are quoted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from muster.kit.callers import ADMIN
from muster.kit.faults import shorten
from muster.kit.state import Draft
from muster.proto.graphs_pb2 import GraphEvent, GraphRun
from muster.proto.instances_pb2 import InstanceEvent
from muster.proto.jobs_pb2 import Job, JobEvent
from muster.proto.notices_pb2 import Notice
from muster.proto.reservations_pb2 import Allocation, ReservationEvent
from muster.proto.store_pb2 import Mark
from muster.proto.uses_pb2 import BookingUseEvent, NodeUseEvent
from muster.runs import CANCELLED, EVICTED, EXITED, is_success
from muster.text import moment
from muster_nodes.decisions import notices
from muster_nodes.decisions.state import Registry

_LONGEST_TEXT = 1000
_CAUSES = {
    "made_room": "to make room for another",
    "capacity_lost": "as capacity was lost",
    "maintenance": "for maintenance",
}

# The user, the kind of notice, and its text.
News = Iterator[tuple[str, str, str]]


@dataclass(frozen=True)
class Source:
    collection: str
    # The kinds of event that can be news.
    kinds: tuple[str, ...]
    read: Callable[[Registry, Any], News]

    @property
    def mark(self) -> str:
        return f"told of {self.collection}"


def hear(source: Source, events: Sequence[Any], revision: int, state: Registry, draft: Draft) -> None:
    """Save the notices with how far the watch has come, so that each is made once whatever restarts."""
    for event in events:
        for user, kind, text in source.read(state, event):
            about = {"collection": source.collection, "record_id": event.id}
            notice = Notice(user=user, kind=kind, text=shorten(text, _LONGEST_TEXT), **about)
            if not _repeats(state, notice, draft):
                notices.tell(state, notice, draft)
    if draft.changes:
        remember(source, revision, state, draft)


def remember(source: Source, revision: int, state: Registry, draft: Draft) -> None:
    draft.put(state.marks, Mark(id=source.mark, value=revision))


def _repeats(state: Registry, notice: Notice, draft: Draft) -> bool:
    """An `intruded` event lists the node's earlier intruders too."""
    if notice.kind != "intruded":
        return False
    told = map(state.notices.__getitem__, state.intrusions_of[notice.user])
    return any(old.text == notice.text and old.at_ms > draft.now_ms - 3_600_000 for old in told)


def _of_job(_state: Registry, event: JobEvent) -> News:
    job = event.job
    name = f"Job {job.id} ({job.name})" if job.name else f"Job {job.id}"
    if not job.attempts_prefix:
        return
    if event.kind == "started":
        yield job.user, "started", f"{name} started{f' on {job.node_id}' if job.node_id else ''}."
    elif event.kind == "yielding":
        yield job.user, "evicted", f"{name} must give up its place at {moment(job.end_ms)}."
    elif event.kind == "ending":
        fate = "will be evicted" if job.end_cause == EVICTED else "reaches its time limit"
        yield job.user, "ending", f"{name} {fate} at {moment(job.end_ms)}."
    elif event.kind == "requeued":
        yield job.user, "evicted", f"{name} lost its place, and is back in the queue."
    elif job.outcome.cause == EVICTED:
        yield job.user, "evicted", f"{name} was evicted{f': {job.reason}' if job.reason else ''}."
    elif job.outcome.cause != CANCELLED and not is_success(job.outcome):
        yield job.user, "failed", f"{name} failed: {_failure(job)}. See `muster why`."


def _failure(job: Job) -> str:
    if job.tally.failed:
        return f"{job.tally.failed} of {job.tally.total} tasks did not succeed"
    return f"exit code {job.outcome.exit_code}" if job.outcome.cause == EXITED else job.outcome.cause.replace("_", " ")


def _of_graph(_state: Registry, event: GraphEvent) -> News:
    if event.graph.state == GraphRun.FAILED:
        yield event.graph.user, "failed", f"Graph run {event.id} failed."


def _of_instance(_state: Registry, event: InstanceEvent) -> News:
    instance = event.instance
    # A crash loop is news as it begins.
    if instance.crash_count == 1:
        yield (
            instance.user,
            "failed",
            f"Instance {instance.index} of {instance.process_guid} crashed on {instance.node_id}.",
        )


def _of_reservation(_state: Registry, event: ReservationEvent) -> News:
    booking, cause = event.reservation, _CAUSES.get(event.cause, "")
    name = f"Booking {booking.id} ({booking.name})" if booking.name else f"Booking {booking.id}"
    if event.kind == "displaced":
        yield booking.user, "evicted", f"{name} lost its place {cause}. It returns if there is room again."
    elif event.kind == "restored":
        yield booking.user, "moved", f"{name} has a place again: {_place(booking.allocations)}."
    else:
        # Of a repeat or of several stages, only some may have moved.
        parts = {(held.occurrence, held.stage) for held in event.previous_allocations}
        moved = [held for held in booking.allocations if (held.occurrence, held.stage) in parts] or booking.allocations
        yield booking.user, "moved", f"{name} was moved {cause}".rstrip() + f". It is now {_place(moved)}."


def _place(allocations: Sequence[Allocation]) -> str:
    if not allocations:
        return "nowhere"
    first, more = allocations[0], f", and {len(allocations) - 1} more" if len(allocations) > 1 else ""
    where = f" on {first.node_id}" if first.node_id else ""
    devices = f", GPU {','.join(first.devices)}" if first.devices else ""
    return f"{moment(first.start_ms)} to {moment(first.end_ms)}{where}{devices}{more}"


def _of_booking_use(_state: Registry, event: BookingUseEvent) -> News:
    use = event.booking_use
    if event.kind == "added":
        yield use.user, "started", f"Booking {use.id} has begun."
    elif event.kind == "released":
        yield use.user, "idle", f"Booking {use.id} lay unused, and has been released."
    else:
        fate = (
            f"Unless it is used, it is released at {moment(use.release_ms)}."
            if use.release_ms
            else "Cancel it if you do not need it."
        )
        yield use.user, "idle", f"Booking {use.id} has lain unused since {moment(use.idle_since_ms)}. {fate}"


def _of_node_use(state: Registry, event: NodeUseEvent) -> News:
    admins = [user.id for user in state.users.values() if user.role == ADMIN]
    for gpu in event.node_use.gpus:
        for process in (process for process in gpu.processes if process.in_way_of):
            owner = process.user or process.account or "an unknown account"
            booking = f" in booking {process.booking}" if process.booking else ""
            text = (
                f"Process {process.pid} of {owner}, started outside Muster, holds GPU {gpu.id} of {event.id},"
                f" which belongs to {process.in_way_of}{booking}."
            )
            for user in dict.fromkeys([process.in_way_of, process.user, *admins]):
                yield user, "intruded", text


SOURCES = (
    Source("jobs", ("started", "yielding", "ending", "requeued", "finished"), _of_job),
    Source("graphs", ("finished",), _of_graph),
    Source("instances", ("crashed",), _of_instance),
    Source("reservations", ("moved", "displaced", "restored"), _of_reservation),
    Source("booking_uses", ("added", "idle", "released"), _of_booking_use),
    Source("node_uses", ("intruded",), _of_node_use),
)
