"""The parent of one run's process tree: `python -m muster_agent.keeper FOLDER BELL_FD ORDERS_FD`.

It needs neither the agent nor the cluster to keep the output, the time limit and the exit code, so the run outlives
both. There is one for each run, so it imports little.
"""

import ctypes
import json
import math
import os
import select
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from muster.files import write_private
from muster_agent import segments
from muster_agent.folders import RunFolder
from muster_agent.spawn import Launch, NotStarted, spawn

_PR_SET_CHILD_SUBREAPER = 36
_READ_BYTES = 64 * 1024
# What the first process leaves behind, such as a `tee`, gets a moment to finish, and then a short warning.
_LEFTOVER_TERM_MS, _LEFTOVER_KILL_MS = 100, 2000
_SHUTDOWN_KILL_MS = 10_000
# Killing is repeated, because a process can fork between being listed and being killed.
_KILL_AGAIN_MS = 20
# Deadlines are on the wall clock, which can jump.
_LONGEST_SLEEP_MS = 10_000


class Keeper:
    def __init__(self, folder: RunFolder, bell: int, orders: int) -> None:
        self._folder = folder
        self._bell = bell
        self._orders = orders
        self._poll = select.poll()
        self._writers: dict[int, segments.Writer] = {}
        self._pid = 0
        self._exit_code: int | None = None
        self._cause = "exited"
        # The agent's latest order.
        self._term_ms, self._kill_ms, self._ordered_cause = math.inf, math.inf, ""
        self._warned = False

    def keep(self) -> dict[str, Any]:
        """Return the outcome, once every process has gone."""
        # Orphans become our children, whatever group or session they have moved to.
        if ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
            raise OSError("this kernel cannot make a process a subreaper")
        signals = _signal_pipe(signal.SIGCHLD, signal.SIGTERM)
        try:
            self._start(json.loads(self._folder.launch.read_bytes()))
        except NotStarted as failure:
            return {"cause": "failed_to_start", "exit_code": failure.exit_code, "error": failure.error}
        for source in signals, self._orders, *self._writers:
            self._poll.register(source, select.POLLIN)
        while self._reap():
            for source, _events in self._poll.poll(self._keep_deadlines()):
                if source == self._orders:
                    self._take_orders()
                elif source != signals:
                    self._copy_output(source)
                elif signal.SIGTERM in os.read(signals, _READ_BYTES):
                    # The machine is shutting down.
                    self._hasten(0, _SHUTDOWN_KILL_MS, "node_lost")
        self._copy_last_output()
        return {"cause": self._cause, "exit_code": self._exit_code}

    def _start(self, launch: Launch) -> None:
        pipes = [os.pipe() for _ in segments.STREAMS]
        for name, (source, _sink) in zip(segments.STREAMS, pipes, strict=True):
            os.set_blocking(source, False)
            stream = segments.Stream(Path(launch["output_folder"]), name)
            self._writers[source] = segments.Writer(stream, launch["output_allowance"])
        # Its full width now, so that a full disk cannot fail the second write.
        write_private(self._folder.started, f"{0:10}")
        self._pid = spawn(launch, *(sink for _source, sink in pipes))
        with self._folder.started.open("r+") as started:
            started.write(f"{self._pid:10}")
        for _source, sink in pipes:
            os.close(sink)
        self._ring()

    def _reap(self) -> bool:
        """Collect the children that have exited, and return whether any process is left."""
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == self._pid and self._exit_code is None:
                    code = os.waitstatus_to_exitcode(child[1])
                    self._exit_code = code if code >= 0 else 128 - code
                    if not self._warned:
                        self._hasten(_LEFTOVER_TERM_MS, _LEFTOVER_KILL_MS, "exited")
        except ChildProcessError:
            return False
        return True

    def _take_orders(self) -> None:
        for line in os.read(self._orders, _READ_BYTES).decode().splitlines():
            term, kill, cause = line.split(" ", 2)
            term_ms, kill_ms = float(term), float(kill)
            if not (self._warned or self._exit_code is not None):
                self._term_ms, self._kill_ms, self._ordered_cause = term_ms, kill_ms, cause
                self._keep_deadlines()
            else:
                # An end that has begun can only come sooner.
                self._kill_ms = min(self._kill_ms, kill_ms)

    def _hasten(self, term_in_ms: int, kill_in_ms: int, cause: str) -> None:
        now_ms = time.time() * 1000
        self._term_ms, self._kill_ms = min(self._term_ms, now_ms + term_in_ms), min(self._kill_ms, now_ms + kill_in_ms)
        self._ordered_cause = cause

    def _keep_deadlines(self) -> float:
        """Send the signals that are due, and return how many milliseconds there are until the next."""
        now_ms = time.time() * 1000
        if now_ms >= self._term_ms and not self._warned:
            self._warned, self._cause = True, self._ordered_cause
            # A stopped process would not see its warning.
            _signal_descendants(signal.SIGTERM, signal.SIGCONT)
        if now_ms >= self._kill_ms:
            _signal_descendants(signal.SIGKILL)
            return _KILL_AGAIN_MS
        return min((self._kill_ms if self._warned else self._term_ms) - now_ms, _LONGEST_SLEEP_MS)

    def _copy_output(self, source: int) -> bool:
        """Return whether there was any."""
        try:
            data = os.read(source, _READ_BYTES)
        except BlockingIOError:
            return False
        if data:
            self._writers[source].write(data)
            self._ring()
        else:
            with suppress(KeyError):
                self._poll.unregister(source)
        return bool(data)

    def _copy_last_output(self) -> None:
        for source, writer in self._writers.items():
            # No pipe holds more, so the rest would be from a stranger that was handed it, such as an ssh master.
            for _ in range(1024 * 1024 // _READ_BYTES):
                if not self._copy_output(source):
                    break
            writer.finish()

    def _ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._bell, b".")


def _signal_pipe(*numbers: signal.Signals) -> int:
    """Return a pipe from which the numbers of these signals can be read as they come."""
    source, sink = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(sink, warn_on_full_buffer=False)
    for number in numbers:
        signal.signal(number, lambda _number, _frame: None)
    return source


def _signal_descendants(*numbers: signal.Signals) -> None:
    # Most runs end by themselves, and never pay for this import.
    import psutil

    for process in psutil.Process().children(recursive=True):
        for number in numbers:
            with suppress(psutil.Error):
                process.send_signal(number)


def main() -> None:
    folder, bell, orders = RunFolder(Path(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3])
    for fifo in bell, orders:
        os.set_inheritable(fifo, False)
    outcome = json.dumps(Keeper(folder, bell, orders).keep())
    while True:
        # The exit code of a long run is worth waiting for, until the disk has room.
        with suppress(OSError):
            write_private(folder.outcome, outcome)
            return
        time.sleep(1)


if __name__ == "__main__":
    main()
