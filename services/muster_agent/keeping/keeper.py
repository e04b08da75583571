"""The parent of one process tree.

It needs neither the agent nor the cluster to keep the output, the deadlines and the exit code, so the tree outlives
both. It never waits for the tree, which may be stuck on a file server or pulling an image.
"""

import math
import os
import select
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from muster.files import write_private
from muster.proto.keeping_pb2 import Deadline, Ending, Launch, Order
from muster.proto.runs_pb2 import Outcome, TaskEnds
from muster.runs import EXITED, NODE_LOST, OUT_OF_MEMORY
from muster_agent.keeping import cgroups, containers, processes, tasks, traces
from muster_agent.keeping.deadlines import Deadlines
from muster_agent.keeping.failures import NotStarted
from muster_agent.keeping.folders import TreeFolder
from muster_agent.keeping.spawn import Files, FirstProcess
from muster_agent.keeping.streams import Streams

_READ_BYTES = 64 * 1024
# What the first process leaves behind, such as a `tee`, gets a moment to finish, and then a short warning.
_LEFTOVER_TERM_MS, _LEFTOVER_KILL_MS = 100, 2000
_SHUTDOWN_KILL_MS = 10_000
# Killing is repeated, because a process can fork between being listed and being killed.
_AGAIN_MS = 20
# The wall clock can jump, and the machine can sleep.
_LONGEST_SLEEP_MS = 1000


def keep(folder: TreeFolder, bell: int, orders: int, first: FirstProcess) -> None:
    launch = Launch.FromString(folder.launch.read_bytes())
    try:
        ending = _Keeper(launch, folder, bell, orders).keep(first)
    except NotStarted as failure:
        ending = Ending(outcome=failure.outcome)
    traces.remove(launch)
    while True:
        # The exit code of a long run is worth waiting for, until the disk has room.
        with suppress(OSError):
            write_private(folder.ending, ending.SerializeToString())
            return
        time.sleep(1)


class _Keeper:
    def __init__(self, launch: Launch, folder: TreeFolder, bell: int, orders: int) -> None:
        self._launch = launch
        self._folder = folder
        self._bell = bell
        self._orders = orders
        self._container = launch.container if launch.HasField("container") else None
        self._poll = select.poll()
        self._handlers: dict[int, Callable[[int], None]] = {}
        self._streams = Streams(launch)
        self._deadlines = Deadlines()
        self._lease: Deadline | None = None
        self._is_warned = False
        # When the first process exited.
        self._was_warned = False
        self._pid = 0
        self._exit_code: int | None = None
        self._has_exited_unasked = False
        self._complaint = b""
        self._awaits_container = False
        self._untyped = b""
        self._results = TaskEnds()
        # On the monotonic clock: after this, no further task begins.
        self._last_call_s = math.inf

    def keep(self, first: FirstProcess) -> Ending:
        """Return once every process has gone."""
        processes.adopt_orphans()
        self._listen(processes.signal_pipe(signal.SIGCHLD, signal.SIGTERM), self._take_signals)
        self._listen(self._orders, self._take_orders)
        self._take_orders(self._orders)
        try:
            complaints = self._start(first)
        except OSError as error:
            raise NotStarted("unavailable", f"cannot make its process: {error.strerror}", "Tell an admin.") from None
        while self._reap():
            for source, _events in self._poll.poll(self._do_what_is_due()):
                self._handlers[source](source)
        while complaints in self._handlers:
            self._take_complaint(complaints)
        if self._awaits_container:
            self._say_started(self._pid)
        self._streams.finish()
        return Ending(outcome=self._outcome(), tasks=self._results if self._launch.tasks else None)

    def _start(self, first: FirstProcess) -> int:
        launch, streams = self._launch, self._streams
        traces.make(launch)
        streams.stderr.write("".join(f"muster: {note}\n" for note in launch.notes).encode())
        complaints, complain = os.pipe()
        questions, ask = (end.detach() for end in socket.socketpair())
        self._folder.note_start()
        self._pid = first.start(self._folder, Files(streams.theirs, complain, ask))
        streams.hand_over()
        os.close(complain)
        os.close(ask)
        self._listen(complaints, self._take_complaint)
        self._listen(questions, self._answer_runner)
        for source in streams.sources:
            self._listen(source, self._copy_output)
        if streams.terminal is not None:
            self._listen(os.open(self._folder.keys, os.O_RDWR), self._take_keys)
        return complaints

    def _outcome(self) -> Outcome:
        if self._complaint:
            return Outcome.FromString(self._complaint)
        cause = EXITED if self._has_exited_unasked else self._deadlines.cause
        if self._container:
            state = containers.state_of(self._container)
            if state.get("Error"):
                raise NotStarted("unavailable", f"its container cannot start: {state['Error']}", "Tell an admin.")
            is_starved = bool(state.get("OOMKilled"))
        else:
            is_starved = cgroups.ran_out_of_memory(self._launch.cgroups)
        is_starved &= cause == EXITED and bool(self._exit_code)
        return Outcome(cause=OUT_OF_MEMORY if is_starved else cause, exit_code=self._exit_code, warned=self._was_warned)

    def _reap(self) -> bool:
        """Collect the children that have exited, and return whether any process is left."""
        try:
            while (child := os.waitpid(-1, os.WNOHANG))[0]:
                if child[0] == self._pid and self._exit_code is None:
                    self._exit_code, self._was_warned = processes.exit_code_of(child[1]), self._is_warned
                    if not self._deadlines.cause:
                        self._has_exited_unasked = True
                        self._end_in(_LEFTOVER_TERM_MS, _LEFTOVER_KILL_MS, EXITED)
        except ChildProcessError:
            return False
        return True

    def _do_what_is_due(self) -> float:
        """Return how many milliseconds there are until more is."""
        now_ms = time.time() * 1000
        if lease := self._lease:
            ahead_ms = round(now_ms - time.clock_gettime(time.CLOCK_BOOTTIME) * 1000)
            on_our_clock = Deadline(term_ms=lease.term_ms + ahead_ms, kill_ms=lease.kill_ms + ahead_ms, cause=NODE_LOST)
            self._deadlines.set("lease", on_our_clock)
        due = self._deadlines.due(now_ms)
        if due.warn != self._is_warned:
            self._is_warned = due.warn
            traces.show_warning(self._launch, is_due=due.warn)
        if due.term:
            self._terminate()
        if due.kill:
            if self._container:
                containers.kill(self._container)
            processes.signal_descendants(signal.SIGKILL)
        if self._awaits_container:
            self._look_for_container()
        if self._untyped:
            self._untyped = self._streams.type(self._untyped)
        if (last_call_ms := (self._last_call_s - time.monotonic()) * 1000) <= 0:
            self._begin_no_more_tasks()
        if due.kill or self._awaits_container or self._untyped:
            return _AGAIN_MS
        return max(0, min(due.next_in_ms, last_call_ms, _LONGEST_SLEEP_MS))

    def _terminate(self) -> None:
        if self._container and containers.state_of(self._container).get("Pid"):
            containers.terminate(self._container)
            return
        if self._launch.own_container.name and self._exit_code is None:
            # It passes that on, and spares the engine's clients, which carry the container's last words.
            os.kill(self._pid, signal.SIGTERM)
            return
        # A shell ignores SIGTERM, and a stopped process would not see it.
        hang_up = [] if self._streams.terminal is None else [signal.SIGHUP]
        processes.signal_descendants(signal.SIGTERM, *hang_up, signal.SIGCONT)

    def _end_in(self, term_in_ms: int, kill_in_ms: int, cause: str) -> None:
        now_ms = round(time.time() * 1000)
        self._deadlines.set(cause, Deadline(term_ms=now_ms + term_in_ms, kill_ms=now_ms + kill_in_ms, cause=cause))

    def _take_signals(self, source: int) -> None:
        if signal.SIGTERM in os.read(source, _READ_BYTES):
            # The machine is shutting down.
            self._end_in(0, _SHUTDOWN_KILL_MS, NODE_LOST)

    def _take_orders(self, source: int) -> None:
        for line in os.read(source, _READ_BYTES).decode().splitlines():
            order = Order.FromString(bytes.fromhex(line))
            if order.HasField("deadline"):
                self._deadlines.set("agent", order.deadline)
            if order.HasField("lease"):
                self._lease = order.lease
            if order.HasField("terminal"):
                self._streams.resize(order.terminal)

    def _take_keys(self, source: int) -> None:
        # Like a real terminal, it loses what is typed far ahead of a program that does not read.
        self._untyped = (self._untyped + os.read(source, _READ_BYTES))[: 16 * _READ_BYTES]

    def _take_complaint(self, source: int) -> None:
        if said := os.read(source, _READ_BYTES):
            self._complaint += said
            return
        self._ignore(source)
        if not self._complaint:
            self._awaits_container = self._container is not None and self._exit_code is None
            if not self._awaits_container:
                self._say_started(self._pid)
            if len(self._launch.tasks) > 1:
                self._last_call_s = time.monotonic() + self._launch.tasks_ms / 1000

    def _look_for_container(self) -> None:
        state = containers.state_of(self._launch.container)
        if state.get("Status") not in ("created", "initialized"):
            self._awaits_container = False
            self._say_started(int(state.get("Pid") or self._pid))

    def _say_started(self, pid: int) -> None:
        with self._folder.started.open("r+") as started:
            started.write(f"{pid:10}")
        self._ring()

    def _answer_runner(self, source: int) -> None:
        results, streams = self._results, self._streams
        with suppress(OSError):
            if code := os.read(source, 1):
                if goes_on := not self._is_warned and len(results.exit_codes) + 1 < len(self._launch.tasks):
                    streams.drain()
                    results.exit_codes.append(code[0])
                    results.stdout_ends.append(streams.stdout.size)
                    results.stderr_ends.append(streams.stderr.size)
                os.write(source, tasks.GO_ON if goes_on else tasks.STOP)
                return
        self._ignore(source)

    def _begin_no_more_tasks(self) -> None:
        """Say so at once, since the running task may be long and other trees can take the rest."""
        self._last_call_s = math.inf
        del self._launch.tasks[len(self._results.exit_codes) + 1 :]
        with suppress(OSError):
            write_private(self._folder.tasks, self._results.SerializeToString())
        self._ring()

    def _copy_output(self, source: int) -> None:
        if self._streams.copy(source) is None:
            self._ignore(source)
        else:
            self._ring()

    def _listen(self, source: int, handler: Callable[[int], None]) -> None:
        self._handlers[source] = handler
        self._poll.register(source, select.POLLIN)

    def _ignore(self, source: int) -> None:
        del self._handlers[source]
        self._poll.unregister(source)

    def _ring(self) -> None:
        with suppress(BlockingIOError):
            os.write(self._bell, b".")
