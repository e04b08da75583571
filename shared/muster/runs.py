"""What the job store and the agents agree on about runs."""

from muster.kit.callers import subject_token
from muster.proto.runs_pb2 import Outcome

# The causes in an `Outcome`.
EXITED, REFUSED, FAILED_TO_START = "exited", "refused", "failed_to_start"
CANCELLED, TIME_LIMIT, NODE_LOST = "cancelled", "time_limit", "node_lost"
EVICTED, OUT_OF_MEMORY, DEPENDENCY_FAILED = "evicted", "out_of_memory", "dependency_failed"

# The labels by which an agent says what it can do: `true` with Docker or Podman; `cgroup2`, `cgroup1` or `none`.
CONTAINERS_LABEL, ISOLATION_LABEL = "muster.containers", "muster.isolation"

# How long work has to go when it is stopped without notice.
STOP_GRACE_MS = 10_000


def run_prefix(node_id: str) -> str:
    """Return how the ids of a node's runs start. It is cut to fit an id, so very long names can share one."""
    return f"{subject_token(node_id)[:200]}/"


def warning_ms(start_ms: int, end_ms: int) -> int:
    """Return when work's stop file appears: 5 minutes before its end, or a quarter of its time if that is less."""
    return end_ms - min(300_000, max(0, end_ms - start_ms) // 4)


def is_success(outcome: Outcome) -> bool:
    """A runtime's own job finishes without an outcome, and that counts."""
    return outcome.cause in ("", EXITED) and not outcome.exit_code
