"""The conductor's children: starting one, waiting for it, and ending it or all."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from muster.proto.keeping_pb2 import Launch
from muster.proto.runs_pb2 import Outcome
from muster_agent.instances.conductor.failures import Failed
from muster_agent.keeping import processes, spawn
from muster_agent.keeping.failures import NotStarted

# Standard input, output and error.
Streams = tuple[int, int, int]
# What a child does once it is the launch's account, in its directory.
Work = Callable[[Launch, spawn.Files], None]

# Between SIGTERM and SIGKILL, for what a crash or a timeout leaves behind.
_GRACE_S = 2
_AGAIN_S = 0.005


class Children:
    def __init__(self) -> None:
        # The whole instance is being stopped, so each process has had its SIGTERM and has its own time.
        self.are_stopping = False
        self._loop = asyncio.get_running_loop()
        self._codes: dict[int, asyncio.Future[int]] = {}
        processes.adopt_orphans()
        self._loop.add_signal_handler(signal.SIGCHLD, self._reap)

    async def run(
        self,
        name: str,
        launch: Launch,
        streams: Streams,
        work: Work = spawn.execute,
        on_start: Callable[[int], None] | None = None,
    ) -> None:
        """Return when the child has succeeded. If this is cancelled, its process group is ended."""
        pid, complaints = _start(launch, streams, work)
        code = self._codes[pid] = self._loop.create_future()
        try:
            if complaint := await self._read_to_end(complaints):
                raise Failed(Outcome.FromString(complaint).error.message)
            if on_start:
                on_start(pid)
            if status := await asyncio.shield(code):
                raise Failed(f"{name} {ending(status)}")
        except asyncio.CancelledError:
            await self.end(partial(_signal_group, pid), lambda: not code.done())
            raise

    async def _read_to_end(self, pipe: int) -> bytes:
        said, is_readable = b"", asyncio.Event()
        os.set_blocking(pipe, False)
        self._loop.add_reader(pipe, is_readable.set)
        try:
            while await is_readable.wait():
                is_readable.clear()
                with suppress(BlockingIOError):
                    if not (more := os.read(pipe, 64 * 1024)):
                        break
                    said += more
        finally:
            self._loop.remove_reader(pipe)
            os.close(pipe)
        return said

    async def end(self, send: Callable[[signal.Signals], None], is_left: Callable[[], bool]) -> None:
        if self.are_stopping or not is_left():
            return
        send(signal.SIGTERM)
        kill_at = self._loop.time() + _GRACE_S
        while is_left() and not self.are_stopping:
            await asyncio.sleep(_AGAIN_S)
            if self._loop.time() > kill_at:
                send(signal.SIGKILL)

    async def end_all(self) -> None:
        await self.end(processes.signal_descendants, self.are_left)

    def are_left(self) -> bool:
        return self._reap()

    def _reap(self) -> bool:
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if code := self._codes.pop(child[0], None):
                    code.set_result(os.waitstatus_to_exitcode(child[1]))
        except ChildProcessError:
            return False
        return True


def ending(code: int) -> str:
    if code >= 0:
        return f"exited with {code}"
    hint = ", as happens past memory_mb" if -code == signal.SIGKILL else ""
    return f"was killed by signal {-code} ({signal.strsignal(-code)}){hint}"


def _start(launch: Launch, streams: Streams, work: Work) -> tuple[int, int]:
    """Return the child's id, and a pipe that says why it failed or ends when its program runs."""
    complaints, complain = os.pipe()
    # Until the child has dropped our handler, a SIGTERM to it would reach our event loop and stop the instance.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        files = spawn.Files(streams, complain, complain)
        return spawn.fork(partial(_become, launch, files, work), complain), complaints
    except OSError as error:
        os.close(complaints)
        raise Failed(f"cannot make a process: {error.strerror}") from None
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        os.close(complain)


def _become(launch: Launch, files: spawn.Files, work: Work) -> None:
    spawn.leave_the_keeper(files)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    # When memory runs out, the kernel should take the instance and leave the conductor to start it again.
    with suppress(OSError):
        score = Path("/proc/self/oom_score_adj")
        score.write_text(str(min(1000, int(score.read_text()) + 500)))
    spawn.settle(launch, None)
    try:
        work(launch, files)
    except NotStarted:
        raise
    except Exception as error:
        words = str(error).encode(errors="backslashreplace").decode()
        raise NotStarted("invalid", words, "") from None


def _signal_group(pid: int, number: signal.Signals) -> None:
    try:
        os.killpg(pid, number)
    except ProcessLookupError:
        # It has yet to make its group.
        with suppress(ProcessLookupError):
            os.kill(pid, number)
