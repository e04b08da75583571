"""Times and amounts, for messages."""

from collections.abc import Iterable

from muster.text import moment as moment
from muster_planner.decisions.amounts import UNIT

_UNITS = ("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)


def length(duration_ms: int) -> str:
    """Return a duration as people type it, such as `2h30m`."""
    parts = []
    for unit, size in _UNITS:
        count, duration_ms = divmod(duration_ms, size)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


def number(amount: int) -> str:
    return f"{amount / UNIT:.15g}"


def listed(amounts: Iterable[tuple[str, int]]) -> str:
    return " ".join(f"{name}={number(amount)}" for name, amount in amounts) or "nothing"
