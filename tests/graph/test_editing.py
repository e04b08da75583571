"""A graph's operations and refusals."""

import copy
import threading
from operator import neg, sub

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.graph import Graph, GraphError, NodeId, SinkId, SourceId, Step, optimise, step
from tests.graph.samples import contents, graphs, line

GRAPH, X, (A, B), OUT = line(abs, neg)
OTHER, Y, (C,), END = line(str)
NO_SOURCE, NO_NODE, NO_SINK = SourceId("source 99"), NodeId("node 99"), SinkId("sink 99")

REFUSALS = {
    "a node on an unknown dependency": (lambda: GRAPH.add_node(abs, [NO_NODE]), "node 99"),
    "a node on a sink": (lambda: GRAPH.add_node(abs, [OUT]), "sink 3"),
    "a node on what is no id": (lambda: GRAPH.add_node(abs, [[]]), r"\[\]"),
    "dependencies that are no list": (lambda: GRAPH.add_node(abs, A), "in a list"),
    "a sink on an unknown dependency": (lambda: GRAPH.add_sink(NO_SOURCE), "source 99"),
    "get_operator of a source": (lambda: GRAPH.get_operator(X), "source 0"),
    "get_dependencies": (lambda: GRAPH.get_dependencies(NO_NODE), "node 99"),
    "get_sink_dependency": (lambda: GRAPH.get_sink_dependency(NO_SINK), "sink 99"),
    "set_operator": (lambda: GRAPH.set_operator(NO_NODE, abs), "node 99"),
    "set_dependencies of": (lambda: GRAPH.set_dependencies(NO_NODE, []), "node 99"),
    "set_dependencies to": (lambda: GRAPH.set_dependencies(A, [NO_SOURCE]), "source 99"),
    "set_sink_dependency of": (lambda: GRAPH.set_sink_dependency(NO_SINK, A), "sink 99"),
    "set_sink_dependency to": (lambda: GRAPH.set_sink_dependency(OUT, NO_NODE), "node 99"),
    "remove_source": (lambda: GRAPH.remove_source(A), "node 1"),
    "remove_node": (lambda: GRAPH.remove_node(NO_NODE), "node 99"),
    "remove_sink": (lambda: GRAPH.remove_sink(NO_SINK), "sink 99"),
    "replace_dependency": (lambda: GRAPH.replace_dependency(A, NO_NODE), "node 99"),
    "add a graph with a dangling node": (lambda: GRAPH.add_graph(OTHER.remove_source(Y)), "depends on source 0"),
    "add a graph with a dangling sink": (lambda: GRAPH.add_graph(OTHER.remove_node(C)), "sink 2 depends on node 1"),
    "connect an unknown source": (lambda: GRAPH.connect_graph(OTHER, {NO_SOURCE: OUT}), "source 99"),
    "connect an unknown sink": (lambda: GRAPH.connect_graph(OTHER, {Y: NO_SINK}), "sink 99"),
    "replace an unknown node": (lambda: GRAPH.replace_nodes([NO_NODE], OTHER, {Y: X}, {NO_NODE: END}), "node 99"),
    "an unattached source": (lambda: GRAPH.replace_nodes([A], OTHER, {}, {A: END}), "source 0 would be left"),
    "an unattached sink": (lambda: GRAPH.replace_nodes([A], OTHER, {Y: X}, {}), "sink 2 would be left"),
    "a sink for a node that stays": (lambda: GRAPH.replace_nodes([A], OTHER, {Y: X}, {A: END, B: END}), "node 2"),
    "a sink that is not the replacement's": (lambda: GRAPH.replace_nodes([A], OTHER, {Y: X}, {A: OUT}), "sink 3"),
    "a source fed by a removed node": (lambda: GRAPH.replace_nodes([A], OTHER, {Y: A}, {A: END}), "being removed"),
    "a source fed by an unknown id": (lambda: GRAPH.replace_nodes([A], OTHER, {Y: NO_NODE}, {A: END}), "node 99"),
    "a node left dangling": (lambda: GRAPH.replace_nodes([A], Graph(), {}, {}), r"neg \(node 2\) depends on node 1"),
    "a sink left dangling": (lambda: GRAPH.replace_nodes([A, B], OTHER, {Y: X}, {A: END}), "sink 3 depends on node 2"),
    "a cycle": (lambda: GRAPH.set_dependencies(A, [B]).validate(), r"cycle.*abs \(node 1\), neg \(node 2\)"),
    "a loop": (lambda: GRAPH.set_dependencies(B, [A, B]).validate(), r"next: neg \(node 2\)\."),
    "a dangling edge": (lambda: GRAPH.remove_source(X).validate(), r"abs \(node 1\) depends on source 0"),
    "a missing input": (GRAPH.evaluate, "input for source 0 is missing"),
    "an input for a node": (lambda: GRAPH.evaluate({X: 1, A: 2}), "node 1"),
    "an operator that is no function": (lambda: GRAPH.set_operator(A, "text").evaluate({X: 1}), r"text \(node 1\)"),
    "a decorated function": (lambda: GRAPH.set_operator(A, step(abs)).evaluate({X: 1}), "its `.step`"),
    "a lock in a pickle": (lambda: GRAPH.set_operator(B, threading.Lock().locked).to_bytes(), r"locked \(node 2\)"),
    "a time limit of nothing": (lambda: Step(abs, time_limit=0), "not a time limit"),
    "negative resources": (lambda: Step(abs, cpus=-1), "step abs: cpus"),
    "retrying what runs once": (lambda: Step(abs, once=True, retries=1), "runs once"),
}


@pytest.mark.parametrize(("edit", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_its_cause(edit, words):
    with pytest.raises(GraphError, match=words) as refusal:
        edit()
    assert isinstance(refusal.value, ValueError)


@given(graphs(), graphs(most_nodes=3), st.data())
def test_edits_never_change_the_old_graph_or_reuse_an_id(sample, other_sample, data):
    graph, other = sample[0], other_sample[0]
    history, issued = [(other, contents(other))], {*graph.sources, *graph.nodes, *graph.sinks}

    def pick(*kinds):
        return data.draw(st.sampled_from(sorted(id for id in issued if isinstance(id, kinds))))

    def dep():
        return pick(NodeId, SourceId)

    edits = [
        lambda: graph.add_source()[0],
        lambda: graph.add_node(abs, [dep()])[0],
        lambda: graph.add_sink(dep())[0],
        lambda: graph.set_operator(pick(NodeId), neg),
        lambda: graph.set_dependencies(pick(NodeId), [dep(), dep()]),
        lambda: graph.set_sink_dependency(pick(SinkId), dep()),
        lambda: graph.remove_source(dep()),
        lambda: graph.remove_node(pick(NodeId)),
        lambda: graph.remove_sink(pick(SinkId)),
        lambda: graph.replace_dependency(dep(), dep()),
        lambda: graph.add_graph(other)[0],
        lambda: graph.connect_graph(other, {source: pick(SinkId) for source in sorted(other.sources)})[0],
        lambda: graph.replace_nodes([node := pick(NodeId)], OTHER, {Y: dep()}, {node: END}),
    ]
    for number in data.draw(st.lists(st.integers(0, len(edits) - 1), min_size=5, max_size=15)):
        history.append((graph, contents(graph)))
        before = graph.sources | graph.nodes | graph.sinks
        try:
            graph = edits[number]()
        except GraphError:
            continue
        new = (graph.sources | graph.nodes | graph.sinks) - before
        assert issued.isdisjoint(new)
        issued |= new
    for old, held in history:
        # Through a copy, which has none of the old graph's cached sets.
        assert contents(copy.copy(old)) == held


def test_graphs_compare_by_content():
    grown, node = GRAPH.add_node([], [])
    assert grown != GRAPH == grown.remove_node(node) == line(abs, neg)[0] != line(abs, abs)[0]
    assert len({GRAPH, grown, grown.remove_node(node)}) == 2


def test_replace_dependency_mends_nodes_and_sinks():
    graph, second = GRAPH.add_sink(A)
    graph = graph.set_dependencies(B, [A, X, A]).remove_node(A).replace_dependency(A, X)
    assert (graph.get_dependencies(B), graph.get_sink_dependency(second)) == ((X, X, X), X)


def test_a_graph_added_to_itself_gets_fresh_ids():
    graph, sources, sinks = GRAPH.add_graph(GRAPH)
    assert graph.evaluate({X: 1, sources[X]: 2}) == {OUT: -1, sinks[OUT]: -2}


def test_connecting_takes_away_what_was_spliced():
    other, z = OTHER.add_source()
    other, w = other.add_source()
    other = other.set_operator(C, sub).set_dependencies(C, [Y, z])
    other, through = other.add_sink(w)
    graph, sources, sinks = GRAPH.connect_graph(other, {Y: OUT, w: OUT})
    assert graph.sources == {X, sources.pop(z)}
    assert not sources
    assert graph.evaluate(dict.fromkeys(graph.sources, 5)) == {sinks[END]: -10, sinks[through]: -5}


@pytest.mark.parametrize(
    ("nodes", "operators", "feed", "result"),
    [([A], [lambda n: n * 10], X, 20), ([B], [str, len], A, 1), ([A, B], [str], X, "-2"), ([A], [], X, 2)],
)
def test_replacing_nodes(nodes, operators, feed, result):
    replacement, source, _, sink = line(*operators)
    graph = GRAPH.replace_nodes(nodes, replacement, {source: feed}, {nodes[-1]: sink})
    assert (graph.evaluate({X: -2}), graph.sources) == ({OUT: result}, {X})
    assert len(graph.nodes) == 2 - len(nodes) + len(operators)


def test_nothing_recurses_on_depth():
    graph, x, nodes, out = line(*[neg] * 5000)
    graph = Graph.from_bytes(graph.to_bytes())
    assert graph.evaluate({x: 1}) == optimise(graph).graph.evaluate({x: 1}) == {out: 1}
    with pytest.raises(GraphError, match="and 4,990 more"):
        graph.set_dependencies(nodes[0], nodes[-1:]).validate()


def test_bytes_keep_code_and_the_ids_already_issued():
    graph, node = GRAPH.set_operator(A, lambda n: n + 1).add_node(abs, [])
    loaded = Graph.from_bytes(graph.remove_node(node).to_bytes())
    assert loaded.evaluate({X: 1}) == {OUT: -2}
    assert loaded.add_node(abs, [])[1] != node


def test_pictures_keep_names_as_text_and_show_what_dangles():
    graph = GRAPH.set_operator(A, Step(abs, name='a"] --> <b>\n\\')).set_dependencies(B, [A, X]).remove_source(X)
    assert graph.to_mermaid().splitlines() == [
        "flowchart LR",
        '  node_1["a#34;#93; --#62; #60;b#62;#10;#92;"]',
        '  node_2["neg"]',
        '  sink_3(["sink 3"])',
        '  source_0(["source 0, removed"])',
        "  source_0 --> node_1",
        "  node_1 -->|1| node_2",
        "  source_0 -->|2| node_2",
        "  node_2 --> sink_3",
    ]
    assert r'node_1 [label="a\"] --> <b> \\" shape=box]' in graph.to_dot()
    assert "source_0 -> node_2 [label=2]" in graph.to_dot()
    assert graph._repr_markdown_().startswith("```mermaid\nflowchart")
