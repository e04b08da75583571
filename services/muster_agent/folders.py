"""The files through which the agent and a run's keeper talk, so that either can be gone when the other speaks."""

from pathlib import Path


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # From the agent: what to execute, as JSON.
        self.launch = path / "launch.json"
        # From the agent: a FIFO with a line for each new deadline, `<SIGTERM ms> <SIGKILL ms> <cause>`.
        self.orders = path / "orders"
        # From the keeper: a FIFO with a byte for each piece of news. It has a writer exactly while the keeper lives.
        self.bell = path / "bell"
        # From the keeper, on disk before the process exists, so that nothing runs twice. Then it holds the pid.
        self.started = path / "started"
        # Once the whole process tree has gone: runs.proto's Outcome, as JSON.
        self.outcome = path / "outcome.json"
        # The keeper's own standard error.
        self.log = path / "keeper.log"
