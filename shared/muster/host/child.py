"""One process that `muster up` keeps running."""

import asyncio
import ctypes
import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from muster.errors import MusterError

log = logging.getLogger(__name__)

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.05, 5.0
# A process that ran this long was no part of a crash loop.
_STEADY_S = 2.0
_KEPT_LINES = 40
_READ_BYTES = 64 * 1024
_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None)


def pause_before_restart(last_pause_s: float, ran_s: float) -> float:
    if ran_s >= _STEADY_S:
        return _FIRST_PAUSE_S
    return min(max(2 * last_pause_s, _FIRST_PAUSE_S), _LONGEST_PAUSE_S)


class Child:
    def __init__(self, name: str, command: Sequence[str], ready_words: str, on_line: Callable[[str], None]) -> None:
        """The process prints `ready_words` once it has started. `on_line` gets all that it prints."""
        self.name = name
        # Whether the present process has printed them.
        self.started = asyncio.Event()
        # Until this is set, a process that gives up is an error instead of a crash.
        self.is_proven = False
        self._command = command
        self._ready_words = ready_words
        self._on_line = on_line
        self._process: asyncio.subprocess.Process | None = None
        self._last_lines: list[str] = []
        self._unfinished_line = b""
        self._stopping = False

    async def keep_running(self) -> None:
        """Run the process, and again whenever it ends, until `stop`."""
        clock, pause_s = asyncio.get_running_loop().time, 0.0
        while not self._stopping:
            began = clock()
            code = await self._run()
            if self._stopping:
                return
            if code >= 0 and not self.is_proven:
                raise self._why_not_started(code)
            pause_s = pause_before_restart(pause_s, clock() - began)
            how = f"exited with code {code}" if code >= 0 else f"was ended by signal {-code}"
            log.warning("%s %s; starting it again in %.2g s", self.name, how, pause_s)
            await asyncio.sleep(pause_s)

    async def stop(self, how: signal.Signals, grace_s: float) -> None:
        """End the process for good, by force once `grace_s` has passed."""
        self._stopping = True
        if (process := self._process) is None or process.returncode is not None:
            return
        for number, wait_s in (how, grace_s), (signal.SIGKILL, None):
            with suppress(ProcessLookupError):
                # Not `send_signal`, which can reap the process behind asyncio's back.
                os.kill(process.pid, number)
                os.kill(process.pid, signal.SIGCONT)
            with suppress(TimeoutError):
                async with asyncio.timeout(wait_s):
                    await process.wait()
                return
            log.warning("%s has not stopped after %.2g s; killing it", self.name, grace_s)

    def kill(self) -> None:
        """End the present process, so that another is started."""
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGKILL)

    async def _run(self) -> int:
        # A pipe of our own, because asyncio would wait for every descendant to close one of its pipes.
        output, inlet = os.pipe()
        os.set_blocking(output, False)
        loop = asyncio.get_running_loop()
        loop.add_reader(output, self._relay, output)
        self._last_lines = []
        try:
            self._process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=inlet,
                stderr=inlet,
                # Ctrl-C must reach only us, since the parts stop in order.
                start_new_session=True,
                preexec_fn=partial(_die_with, os.getpid()),
            )
            return await self._process.wait()
        except OSError as error:
            os.write(inlet, f"muster: cannot run {self._command[0]}: {error.strerror}\n".encode())
            return 127
        finally:
            self._relay(output)
            self.started.clear()
            loop.remove_reader(output)
            os.close(output)
            os.close(inlet)

    def _relay(self, output: int) -> None:
        with suppress(BlockingIOError):
            *lines, rest = (self._unfinished_line + os.read(output, _READ_BYTES)).split(b"\n")
            self._unfinished_line = rest[-_READ_BYTES:]
            for line in (line.decode(errors="replace") for line in lines):
                self._last_lines = [*self._last_lines[1 - _KEPT_LINES :], line]
                if re.search(self._ready_words, line):
                    self.started.set()
                self._on_line(line)

    def _why_not_started(self, code: int) -> MusterError:
        last = self._last_lines[-1] if self._last_lines else ""
        if last.startswith("muster: "):
            return MusterError(last.removeprefix("muster: "))
        return MusterError("\n".join([f"{self.name} exited with code {code} while starting:", *self._last_lines]))


def _die_with(parent: int) -> None:
    """Have the kernel kill this process when its parent ends, however that happens."""
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
