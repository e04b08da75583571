"""Graphs written as ordinary calls: calling a decorated function defers it, and returns what stands for its result."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, overload

from muster.graph import pictures
from muster.graph.commands import Command
from muster.graph.errors import GraphError, some
from muster.graph.graph import Graph
from muster.graph.ids import Dependency, SinkId, SourceId
from muster.graph.operators import Operator, Step, name_of


@dataclass(frozen=True, eq=False, repr=False)
class Deferred:
    """A value that a graph will compute: an operator's result, or else the input called `name`."""

    operator: Operator | None
    dependencies: tuple["Deferred", ...] = ()
    name: str = ""

    def __repr__(self) -> str:
        return f"<deferred {self.name or name_of(self.operator)}>"

    def __bool__(self) -> NoReturn:
        raise GraphError(f"{self!r} has no value yet", fix="Decide inside a step that takes it.")

    def __reduce__(self) -> NoReturn:
        raise GraphError(
            f"{self!r} has no value yet",
            fix="Pass it to a step directly, or in a list, tuple or dict. Inside a step, call another's `.function`",
        )


@dataclass(frozen=True)
class _Slot:
    number: int

    def identity(self) -> tuple[Any, ...]:
        return (self.number,)


@dataclass(frozen=True)
class _Call:
    """A function with arguments, among which the values of its dependencies have slots."""

    function: Operator
    arguments: Any

    def __call__(self, *values: Any) -> Any:
        positional, keywords = _swap(self.arguments, _Slot, lambda slot: values[slot.number])
        return self.function(*positional, **keywords)

    def identity(self) -> tuple[Any, ...]:
        return self.function, self.arguments


@dataclass(frozen=True)
class StepFunction:
    """What `@step` makes of a function. `step` is the operator for `Graph.add_node`."""

    step: Step
    defers = True

    @property
    def function(self) -> Operator:
        return self.step.function

    def options(self, **options: Any) -> "StepFunction":
        """Return this function with some other options of `Step`."""
        return StepFunction(replace(self.step, **options))

    def __call__(self, /, *positional: Any, **keywords: Any) -> Deferred:
        slots: dict[Deferred, _Slot] = {}
        arguments = _swap((positional, keywords), Deferred, lambda found: slots.setdefault(found, _Slot(len(slots))))
        return Deferred(
            replace(self.step, function=_Call(self.function, arguments), name=name_of(self.step)), (*slots,)
        )

    def identity(self) -> tuple[Any, ...]:
        return (self.function,)


@overload
def step(function: Operator, /, **options: Any) -> StepFunction: ...
@overload
def step(**options: Any) -> Callable[[Operator], StepFunction]: ...
def step(function: Operator | None = None, /, **options: Any) -> Any:
    """Decorate a function, with any options of `Step`, so that calling it defers it."""
    if function is None:
        return lambda function: step(function, **options)
    return StepFunction(Step(function, **options))


def command(*argv: Any, stdin: Deferred | None = None, files: tuple[str, ...] = (), **options: Any) -> Deferred:
    """Defer a program, whose result is its standard output. A deferred word becomes the path of its file."""
    numbers = {found: None for found in (*argv, stdin) if isinstance(found, Deferred)}
    places = {found: number for number, found in enumerate(numbers)}
    words = [places[word] if isinstance(word, Deferred) else _text(word) for word in argv]
    operator = Command(words, stdin=None if stdin is None else places[stdin], files=files)
    return Deferred(Step(operator, **options), (*places,))


def source(name: str) -> Deferred:
    """Stand for an input, which is given by this name when the pipeline is run."""
    return Deferred(None, name=name)


@dataclass(frozen=True)
class Pipeline:
    """A graph whose sources and sinks have names."""

    graph: Graph
    inputs: Mapping[str, SourceId] = field(default_factory=dict)
    outputs: Mapping[str, SinkId] = field(default_factory=dict)

    @classmethod
    def of(cls, outputs: Mapping[str, Deferred]) -> "Pipeline":
        graph, inputs, sinks = Graph(), dict[str, SourceId](), {}
        ids: dict[Deferred, Dependency] = {}
        for name, output in outputs.items():
            if not (isinstance(name, str) and name and isinstance(output, Deferred)):
                raise GraphError(
                    f"the output {name!r} is no name for a deferred value", fix="Map names to steps' calls."
                )
            waiting = [output]
            while waiting:
                if (last := waiting[-1]) in ids:
                    waiting.pop()
                elif missing := [dep for dep in last.dependencies if dep not in ids]:
                    waiting += reversed(missing)
                elif last.operator is not None:
                    graph, ids[last] = graph.add_node(last.operator, [ids[dep] for dep in last.dependencies])
                else:
                    if last.name not in inputs:
                        graph, inputs[last.name] = graph.add_source()
                    ids[last] = inputs[last.name]
            graph, sinks[name] = graph.add_sink(ids[output])
        return cls(graph, inputs, sinks)

    def bound(self, inputs: Mapping[str, Any]) -> dict[SourceId, Any]:
        """Return inputs by source."""
        takes = f"It takes {some([*self.inputs]) or 'none'}."
        if unknown := [repr(name) for name in inputs if name not in self.inputs]:
            raise GraphError(f"the pipeline has no input called {some(unknown)}", fix=takes)
        if missing := [repr(name) for name in self.inputs if name not in inputs]:
            raise GraphError(f"the input {some(missing)} is missing", fix=takes)
        return {self.inputs[name]: value for name, value in inputs.items()}

    def evaluate(self, inputs: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Run it in this process."""
        values = self.graph.evaluate(self.bound(inputs or {}))
        return {name: values[sink] for name, sink in self.outputs.items()}

    def to_mermaid(self) -> str:
        return pictures.mermaid(self.graph, self.names)

    def to_dot(self) -> str:
        return pictures.dot(self.graph, self.names)

    @property
    def names(self) -> dict[str, str]:
        """The name of each source and sink."""
        return {id: name for name, id in (*self.inputs.items(), *self.outputs.items())}

    def _repr_markdown_(self) -> str | None:
        return self.graph._repr_markdown_() and f"```mermaid\n{self.to_mermaid()}```"


def _text(word: Any) -> str:
    return os.fspath(word) if isinstance(word, os.PathLike) else str(word)


def _swap(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """Return a value with each instance of `kind` changed, also inside lists, tuples and dicts."""
    if isinstance(value, kind):
        return change(value)
    if type(value) is dict:
        return {key: _swap(item, kind, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)([_swap(item, kind, change) for item in value])
    return value
