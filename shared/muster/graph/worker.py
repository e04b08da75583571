"""The process that runs steps, as their owner. It talks to nothing but its agent, through `muster.working`."""

import importlib
import os
import pickle
import select
import sys
import time
import traceback
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from muster import working
from muster.graph import imports, project, stored
from muster.graph.commands import CommandFailed
from muster.proto.steps_pb2 import StepEnd, StepOrder, StepResult
from muster.proto.working_pb2 import Batch, Entry

# What one batch reports must fit one message.
_JOURNAL_BYTES = 512 * 1024
_PICKLES_KEPT = 8
# Files are dated by a clock that lags ours by up to a tick.
_TICK_NS = 10_000_000
_OURS = str(Path(__file__).parent)


class _Worker:
    def __init__(self, folder: working.WorkerFolder) -> None:
        self._started_ns = time.time_ns() - _TICK_NS
        self._folder = folder
        self._directory, self._variables, self._path = Path.cwd(), dict(os.environ), sys.path[:]
        self._batch = os.open(folder.batch, os.O_RDONLY)
        self._turns = os.open(folder.turns, os.O_RDWR | os.O_NONBLOCK)
        self._journal = os.open(folder.journal, os.O_WRONLY | os.O_APPEND)
        self._bell = os.open(folder.bell, os.O_RDWR | os.O_NONBLOCK)
        self._printed = os.open(folder.printed, os.O_RDWR | os.O_APPEND)
        self._operators = lru_cache(_PICKLES_KEPT)(self._load_operators)
        self._has_worked = False
        for stream in 1, 2:
            os.dup2(self._printed, stream)

    def serve(self) -> None:
        """Return when the code that has been imported is out of date."""
        serial = 0
        while True:
            select.select([self._turns], [], [])
            if self._turn() != working.FIRST_TURN or (batch := working.read_frame(self._batch, Batch)).serial == serial:
                continue
            serial = batch.serial
            if batch.orders:
                self._run_batch(batch)
            elif self._has_worked and project.has_changed_since(self._started_ns):
                return
            else:
                self._start_afresh()
                self._note(Entry(last=True))
            with suppress(BlockingIOError):
                os.write(self._bell, b".")

    def _start_afresh(self) -> None:
        self._operators.cache_clear()
        os.chdir(self._directory)
        if os.environ != self._variables:
            os.environ.clear()
            os.environ.update(self._variables)
        sys.path[:] = self._path
        importlib.invalidate_caches()

    def _run_batch(self, batch: Batch) -> None:
        self._has_worked = True
        inputs, result, written = {found.number: found for found in batch.inputs}, None, 0
        for order in batch.orders:
            entry = Entry()
            result = self._run(order, inputs, result if order.follows else None, entry.end)
            entry.end.printed = working.take_printed(self._printed)
            entry.last = bool(entry.end.cause) or written > _JOURNAL_BYTES or self._turn() != working.NEXT_TURN
            written += self._note(entry)
            if entry.last:
                return

    def _run(self, order: StepOrder, inputs: dict[int, StepResult], previous: Any, end: StepEnd) -> Any:
        """Try a step, say in `end` how it went, and return its result."""
        end.number, end.attempt, step = order.number, order.attempt, order.step
        trouble = "Its code cannot be loaded here.\n"
        try:
            operator = self._operators(step.first_part)[step.place]
            trouble = "An input cannot be loaded here.\n"
            arguments = [previous] if order.follows else [_load(inputs[need]) for need in step.needs]
            trouble = ""
            result = operator(*arguments)
            trouble = "Its result cannot be pickled and stored.\n"
            end.value, end.size = stored.store(result, self._folder.outbox, order.number)
        except _Missing as missing:
            end.cause = StepEnd.INPUT_LOST
            end.lost.number, end.lost.attempt = missing.args
        except BaseException as error:
            end.cause, end.failure = StepEnd.RAISED, working.ending_of(trouble + _trace(error), working.FAILURE_BYTES)
        else:
            return result
        # The next try must not see what this one did to its arguments.
        self._operators.cache_clear()
        return None

    def _load_operators(self, first_part: int) -> Any:
        with self._folder.code(first_part).open("rb") as file:
            return pickle.load(file)

    def _turn(self) -> bytes:
        try:
            return os.read(self._turns, 1)
        except BlockingIOError:
            return b""

    def _note(self, entry: Entry) -> int:
        entry.at_ms = time.time_ns() // 1_000_000
        return os.write(self._journal, working.framed(entry))


class _Missing(Exception):
    """With the number and the attempt of a result that is not on this node."""


def _load(result: StepResult) -> Any:
    if result.value:
        return pickle.loads(result.value)
    try:
        file = Path(result.object_id).open("rb")  # noqa: SIM115
    except FileNotFoundError:
        raise _Missing(result.number, result.attempt) from None
    with file:
        return stored.map_from(file)


def _trace(error: BaseException) -> str:
    """Return a traceback that starts in the step's own code."""
    if isinstance(error, CommandFailed | imports.SourceChanged):
        return str(error)
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename.startswith(_OURS):
        frame = frame.tb_next
    return "".join(traceback.format_exception(type(error), error, frame)).rstrip()


def main() -> None:
    given = [entry for entry in os.environ.get(working.PATH_VARIABLE, "").split(os.pathsep) if entry]
    sys.path[:] = dict.fromkeys([*given, *sys.path])
    imports.watch()
    _Worker(working.WorkerFolder(Path(sys.argv.pop()))).serve()
    # Threads that steps have left behind must not keep us.
    os._exit(0)


if __name__ == "__main__":
    main()
