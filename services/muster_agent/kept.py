"""The agent's hold on one run. All that it knows is in the run's folder, so a new agent can take over."""

import asyncio
import json
import logging
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from muster.proto.runs_pb2 import Outcome
from muster.runs import FAILED_TO_START, NODE_LOST
from muster_agent.folders import RunFolder
from muster_agent.spawn import Launch

log = logging.getLogger(__name__)

# In the environment of each of a run's processes.
RUN_VARIABLE = "MUSTER_RUN"
# A run that prints without end is heard only this often.
_BELL_PAUSE_S = 0.005


class Kept:
    def __init__(self, path: Path) -> None:
        self.key = path.name
        self.devices: frozenset[str] = frozenset()
        self._folder = RunFolder(path)
        self._loop = asyncio.get_running_loop()
        self._news = asyncio.Event()
        # Open while the keeper lives.
        self._bell: int | None = None
        self._keeper: subprocess.Popen[bytes] | None = None
        self._pid = 0
        with suppress(FileNotFoundError):
            self._listen()
        if self.is_alive:
            self.devices = frozenset(json.loads(self._folder.launch.read_bytes())["devices"])

    @property
    def is_alive(self) -> bool:
        return self._bell is not None

    @property
    def pid(self) -> int:
        """0 unless the process has started."""
        if not self._pid:
            with suppress(FileNotFoundError, ValueError):
                self._pid = int(self._folder.started.read_bytes())
        return self._pid

    @property
    def news(self) -> asyncio.Event:
        """Set by the next change. Take it before looking at the run, and wait on it after."""
        return self._news

    def announce(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def launch(self, launch: Launch, first_order: bytes) -> None:
        folder = self._folder
        self.forget()
        folder.path.mkdir(mode=0o700)
        with open(folder.launch, "x", opener=_private) as file:
            json.dump(launch, file)
        fifos = []
        try:
            # Opened here and handed on, so there is no moment when a keeper lives and its bell has no writer.
            for path in folder.bell, folder.orders:
                os.mkfifo(path, 0o600)
                fifos.append(os.open(path, os.O_RDWR | os.O_NONBLOCK))
            self.order(first_order)
            self._listen()
            with open(folder.log, "xb", opener=_private) as keeper_log:
                self._keeper = subprocess.Popen(
                    [sys.executable, "-P", "-m", "muster_agent.keeper", folder.path, *map(str, fifos)],
                    stdin=subprocess.DEVNULL,
                    stdout=keeper_log,
                    stderr=keeper_log,
                    pass_fds=fifos,
                    start_new_session=True,
                )
            self.devices = frozenset(launch["devices"])
        finally:
            for fifo in fifos:
                os.close(fifo)

    def order(self, line: bytes) -> None:
        """Give the keeper a new deadline, if it is still there."""
        with suppress(OSError), open(self._folder.orders, "wb", buffering=0, opener=_without_waiting) as orders:
            orders.write(line)

    async def outcome(self) -> Outcome | None:
        """With no keeper alive, return how the run ended, or None if it has yet to start."""
        keeper, self._keeper = self._keeper, None
        if keeper:
            await asyncio.to_thread(keeper.wait)
        if not self._folder.outcome.exists() and (keeper or self._folder.started.exists()):
            await asyncio.to_thread(self._clear_up)
        self.devices = frozenset()
        try:
            return Outcome(**json.loads(self._folder.outcome.read_bytes()))
        except FileNotFoundError:
            return self._lost() if keeper or self._folder.started.exists() else None

    def forget(self) -> None:
        shutil.rmtree(self._folder.path, ignore_errors=True)

    def _clear_up(self) -> None:
        """End what a keeper left behind when it was killed."""
        last_words = self._folder.log.read_text(errors="replace") if self._folder.log.exists() else ""
        log.warning("the keeper in %s went without an outcome\n%s", self._folder.path, last_words[-2000:])
        while strays := [process for process in psutil.process_iter() if self._is_ours(process)]:
            for stray in strays:
                with suppress(psutil.Error):
                    for process in *stray.children(recursive=True), stray:
                        process.kill()
            psutil.wait_procs(strays, timeout=0.05)

    def _is_ours(self, process: psutil.Process) -> bool:
        try:
            return process.environ().get(RUN_VARIABLE) == self.key
        except psutil.Error:
            return False

    def _lost(self) -> Outcome:
        error = {
            "code": "unavailable",
            "message": "the process that kept it was killed, or its machine restarted",
            "fix": "Run it again. The agent's log may say more.",
        }
        return Outcome(cause=NODE_LOST if self.pid else FAILED_TO_START, error=error)

    def _listen(self) -> None:
        self._bell = os.open(self._folder.bell, os.O_RDONLY | os.O_NONBLOCK)
        self._hear()

    def _hear(self) -> None:
        assert self._bell is not None
        self._loop.remove_reader(self._bell)
        try:
            rings = os.read(self._bell, 64 * 1024)
        except BlockingIOError:
            self._loop.add_reader(self._bell, self._hear)
            return
        if rings:
            self._loop.call_later(_BELL_PAUSE_S, self._hear)
        else:
            os.close(self._bell)
            self._bell = None
        self.announce()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _without_waiting(path: str, _flags: int) -> int:
    return os.open(path, os.O_WRONLY | os.O_NONBLOCK | os.O_CLOEXEC)
