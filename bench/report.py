"""One line of the benchmark's table, and the table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    unit: str
    ours: float
    # The peer's name and its figure from the same run, unless the name says otherwise.
    peer: str = ""
    theirs: float | None = None
    # With a peer, the ratio to reach. Without one, the figure to reach.
    goal: float | None = None
    less_is_better: bool = False

    @property
    def ratio(self):
        """How many times better than the peer."""
        if self.theirs is None:
            return None
        return self.theirs / self.ours if self.less_is_better else self.ours / self.theirs

    @property
    def is_met(self):
        if self.ratio is not None:
            return self.ratio >= self.goal
        return self.ours <= self.goal if self.less_is_better else self.ours >= self.goal


HEADING = "| Work | Muster | Peer | Ratio | Goal | |\n|---|--:|--:|--:|--:|---|"


def line(row):
    """Return a row as Markdown."""
    peer = "" if row.theirs is None else f"{row.peer}: {_figure(row.theirs, row.unit)}"
    ratio = "" if row.ratio is None else f"{row.ratio:.2f}x"
    goal = verdict = ""
    if row.goal is not None:
        goal = f"{row.goal:g}x" if row.ratio is not None else _figure(row.goal, row.unit)
        verdict = "met" if row.is_met else "**missed**"
    return f"| {row.work} | {_figure(row.ours, row.unit)} | {peer} | {ratio} | {goal} | {verdict} |"


def _figure(value, unit):
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return number + (unit if unit.startswith("/") else f" {unit}")
