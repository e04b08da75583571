"""The files through which the agent and an instance's conductor talk, so that either can be gone meanwhile."""

import os
from contextlib import suppress
from pathlib import Path

from google.protobuf.message import DecodeError

from muster.bbs import crashes
from muster.proto.instances_pb2 import Instance, PlacementReport

# In the environment of the owner's `Launch`: what goes before a port that its container publishes.
PUBLISH_AT = "PUBLISH_AT"
_REASON_LETTERS = 1000


def bell_in(instances: Path) -> Path:
    """Return the FIFO that gets a line with a folder's name whenever its status has changed."""
    return instances / "bell"


class InstanceFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        # From the agent: the `Assignment`, and the `Launch` that has its owner's account and its container.
        self.assignment = path / "assignment.pb"
        self.owner = path / "owner.pb"
        # A `PlacementReport`: from the conductor while there is one, and else from the agent.
        self._status = path / "status.pb"

    def read_status(self) -> PlacementReport:
        with suppress(FileNotFoundError, DecodeError):
            if (status := PlacementReport.FromString(self._status.read_bytes())).state:
                return status
        return PlacementReport(state=Instance.CLAIMED)

    def write_status(self, status: PlacementReport) -> None:
        """It is not synced, since it describes processes, which do not outlive the machine either."""
        draft = self._status.with_suffix(".new")
        draft.write_bytes(status.SerializeToString())
        draft.replace(self._status)
        with suppress(OSError):
            bell = os.open(bell_in(self.path.parent), os.O_WRONLY | os.O_NONBLOCK)
            try:
                os.write(bell, f"{self.path.name}\n".encode())
            finally:
                os.close(bell)


def note_crash(status: PlacementReport, reason: str, *, ran_ms: float, now_ms: int) -> None:
    status.crash_count = crashes.counted(status.crash_count, ran_ms=ran_ms)
    status.crash_reason = reason.encode(errors="backslashreplace").decode()[:_REASON_LETTERS]
    wait_ms = crashes.wait_ms(status.crash_count)
    status.state, status.pid, status.healthy = Instance.CLAIMED if wait_ms == 0 else Instance.CRASHED, 0, False
    status.restart_ms = now_ms + wait_ms if wait_ms else 0
