"""All that a client works out before it sends a graph."""

import asyncio
import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from muster import working
from muster.graph import project
from muster.graph.composing import Deferred, Pipeline
from muster.graph.errors import GraphError
from muster.graph.graph import Graph
from muster.graph.operators import duration_ms
from muster.graph.optimiser import Rewrite
from muster.graph.program import Preparation, Program
from muster.kit import limits
from muster.proto.runs_pb2 import Process
from muster.proto.steps_pb2 import GraphStep

if TYPE_CHECKING:
    from muster.client.calls.graphs import GraphsCalls

Runnable = Graph | Pipeline | Mapping[str, Deferred]

# Few enough that the job store's other callers hardly wait behind them.
_STEPS_AT_A_TIME = 2048
_BYTES_AT_A_TIME = 800 * limits.KIB
# These differ from one command to the next, and would keep a warm worker from being used again.
_FLEETING = ("_", "OLDPWD", "SHLVL")


class Options(TypedDict, total=False):
    # Run inside this booking, from its start.
    booking: str
    # The most workers for each set of resources that steps ask for.
    workers: int
    # For the whole run, from its first worker: seconds, or text such as `2h`.
    time_limit: float | str | timedelta | None
    # Whether pure steps may take, and leave, results for other runs. True unless `python` or `directory` is given.
    reuse: bool
    # The interpreter and the directory on the nodes, if they are not the same as here.
    python: str
    directory: str | os.PathLike[str]


@dataclass
class Submission:
    rewrite: Rewrite = field(repr=False)
    program: Program = field(repr=False)
    # The fields of `graphs.create`.
    creation: dict[str, Any] = field(repr=False)
    id: str = ""

    def explain(self) -> str:
        return self.rewrite.explain()

    def requests(self) -> Iterator[tuple[list[bytes], list[GraphStep]]]:
        """Yield the parts and then the steps, as many at a time as fit a request."""
        parts, steps, size = list[bytes](), list[GraphStep](), 0
        items: list[bytes | GraphStep] = [*self.program.parts, *self.program.steps]
        for item in items:
            more = len(item) if isinstance(item, bytes) else item.ByteSize()
            if size + more > _BYTES_AT_A_TIME or len(parts) + len(steps) == _STEPS_AT_A_TIME:
                yield parts, steps
                parts, steps, size = [], [], 0
            size += more
            if isinstance(item, bytes):
                parts.append(item)
            else:
                steps.append(item)
        if steps:
            yield parts, steps


async def plan(calls: "GraphsCalls", graph: Runnable, inputs: Mapping[Any, Any], options: Options) -> Submission:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"a graph run has no option {min(unknown)!r}, only {', '.join(Options.__annotations__)}")
    # What is installed elsewhere, and what its files hold, cannot be part of a key.
    reuse = options.get("reuse", True) and not (options.get("python") or options.get("directory"))
    # In a thread, since a large graph takes seconds, and the caller's heartbeats must go on.
    preparation = await asyncio.to_thread(_prepare, graph, inputs, reuse)
    keys, known = [*preparation.keys.values()], set[str]()
    for start in range(0, len(keys), limits.BATCH_ITEMS):
        asked = keys[start : start + limits.BATCH_ITEMS]
        known.update(
            key for key, is_known in zip(asked, (await calls.recall(keys=asked)).known, strict=True) if is_known
        )
    program, rewrite = await asyncio.to_thread(preparation.finish, known)
    creation = {
        "worker": _worker(options),
        "pools": [{"resources": dict(needs)} for needs in program.pools],
        "steps": len(program.steps),
        "booking": options.get("booking"),
        "workers": options.get("workers"),
        "duration_ms": duration_ms(options.get("time_limit")),
        "named": not isinstance(graph, Graph),
    }
    return Submission(rewrite, program, creation)


def _prepare(graph: Runnable, inputs: Mapping[Any, Any], reuse: bool) -> Preparation:
    if isinstance(graph, Graph):
        return Preparation(graph, inputs, {}, reuse=reuse)
    if not isinstance(graph, Pipeline | Mapping):
        raise GraphError(f"{graph!r} cannot be run", fix='Give a Graph, a Pipeline, or {"name": deferred_value}.')
    pipeline = graph if isinstance(graph, Pipeline) else Pipeline.of(graph)
    return Preparation(pipeline.graph, pipeline.bound(inputs), pipeline.names, reuse=reuse)


def _worker(options: Options) -> Process:
    # Python keeps bytes that are not UTF-8 as lone surrogates, which no message can hold.
    variables = {
        name: value
        for name, value in os.environ.items()
        if name and name not in _FLEETING and not re.search("[\ud800-\udfff]", name + value)
    }
    python, directory = options.get("python"), str(Path(options.get("directory") or ".").absolute())
    entries = (str(Path(directory, entry)) for entry in sys.path)
    # Another interpreter has libraries of its own.
    path = [directory, *(entry for entry in entries if not project.is_library(entry + "/"))] if python else entries
    variables[working.PATH_VARIABLE] = os.pathsep.join(path)
    argv = [python or sys.executable, "-P", "-u", "-X", "faulthandler", "-m", "muster.graph.worker"]
    return Process(argv=argv, directory=directory, environment=variables)
