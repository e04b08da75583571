"""The agent's hold on one process tree. All that it knows is in the tree's folder, so a new agent can take over."""

import asyncio
import logging
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from muster.proto.keeping_pb2 import Deadline, Ending, Launch, Order
from muster.proto.runs_pb2 import Outcome, TaskEnds
from muster.runs import FAILED_TO_START, NODE_LOST
from muster_agent.keeping import cgroups, traces
from muster_agent.keeping.folders import TreeFolder, private
from muster_agent.nursery import Nursery

log = logging.getLogger(__name__)

# In the environment of each of a tree's processes.
TREE_VARIABLE = "MUSTER_RUN"
# A tree that prints without end is heard only this often.
_BELL_PAUSE_S = 0.005


class Tree:
    """It is new, then alive, and then has an outcome, once all its processes have gone."""

    def __init__(self, id: str, path: Path, on_end: Callable[[], None]) -> None:
        self.id = id
        self.key = path.name
        # As it was started. Empty while it is new.
        self.launch = Launch()
        self.is_alive = False
        self._folder = TreeFolder(path)
        self._on_end = on_end
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Event()
        self._ending: Ending | None = None
        self._clearing: asyncio.Future[None] | None = None
        self._is_adopted = False
        self._pid = 0

    @property
    def pid(self) -> int:
        """The host's id of its first process, or of its container's init. 0 unless that has started."""
        if not self._pid and self.launch.id:
            with suppress(FileNotFoundError, ValueError):
                self._pid = int(self._folder.started.read_bytes())
        return self._pid

    @property
    def outcome(self) -> Outcome | None:
        return self._ending.outcome if self._ending else None

    @property
    def tasks(self) -> TaskEnds | None:
        """Present once it will begin no further task, unless its keeper was killed before it could say."""
        if self._ending and self._ending.HasField("tasks"):
            return self._ending.tasks
        with suppress(FileNotFoundError):
            return TaskEnds.FromString(self._folder.tasks.read_bytes()) if len(self.launch.tasks) > 1 else None
        return None

    @property
    def news(self) -> asyncio.Event:
        """Set by the next change, new output included. Take it before looking at the tree, and wait on it after."""
        return self._news

    def announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    async def ended(self) -> Outcome:
        while (outcome := self.outcome) is None:
            await self.news.wait()
        return outcome

    def end_by(self, deadline: Deadline) -> None:
        self.order(Order(deadline=deadline))

    def order(self, order: Order) -> None:
        """Tell the keeper, if it is still there."""
        _write(self._folder.orders, _line(order))

    def type(self, keys: bytes) -> int:
        """Pass keys on to its terminal, and return how many there was room for."""
        return _write(self._folder.keys, keys)

    def keeper_pid(self) -> int:
        """Return the keeper, or the engine's shim, which has all its processes beneath it; or 0."""
        with suppress(psutil.Error):
            if self.is_alive and self.pid and (above := psutil.Process(self.pid).ppid()) > 1:
                return above
        return 0

    def processes(self) -> list[psutil.Process]:
        """Return its processes, as they are just now. This reads all of /proc."""
        with suppress(psutil.Error):
            if keeper := self.keeper_pid():
                return psutil.Process(keeper).children(recursive=True)
        return []

    def adopt(self, launch: Launch) -> None:
        self.launch, self._is_adopted = launch, True
        self._listen()

    def begin(self, launch: Launch, first_order: Order, nursery: Nursery) -> None:
        """Only `Trees.start` calls this."""
        folder = self._folder
        self.erase()
        folder.path.mkdir(mode=0o700)
        fifos = []
        try:
            # Opened here and handed on, so there is no moment when a keeper lives and its bell has no writer.
            for path in folder.bell, folder.orders:
                os.mkfifo(path, 0o600)
                fifos.append(os.open(path, os.O_RDWR | os.O_NONBLOCK))
            if launch.HasField("terminal"):
                os.mkfifo(folder.keys, 0o600)
            with open(folder.launch, "xb", opener=private) as file:
                file.write(launch.SerializeToString())
                file.flush()
                # After a crash of the machine, `started` means nothing without it.
                os.fsync(file.fileno())
            self.order(first_order)
            nursery.bear(folder.path, fifos)
            self.launch, self._is_adopted = launch, False
            self._listen()
        finally:
            for fifo in fifos:
                os.close(fifo)

    def erase(self) -> None:
        shutil.rmtree(self._folder.path, ignore_errors=True)
        self._ending, self._pid = None, 0

    def _listen(self) -> None:
        self.is_alive = True
        self._hear(os.open(self._folder.bell, os.O_RDONLY | os.O_NONBLOCK))

    def _hear(self, bell: int) -> None:
        self._loop.remove_reader(bell)
        try:
            rings = os.read(bell, 64 * 1024)
        except BlockingIOError:
            self._loop.add_reader(bell, self._hear, bell)
            return
        if rings:
            self._loop.call_later(_BELL_PAUSE_S, self._hear, bell)
            self.announce()
            return
        os.close(bell)
        if self._folder.ending.exists():
            self._end(Ending.FromString(self._folder.ending.read_bytes()))
        elif self._is_adopted and not self._folder.started.exists():
            self._end(None)
        else:
            self._clearing = self._loop.run_in_executor(None, self._clear_up)
            self._clearing.add_done_callback(lambda _done: self._end(Ending(outcome=self._lost())))

    def _end(self, ending: Ending | None) -> None:
        self._ending, self.is_alive = ending, False
        self.announce()
        self._on_end()

    def _clear_up(self) -> None:
        """End what a keeper left behind when it was killed."""
        last_words = self._folder.log.read_text(errors="replace") if self._folder.log.exists() else ""
        log.warning("the keeper in %s went without an outcome\n%s", self._folder.path, last_words[-2000:])
        while strays := self._strays():
            for stray in strays:
                with suppress(psutil.Error):
                    for process in *stray.children(recursive=True), stray:
                        process.kill()
            psutil.wait_procs(strays, timeout=0.05)
        traces.remove(self.launch)

    def _strays(self) -> list[psutil.Process]:
        members, strays = cgroups.members(self.launch.cgroups), []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid in members or process.environ().get(TREE_VARIABLE) == self.key:
                    strays.append(process)
        return strays

    def _lost(self) -> Outcome:
        error = {
            "code": "unavailable",
            "message": "the process that kept it was killed, or its machine restarted",
            "fix": "Run it again. The agent's log may say more.",
        }
        return Outcome(cause=NODE_LOST if self.pid or self._is_adopted else FAILED_TO_START, error=error)


def _line(order: Order) -> bytes:
    return f"{order.SerializeToString().hex()}\n".encode()


def _write(fifo: Path, data: bytes) -> int:
    with suppress(OSError):
        file = os.open(fifo, os.O_WRONLY | os.O_NONBLOCK)
        try:
            return os.write(file, data)
        finally:
            os.close(file)
    return 0
