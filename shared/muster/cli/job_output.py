"""Copies what a command prints to our own streams. Where several attempts print at once, lines stay whole."""

import asyncio
import os
import select
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from muster.cli.following import Follower, say
from muster.cli.threads import in_own_thread
from muster.client.background import in_background
from muster.client.collection import Listing
from muster.errors import Busy, MusterError, NotFound, Unavailable
from muster.proto.agent_pb2 import OutputRange
from muster.proto.attempts_pb2 import Attempt
from muster.reader import Dropped, FileReader
from muster.reader.bus import BusSource
from muster.runs import NODE_LOST

STREAMS = "STDOUT", "STDERR"

# Short, since a poll whose agent was killed is not answered at all.
_POLL_MS = 3000
_PAUSE_S = 0.2
# How long the rest of a finished attempt's output is waited for.
_PATIENCE_S = 60
_READ_BYTES = 4 * 1024 * 1024
# A line that is longer is printed in pieces.
_LINE_BYTES = 64 * 1024
_MOST_FOLLOWED = 256


@dataclass(frozen=True)
class Selection:
    follow: bool = True
    # Where to start in each stream. A negative one counts back from its present end.
    offset: int = 0
    streams: tuple[str, ...] = STREAMS
    rank: int | None = None
    task: int | None = None


async def print_output(follower: Follower, selection: Selection) -> None:
    job, printer = follower.job, _Printer(follower, selection)
    if job.tally.total or job.nodes > 1 or job.requeue:
        await printer.print_attempts()
    elif not selection.follow or (await follower.until(lambda job: job.started_ms)).started_ms:
        await printer.print_attempt(0)


@dataclass
class _Printer:
    follower: Follower
    selection: Selection
    # By number: the latest that is known of each. Those that are ready to be printed are queued, once.
    _attempts: dict[int, Attempt] = field(default_factory=dict)
    _ready: asyncio.Queue[int] = field(default_factory=asyncio.Queue)
    _queued: set[int] = field(default_factory=set)
    _silent_nodes: set[str] = field(default_factory=set)
    _writing: threading.Lock = field(default_factory=threading.Lock)

    async def print_attempts(self) -> None:
        following: set[asyncio.Task[None]] = set()
        try:
            async with in_background(self._watch, self._list_at_the_end), asyncio.TaskGroup() as tasks:
                while number := await self._ready.get():
                    if self._attempts[number].finished_ms or not (self.selection.follow and self._is_shared()):
                        await self.print_attempt(number)
                        continue
                    following.add(task := tasks.create_task(self.print_attempt(number)))
                    task.add_done_callback(following.discard)
                    if len(following) > _MOST_FOLLOWED:
                        await asyncio.wait(following, return_when=asyncio.FIRST_COMPLETED)
        except* (MusterError, OSError) as failures:
            raise failures.exceptions[0] from None

    async def print_attempt(self, number: int) -> None:
        """0 is a plain command's only attempt."""
        attempt = self._attempts.get(number, Attempt())
        last_lines = dict(zip(STREAMS, (attempt.outcome.last_stdout, attempt.outcome.last_stderr), strict=True))
        # An array has many attempts that printed nothing.
        is_known = attempt.finished_ms and attempt.outcome.cause != NODE_LOST
        streams = [stream for stream in self.selection.streams if last_lines[stream] or not is_known]
        try:
            await asyncio.gather(*(self._print_stream(number, stream) for stream in streams))
        except (NotFound, Unavailable) as error:
            if not (number or self.selection.follow) or self.follower.cluster.bus.is_closed:
                raise
            say(error.message)

    def _is_shared(self) -> bool:
        job, selection = self.follower.job, self.selection
        return bool(job.tally.total and selection.task is None) or (job.nodes > 1 and selection.rank is None)

    async def _watch(self) -> None:
        if self.selection.follow:
            async for news in self.follower.cluster.attempts.follow(prefix=self.follower.job.attempts_prefix):
                for attempt in news.records.values() if isinstance(news, Listing) else [news.attempt]:
                    self._note(attempt)

    async def _list_at_the_end(self) -> None:
        job = await self.follower.finished() if self.selection.follow else self.follower.job
        async for attempt in self.follower.cluster.attempts.all(prefix=job.attempts_prefix):
            self._note(attempt)
        if not self._queued and job.started_ms and (self.selection.task, self.selection.rank) != (None, None):
            say("that task or rank has no output yet, or none of its own")
        self._ready.put_nowait(0)

    def _note(self, attempt: Attempt) -> None:
        number, task = attempt.number, self.selection.task
        if number not in self._attempts or not self._attempts[number].finished_ms:
            self._attempts[number] = attempt
        is_settled = len(attempt.tasks) == 1 or attempt.HasField("task_ends") or attempt.finished_ms
        is_wanted = self.selection.rank in (None, attempt.rank) and (
            task is None or (is_settled and task in attempt.tasks)
        )
        if attempt.pid and is_wanted and number not in self._queued:
            self._queued.add(number)
            self._ready.put_nowait(number)

    async def _print_stream(self, number: int, stream: str) -> None:
        read = partial(self._read, number, stream)
        log = BusSource(
            f"{stream.lower()} of job {self.follower.job.id}", read, wait_ms=_POLL_MS * self.selection.follow
        )
        attempt, offset = self._attempts.get(number, Attempt()), self.selection.offset
        start, end = _extent(attempt, stream, self.selection.task)
        if offset < 0 or not self.selection.follow:
            size = (await read(offset=0, limit=1)).size if end is None else end
            offset, end = (
                max(0, size - start + offset) if offset < 0 else offset,
                end if self.selection.follow else size,
            )
        label = None if not self._is_shared() else b"" if attempt.tasks else b"[%d] " % attempt.rank
        sink = Sink((sys.stdout if stream == "STDOUT" else sys.stderr).fileno(), label, self._writing)
        await in_own_thread(partial(copy_log, log, start + offset, end, sink))

    async def _read(self, number: int, stream: str, **fields: int) -> OutputRange:
        """While following, outlast any outage that the attempt may outlast."""
        follower, failing_since = self.follower, None
        while True:
            record = self._attempts.get(number) or follower.job
            has_no_hope = record.outcome.cause == NODE_LOST or (
                record.finished_ms and record.node_id in self._silent_nodes
            )
            cluster = follower.cluster.with_timeout(0) if has_no_hope else follower.cluster
            try:
                found = await cluster.jobs.read_output(id=follower.job.id, attempt=number, stream=stream, **fields)
            except (Busy, Unavailable) as error:
                failing_since = failing_since or time.monotonic() if record.finished_ms else None
                is_overdue = failing_since and time.monotonic() - failing_since > _PATIENCE_S
                if has_no_hope or is_overdue or not self.selection.follow or cluster.bus.is_closed:
                    self._silent_nodes.add(record.node_id)
                    raise
                follower.outage = f"{error.message}; still trying"
                await asyncio.sleep(_PAUSE_S)
            else:
                follower.outage = ""
                return found


class Sink:
    """One of our streams. With a label, even an empty one, it takes whole lines and puts that before each."""

    def __init__(self, file: int, label: bytes | None, writing: threading.Lock) -> None:
        self._file = file
        self._label = label
        self._writing = writing
        self._unfinished = b""

    def write(self, data: bytes) -> None:
        if self._label is None:
            _write_all(self._file, data)
            return
        data = self._unfinished + data
        # A progress bar ends its lines with a return alone.
        cut = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        lines, self._unfinished = data[:cut].splitlines(keepends=True), data[cut:]
        with self._writing:
            _write_all(self._file, b"".join(self._label + line for line in lines))
        if len(self._unfinished) > _LINE_BYTES:
            self.end_line()

    def end_line(self) -> None:
        if self._unfinished:
            self.write(b"\n")


def _extent(attempt: Attempt, stream: str, task: int | None) -> tuple[int, int | None]:
    """Return where a task's output starts and ends in the stream that its attempt's tasks share."""
    if task is None or not attempt.HasField("task_ends"):
        return 0, None
    ends, turn = getattr(attempt.task_ends, f"{stream.lower()}_ends"), list(attempt.tasks).index(task)
    return ends[turn - 1] if turn else 0, ends[turn] if turn < len(ends) else None


def copy_log(log: BusSource, start: int, end: int | None, sink: Sink) -> None:
    with FileReader(log, start, growing=True) as reader:
        while end is None or reader.tell() < end:
            try:
                data = reader.read_some(_READ_BYTES if end is None else min(_READ_BYTES, end - reader.tell()))
            except Dropped as gap:
                say(f"{gap.resume_at - reader.tell():,} bytes are missing here: the node keeps only the newest")
                reader.seek(gap.resume_at)
                continue
            if not data and log.complete:
                break
            sink.write(data)
    sink.end_line()


def _write_all(file: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        with suppress(BlockingIOError):
            rest = rest[os.write(file, rest) :]
            continue
        select.select([], [file], [])
