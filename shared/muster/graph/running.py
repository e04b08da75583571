"""Running a graph without a Muster cluster: in this process, or on Dask."""

import secrets
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from muster.graph import order
from muster.graph.errors import GraphError, some
from muster.graph.ids import Dependency, SinkId, SourceId, oldest_first

if TYPE_CHECKING:
    from muster.graph.graph import Graph


def check(graph: "Graph", inputs: Mapping[SourceId, Any]) -> set[Dependency]:
    """Refuse what could not run. Return the nodes and sources that feed a sink."""
    needed = order.feeding_sinks(graph)
    if unknown := [repr(key) for key in inputs if key not in graph.sources]:
        raise GraphError(f"an input is given for {some(unknown)}, which is not a source of this graph")
    if missing := oldest_first((graph.sources & needed) - inputs.keys()):
        raise GraphError(f"the input for {some(missing)} is missing", fix="Pass inputs={source: value}.")
    if inert := [graph.describe(node) for node in graph.in_order if not _computes(graph.get_operator(node))]:
        raise GraphError(
            f"the operator of {some(inert)} computes nothing",
            fix="Give a function or a Command. For a decorated function, give its `.step`.",
        )
    return needed


def evaluate(graph: "Graph", inputs: Mapping[SourceId, Any]) -> dict[SinkId, Any]:
    needed = check(graph, inputs)
    nodes = [node for node in graph.in_order if node in needed]
    uses = Counter(dep for dep, user in order.edges(graph) if user in needed or isinstance(user, SinkId))
    values: dict[Any, Any] = dict(inputs)
    for node in nodes:
        deps = graph.get_dependencies(node)
        try:
            values[node] = graph.get_operator(node)(*[values[dep] for dep in deps])
        except Exception as error:
            error.add_note(f"in step {graph.describe(node)}")
            raise
        for dep in deps:
            uses[dep] -= 1
            if not uses[dep]:
                del values[dep]
    return {sink: values[graph.get_sink_dependency(sink)] for sink in oldest_first(graph.sinks)}


def to_dask(graph: "Graph", inputs: Mapping[SourceId, Any]) -> Any:
    try:
        from dask.delayed import Delayed
        from dask.task_spec import DataNode, Task, TaskRef
    except ImportError:
        raise ImportError("to_dask needs Dask. Run `pip install 'muster-cluster[dask]'`.") from None

    needed = check(graph, inputs)
    # Dask takes equal keys for equal work, even in different graphs.
    token = secrets.token_hex(16)

    def key(id: str) -> str:
        return f"{id.replace(' ', '-')}-{token}"

    tasks: dict[str, Any] = {key(id): DataNode(key(id), value) for id, value in inputs.items() if id in needed}
    for node in graph.nodes & needed:
        arguments = [TaskRef(key(dep)) for dep in graph.get_dependencies(node)]
        tasks[key(node)] = Task(key(node), graph.get_operator(node), *arguments)
    sinks = oldest_first(graph.sinks)
    outputs = [TaskRef(key(graph.get_sink_dependency(sink))) for sink in sinks]
    tasks[key("sinks")] = Task(key("sinks"), lambda *values: dict(zip(sinks, values, strict=True)), *outputs)
    return Delayed(key("sinks"), tasks)  # type: ignore[no-untyped-call]


def _computes(operator: object) -> bool:
    return callable(operator) and not hasattr(type(operator), "defers")
