"""Graphs on a real cluster."""

import asyncio
import importlib
import os
import sys
import threading
import time
from functools import partial
from operator import add, neg

import numpy
import psutil
import pytest
from hypothesis import given, settings

import muster
from muster.errors import Conflict, Forbidden
from muster.graph import Graph, GraphError, GraphFailed, Step, command, optimise, source, step
from muster.kit.clock import now_ms
from muster.proto.tasks_pb2 import Task
from tests.graph.samples import graphs, line
from tests.graph.works import Diary
from tests.support.lab import eventually


@pytest.fixture
def diary(tmp_path):
    return Diary(tmp_path)


async def tasks_of(cluster, id):
    return {task.step.name.split()[0]: task async for task in cluster.tasks.all(prefix=f"{id}/")}


async def failure_of(running):
    with pytest.raises(GraphFailed) as caught:
        await running
    return caught.value


async def test_the_contracts_example_leaves_ordinary_records_and_no_claims(cluster):
    graph, x = Graph().add_source()
    graph, doubled = graph.add_node(lambda n: 2 * n, [x])
    graph, out = graph.add_sink(doubled)
    seen = []
    assert await cluster.graphs.run(graph, inputs={x: 21}, on_progress=seen.append) == {out: 42}
    assert (seen[-1].progress.finished, (await cluster.jobs.get(id=seen[-1].id)).job.outcome.cause) == (2, "exited")
    given, doubling = (await tasks_of(cluster, seen[-1].id)).values()
    assert (doubling.state, doubling.node_id, doubling.inputs) == (Task.FINISHED, "local", given.outputs)
    with pytest.raises(Conflict, match="is a step of a graph"):
        await cluster.tasks.reconstruct(id=doubling.id, attempt=1)

    async def are_released():
        return not (await cluster.claims.list()).claims

    await eventually(are_released)
    assert await cluster.graphs.run(Graph()) == {}


def test_the_cluster_agrees_with_the_plain_run_of_a_random_graph(works):
    with muster.connect_blocking(works.admin) as cluster:

        @settings(max_examples=25)
        @given(graphs())
        def agree(sample):
            graph, inputs = sample
            assert cluster.graphs.run(graph, inputs) == graph.evaluate(inputs)
            assert cluster.graphs.run(optimise(graph).graph, inputs) == graph.evaluate(inputs)

        agree()


async def test_a_wide_graph_of_values_that_fill_many_messages(cluster):
    pieces = [step(bytes)(8000 + index % 2 * 500) for index in range(300)]
    results = await cluster.graphs.run(
        {
            "all": step(lambda *them: sum(map(len, them)))(*pieces),
            **dict(zip(map(str, range(300)), pieces, strict=True)),
        }
    )
    assert results.pop("all") == sum(map(len, results.values())) == 300 * 8250


async def test_workers_stay_warm_and_start_each_run_afresh(cluster):
    def meddle():
        before = os.getpid(), os.environ.get("MEDDLED")
        os.environ["MEDDLED"] = "yes"
        return before

    first, second = [(await cluster.graphs.run({"out": step(meddle)()}))["out"] for _ in range(2)]
    assert first == second == (first[0], None)


async def test_large_values_are_objects_which_go_when_no_longer_needed(cluster):
    array = numpy.asfortranarray(numpy.arange(400_000.0).reshape(400, -1))
    submission = await cluster.graphs.submit({"out": step(neg)(step(numpy.sqrt)(source("x")))}, {"x": array})
    await cluster.graphs.wait(submission.id)
    assert ((await cluster.graphs.results(submission.id))["out"] == -numpy.sqrt(array)).all()

    async def only_the_output_is_left():
        return [it.id async for it in cluster.objects.all(prefix=submission.id)] == [f"{submission.id}/2"]

    await eventually(only_the_output_is_left)


async def test_a_step_that_changes_a_large_input_changes_only_its_own_copy(cluster):
    def spoil(both):
        both["array"][:] = 0
        return both["array"].sum()

    both = step(lambda: {"array": numpy.ones(10**6), "text": "x" * 10**6})()
    results = await cluster.graphs.run({"spoilt": step(spoil)(both), "both": both})
    assert (results["spoilt"], results["both"]["array"].sum(), len(results["both"]["text"])) == (0, 10**6, 10**6)


async def test_a_failing_step_reports_its_traceback_and_what_it_blocks(cluster, diary):
    def divide(n):
        print("dividing")
        return n / 0

    a = diary.step("a")()
    d = diary.step("d")(diary.step("b", divide, retries=2)(a), c := diary.step("c")(a))
    failure = await failure_of(cluster.graphs.run({"e": diary.step("e")(d), "c": c}))
    for words in "Step b (node 1) failed on node 'local'", "return n / 0", "ZeroDivisionError", "dividing":
        assert words in str(failure)
    assert "Skipped, since they need it: d (node 3), e (node 4)" in str(failure)
    assert "worker.py" not in str(failure)
    assert diary.counts == {"a": 1, "b": 3, "c": 1}
    assert await cluster.graphs.results(failure.run.id) == {"c": 2}


async def test_s11_a_step_overruns_and_a_retry_runs_only_what_is_missing(cluster, diary):
    a = diary.step("a")()
    d = diary.step("d")(diary.step("b", gate="b", time_limit=1)(a), diary.step("c")(a))
    id = (failure := await failure_of(cluster.graphs.run({"d": d}))).run.id
    assert "Step b (node 1) ran out of time" in str(failure)
    tasks = await tasks_of(cluster, id)
    assert [(tasks[name].state, tasks[name].cause) for name in "bcd"] == [
        (Task.FAILED, "time_limit"),
        (Task.FINISHED, ""),
        (Task.CANCELLED, "dependency_failed"),
    ]
    assert tasks["d"].failure == "it needs b (node 1), which failed (time_limit)"
    diary.open("b")
    await cluster.graphs.retry(id=id)
    await cluster.graphs.wait(id)
    assert (await cluster.graphs.results(id), diary.counts) == ({"d": 5}, {"a": 1, "b": 2, "c": 1, "d": 1})


async def test_s22_a_shared_pure_prefix_runs_once_until_its_code_or_input_changes(cluster, diary):
    async def run(offset, x, last):
        prefix = diary.step("second", pure=True)(diary.step("first", lambda n: n + offset, pure=True)(source("x")))
        return (await cluster.graphs.run({"out": diary.step("last", last)(prefix)}, {"x": x}))["out"]

    assert [await run(1, 1, neg), await run(1, 1, str), await run(1, 1, str)] == [-3, "3", "3"]
    assert diary.counts == {"first": 1, "second": 1, "last": 3}
    assert [await run(2, 1, neg), await run(1, 5, neg)] == [-4, -7]
    assert diary.counts == {"first": 3, "second": 3, "last": 5}


async def test_a_changed_module_is_neither_reused_nor_run_by_a_warm_worker(cluster, tmp_path, monkeypatch):
    def answer():
        import changing

        return changing.ANSWER

    monkeypatch.syspath_prepend(tmp_path)
    for value in 1, 2:
        (tmp_path / "changing.py").write_text(f"ANSWER = {value}")
        # Python's bytecode cache takes files of the same size and second for the same.
        os.utime(tmp_path / "changing.py", (1e9, 1e9))
        assert await cluster.graphs.run({"out": step(answer, pure=True)()}) == {"out": value}
    assert "reuse: answer" in await cluster.graphs.explain({"out": step(answer, pure=True)()})


async def test_a_module_edited_after_submission_leaves_no_result_under_the_old_key(cluster, tmp_path, monkeypatch):
    module, gate = tmp_path / "edited.py", tmp_path / "gate"

    @step(pure=True)
    def answer():
        while not gate.exists():
            time.sleep(0.01)
        return importlib.import_module("edited").ANSWER

    monkeypatch.syspath_prepend(tmp_path)
    module.write_text("ANSWER = 1")
    id = (await cluster.graphs.submit({"out": answer()})).id
    module.write_text("ANSWER = 2")
    gate.touch()
    with pytest.raises(GraphFailed, match=r"edited\.py is not what it was"):
        await cluster.graphs.wait(id)
    module.write_text("ANSWER = 1")
    assert await cluster.graphs.run({"out": answer()}) == {"out": 1}


async def test_a_script_edited_after_submission_leaves_no_result_under_the_old_key(cluster, tmp_path):
    script, gate = tmp_path / "script.sh", tmp_path / "gate"
    wait = command("sh", "-c", f"until test -e {gate}; do sleep 0.01; done", pure=True)
    pipeline = {"out": command("sh", script, stdin=wait, pure=True)}
    script.write_text("echo old")
    id = (await cluster.graphs.submit(pipeline)).id
    script.write_text("echo new")
    gate.touch()
    with pytest.raises(GraphFailed, match=r"script\.sh is not what it was"):
        await cluster.graphs.wait(id)
    script.write_text("echo old")
    assert await cluster.graphs.run(pipeline) == {"out": b"old\n"}


async def test_an_impure_step_cannot_change_what_a_pure_one_is_keyed_by(cluster):
    shared = bytearray()
    pipeline = {"grow": step(bytearray.extend)(shared, b"abc"), "size": step(len, pure=True)(shared)}
    assert (await cluster.graphs.run(pipeline, workers=1))["size"] == 0


async def test_explaining_reuse(cluster):
    pipeline = {"out": step(str)(step(neg, pure=True)(step(abs, pure=True)(1234)))}
    await cluster.graphs.run(pipeline)
    assert (await cluster.graphs.explain(pipeline)).splitlines() == [
        "reuse: neg (node 1) has an earlier result",
        "prune: abs (node 0) is not needed",
    ]
    assert "reuse" not in await cluster.graphs.explain(pipeline, reuse=False)


async def test_one_users_results_are_not_anothers(works, cluster):
    pipeline = {"out": step(bytes, pure=True)(100_000)}
    id = (await cluster.graphs.submit(pipeline)).id
    await cluster.graphs.wait(id)
    assert "reuse" in await cluster.graphs.explain(pipeline)
    async with works.connect(await works.add_user("eve")) as other:
        assert "reuse" not in await other.graphs.explain(pipeline)
        assert [(task.redacted, task.step.name) async for task in other.tasks.all(job_id=id)] == [(True, "")]
        reads = partial(other.graphs.read_result, node_id="local"), other.graphs.get_outputs
        for call in *reads, other.graphs.cancel, other.graphs.retry:
            with pytest.raises(Forbidden):
                await call(id=id)


async def test_quick_steps_do_not_wait_behind_a_slow_one(cluster, diary):
    outputs = {"slow": diary.step("slow", gate="slow", cpus=0.1)()}
    outputs |= {str(n): diary.step("quick", cpus=0.1)(n) for n in range(40)}
    running = asyncio.create_task(cluster.graphs.run(outputs, workers=2))
    await eventually(lambda: diary.counts.get("quick") == 40)
    diary.open("slow")
    assert len(await running) == 41
    assert diary.counts == {"slow": 1, "quick": 40}


async def test_steps_that_each_need_the_whole_node_take_turns(cluster):
    cpus = (await cluster.nodes.get(id="local")).node.resources["cpu"]
    last = step(add, cpus=cpus)(step(neg, cpus=cpus, memory_mb=200)(step(abs, cpus=cpus)(-1)), 5)
    assert await cluster.graphs.run({"out": last}) == {"out": 4}


@pytest.mark.parametrize("how", ["the call", "the job", "time"])
async def test_a_run_that_is_stopped_leaves_no_step_running(cluster, diary, how):
    pipeline, seen = {"out": diary.step("stuck", gate="never")()}, []
    running = asyncio.create_task(
        cluster.graphs.run(pipeline, time_limit=2 if how == "time" else None, on_progress=seen.append)
    )
    pid, _node = await diary.began("stuck")
    id = (await eventually(lambda: seen))[0].id
    if how == "the call":
        running.cancel()
    elif how == "the job":
        await cluster.jobs.finish(id=id)
    await asyncio.gather(running, return_exceptions=True)
    assert (await failure_of(cluster.graphs.wait(id))).run.cause == ("time_limit" if how == "time" else "cancelled")
    await eventually(lambda: not psutil.pid_exists(pid))


async def test_running_inside_a_booking(cluster):
    start_ms = now_ms() + 2000
    stages = [{"resources": {"cpu": 1}, "duration_ms": 30_000}]
    booked = await cluster.reservations.submit(
        id="b", arrival_ms=start_ms, deadline_ms=start_ms + 60_000, stages=stages, earliest=True
    )
    began = await cluster.graphs.run({str(n): step(time.time)() for n in range(3)}, booking="b")
    assert min(began.values()) * 1000 >= booked.reservation.allocations[0].start_ms
    too_much = await failure_of(cluster.graphs.run({"out": step(abs, cpus=2)(1)}, booking="b"))
    assert "step abs (node 0) cannot have a worker: booking 'b' holds" in str(too_much)
    await cluster.reservations.delete(id="b")


@pytest.mark.parametrize(
    ("operator", "options", "words"),
    [
        (Step(threading.Lock), {}, "Its result cannot be pickled"),
        (partial(sys.exit, 3), {}, "SystemExit: 3"),
        (Step(os.abort, once=True), {}, "its worker was killed by SIGABRT, and it is declared to run only once"),
        (Step(int, resources={"tpu": 1}), {}, r"step int \(node 0\) cannot have a worker: no .* tpu=1"),
        (int, {"python": "/nowhere/python"}, "node 'local', no worker could be started.*/nowhere/python"),
        (int, {"python": "false"}, "node 'local', no worker could be started: it exited with code 1"),
        (int, {"booking": "nope"}, "'nope' does not exist"),
    ],
)
async def test_what_cannot_be_run_is_named(cluster, operator, options, words):
    graph, node = Graph().add_node(operator)
    with pytest.raises(GraphFailed, match=words):
        await cluster.graphs.run(graph.add_sink(node)[0], **options)


async def test_a_faulty_graph_is_refused_before_anything_is_sent(cluster):
    graph, x, (a, b), _ = line(abs, neg)
    before = (await cluster.graphs.watch()).revision
    for faulty, inputs, words in [
        (graph.set_dependencies(a, [b]), {x: 1}, r"cycle.*abs \(node 1\)"),
        (graph.remove_node(a), {x: 1}, r"neg \(node 2\) depends on node 1"),
        (graph, {}, "the input for source 0 is missing"),
        (graph, {x: threading.Lock()}, "the input for source 0 .* cannot be pickled"),
        (graph.set_operator(b, partial(max, threading.Lock())), {x: 1}, r"max \(node 2\) cannot be pickled"),
        (graph.set_dependencies(b, [a] * 10_001), {x: 1}, "over the limit of 10,000"),
    ]:
        with pytest.raises(GraphError, match=words):
            await cluster.graphs.run(faulty, inputs)
    assert not (await cluster.graphs.watch(after_revision=before)).events


async def test_a_failing_command_shows_what_it_said(cluster):
    failure = await failure_of(cluster.graphs.run({"out": command("sh", "-c", "echo no $((6 * 7)) >&2; exit 3")}))
    assert "exited with code 3" in str(failure)
    assert "no 42" in str(failure)
