"""Rules that make a graph cheaper to run and leave its results alone. Each uses only the graph's own operations."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from muster.graph import order, project, running
from muster.graph.errors import some
from muster.graph.fingerprints import Fingerprints
from muster.graph.graph import Graph
from muster.graph.ids import Dependency, NodeId, SourceId, oldest_first
from muster.graph.operators import Chain, Constant, Operator, Step, options_of


class Note(NamedTuple):
    """One thing that a rule did."""

    rule: str
    text: str


class Rewrite(NamedTuple):
    graph: Graph
    notes: list[Note]

    def then(self, later: "Rewrite") -> "Rewrite":
        return Rewrite(later.graph, self.notes + later.notes)

    def explain(self) -> str:
        return "\n".join(f"{note.rule}: {note.text}" for note in self.notes) or "nothing to optimise"


def optimise(graph: Graph) -> Rewrite:
    """Prune, merge and fuse. The result has the same sources and sinks. Only a cluster has results to reuse."""
    done = prune(graph)
    done = done.then(merge(done.graph, Fingerprints()))
    return done.then(fuse(done.graph))


def prune(graph: Graph) -> Rewrite:
    """Drop the nodes that feed no sink."""
    unneeded = oldest_first(graph.nodes - order.feeding_sinks(graph))
    notes = [Note("prune", f"{graph.describe(node)} is not needed") for node in unneeded]
    for node in unneeded:
        graph = graph.remove_node(node)
    return Rewrite(graph, notes)


def merge(graph: Graph, prints: Fingerprints) -> Rewrite:
    """Keep one of each set of pure steps that have equal code, options and dependencies."""
    original, notes = graph, []
    first: dict[Any, NodeId] = {}
    twins: dict[Dependency, NodeId] = {}
    for node in original.in_order:
        step, deps = options_of(graph.get_operator(node)), graph.get_dependencies(node)
        if twins and not twins.keys().isdisjoint(deps):
            graph = graph.set_dependencies(node, deps := tuple(twins.get(dep, dep) for dep in deps))
        if step.pure and (code := prints.of(step.function)):
            kept = first.setdefault((code, deps, step.needs, step.retries, step.time_limit), node)
            if kept is not node:
                twins[node], graph = kept, graph.remove_node(node)
                notes.append(Note("merge", f"{original.describe(node)} is the same as {original.describe(kept)}"))
    for sink in graph.sinks if twins else ():
        if twin := twins.get(graph.get_sink_dependency(sink)):
            graph = graph.set_sink_dependency(sink, twin)
    return Rewrite(graph, notes)


def reuse(graph: Graph, known: Mapping[NodeId, Operator]) -> Rewrite:
    """Have each node with a known result get it from an operator without dependencies. Prune afterwards."""
    original = graph
    for node in known:
        graph = graph.set_dependencies(node, ())
    used = oldest_first(known.keys() & order.feeding_sinks(graph)) if known else []
    for node in used:
        graph = graph.set_operator(node, known[node])
    return Rewrite(graph, [Note("reuse", f"{original.describe(node)} has an earlier result") for node in used])


def fuse(graph: Graph) -> Rewrite:
    """Make one node of each chain whose links need the same resources, and feed nothing but the next."""
    uses = Counter(dep for dep, _user in order.edges(graph))
    # By the last link so far.
    chains: dict[Dependency, list[NodeId]] = {}
    for node in graph.in_order:
        match graph.get_dependencies(node):
            case (NodeId() as dep,) if uses[dep] == 1 and _needs(graph, dep) == _needs(graph, node):
                chains[node] = chains.pop(dep, [dep])
                chains[node].append(node)
    original, notes = graph, []
    for links in chains.values():
        chain = Chain(tuple((link, original.get_operator(link)) for link in links))
        needs = {"cpu": 0.0, **dict(_needs(original, links[0]))}
        graph = graph.set_operator(links[-1], Step(chain, resources=needs))
        graph = graph.set_dependencies(links[-1], original.get_dependencies(links[0]))
        for link in links[:-1]:
            graph = graph.remove_node(link)
        notes.append(Note("fuse", f"{some([original.describe(link) for link in links])} run as one"))
    return Rewrite(graph, notes)


def unfuse(graph: Graph) -> Graph:
    """Undo `fuse`, so that each link has its own options again."""
    for node in oldest_first(graph.nodes):
        if isinstance(chain := options_of(graph.get_operator(node)).function, Chain):
            *earlier, last = chain.operators()
            deps = graph.get_dependencies(node)
            for operator in earlier:
                graph, link = graph.add_node(operator, deps)
                deps = (link,)
            graph = graph.set_operator(node, last).set_dependencies(node, deps)
    return graph


def bind(graph: Graph, inputs: Mapping[SourceId, Any]) -> Graph:
    """Return a graph in which each source that matters has become a node that gives its input."""
    needed, original = running.check(graph, inputs), graph
    nodes: dict[Dependency, NodeId] = {}
    for source in oldest_first(graph.sources & needed):
        graph, nodes[source] = graph.add_node(Step(Constant(inputs[source]), name=f"the input for {source}"))
    for dep, user in order.edges(original) if nodes else ():
        if dep not in nodes:
            continue
        if not isinstance(user, NodeId):
            graph = graph.set_sink_dependency(user, nodes[dep])
        elif graph.get_dependencies(user) is original.get_dependencies(user):
            graph = graph.set_dependencies(user, [nodes.get(each, each) for each in original.get_dependencies(user)])
    return graph


def result_keys(graph: Graph, prints: Fingerprints) -> dict[NodeId, str]:
    """Return a digest of all that its result depends on, for each pure node with nothing impure upstream."""
    pure = [node for node in graph.in_order if options_of(graph.get_operator(node)).pure]
    setting = project.libraries_digest() + bytes(Path.cwd()) if pure else b""
    keys: dict[NodeId, str] = {}

    def key_of(dep: Dependency) -> bytes | str | None:
        if not isinstance(dep, NodeId):
            return None
        function = options_of(graph.get_operator(dep)).function
        return prints.of(function) if isinstance(function, Constant) else keys.get(dep)

    for node in pure:
        parts = [prints.of(graph.get_operator(node)), *map(key_of, graph.get_dependencies(node))]
        if all(parts):
            keys[node] = hashlib.sha256(repr((setting, parts)).encode()).hexdigest()
    return keys


def _needs(graph: Graph, node: NodeId) -> Any:
    return options_of(graph.get_operator(node)).needs
