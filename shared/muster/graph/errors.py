from collections.abc import Sequence

from muster.errors import Invalid

_MOST_NAMED = 10


class GraphError(Invalid, ValueError):
    """A graph, or an edit of one, was refused. Nothing has changed, and nothing has run."""


def some(names: Sequence[str]) -> str:
    """Return the first few names, for a message."""
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
