from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from muster import arrays
from muster.cli import showing
from muster.cli.clock import Clock
from muster.cli.following import ending_of, waiting_for
from muster.cli.output import cluster_session
from muster.client import Cluster
from muster.errors import NotFound
from muster.proto.attempts_pb2 import Attempt
from muster.proto.jobs_pb2 import Job
from muster.proto.uses_pb2 import BookingUse
from muster.runs import EVICTED, EXITED, is_success

_MOST_ATTEMPTS = 16
_RANGES_LETTERS = 200


async def command(id: str, /) -> None:
    """Say why a job waits, where and until when it runs, or how it ended; or what is happening in a booking.

    ```
    muster why wh5zmvabe189
    ```

    Args:
        id: A job's id, or a booking's.
    """
    clock = Clock.local()
    async with cluster_session() as cluster:
        try:
            lines = _of_job(cluster, (await cluster.jobs.get(id=id)).job, clock)
        except NotFound:
            lines = _of_booking(cluster, id, clock)
        async for line in lines:
            showing.say(line)


async def _of_job(cluster: Cluster, job: Job, clock: Clock) -> AsyncIterator[str]:
    attempts = [one async for one in cluster.attempts.all(prefix=job.attempts_prefix)] if job.attempts else []
    live = [attempt for attempt in attempts if not attempt.finished_ms]
    for line in *_state_of(job, clock), *(_of_array(job, attempts) if job.tally.total else ()):
        yield line
    for attempt in (live if job.tally.total else attempts)[-_MOST_ATTEMPTS:]:
        yield _of_attempt(job, attempt, clock)
    async for line in _strangers(cluster, [(attempt.node_id, set(attempt.devices)) for attempt in live], ""):
        yield line
    if job.retried_as:
        yield f"It was retried as job {job.retried_as}."
    if not is_success(job.outcome) and (last := job.outcome.last_stderr or job.outcome.last_stdout):
        yield "Its last lines were:"
        for line in last.splitlines():
            yield f"  {line}"


def _state_of(job: Job, clock: Clock) -> Iterator[str]:
    subject = f"Job {job.id} of {job.user}"
    if job.finished_ms:
        yield f"{subject} {ending_of(job).removesuffix('.')}."
        yield f"It finished at {_time(clock, job.finished_ms)}."
    elif job.state == Job.WAITING:
        yield f"{subject} is waiting: {clock.localize(waiting_for(job))}."
        if job.promised_ms:
            yield f"It starts by {_time(clock, job.promised_ms)}."
    elif job.state == Job.UNKNOWN:
        yield f"{subject} is on a node that has gone silent. It may be running, and counts as lost after 10 minutes."
    elif job.state == Job.STOPPING:
        yield f"{subject} is being stopped: {job.reason or 'its time is over'}."
    else:
        yield f"{subject} has been running since {_time(clock, job.started_ms or job.added_ms)}."
    if job.end_ms and not job.finished_ms:
        what = "It must give up its place" if job.end_cause == EVICTED else "Its time is up"
        yield f"{what} at {_time(clock, job.end_ms)}."
    if job.requeues:
        yield f"It has been put back in the queue {job.requeues} time{'s' * (job.requeues > 1)}."


def _of_array(job: Job, attempts: list[Attempt]) -> Iterator[str]:
    tally = job.tally
    rest = tally.total - tally.succeeded - tally.failed - tally.running
    counts = f"{tally.succeeded:,} succeeded, {tally.failed:,} failed, {tally.running:,} running, {rest:,} not begun"
    yield f"Of its {tally.total:,} tasks: {counts}."
    results: dict[int, str] = {}
    for attempt in attempts:
        codes, outcome = list(attempt.task_ends.exit_codes), attempt.outcome
        results |= {task: f"exit code {code}" if code else "" for task, code in zip(attempt.tasks, codes, strict=False)}
        last = (
            ""
            if is_success(outcome)
            else f"exit code {outcome.exit_code}"
            if outcome.cause == EXITED
            else outcome.cause
        )
        results |= dict.fromkeys(attempt.tasks[len(codes) :], last)
    by_result = defaultdict(list)
    for task, result in results.items():
        by_result[result].append(task)
    for result in sorted(filter(None, by_result)):
        ranges = arrays.show(arrays.of(by_result[result]))
        yield f"  {result}: {ranges if len(ranges) <= _RANGES_LETTERS else ranges[:_RANGES_LETTERS] + '...'}"


def _of_attempt(job: Job, attempt: Attempt, clock: Clock) -> str:
    which = f"Rank {attempt.rank}" if job.nodes > 1 else f"Task {attempt.tasks[0]}" if attempt.tasks else "It"
    facts = [
        f"{which} {'was' if attempt.finished_ms else 'is'} on node {attempt.node_id}",
        attempt.devices and f"GPU{'s' * (len(attempt.devices) > 1)} {','.join(attempt.devices)}",
        attempt.pid and f"as process {attempt.pid}",
        attempt.copy and f"in {attempt.copy}",
    ]
    if attempt.finished_ms and job.attempts > 1:
        facts.append(f"and at {_time(clock, attempt.finished_ms)} {ending_of(Job(outcome=attempt.outcome))}")
    return ", ".join(str(fact) for fact in facts if fact).removesuffix(".") + "."


async def _of_booking(cluster: Cluster, id: str, clock: Clock) -> AsyncIterator[str]:
    use = (await cluster.booking_uses.snapshot(prefix=id)).records.get(id, BookingUse())
    booking = None
    with suppress(NotFound):
        booking = (await cluster.reservations.get(id=id)).reservation
    if booking is None:
        if not use.released_ms:
            raise NotFound(f"there is no job or booking {id!r}", fix="See `muster ps -a` and `muster bookings`.")
        since = _time(clock, use.idle_since_ms)
        yield f"Booking {id} of {use.user} was released at {_time(clock, use.released_ms)}, idle since {since}."
        return
    yield f"Booking {id} of {booking.user} is {showing.state_of(booking, clock)}: {showing.summary(booking, clock)}."
    if use.outside_resources:
        yield "Its owner is using it outside Muster."
    if use.idle_since_ms and not use.released_ms:
        warned = f", and its owner was warned at {_time(clock, use.warned_ms)}" if use.warned_ms else ""
        yield f"It has been idle since {_time(clock, use.idle_since_ms)}{warned}."
    if use.release_ms:
        yield f"Unless it is used, it is released at {_time(clock, use.release_ms)}."
    present = [held for held in booking.allocations if held.start_ms <= clock.now_ms < held.end_ms]
    async for line in _strangers(cluster, [(held.node_id, set(held.devices)) for held in present], booking.user):
        yield line


async def _strangers(cluster: Cluster, places: list[tuple[str, set[str]]], except_user: str) -> AsyncIterator[str]:
    """Tell of the processes on these nodes' GPUs that Muster did not start."""
    uses = {use.id: use async for use in cluster.node_uses.all()} if any(ids for _, ids in places) else {}
    for node_id, ids in places:
        for gpu in uses[node_id].gpus if node_id in uses else ():
            for process in gpu.processes if gpu.id in ids else ():
                if not process.tree_id and not (except_user and process.user == except_user):
                    owner = process.user or process.account or "an unknown account"
                    yield f"GPU {gpu.id} of node {node_id} is used by process {process.pid} of {owner}, outside Muster."


def _time(clock: Clock, time_ms: int) -> str:
    return clock.show(time_ms // 1000 * 1000)
