from muster.proto.runs_pb2 import Outcome
from muster.runs import FAILED_TO_START


class NotStarted(Exception):
    """Why a tree's program never ran. `exit_code` is what a shell would give."""

    def __init__(self, code: str, message: str, fix: str, exit_code: int | None = None) -> None:
        super().__init__(message)
        error = {"code": code, "message": message, "fix": fix}
        self.outcome = Outcome(cause=FAILED_TO_START, exit_code=exit_code, error=error)
