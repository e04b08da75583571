"""Says why a run has not succeeded."""

from textwrap import indent
from typing import TYPE_CHECKING

from muster.errors import MusterError
from muster.runs import CANCELLED, TIME_LIMIT

if TYPE_CHECKING:
    from muster.proto.graphs_pb2 import GraphRun, StepFailure

_RUN_ENDS = {CANCELLED: "was cancelled", TIME_LIMIT: "reached its time limit"}
_STEP_ENDS = {TIME_LIMIT: "ran out of time", "lost": "was lost"}


class GraphFailed(MusterError):
    """A run ended without all its results. `run` is its record, with each failed step in `run.failures`."""

    code = "graph_failed"

    def __init__(self, run: "GraphRun") -> None:
        why = ". ".join(filter(None, (run.error.message, run.error.fix)))
        lines = [f"graph run {run.id} {_RUN_ENDS.get(run.cause, 'failed')}{f': {why}' if why else ''}"]
        lines += map(_describe, run.failures)
        if run.failures and (rest := run.progress.failed - len(run.failures)) > 0:
            lines.append(f"{rest:,} more steps failed.")
        super().__init__("\n".join(lines), fix=f"`muster graph retry {run.id}` runs only the steps without a result.")
        self.run = run

    def __str__(self) -> str:
        return f"{self.message}\n{self.fix}"


def _describe(step: "StepFailure") -> str:
    lines = [f"Step {step.name} {_STEP_ENDS.get(step.cause, 'failed')} on node {step.node_id!r}:"]
    lines.append(indent(step.failure, "    "))
    if step.printed.strip():
        lines += "  It printed:", indent(step.printed.rstrip(), "    ")
    if step.blocked:
        rest = step.blocked_count - len(step.blocked)
        lines.append(f"  Skipped, since they need it: {', '.join(step.blocked)}{f' and {rest:,} more' if rest else ''}")
    return "\n".join(lines)
