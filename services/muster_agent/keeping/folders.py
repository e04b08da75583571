"""The files through which the agent and a keeper talk, so that either can be gone when the other speaks.

Their messages are in keeping.proto.
"""

import os
from pathlib import Path

# Enough for the path of a folder, as it is sent to a process that waits for one.
PATH_BYTES = 8192


class TreeFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # From the agent: a `Launch`.
        self.launch = path / "launch.pb"
        # From the agent: a FIFO with a line for each `Order`, in hexadecimal.
        self.orders = path / "orders"
        # From the agent: a FIFO with what is typed at a terminal.
        self.keys = path / "keys"
        # From the keeper: a FIFO with a byte for each piece of news. It has a writer exactly while the keeper lives.
        self.bell = path / "bell"
        # From the keeper, on disk before the process exists, so that nothing runs twice. Then it holds the pid.
        self.started = path / "started"
        # From the keeper: `TaskEnds`, once it is known that the running task is the last.
        self.tasks = path / "tasks.pb"
        # From the keeper: an `Ending`.
        self.ending = path / "ending.pb"
        # The keeper's own standard error.
        self.log = path / "keeper.log"
        # A container's variables, for its engine to read.
        self.variables = path / "variables"

    def note_start(self) -> None:
        """Only its name must outlast a crash. It has its full width now, so that a full disk cannot fail the pid."""
        with open(self.started, "w", opener=private) as started:
            started.write(f"{0:10}")
        folder = os.open(self.path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def private(path: str, flags: int) -> int:
    """An opener for files that only we may read."""
    return os.open(path, flags, 0o600)
