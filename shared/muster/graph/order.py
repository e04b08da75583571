"""Walks over a graph. None recurses, so depth costs nothing."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from muster.graph.errors import GraphError, some
from muster.graph.ids import Dependency, NodeId, SinkId, oldest_first

if TYPE_CHECKING:
    from muster.graph.graph import Graph


def edges(graph: "Graph") -> Iterator[tuple[Dependency, NodeId | SinkId]]:
    """Yield each dependency with the node or sink that has it."""
    for node, deps in graph.dependencies.items():
        for dep in deps:
            yield dep, node
    for sink in graph.sinks:
        yield graph.get_sink_dependency(sink), sink


def refuse_dangling(graph: "Graph", what: str) -> None:
    known = graph.dependencies.keys() | graph.sources
    if dangling := sorted(f"{graph.describe(user)} depends on {dep}" for dep, user in edges(graph) if dep not in known):
        raise GraphError(
            f"{what} has dangling edges to what has been removed: {some(dangling)}",
            fix="Point them elsewhere with replace_dependency, or remove their nodes and sinks too.",
        )


def topological(graph: "Graph") -> tuple[NodeId, ...]:
    done: dict[NodeId, None] = {}
    dependencies = graph.dependencies
    for start in oldest_first(dependencies):
        if all(map(done.__contains__, dependencies[start])):
            done[start] = None
        # The nodes on the way down from `start`, each with the dependencies that it has yet to visit.
        path = {} if start in done else {start: iter(dependencies[start])}
        while path:
            node, remaining = path.popitem()
            for dep in remaining:
                if isinstance(dep, NodeId) and dep not in done:
                    path[node] = remaining
                    if dep in path:
                        raise _cycle(graph, [*path][[*path].index(dep) :])
                    path[dep] = iter(dependencies[dep])
                    break
            else:
                done[node] = None
    return tuple(done)


def feeding_sinks(graph: "Graph") -> set[Dependency]:
    """Return the nodes and sources that some sink needs."""
    needed = {graph.get_sink_dependency(sink) for sink in graph.sinks}
    for node in reversed(graph.in_order):
        if node in needed:
            needed.update(graph.get_dependencies(node))
    return needed


def _cycle(graph: "Graph", nodes: list[NodeId]) -> GraphError:
    return GraphError(
        f"the graph has a cycle, in which each depends on the next: {some([graph.describe(node) for node in nodes])}",
        fix="Break it with set_dependencies.",
    )
