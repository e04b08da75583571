"""Stays with a job until it ends: its output, its terminal and its ports."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from muster.cli import ports, terminals
from muster.cli.following import Follower, conclude, following, say
from muster.cli.job_output import Selection, print_output
from muster.client import Cluster
from muster.client.background import in_background
from muster.proto.jobs_pb2 import JobReply

_INTERRUPTED = 128 + signal.SIGINT
# With -d: how long to stay for the news that the job cannot start.
_FIRST_NEWS_S = 3


async def attend(follower: Follower, forwards: Sequence[ports.Forward] = (), offset: int = 0) -> int:
    """Return the code to exit with."""
    id = follower.job.id
    duties: list[Callable[[], Awaitable[None]]] = [follower.narrate]
    duties += (partial(ports.serve, follower, forward) for forward in forwards)
    if follower.job.command.HasField("terminal") and not follower.job.finished_ms:
        duties += partial(terminals.pass_keys, follower), partial(terminals.pass_sizes, follower)
    try:
        async with in_background(*duties):
            await print_output(follower, Selection(offset=offset))
            await follower.finished()
    except terminals.Detached:
        say(f"job {id} goes on; `muster attach {id}` returns to it")
        return 0
    except BrokenPipeError:
        if not follower.job.finished_ms:
            say(f"job {id} goes on without a reader; `muster cancel {id}` stops it")
        raise
    return conclude(follower.job)


async def start(
    cluster: Cluster, submit: Callable[[], Awaitable[JobReply]], *, detach: bool, forwards: Sequence[ports.Forward] = ()
) -> int:
    """Submit a job, which Ctrl-C cancels, and attend it or print its id. Return the code to exit with."""
    interrupted = _first_interrupt()
    reply = await submit()
    async with (
        following(cluster, reply) as follower,
        in_background(partial(_cancel_when, interrupted, cluster, reply.job.id)),
    ):
        code = await (_leave(follower, interrupted) if detach else attend(follower, forwards))
    return _INTERRUPTED if interrupted.is_set() else code


async def _leave(follower: Follower, interrupted: asyncio.Event) -> int:
    print(follower.job.id, flush=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(_FIRST_NEWS_S):
            await follower.until(lambda job: job.started_ms or job.reason)
    job = await follower.finished() if interrupted.is_set() else follower.job
    return conclude(job) if job.finished_ms and not job.started_ms else 0


def _first_interrupt() -> asyncio.Event:
    """Return an event that Ctrl-C sets. A second Ctrl-C ends this program at once."""
    loop, interrupted = asyncio.get_running_loop(), asyncio.Event()

    def on_interrupt() -> None:
        loop.remove_signal_handler(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        interrupted.set()

    loop.add_signal_handler(signal.SIGINT, on_interrupt)
    return interrupted


async def _cancel_when(interrupted: asyncio.Event, cluster: Cluster, id: str) -> None:
    await interrupted.wait()
    say(f"cancelling job {id}; press Ctrl-C again to stop waiting")
    await cluster.jobs.finish(id=id)
