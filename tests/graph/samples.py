"""Random graphs whose results show which operators ran on what."""

from functools import partial

from hypothesis import strategies as st

from muster.graph import Graph, Step


def mix(salt, *values):
    return hash((salt, *values)) % 1_000_003


@st.composite
def graphs(draw, most_nodes=12):
    """Return a graph and its inputs. There are few salts, so that equal steps are common."""
    graph, inputs = Graph(), {}
    for value in draw(st.lists(st.integers(0, 2), max_size=3)):
        graph, source = graph.add_source()
        inputs[source] = value
    ids = [*inputs]
    for _ in range(draw(st.integers(1, most_nodes))):
        deps = draw(st.just(ids[-1:]) | st.lists(st.sampled_from(ids), max_size=3)) if ids else []
        operator = partial(mix, draw(st.integers(0, 1)))
        graph, node = graph.add_node(Step(operator, pure=True) if draw(st.booleans()) else operator, deps)
        ids.append(node)
    for dep in [ids[-1], *draw(st.lists(st.sampled_from(ids), max_size=3))]:
        graph, _ = graph.add_sink(dep)
    return graph, inputs


def contents(graph):
    nodes = {node: (graph.get_operator(node), graph.get_dependencies(node)) for node in graph.nodes}
    return set(graph.sources), nodes, {sink: graph.get_sink_dependency(sink) for sink in graph.sinks}


def line(*operators):
    """Return a graph that feeds one source through the operators, with its source, its nodes and its sink."""
    graph, source = Graph().add_source()
    nodes = []
    for operator in operators:
        graph, node = graph.add_node(operator, nodes[-1:] or [source])
        nodes.append(node)
    graph, sink = graph.add_sink(nodes[-1] if nodes else source)
    return graph, source, nodes, sink
