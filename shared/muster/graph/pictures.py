"""A graph as Mermaid or DOT text. A broken graph can be drawn too, with what has been removed shown as such."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from muster.graph.ids import NodeId, oldest_first
from muster.graph.operators import name_of

if TYPE_CHECKING:
    from muster.graph.graph import Graph

# Mermaid refuses more than 500 edges.
MOST_DRAWN = 200


def mermaid(graph: "Graph", names: Mapping[str, str]) -> str:
    lines = ["flowchart LR"]
    for id, label, is_node in _boxes(graph, names):
        text = re.sub(r"[^\w .,-]", lambda found: f"#{ord(found[0])};", label)
        lines.append(f'  {id}["{text}"]' if is_node else f'  {id}(["{text}"])')
    lines += (f"  {start} -->{f'|{label}|' if label else ''} {end}" for start, end, label in _arrows(graph))
    return "\n".join(lines) + "\n"


def dot(graph: "Graph", names: Mapping[str, str]) -> str:
    lines = ["digraph {", "  rankdir=LR"]
    for id, label, is_node in _boxes(graph, names):
        text = re.sub(r'["\\]', r"\\\g<0>", " ".join(label.split())).replace("&", "&amp;")
        lines.append(f'  {id} [label="{text}" shape={"box" if is_node else "oval"}]')
    lines += (f"  {start} -> {end}{f' [label={label}]' if label else ''}" for start, end, label in _arrows(graph))
    return "\n".join([*lines, "}\n"])


def _boxes(graph: "Graph", names: Mapping[str, str]) -> Iterator[tuple[str, str, bool]]:
    ids = [*oldest_first(graph.sources), *oldest_first(graph.nodes), *oldest_first(graph.sinks)]
    for id in ids:
        label = name_of(graph.get_operator(id)) if isinstance(id, NodeId) else names.get(id, str(id))
        yield _word(id), label, isinstance(id, NodeId)
    for word in sorted({start for start, _end, _label in _arrows(graph)} - set(map(_word, ids))):
        yield word, f"{word.replace('_', ' ')}, removed", False


def _arrows(graph: "Graph") -> Iterator[tuple[str, str, str]]:
    """Yield each edge's ends, and its place among its node's arguments if there are several."""
    for node in oldest_first(graph.nodes):
        deps = graph.get_dependencies(node)
        for place, dep in enumerate(deps, 1):
            yield _word(dep), _word(node), str(place) if len(deps) > 1 else ""
    for sink in oldest_first(graph.sinks):
        yield _word(graph.get_sink_dependency(sink)), _word(sink), ""


def _word(id: str) -> str:
    return id.replace(" ", "_")
