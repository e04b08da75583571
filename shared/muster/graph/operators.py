"""An operator is any callable, given its dependencies' values in order. A `Step` is one with options."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import timedelta
from functools import cached_property, partial
from typing import Any

from muster.graph.errors import GraphError

Operator = Callable[..., Any]
Resources = tuple[tuple[str, float], ...]

MOST_RETRIES = 100


@dataclass(frozen=True)
class Step:
    """A function, and how it may be run.

    Args:
        name: What pictures and errors call it. By default the function's name.
        pure: Its result depends only on its code and arguments, so equal steps may be merged and results reused.
        once: Never run it again unasked, even if its worker or its result is lost.
        retries: How many more times to try it if it raises or runs out of time.
        time_limit: For each try, in seconds or as text such as `10m`.
        resources: Further named resources for its worker, beyond `cpus`, `gpus` and `memory_mb`.
    """

    function: Operator
    _: KW_ONLY
    name: str = ""
    pure: bool = False
    once: bool = False
    retries: int = 0
    time_limit: float | str | timedelta | None = None
    cpus: float = 1
    gpus: int = 0
    memory_mb: int = 0
    resources: Mapping[str, float] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise GraphError(f"a step needs a function, not a {type(self.function).__name__}")
        if not (type(self.retries) is int and 0 <= self.retries <= MOST_RETRIES):
            raise self._refusal(f"retries must be a whole number from 0 to {MOST_RETRIES}, not {self.retries!r}")
        if self.once and (self.retries or self.pure):
            raise self._refusal("a step that runs once can be neither retried nor pure")
        for name, amount in (
            ("cpus", self.cpus),
            ("gpus", self.gpus),
            ("memory_mb", self.memory_mb),
            *self.resources.items(),
        ):
            if not (type(amount) in (int, float) and 0 <= amount < math.inf):
                raise self._refusal(f"{name} must be a number that is not negative, not {amount!r}")
        duration_ms(self.time_limit)

    def __call__(self, *values: Any) -> Any:
        return self.function(*values)

    @cached_property
    def needs(self) -> Resources:
        """What its worker must hold."""
        amounts = {"cpu": self.cpus, "gpu": self.gpus, "memory_mb": self.memory_mb, **self.resources}
        return tuple(sorted((name, float(amount)) for name, amount in amounts.items() if amount))

    def _refusal(self, problem: str) -> GraphError:
        return GraphError(f"step {name_of(self)}: {problem}")


@dataclass(frozen=True)
class Constant:
    """Stands for a source whose input is known."""

    value: Any

    def __call__(self) -> Any:
        return self.value

    def identity(self) -> tuple[Any, ...]:
        return (self.value,)


@dataclass(frozen=True)
class Chain:
    """Fused nodes, by their ids and operators. Each takes only the result of the one before."""

    links: tuple[tuple[str, Operator], ...]

    def __call__(self, *values: Any) -> Any:
        for _node, operator in self.links:
            values = (operator(*values),)
        return values[0]

    def operators(self) -> list[Operator]:
        """Return the links' operators, with those of any chain among them."""
        inner = ((options_of(operator).function, operator) for _node, operator in self.links)
        return [it for chain, link in inner for it in (chain.operators() if isinstance(chain, Chain) else [link])]

    @property
    def __name__(self) -> str:
        return f"{name_of(self.links[0][1])} … {name_of(self.links[-1][1])}"


def duration_ms(duration: float | str | timedelta | None) -> int:
    """Return a time limit in milliseconds, or 0 for none."""
    if duration is None:
        return 0
    if isinstance(duration, str):
        from muster.cli.durations import parse_duration_ms

        return parse_duration_ms(duration)
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not (type(seconds) in (int, float) and 0 < seconds < 1e9):
        raise GraphError(
            f"{duration!r} is not a time limit", fix="Give a positive number of seconds, or text like 10m."
        )
    return math.ceil(seconds * 1000)


def name_of(operator: Any) -> str:
    while isinstance(operator, Step | partial):
        if isinstance(operator, Step) and operator.name:
            return operator.name
        operator = operator.function if isinstance(operator, Step) else operator.func
    return operator if isinstance(operator, str) else str(getattr(operator, "__name__", type(operator).__name__))


_PLAIN = Step(object)


def options_of(operator: Operator) -> Step:
    """Return the `Step` whose options apply to an operator."""
    return operator if isinstance(operator, Step) else _PLAIN
