"""Runs an array's short tasks one after another in one tree, so that each costs no more than a `posix_spawn`.

The runner is the tree's first process, and has its owner's rights. After each task it asks the keeper whether to go
on, and if not it exits with that task's code. So the last task's result is the tree's own.
"""

import os
import signal
from contextlib import suppress
from typing import NoReturn

from muster.proto.keeping_pb2 import Launch
from muster_agent.keeping.processes import adopt_orphans, exit_code_of

TASK_VARIABLE = "MUSTER_ARRAY_INDEX"
GO_ON, STOP = b"+", b"-"


class Runner:
    def __init__(self, program: bytes, launch: Launch, keeper: int) -> None:
        self._program = program
        self._words = [word.encode() for word in launch.argv]
        self._variables = {name.encode(): value.encode() for name, value in launch.environment.items()}
        self._tasks = iter(launch.tasks)
        self._keeper = keeper
        adopt_orphans()
        # The task gets its own SIGTERM, and we stay for its code.
        signal.signal(signal.SIGTERM, lambda _number, _frame: None)
        self._pid = self._begin_next()

    def run(self) -> NoReturn:
        while True:
            code = exit_code_of(os.waitpid(self._pid, 0)[1])
            # Only the keeper ends what a task left behind, and can tell whether memory ran out.
            if code == 128 + signal.SIGKILL or _has_children():
                os._exit(code)
            os.write(self._keeper, bytes([code]))
            if os.read(self._keeper, 1) != GO_ON:
                os._exit(code)
            try:
                self._pid = self._begin_next()
            except OSError as error:
                os.write(2, f"muster: cannot execute the program: {error.strerror}\n".encode())
                os._exit(126)

    def _begin_next(self) -> int:
        self._variables[TASK_VARIABLE.encode()] = b"%d" % next(self._tasks)
        return os.posix_spawn(self._program, self._words, self._variables, setsid=True)


def _has_children() -> bool:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
        return True
    return False
