"""The agent's hold on one worker. All that matters is in the worker's folder, so a new agent can take over."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path

from google.protobuf.message import DecodeError

from muster import working
from muster.kit.clock import now_ms
from muster.kit.limits import MIB
from muster.proto.keeping_pb2 import Account, Deadline
from muster.proto.runs_pb2 import Outcome
from muster.proto.working_pb2 import Batch, Entry
from muster.runs import CANCELLED
from muster_agent import decisions
from muster_agent.tree import Tree

GRACE_MS = 2000
_MOST_PRINTED_BYTES = 64 * MIB
_READ_BYTES = MIB


def make_folder(path: Path, account: Account) -> None:
    """The folder stays ours, so that the account can use what is in it and can swap none of it for a link."""
    folder = working.WorkerFolder(path)
    path.mkdir()
    path.chmod(0o711)
    folder.outbox.mkdir(mode=0o700)
    for fifo in folder.turns, folder.bell:
        os.mkfifo(fifo, 0o600)
    for file in folder.batch, folder.journal, folder.printed:
        file.touch(0o600)
    for entry in path.iterdir():
        os.chown(entry, account.uid, account.gid)
    _record_of(folder).touch(0o600)


class Worker:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.account = tree.launch.account
        self.folder = folder = working.WorkerFolder(Path(tree.launch.argv[-1]))
        paths = _record_of(folder), folder.batch, folder.turns, folder.journal, folder.bell, folder.printed
        self._files = [os.open(path, os.O_RDWR | os.O_NONBLOCK) for path in paths]
        self._record, self._batch, self._turns, self._journal, self._bell, self._printed = self._files
        self.batch = Batch()
        with suppress(DecodeError):
            self.batch = working.read_frame(self._record, Batch)
        # It has not answered all of that batch.
        self.is_busy = bool(self.batch.serial)
        self.deadline: Deadline | None = None
        self._read_bytes = 0
        asyncio.get_running_loop().add_reader(self._bell, self._hear)

    @property
    def outcome(self) -> Outcome:
        return self.tree.outcome or Outcome()

    def begin(self, batch: Batch) -> None:
        batch.serial, batch.began_ms = self.batch.serial + 1, now_ms()
        self.batch, self.is_busy, self._read_bytes = batch, True, 0
        _drain(self._turns)
        os.ftruncate(self._journal, 0)
        data = working.framed(batch)
        for file in self._batch, self._record:
            if os.pwrite(file, data, 0) < len(data):
                raise OSError(f"there is no room on the disk of {self.folder.path}")
        os.write(self._turns, working.FIRST_TURN + working.NEXT_TURN * (len(batch.orders) - 1))

    def take_back(self) -> int:
        """Keep it from beginning any more of the batch, and return how many steps that is."""
        turns = _drain(self._turns)
        # Also for a worker whose last agent died between writing a batch and its turns.
        if working.FIRST_TURN in turns or not os.fstat(self._journal).st_size:
            os.write(self._turns, working.FIRST_TURN)
        if os.fstat(self._printed).st_size > _MOST_PRINTED_BYTES:
            os.ftruncate(self._printed, 0)
        return turns.count(working.NEXT_TURN)

    def read(self) -> list[Entry]:
        """Return the journal's new entries."""
        try:
            entries, size = working.unframe(os.pread(self._journal, _READ_BYTES, self._read_bytes), Entry)
        except DecodeError:
            self.stop()
            return []
        self._read_bytes += size
        self.is_busy &= not (entries and entries[-1].last)
        return entries

    async def answered(self) -> bool:
        """Wait for the end of a batch without orders, and return whether the worker lives."""
        while self.tree.is_alive:
            news = self.tree.news
            self.read()
            if not self.is_busy:
                return True
            await news.wait()
        return False

    def last_printed(self) -> str:
        return working.take_printed(self._printed)

    def end_by(self, deadline: Deadline) -> None:
        if deadline != self.deadline:
            self.deadline = deadline
            self.tree.end_by(deadline)

    def stop(self) -> None:
        self.end_by(decisions.stopping(now_ms(), CANCELLED, grace_ms=GRACE_MS))

    def forget_code(self) -> None:
        for path in self.folder.path.glob("code-*"):
            path.unlink()

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._bell)
        for file in self._files:
            os.close(file)
        shutil.rmtree(self.folder.path, ignore_errors=True)

    def _hear(self) -> None:
        _drain(self._bell)
        self.tree.announce()


def _record_of(folder: working.WorkerFolder) -> Path:
    """Our own copy of the batch, which the worker cannot change."""
    return folder.path / "record"


def _drain(fifo: int) -> bytes:
    try:
        return os.read(fifo, 64 * 1024)
    except BlockingIOError:
        return b""
