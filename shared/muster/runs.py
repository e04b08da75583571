"""What the job store and the agents agree on about runs."""

from muster.kit.callers import subject_token

# The causes in an `Outcome`.
EXITED, REFUSED, FAILED_TO_START = "exited", "refused", "failed_to_start"
CANCELLED, TIME_LIMIT, NODE_LOST = "cancelled", "time_limit", "node_lost"
EVICTED, OUT_OF_MEMORY, DEPENDENCY_FAILED = "evicted", "out_of_memory", "dependency_failed"

# The labels by which an agent says what it can do: `true` with Docker or Podman; `cgroup2`, `cgroup1` or `none`.
CONTAINERS_LABEL, ISOLATION_LABEL = "muster.containers", "muster.isolation"


def run_prefix(node_id: str) -> str:
    """Return how the ids of a node's runs start. It is cut to fit an id, so very long names can share one."""
    return f"{subject_token(node_id)[:200]}/"
