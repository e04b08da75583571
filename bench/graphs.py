"""Graphs beside Ray and Dask, timed from building the graph to having the results. Each side has two warm workers.

Ray looks for other hosts as it starts, so it takes part only where the loopback is the one network:

    pip install -e '.[peers]'
    sudo unshare --net sh -c 'ip link set lo up && make bench ARGS=graphs'
"""

import os
import signal
import socket
import statistics
import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import numpy

import muster
from bench.report import Row
from bench.timing import scratch, started
from muster.graph import Graph, Step, optimise

WORKERS, ROUNDS = 2, 3
WIDE, LONG, LEAVES, LARGE = 5000, 300, 1024, 100_000_000 // 8


def increment(n):
    return n + 1


def add(a, b):
    return a + b


def pairs(items):
    return zip(items[::2], items[1::2], strict=True)


class Muster:
    def __init__(self, cluster):
        self._graphs = cluster.graphs

    def start(self):
        self._graph = Graph()

    def call(self, function, *deps):
        self._graph, node = self._graph.add_node(function, deps)
        return node

    def apply(self, function, value):
        return self.call(partial(function, value))

    def get(self, nodes):
        graph, sinks = self._graph, []
        for node in nodes:
            graph, sink = graph.add_sink(node)
            sinks.append(sink)
        results = self._graphs.run(graph, workers=WORKERS)
        return [results[sink] for sink in sinks]


class Ray:
    def __init__(self, ray):
        self._remote = {function: ray.remote(function) for function in (increment, add, ones, total)}
        self.get = ray.get

    def start(self):
        pass

    def call(self, function, *deps):
        return self._remote[function].remote(*deps)

    apply = call


class Dask:
    def __init__(self, client):
        from dask import delayed

        self._client, self._delayed = client, delayed

    def start(self):
        pass

    def call(self, function, *deps):
        return self._delayed(function)(*deps)

    apply = call

    def get(self, values):
        return self._client.compute(values, sync=True)


def ones(count):
    return numpy.ones(count)


def total(array):
    return float(array.sum())


def independent(side):
    assert side.get([side.apply(increment, n) for n in range(WIDE)]) == [*range(1, WIDE + 1)]


def chain(side):
    last = side.apply(increment, 0)
    for _ in range(LONG - 1):
        last = side.call(increment, last)
    assert side.get([last]) == [LONG]


def unfused_chain(side):
    """Each link is an output too, which keeps it from being fused."""
    links = [side.apply(increment, 0)]
    for _ in range(LONG - 1):
        links.append(side.call(increment, links[-1]))
    assert side.get(links) == [*range(1, LONG + 1)]


def tree(side):
    level = [side.apply(increment, n) for n in range(LEAVES)]
    while len(level) > 1:
        level = [side.call(add, *pair) for pair in pairs(level)]
    assert side.get(level) == [LEAVES * (LEAVES + 1) // 2]


def large_between_steps(side):
    large = side.apply(ones, LARGE)
    assert side.get([side.call(total, large), side.call(total, large)]) == [LARGE, LARGE]


def large_to_the_client(side):
    assert side.get([side.apply(ones, LARGE)])[0].sum() == LARGE


# Each with its goal against Ray.
WORK = {
    "5,000 independent steps": (independent, 2),
    "A chain of 300, fused": (chain, 2),
    "A chain of 300, not fused": (unfused_chain, None),
    "A tree reduction of 1,024 leaves": (tree, None),
    "100 MB from one step to two others": (large_between_steps, None),
    "100 MB to the client": (large_to_the_client, None),
}


@contextmanager
def muster_side():
    with scratch() as folder, started(folder, "nodes", "objects", "jobs", "planner") as lab:
        lab.start("agent", options=["--local"])
        try:
            with muster.connect_blocking(lab.admin) as cluster:
                yield Muster(cluster)
        finally:
            lab.kill("agent", how=signal.SIGUSR1)


@contextmanager
def ray_side():
    os.environ.update(RAY_AUTH_MODE="disabled", RAY_USAGE_STATS_ENABLED="0")
    import ray

    with ray.init(num_cpus=WORKERS, include_dashboard=False, log_to_driver=False, _node_ip_address="127.0.0.1"):
        yield Ray(ray)


@contextmanager
def dask_side():
    from distributed import Client, LocalCluster

    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=WORKERS, threads_per_worker=1, **places) as cluster, Client(cluster) as client:
        yield Dask(client)


def time_ms(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def beside(peer, open_peer, rounds):
    """One peer at a time, since each keeps the machine somewhat busy while it idles."""
    with ExitStack() as stack:
        sides = stack.enter_context(muster_side()), stack.enter_context(open_peer())
        for name, (work, goal) in WORK.items():
            figures = [], []
            # The first round warms both up.
            for _ in range(1 + rounds):
                for side, times in zip(sides, figures, strict=True):
                    side.start()
                    times.append(time_ms(work, side))
                    time.sleep(0.2)
            ours, theirs = (statistics.median(times[1:]) for times in figures)
            yield Row(name, "ms", ours, peer, theirs, goal if peer == "Ray" else None, less_is_better=True)


def build(count, operator=add):
    graph, source = Graph().add_source()
    ids = [source, source]
    for _ in range(count):
        graph, node = graph.add_node(operator, [ids[-1], ids[len(ids) // 2]])
        ids.append(node)
    graph, _ = graph.add_sink(ids[-1])
    graph.validate()
    return graph


def without_a_cluster():
    for count, goal in (10_000, None), (100_000, 2000), (400_000, None):
        yield Row(
            f"Building and validating {count:,} nodes", "ms", time_ms(build, count), goal=goal, less_is_better=True
        )
    graph = build(10_000)
    for number, node in enumerate(graph.in_order):
        graph = graph.set_operator(node, Step(partial(max, number), pure=True))
    yield Row("Optimising 10,000 pure nodes", "ms", time_ms(optimise, graph), goal=1000, less_is_better=True)


def run():
    yield from without_a_cluster()
    if [name for _index, name in socket.if_nameindex()] == ["lo"]:
        yield from beside("Ray", ray_side, ROUNDS)
    else:
        print("Ray is left out, since this machine has a network; bench/graphs.py says how.", file=sys.stderr)
    # One round, since it takes so long.
    yield from beside("Dask", dask_side, 1)
