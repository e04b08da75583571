"""The agent's rules: whose account a run gets, and when it is told to end."""

import math
from dataclasses import dataclass

from muster.errors import Forbidden
from muster.proto.runs_pb2 import Run
from muster.runs import TIME_LIMIT

BUILTIN_ADMIN = "admin"
STOP_GRACE_MS = 10_000
# A time limit's warning comes this long ahead, or a twentieth of the run's time if that is less.
_WARNING_MS = 60_000


@dataclass(frozen=True)
class Policy:
    own_uid: int
    # It is the agent of `muster up`, so the built-in admin is whoever started it.
    local: bool = False
    allow_root: bool = False

    def runs_as_agent(self, run: Run) -> bool:
        return self.local and run.user == BUILTIN_ADMIN

    def check(self, run: Run, uid: int) -> None:
        """Refuse to run as the mapped account, whose id here is `uid`, if that would be unsafe or cannot be done."""
        if self.own_uid != 0:
            # Any other account is out of reach, and its own could read its credentials.
            raise Forbidden(
                f"the agent on node {run.node_id!r} is not root, so it cannot run work for {run.user}",
                fix="An admin starts `muster agent` as root there.",
            )
        if uid == 0 and not self.allow_root:
            raise Forbidden(
                f"{run.user} is mapped to {run.unix_account}, and node {run.node_id!r} runs no work as root",
                fix="An admin maps another account, or starts that agent with --allow-root.",
            )


def order_for(run: Run, now_ms: int) -> bytes:
    """Return the deadlines for a run's keeper."""
    end_ms = run.end_ms or math.inf
    if run.stop_cause:
        return order(0, min(end_ms, now_ms + STOP_GRACE_MS), run.stop_cause)
    return order(end_ms - min(_WARNING_MS, max(0, end_ms - run.start_ms) / 20), end_ms, TIME_LIMIT)


def order(term_ms: float, kill_ms: float, cause: str) -> bytes:
    return f"{term_ms} {kill_ms} {'_'.join(cause.split())}\n".encode()
