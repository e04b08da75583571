"""Whatever is killed in the middle of a run, the answer is right and only lost work is done again."""

import asyncio
import os
import signal
from functools import partial

import psutil
import pytest

from muster.graph import GraphFailed, step
from tests.graph.works import Diary
from tests.support.lab import eventually

LARGE = 1_000_000
long = pytest.mark.long
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only an agent that is root runs others' work")


@pytest.fixture
def diary(tmp_path):
    return Diary(tmp_path)


def chain(diary, **options):
    return {"out": diary.step("c")(diary.step("b", gate="b", **options)(diary.step("a")()))}


async def test_a_killed_worker(cluster, diary):
    running = asyncio.create_task(cluster.graphs.run(chain(diary)))
    os.kill((await diary.began("b"))[0], signal.SIGKILL)
    diary.open("b")
    assert (await running, diary.counts) == ({"out": 3}, {"a": 1, "b": 2, "c": 1})


async def test_a_step_that_kills_each_worker_is_given_up(cluster, diary):
    with pytest.raises(GraphFailed, match="its worker exited with code 9, and it had been lost 3 times before"):
        await cluster.graphs.run({"out": diary.step("fatal", partial(os._exit, 9))()})
    assert diary.counts == {"fatal": 4}


@pytest.mark.parametrize("part", ["agent", *(pytest.param(it, marks=long) for it in ("jobs", "planner", "nats"))])
async def test_a_step_goes_on_through_a_restart(works, cluster, diary, part):
    running = asyncio.create_task(cluster.graphs.run(chain(diary, once=True)))
    await diary.began("b")
    works.kill(part)
    diary.open("b")
    await asyncio.to_thread(works.start, part)
    assert (await running, diary.counts) == ({"out": 3}, {"a": 1, "b": 1, "c": 1})


async def test_no_step_of_many_is_repeated_when_the_job_store_is_killed(works, cluster, diary):
    quick = diary.step("quick")
    total = diary.step("total", gate="total")(*map(quick, range(3000)))
    running = asyncio.create_task(cluster.graphs.run({"total": total}))
    await diary.began("quick")
    await asyncio.to_thread(works.restart, "jobs")
    diary.open("total")
    assert (await running, diary.counts) == ({"total": 4_501_501}, {"quick": 3000, "total": 1})


async def test_a_lost_reused_result_is_rebuilt_from_its_lineage(works, cluster, diary):
    large = diary.step("large", bytes, pure=True)(diary.step("size", lambda: LARGE, pure=True)())
    # First made, then missed by a step, and then by the client.
    for outputs, expected in [({"out": step(len)(large)}, LARGE)] * 2 + [({"out": large}, bytes(LARGE))]:
        assert await cluster.graphs.run(outputs) == {"out": expected}
        for path in works.layout.root.glob("work/graph-results-*/*"):
            path.unlink()
    assert diary.counts == {"size": 3, "large": 3}


@long
@pytest.mark.parametrize("is_store_new", [True, False])
async def test_what_an_agent_does_with_a_step_whose_slot_went_while_it_was_away(
    works, cluster, diary, tmp_path, is_store_new
):
    id = (await cluster.graphs.submit({"out": diary.step("b", (tmp_path / "done").touch, gate="b")()})).id
    pid, _node = await diary.began("b")
    works.kill("agent")
    if is_store_new:
        works.kill("jobs")
        for path in works.layout.folder("jobs").glob("jobs.db*"):
            path.unlink()
    else:
        await cluster.graphs.cancel(id=id)
    await asyncio.to_thread(works.start, "agent", *["jobs"] * is_store_new)
    # By the end of another run, the agent has long seen that the slot is gone.
    assert await cluster.graphs.run({"out": step(abs)(-1)}) == {"out": 1}
    if is_store_new:
        diary.open("b")
    await eventually(lambda: not psutil.pid_exists(pid))
    assert (tmp_path / "done").exists() == is_store_new


@needs_root
@pytest.mark.parametrize("once", [False, pytest.param(True, marks=long)])
async def test_losing_the_only_node_that_holds_a_result(works, diary, once):
    user, first, second = (f"{name}-{once}".lower() for name in ("ada", "first", "second"))
    context = await works.add_user(user, unix_account="root")
    async with works.connect() as admin:
        await admin.nodes.drain(id="local")
    await works.add_node(first)
    small = diary.step("small")()
    large = diary.step("large", lambda n: bytes(n * LARGE), once=once)(small)
    wait = diary.step("wait", lambda _large: 5, gate="wait")(large)
    async with works.connect(context) as cluster:
        running = asyncio.create_task(cluster.graphs.run({"out": step(lambda a, b: len(a) + b)(large, wait)}))
        await diary.began("wait")

        async def is_reported():
            return (await cluster.graphs.list(user=user)).graphs[0].progress.finished == 2

        await eventually(is_reported)
        await works.add_node(second)
        works.destroy_node(first)
        diary.open("wait")
        if once:
            words = rf"large \(node 1\) was lost on node '{first}':\s+its result is no longer on any node.*only once"
            with pytest.raises(GraphFailed, match=words):
                await running
        else:
            assert (await running, diary.counts) == ({"out": LARGE + 5}, {"small": 1, "large": 2, "wait": 2})
    works.destroy_node(second)


@needs_root
@long
async def test_a_result_is_copied_to_the_node_that_needs_it(works, diary):
    context = await works.add_user("bob", unix_account="root")
    async with works.connect() as admin, works.connect(context) as cluster:
        await admin.nodes.drain(id="local")
        for name in "left", "right":
            await works.add_node(name)
            incarnation = (await admin.nodes.get(id=name)).node.incarnation
            await admin.nodes.update(id=name, incarnation=incarnation, resources={name: 1})
        large = diary.step("make", lambda: os.urandom(5 * LARGE), resources={"left": 1})()
        submission = await cluster.graphs.submit({"made": large, "copy": step(bytes, resources={"right": 1})(large)})
        await cluster.graphs.wait(submission.id)
        [made] = (await cluster.objects.get(ids=[f"{submission.id}/0"])).objects
        assert [place.node_id for place in made.locations] == ["left", "right"]
        works.destroy_node("left")
        results = await cluster.graphs.results(submission.id)
    assert (results["made"], diary.counts) == (results["copy"], {"make": 1})
