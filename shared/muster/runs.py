"""What the job store and the agents agree on about runs."""

from muster.kit.callers import subject_token

# The causes in an `Outcome`.
EXITED, REFUSED, FAILED_TO_START = "exited", "refused", "failed_to_start"
CANCELLED, TIME_LIMIT, NODE_LOST = "cancelled", "time_limit", "node_lost"


def run_prefix(node_id: str) -> str:
    """Return how the ids of a node's runs start. It is cut to fit an id, so very long names can share one."""
    return f"{subject_token(node_id)[:200]}/"
