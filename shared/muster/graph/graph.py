"""An immutable dataflow graph, after KeystoneML's. Each edit returns a new graph that shares the rest with the old."""

from collections.abc import Container, Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import Any

# Its trie is hidden from the garbage collector, which would otherwise make large graphs ever slower to build.
from rpds import HashTrieMap as Map

from muster.graph import order, pictures, running
from muster.graph.errors import GraphError, some
from muster.graph.ids import Dependency, NodeId, SinkId, SourceId, oldest_first
from muster.graph.operators import Operator, name_of

_Node = tuple[Operator, tuple[Dependency, ...]]
_NONE: "Map[Any, Any]" = Map()
_WRONG_ID = "Use an id that this graph, or one that it came from, has returned and not removed."


class Graph:
    """Sources are inputs. A node is an operator with ordered dependencies on nodes and sources. A sink is an output."""

    def __init__(self) -> None:
        self._sources: Map[SourceId, None] = _NONE
        self._nodes: Map[NodeId, _Node] = _NONE
        self._sinks: Map[SinkId, Dependency] = _NONE
        # Never lowered, so an edge that dangles cannot come to mean something new.
        self._issued = 0

    @cached_property
    def sources(self) -> frozenset[SourceId]:
        return frozenset(self._sources)

    @cached_property
    def nodes(self) -> frozenset[NodeId]:
        return frozenset(self._nodes)

    @cached_property
    def sinks(self) -> frozenset[SinkId]:
        return frozenset(self._sinks)

    @cached_property
    def dependencies(self) -> Mapping[NodeId, tuple[Dependency, ...]]:
        """Every node's, for walks over the whole graph, which would spend most of their time in the trie."""
        return MappingProxyType({node: deps for node, (_op, deps) in self._nodes.items()})

    def get_operator(self, node: NodeId) -> Operator:
        return self._node(node)[0]

    def get_dependencies(self, node: NodeId) -> tuple[Dependency, ...]:
        return self._node(node)[1]

    def get_sink_dependency(self, sink: SinkId) -> Dependency:
        _require(sink, self._sinks, "sink")
        return self._sinks[sink]

    def add_source(self) -> tuple["Graph", SourceId]:
        source = SourceId(f"source {self._issued}")
        return self._with(sources=self._sources.insert(source, None), issued=1), source

    def add_node(self, op: Operator, deps: Iterable[Dependency] = ()) -> tuple["Graph", NodeId]:
        node = NodeId(f"node {self._issued}")
        return self._with(nodes=self._nodes.insert(node, (op, self._known(deps))), issued=1), node

    def add_sink(self, dep: Dependency) -> tuple["Graph", SinkId]:
        sink = SinkId(f"sink {self._issued}")
        return self._with(sinks=self._sinks.insert(sink, self._known([dep])[0]), issued=1), sink

    def set_operator(self, node: NodeId, op: Operator) -> "Graph":
        return self._with(nodes=self._nodes.insert(node, (op, self.get_dependencies(node))))

    def set_dependencies(self, node: NodeId, deps: Iterable[Dependency]) -> "Graph":
        return self._with(nodes=self._nodes.insert(node, (self.get_operator(node), self._known(deps))))

    def set_sink_dependency(self, sink: SinkId, dep: Dependency) -> "Graph":
        _require(sink, self._sinks, "sink")
        return self._with(sinks=self._sinks.insert(sink, self._known([dep])[0]))

    def remove_source(self, source: SourceId) -> "Graph":
        """Edges to it are left dangling."""
        _require(source, self._sources, "source")
        return self._with(sources=self._sources.remove(source))

    def remove_node(self, node: NodeId) -> "Graph":
        """Edges to it are left dangling."""
        _require(node, self._nodes, "node")
        return self._with(nodes=self._nodes.remove(node))

    def remove_sink(self, sink: SinkId) -> "Graph":
        _require(sink, self._sinks, "sink")
        return self._with(sinks=self._sinks.remove(sink))

    def replace_dependency(self, old: Dependency, new: Dependency) -> "Graph":
        """Point every node and sink that depends on `old`, which may have been removed, at `new`."""
        return self._rewired({old: self._known([new])[0]})

    def add_graph(self, other: "Graph") -> tuple["Graph", dict[SourceId, SourceId], dict[SinkId, SinkId]]:
        """Add a copy of `other`. Return the graph, and the ids that its sources and its sinks have there."""
        return self._spliced(other, {})

    def connect_graph(
        self, other: "Graph", splice: Mapping[SourceId, SinkId]
    ) -> tuple["Graph", dict[SourceId, SourceId], dict[SinkId, SinkId]]:
        """Add a copy of `other`, feeding some of its sources from our sinks. Those sources and sinks go."""
        feeds = {source: self.get_sink_dependency(sink) for source, sink in splice.items()}
        graph, sources, sinks = self._spliced(other, feeds)
        for sink in set(splice.values()):
            graph = graph.remove_sink(sink)
        return graph, sources, sinks

    def replace_nodes(
        self,
        nodes: Iterable[NodeId],
        replacement: "Graph",
        source_splice: Mapping[SourceId, Dependency],
        sink_splice: Mapping[NodeId, SinkId],
    ) -> "Graph":
        """Swap nodes for a graph, saying what feeds each of its sources and which sink stands for which node."""
        removed, graph = dict.fromkeys(nodes), self
        for node in removed:
            graph = graph.remove_node(node)
        for node, sink in sink_splice.items():
            _require(sink, replacement._sinks, "sink", "the replacement")
            if node not in removed:
                raise GraphError(f"{sink} of the replacement is spliced to {node}, which is not being removed")
        for source, feed in source_splice.items():
            if feed in removed:
                raise GraphError(f"{source} of the replacement is spliced to {feed}, which is being removed")
        graph._known(source_splice.values())
        loose = (replacement.sources - source_splice.keys()) | (replacement.sinks - set(sink_splice.values()))
        if loose:
            raise GraphError(f"the replacement's {some(oldest_first(loose))} would be left unattached")
        graph, _, sinks = graph._spliced(replacement, source_splice)
        graph = graph._rewired({node: graph.get_sink_dependency(sinks[sink]) for node, sink in sink_splice.items()})
        for sink in sinks.values():
            graph = graph.remove_sink(sink)
        order.refuse_dangling(graph, "the new graph")
        return graph

    def validate(self) -> None:
        """Refuse a graph with a dangling edge or a cycle, naming it."""
        self.in_order  # noqa: B018

    @cached_property
    def in_order(self) -> tuple[NodeId, ...]:
        """The nodes, each after its dependencies."""
        order.refuse_dangling(self, "the graph")
        return order.topological(self)

    def describe(self, id: str) -> str:
        """Return an id as messages give it: a node's with its operator's name."""
        return f"{name_of(self._nodes[id][0])} ({id})" if isinstance(id, NodeId) and id in self._nodes else str(id)

    def evaluate(self, inputs: Mapping[SourceId, Any] | None = None) -> dict[SinkId, Any]:
        """Run every node in this process, one after another, and return each sink's value."""
        return running.evaluate(self, inputs or {})

    def to_dask(self, inputs: Mapping[SourceId, Any] | None = None) -> Any:
        """Return a `dask.delayed.Delayed` that computes what `evaluate` returns, with a Dask task for each node."""
        return running.to_dask(self, inputs or {})

    def to_mermaid(self) -> str:
        return pictures.mermaid(self, {})

    def to_dot(self) -> str:
        return pictures.dot(self, {})

    def to_bytes(self) -> bytes:
        """Return the graph, with its operators' code, as a pickle."""
        from muster.graph import pickling

        return pickling.dump_operators(self, {node: operator for node, (operator, _) in self._nodes.items()}, self)

    @staticmethod
    def from_bytes(data: bytes) -> "Graph":
        """Opening a pickle runs its code, so give this only what you trust."""
        import pickle

        if not isinstance(graph := pickle.loads(data), Graph):
            raise GraphError(f"the bytes hold a {type(graph).__name__}, not a graph")
        return graph

    def _repr_markdown_(self) -> str | None:
        """Notebooks draw this, and show a graph too large to draw as text."""
        size = len(self._sources) + len(self._nodes) + len(self._sinks)
        return f"```mermaid\n{self.to_mermaid()}```" if size <= pictures.MOST_DRAWN else None

    def __repr__(self) -> str:
        return f"<Graph: {len(self._sources):,} sources, {len(self._nodes):,} nodes, {len(self._sinks):,} sinks>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Graph):
            return NotImplemented
        return (self._sources, self._nodes, self._sinks) == (other._sources, other._nodes, other._sinks)

    def __hash__(self) -> int:
        # Operators need not be hashable.
        return hash((self.sources, self.nodes, self.sinks))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self._with())

    def _node(self, node: NodeId) -> _Node:
        if not isinstance(node, NodeId) or (found := self._nodes.get(node)) is None:
            raise GraphError(f"{node!r} is not a node of this graph", fix=_WRONG_ID)
        return found

    def _known(self, deps: Iterable[Dependency]) -> tuple[Dependency, ...]:
        if isinstance(deps, str):
            raise GraphError(f"the dependencies are a single id, {deps!r}", fix="Put it in a list.")
        deps = tuple(deps)
        for dep in deps:
            if not (isinstance(dep, Dependency) and (dep in self._nodes or dep in self._sources)):
                raise GraphError(f"{dep!r} is not a node or a source of this graph", fix=_WRONG_ID)
        return deps

    def _with(
        self,
        *,
        sources: "Map[SourceId, None] | None" = None,
        nodes: "Map[NodeId, _Node] | None" = None,
        sinks: "Map[SinkId, Dependency] | None" = None,
        issued: int = 0,
    ) -> "Graph":
        graph = Graph.__new__(Graph)
        graph._sources = self._sources if sources is None else sources
        graph._nodes = self._nodes if nodes is None else nodes
        graph._sinks = self._sinks if sinks is None else sinks
        graph._issued = self._issued + issued
        return graph

    def _rewired(self, changes: Mapping[Any, Dependency]) -> "Graph":
        nodes = {
            node: (operator, tuple(changes.get(dep, dep) for dep in deps))
            for node, (operator, deps) in self._nodes.items()
            if not changes.keys().isdisjoint(deps)
        }
        sinks = {sink: changes[dep] for sink, dep in self._sinks.items() if dep in changes}
        return self._with(nodes=self._nodes.update(nodes), sinks=self._sinks.update(sinks))

    def _spliced(
        self, other: "Graph", feeds: Mapping[SourceId, Dependency]
    ) -> tuple["Graph", dict[SourceId, SourceId], dict[SinkId, SinkId]]:
        """Add a copy of `other`, less the sources in `feeds`, whose users depend on what feeds them."""
        for source in feeds:
            _require(source, other._sources, "source", "the other graph")
        order.refuse_dangling(other, "the other graph")
        ids = [*oldest_first(other.sources - feeds.keys()), *oldest_first(other.nodes), *oldest_first(other.sinks)]
        new: dict[Any, Any] = {id: type(id)(f"{id.split()[0]} {number}") for number, id in enumerate(ids, self._issued)}
        sources = {id: new[id] for id in ids if isinstance(id, SourceId)}
        new |= feeds
        nodes = {new[node]: (op, tuple(new[dep] for dep in deps)) for node, (op, deps) in other._nodes.items()}
        graph = self._with(
            sources=self._sources.update(dict.fromkeys(sources.values())),
            nodes=self._nodes.update(nodes),
            sinks=self._sinks.update({new[sink]: new[dep] for sink, dep in other._sinks.items()}),
            issued=len(ids),
        )
        return graph, sources, {id: new[id] for id in ids if isinstance(id, SinkId)}


def _require(id: object, known: Container[Any], kind: str, graph: str = "this graph") -> None:
    if not (isinstance(id, Dependency | SinkId) and id in known):
        raise GraphError(f"{id!r} is not a {kind} of {graph}", fix=_WRONG_ID)
