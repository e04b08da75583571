"""Turns a graph into what the job store is sent: numbered steps, and the pickles that hold their operators."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from muster.graph import optimiser, pickling
from muster.graph.errors import GraphError
from muster.graph.fingerprints import Fingerprints
from muster.graph.graph import Graph
from muster.graph.ids import NodeId, SourceId
from muster.graph.imports import Keyed
from muster.graph.operators import Chain, Operator, Resources, Step, duration_ms, name_of, options_of
from muster.kit.limits import KIB, MIB
from muster.proto.steps_pb2 import GraphStep

MOST_STEPS, MOST_NEEDS, MOST_OUTPUTS, MOST_POOLS = 250_000, 10_000, 256, 64
MOST_CODE_BYTES = 256 * MIB
_PART_BYTES = 384 * KIB
# A worker loads a whole pickle for one step, so one that is larger is split if that helps.
_PICKLE_BYTES = MIB
_NAME_LETTERS = 56


@dataclass
class Program:
    pools: list[Resources]
    parts: list[bytes] = field(default_factory=list)
    steps: list[GraphStep] = field(default_factory=list)


class Preparation:
    """A graph on its way to a cluster: checked, pruned and merged. What is left depends on what can be reused."""

    def __init__(self, graph: Graph, inputs: Mapping[SourceId, Any], names: Mapping[str, str], *, reuse: bool) -> None:
        prints = Fingerprints()
        done = optimiser.prune(optimiser.unfuse(optimiser.bind(graph, inputs)))
        self._merged = done.then(optimiser.merge(done.graph, prints))
        self._names = names
        self.keys = optimiser.result_keys(self._merged.graph, prints) if reuse else {}
        self._files = prints.files

    def finish(self, known: Container[str]) -> tuple[Program, optimiser.Rewrite]:
        """Reuse the results that have these keys, and fuse the rest."""
        whole, earlier = self._merged.graph, {node: _EARLIER for node, key in self.keys.items() if key in known}
        done = self._merged.then(optimiser.reuse(whole, earlier))
        if earlier:
            done = done.then(optimiser.prune(done.graph))
        wanted = done.graph.nodes
        done = done.then(fusion := optimiser.fuse(done.graph))
        program, steps = _translate(whole, self._names, self.keys, self._files)
        for node, key in self.keys.items():
            steps[node].key = key
        # What reuse has pruned is still sent, as the lineage of the results that it made.
        for node in whole.nodes - wanted:
            steps[node].use = GraphStep.SPARE
        for node in wanted & earlier.keys():
            steps[node].use = GraphStep.REUSE
        for node in done.graph.nodes if fusion.notes else ():
            if isinstance(chain := options_of(done.graph.get_operator(node)).function, Chain):
                for link, _operator in chain.links[1:]:
                    steps[link].fused = True
        return program, done


# Stands for a known result. It needs no worker, so nothing is fused to it.
_EARLIER = Step(object, name="an earlier result", cpus=0)


def _translate(
    graph: Graph, names: Mapping[str, str], keyed: Container[NodeId], files: Mapping[str, bytes]
) -> tuple[Program, dict[str, GraphStep]]:
    if len(graph.nodes) > MOST_STEPS:
        raise GraphError(f"the graph has over {MOST_STEPS:,} steps to run", fix="Give each step more to do.")
    numbers: dict[str, int] = {node: number for number, node in enumerate(graph.in_order)}
    steps: dict[str, GraphStep] = {}
    pools: dict[Resources, dict[NodeId, Operator]] = {}
    for node in graph.in_order:
        operator, deps = graph.get_operator(node), graph.get_dependencies(node)
        options = options_of(operator)
        if len(deps) > MOST_NEEDS:
            raise GraphError(
                f"{graph.describe(node)} has {len(deps):,} dependencies, over the limit of {MOST_NEEDS:,}",
                fix="Combine them in groups first.",
            )
        name = name_of(operator)[:_NAME_LETTERS].encode(errors="replace").decode()
        step = steps[node] = GraphStep(name=f"{name} ({node})")
        if deps:
            step.needs.extend([numbers[dep] for dep in deps])
        if options is operator:
            step.once, step.retries, step.time_limit_ms = options.once, options.retries, duration_ms(options.time_limit)
            operator = options.function
        pools.setdefault(options.needs, {})[node] = Keyed.of(operator, files) if node in keyed else operator
    for sink in graph.sinks:
        (outputs := steps[dep := graph.get_sink_dependency(sink)].outputs).append(names.get(sink, sink))
        if len(outputs) > MOST_OUTPUTS:
            raise GraphError(f"{graph.describe(dep)} has over {MOST_OUTPUTS} sinks", fix="One will do.")
    program = Program([*pools], steps=[*steps.values()])
    _add_code(program, graph, pools, steps)
    return program, steps


def _add_code(
    program: Program, graph: Graph, pools: dict[Resources, dict[NodeId, Operator]], steps: dict[str, GraphStep]
) -> None:
    if len(pools) > MOST_POOLS:
        raise GraphError(f"the steps ask for over {MOST_POOLS} different sets of resources", fix="Round them up.")
    size = 0
    for pool, needs, operators in _kept_apart(pools):
        if not needs:
            raise GraphError(f"{graph.describe(next(iter(operators)))} asks for nothing", fix="Give it some CPU.")
        whole = pickling.dump_operators(graph, operators, [*operators.values()])
        if (size := size + len(whole)) > MOST_CODE_BYTES:
            raise GraphError(
                "the steps' code, arguments and inputs are over the limit of 256 MiB",
                fix="Have a step read large data from a file.",
            )
        for nodes, data in _pickles(operators, [*operators], whole):
            first = len(program.parts)
            program.parts += (data[at : at + _PART_BYTES] for at in range(0, len(data), _PART_BYTES))
            count = len(program.parts) - first
            for place, node in enumerate(nodes):
                step = steps[node]
                step.pool, step.first_part, step.part_count, step.place = pool, first, count, place


def _kept_apart(
    pools: dict[Resources, dict[NodeId, Operator]],
) -> Iterator[tuple[int, Resources, dict[NodeId, Operator]]]:
    """Steps in one pickle share objects, so an impure one could change the arguments that a key was made from."""
    for pool, (needs, operators) in enumerate(pools.items()):
        for is_keyed in False, True:
            if group := {node: it for node, it in operators.items() if isinstance(it, Keyed) == is_keyed}:
                yield pool, needs, group


def _pickles(
    operators: Mapping[NodeId, Operator], nodes: list[NodeId], whole: bytes
) -> Iterator[tuple[list[NodeId], bytes]]:
    """Yield groups of nodes, each with its pickle. Those that share most of their bytes stay together."""
    waiting = [(nodes, whole)]
    while waiting:
        nodes, data = waiting.pop()
        if len(data) > _PICKLE_BYTES and len(nodes) > 1 and (groups := _split(operators, nodes, len(data))):
            waiting += reversed(groups)
        else:
            yield nodes, data


def _split(operators: Mapping[NodeId, Operator], nodes: list[NodeId], size: int) -> list[tuple[list[NodeId], bytes]]:
    """Return groups of about half the largest size, or none if together they would be much larger than the whole."""
    groups, room, count = [], size * 1.1, max(1, len(nodes) * _PICKLE_BYTES // (2 * size))
    for start in range(0, len(nodes), count):
        group = nodes[start : start + count]
        groups.append((group, data := pickling.dumps([operators[node] for node in group])))
        if (room := room - len(data)) < 0:
            return []
    return groups
