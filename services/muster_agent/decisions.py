"""The agent's rules: what work may do here, and when it is told to end."""

from dataclasses import dataclass

from muster.errors import Forbidden
from muster.proto.keeping_pb2 import Deadline
from muster.runs import EVICTED, NODE_LOST, STOP_GRACE_MS, TIME_LIMIT, warning_ms

BUILTIN_ADMIN = "admin"
# How long before an end SIGTERM comes, or this share of the work's time if that is less.
_TERM_MS, _TERM_SHARE = 60_000, 20


@dataclass(frozen=True)
class Policy:
    own_uid: int
    # It is the agent of `muster up`, so the built-in admin is whoever started it.
    local: bool = False
    allow_root: bool = False
    allow_mounts: bool = False
    allow_privileged: bool = False
    stop_foreign: bool = False

    def runs_as_agent(self, user: str) -> bool:
        return self.local and user == BUILTIN_ADMIN

    def may_mount(self, user: str) -> bool:
        """Whether a user's containers may have directories of the host."""
        return self.allow_mounts or self.runs_as_agent(user)

    def may_be_privileged(self, user: str) -> bool:
        return self.allow_privileged or self.runs_as_agent(user)

    def check(self, user: str, uid: int, node_id: str) -> None:
        """Refuse to run as the mapped account, whose id here is `uid`, if that would be unsafe or cannot be done."""
        if self.own_uid != 0:
            # Any other account is out of reach, and its own could read its credentials.
            raise Forbidden(
                f"the agent on node {node_id!r} is not root, so it cannot run work for {user}",
                fix="An admin starts `muster agent` as root there.",
            )
        if uid == 0 and not self.allow_root:
            raise Forbidden(
                f"{user} is mapped to root, and node {node_id!r} runs no work as root",
                fix="An admin maps another account, or starts that agent with --allow-root.",
            )


def ending_at(start_ms: int, end_ms: int, cause: str = TIME_LIMIT, notice_ms: int = 0) -> Deadline:
    """Return the deadline of work that must be gone by `end_ms`, or has no end if that is 0.

    However late the notice came, the work has half of what was left to heed its stop file.
    """
    if not end_ms:
        return Deadline()
    term_ms = end_ms - min(_TERM_MS, max(0, end_ms - start_ms) // _TERM_SHARE)
    term_ms = max(term_ms, (min(notice_ms, end_ms) + end_ms) // 2)
    return Deadline(warn_ms=warning_ms(start_ms, end_ms), term_ms=term_ms, kill_ms=end_ms, cause=cause)


def stopping(now_ms: int, cause: str, end_ms: int = 0, grace_ms: int = STOP_GRACE_MS) -> Deadline:
    """Return the deadline of work that is to stop now, and in any case by `end_ms`."""
    kill_ms = min(now_ms + grace_ms, end_ms or now_ms + grace_ms)
    if cause == EVICTED:
        # Nobody asked for this, so the stop file gets its chance first.
        return Deadline(warn_ms=now_ms, term_ms=(now_ms + kill_ms) // 2, kill_ms=kill_ms, cause=cause)
    return Deadline(term_ms=now_ms, kill_ms=kill_ms, cause=cause)


def lease(confirmed_ms: int, ttl_ms: int) -> Deadline:
    """Return how at-most-one work ends if no later heartbeat is acknowledged: before the registry can give us up."""
    return Deadline(term_ms=confirmed_ms + ttl_ms * 3 // 4, kill_ms=confirmed_ms + ttl_ms * 9 // 10, cause=NODE_LOST)
