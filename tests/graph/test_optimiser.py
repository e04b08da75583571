"""The optimiser's rules, what it takes to be the same code, and agreement with Dask."""

import os
import subprocess
import sys
from functools import partial
from operator import neg

import numpy
import pytest
from hypothesis import given, settings

from muster.graph import Command, Graph, Step, optimise, optimiser
from muster.graph.fingerprints import Fingerprints
from muster.graph.program import Preparation
from tests.graph.samples import graphs, line


def digest(value):
    found = Fingerprints().of(value)
    assert found
    return found


def defined(source):
    exec(source, scope := {"__name__": "__main__"})
    return scope["f"]


@given(graphs())
def test_the_optimised_graph_agrees_with_the_plain_one(sample):
    graph, inputs = sample
    assert optimise(graph).graph.evaluate(inputs) == graph.evaluate(inputs) == optimiser.bind(graph, inputs).evaluate()


def test_dask_agrees_on_a_real_cluster():
    from distributed import Client, LocalCluster

    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster):

        @settings(max_examples=15)
        @given(graphs())
        def agree(sample):
            graph, inputs = sample
            assert graph.to_dask(inputs).compute() == graph.evaluate(inputs)
            assert optimise(graph).graph.to_dask(inputs).compute() == graph.evaluate(inputs)

        agree()
        graph, x, _, out = line(lambda value: (value, os.getpid()))
        # Dask would take such a value for a task.
        value, pid = graph.to_dask({x: (len, "abc")}).compute()[out]
        assert (value, pid != os.getpid()) == ((len, "abc"), True)


@pytest.mark.parametrize(("pure", "calls"), [(True, 2), (False, 4)])
def test_only_pure_steps_are_merged(pure, calls):
    graph, x = Graph().add_source()
    for _ in range(2):
        graph, first = graph.add_node(Step(lambda n: n + 1, pure=pure), [x])
        graph, second = graph.add_node(Step(lambda n: n * 2, pure=pure), [first])
        graph, _ = graph.add_sink(second)
    assert len(optimiser.merge(graph, Fingerprints()).graph.nodes) == calls


def test_explaining_what_each_rule_did():
    graph, x, (a, b), _ = line(Step(abs, pure=True), neg)
    graph, twin = graph.add_node(Step(abs, pure=True, name="twin"), [x])
    graph, _ = graph.set_dependencies(b, [twin]).add_node(print, [x])
    graph, kept = graph.add_node(max, [b, a])
    graph, last = graph.add_node(str, [kept])
    graph, _ = graph.add_sink(last)
    assert optimise(graph).explain().splitlines() == [
        "prune: print (node 5) is not needed",
        "merge: twin (node 4) is the same as abs (node 1)",
        "fuse: max (node 6), str (node 7) run as one",
    ]


def test_fusing_stops_at_other_resources():
    graph = optimise(line(abs, neg, Step(abs, gpus=1, cpus=0), Step(neg, gpus=1, cpus=0))[0]).graph
    assert [graph.get_operator(node).needs for node in graph.in_order] == [(("cpu", 1),), (("gpu", 1),)]


def test_nothing_downstream_of_an_impure_step_has_a_key():
    graph, x, (a, _, _), _ = line(Step(abs, pure=True), neg, Step(abs, pure=True))
    keys = [optimiser.result_keys(optimiser.bind(graph, {x: value}), Fingerprints()) for value in (1, 1, 1.0)]
    assert [*keys[0]] == [a]
    assert keys[0] == keys[1] != keys[2]


CHANGES = {
    "a constant": "def f(): return {}",
    "a default": "def f(n={}): return n",
    "a keyword default": "def f(*, n={}): return n",
    "a global": "N = [{}]\ndef f(): return N",
    "a global in an inner function": "N = {}\ndef f(): return [N for _ in 'a']",
    "a closure": "f = (lambda n: lambda: n)({})",
    "a helper's helper": "def h(): return {}\ndef g(): return h()\ndef f(): return g()",
    "a helper in a loop": "def g(n): return f(n - {})\ndef f(n): return n and g(n)",
    "a cached helper": "import functools\n@functools.cache\ndef g(): return {}\ndef f(): return g()",
    "a wrapped function": "import contextlib\n@contextlib.contextmanager\ndef f(): yield {}",
    "an attribute": "def f(): return f.n\nf.n = {}",
    "an array": "import numpy\nA = numpy.zeros((300, 300), order='F')\nA[7, 9] = {}\ndef f(): return A",
}


@pytest.mark.parametrize("source", CHANGES.values(), ids=CHANGES)
def test_a_change_is_seen_and_a_move_is_not(source):
    assert digest(defined(source.format(1))) == digest(defined("\n\n" + source.format(1)))
    assert digest(defined(source.format(1))) != digest(defined(source.format(2)))


def test_values_that_python_calls_equal_are_told_apart():
    values = [1, 1.0, True, "1", b"1", (1,), [1], {1}, 0.0, -0.0, numpy.int8(1), ("a", "b"), ("a', 'b",)]
    assert len({digest(partial(str, value)) for value in values}) == len(values)


@pytest.mark.parametrize(
    "source",
    [
        "import outer\ndef f(): return outer.g()",
        "def f():\n import outer\n return outer.g()",
        "from outer import Thing\nf = Thing()",
        "class Local:\n def __call__(self):\n  import outer\nf = Local()",
    ],
)
def test_a_change_in_a_module_that_is_only_imported_is_seen(source, tmp_path, monkeypatch):
    (tmp_path / "outer.py").write_text("class Thing: pass\ndef g():\n import inner\n return inner.N")
    (tmp_path / "inner.py").write_text("N = 1")
    monkeypatch.syspath_prepend(tmp_path)
    sys.modules.pop("outer", None)
    f = defined(source)
    before = digest(f)
    assert digest(f) == before
    (tmp_path / "inner.py").write_text("N = 2")
    assert digest(f) != before


@pytest.mark.parametrize("shell", [True, False])
def test_a_changed_script_is_another_command(tmp_path, shell):
    (script := tmp_path / "script").write_text("echo 1")
    before = digest(Command(["sh", script], shell=shell))
    script.write_text("echo 2")
    assert digest(Command(["sh", script], shell=shell)) != before


@pytest.mark.parametrize(("is_shared", "pickles"), [(True, 1), (False, 8)])
def test_large_operators_travel_apart_unless_they_share_their_bytes(is_shared, pickles):
    shared = bytes(2**21)
    graph, x, *_ = line(*(partial(max, shared if is_shared else bytes(2**21)) for _ in range(8)))
    program, _ = Preparation(graph, {x: 1}, {}, reuse=False).finish(())
    assert len({step.first_part for step in program.steps if step.name.startswith("max")}) == pickles
    assert sum(map(len, program.parts)) < (pickles + 0.1) * 2**21


def test_digests_are_the_same_in_every_process():
    script = """
import math
from muster.graph.fingerprints import Fingerprints
WORDS = {"a", "b", "c"}
print(Fingerprints().of(lambda word: (word in {"x", "y", "z"}, WORDS, math.pi)).hex())"""
    runs = [subprocess.check_output([sys.executable, "-c", script], env={"PYTHONHASHSEED": seed}) for seed in "12"]
    assert runs[0] == runs[1]
