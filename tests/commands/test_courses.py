"""Ranks, arrays, requeues, dependencies and retries, as the job store decides them."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster import arrays
from muster.errors import Conflict, Forbidden, Invalid, NoCapacity, NotFound, TooLarge
from muster.kit.retention import DAY_MS
from muster.proto.claims_pb2 import Claim
from muster.proto.jobs_pb2 import Job
from muster_jobs.decisions.courses import PATIENCE_MS
from tests.commands.desk import HOUR_MS, CommandStore
from tests.records.store import BOB


@pytest.fixture
def store():
    return CommandStore()


@pytest.mark.parametrize(
    ("text", "tasks", "at_a_time"),
    [("0", [0], 0), ("0-3%2", [0, 1, 2, 3], 2), ("9, 1-7:3, 4", [1, 4, 7, 9], 0), ("5-100000:999999999999", [5], 0)],
)
def test_an_array_as_slurm_writes_it(text, tasks, at_a_time):
    parsed, limit = arrays.parse(text)
    assert ([*arrays.indices(parsed)], limit) == (tasks, at_a_time)


@given(st.sets(st.integers(0, 300), min_size=1))
def test_a_set_of_tasks_is_read_back_as_it_is_shown_and_saved(indices):
    tasks = arrays.of(indices)
    assert set(arrays.indices(tasks)) == indices
    assert arrays.parse(arrays.show(tasks))[0] == arrays.unpack(arrays.pack(tasks)) == tasks


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        *(({"array": text}, Invalid) for text in ("a", "3-1", "1-5:0", "1%0", "1,", "-1", "1%")),
        ({"array": "0-100001"}, TooLarge),
        ({"array": "0-1", "nodes": 2}, Invalid),
        ({"evictable": True, "booking": "b"}, Invalid),
        ({"after": ["nope"]}, NotFound),
        ({"after": ["c"]}, NotFound),
        ({"beside": "j"}, Conflict),
        ({"beside": "j", "resources": {"gpu": 1}}, Invalid),
    ],
    ids=str,
)
def test_what_makes_no_sense_is_refused(store, fields, error):
    with pytest.raises(error):
        store.submit(**fields)


def test_an_image_needs_a_node_with_an_engine(store):
    with pytest.raises(NoCapacity, match="Docker or Podman"):
        store.call("jobs.submit", command={"argv": ["train"], "image": "python"})


def two_ranks(store, **fields):
    store.submit(nodes=2, **fields)
    first, second = store.grant("a"), store.grant("b")
    assert not second.process.argv
    store.report(first, port=2345)
    assert store.state.runs[second.id].process.environment["MASTER_PORT"] == "2345"
    return first, store.report(second)


def test_a_job_on_two_nodes_succeeds_when_both_have(store):
    first, second = two_ranks(store)
    store.end(first)
    assert (store.job().state, store.state.runs[second.id].stop_cause) == (Job.RUNNING, "")
    store.end(second)
    assert (store.job().state, store.job().outcome.cause) == (Job.FINISHED, "exited")


def test_every_rank_is_warned_of_one_ranks_eviction(store):
    _first, second = two_ranks(store)
    store.change_claim(second, end_ms=store.now_ms + 60_000, end_cause="evicted")
    assert [(run.end_ms, run.end_cause) for run in store.runs()] == [(store.now_ms + 60_000, "evicted")] * 2
    assert store.kinds("jobs")[-1] == "yielding"


def test_ranks_are_requeued_together_though_the_survivor_failed_first(store):
    first, _second = two_ranks(store, requeue=True)
    store.end_node("b")
    store.wait()
    store.end(first, 1)
    assert (store.job().state, store.waiting()) == (Job.UNKNOWN, [])
    store.wait(PATIENCE_MS)
    assert (store.job().state, store.job().requeues, len(store.waiting())) == (Job.WAITING, 1, 2)


@pytest.mark.parametrize(
    ("ending", "requeue", "state"),
    [
        pytest.param({"cause": "evicted"}, False, Job.FINISHED, id="only with requeue"),
        pytest.param({"cause": "evicted"}, True, Job.WAITING, id="evicted"),
        pytest.param({"cause": "node_lost"}, True, Job.WAITING, id="lost"),
        pytest.param({"code": 1, "warned": True}, True, Job.WAITING, id="it heeded its stop file"),
        pytest.param({"code": 0, "warned": True}, True, Job.FINISHED, id="it was done in time"),
        pytest.param({"code": 1}, True, Job.FINISHED, id="its own failure"),
        pytest.param({"cause": "time_limit"}, True, Job.FINISHED, id="its own time limit"),
    ],
)
def test_a_command_runs_again(store, ending, requeue, state):
    store.submit(requeue=requeue, evictable=True)
    store.end(store.grant(end_cause="evicted"), **ending)
    assert store.job().state == state


def test_a_cancelled_command_is_not_requeued(store):
    store.submit(requeue=True)
    run = store.report(store.grant())
    store.call("jobs.finish", id="c")
    store.end(run, cause="node_lost")
    assert store.job().state == Job.FINISHED


def test_an_eviction_without_notice_leaves_ten_seconds_and_a_near_end_is_announced(store):
    store.submit(evictable=True)
    run = store.report(store.grant())
    store.wait(HOUR_MS // 2)
    store.change_claim(run, end_ms=store.now_ms, end_cause="evicted")
    store.change_claim(run, state=Claim.REVOKED, cause="evicted")
    assert (store.runs()[0].end_ms, store.runs()[0].notice_ms) == (store.now_ms + 10_000, store.now_ms)

    store.submit("d")
    store.report(store.grant())
    store.wait(HOUR_MS - 300_001)
    assert not store.job("d").ending
    store.wait(1)
    assert (store.job("d").ending, store.kinds("jobs")[-1]) == (True, "ending")


def test_at_most_one_work_is_replaced_when_its_node_is_dead_and_other_work_is_awaited(store):
    store.submit(at_most_one=True, requeue=True), store.submit("d", requeue=True)
    assert [store.report(store.grant()).at_most_one for _ in range(2)] == [True, False]
    store.end_node("a")
    store.wait()
    assert (store.job().state, store.job("d").state) == (Job.WAITING, Job.UNKNOWN)


def test_a_long_chain_fails_to_its_end_and_is_retried_link_by_link(store):
    store.submit("0")
    for link in range(1, 1500):
        store.submit(str(link), after=[str(link - 1)])
    store.end(store.grant(), 1)
    store.wait()
    assert store.job("1499").outcome.cause == "dependency_failed"
    first, second = (store.call("jobs.retry", id=id).job for id in "01")
    assert (second.state, second.after) == (Job.WAITING, [first.id])
    store.end(store.grant())
    store.wait()
    assert [work.record_id for work in store.waiting()] == [second.id]


def test_only_its_owner_retries_a_command_that_failed_lately(store):
    store.submit()
    with pytest.raises(Conflict, match="has not finished"):
        store.call("jobs.retry", id="c")
    store.end(store.grant(), 1)
    with pytest.raises(Forbidden):
        store.call("jobs.retry", id="c", caller=BOB)
    store.wait(8 * DAY_MS)
    with pytest.raises(NotFound, match="too old"):
        store.call("jobs.retry", id="c")


def test_an_array_whose_booking_has_ended_lets_its_running_tasks_finish(store):
    store.submit(array="0-99", booking="b")
    run, waiting = store.report(store.grant()), store.waiting()[0]
    store.claim_is(waiting.id, Claim(id=waiting.id, state=Claim.REVOKED, cause="time_limit"))
    assert (store.waiting(), store.runs()[0].stop_cause) == ([], "")
    store.end(run)
    assert (store.job().outcome.cause, store.job().tally.succeeded) == ("time_limit", 1)


@pytest.mark.parametrize("seed", range(12))
def test_however_turns_go_each_task_ends_once_and_retry_has_exactly_those_that_failed(seed):
    chance = random.Random(seed)
    count, at_a_time = chance.randint(1, 80), chance.randint(1, 5)
    store, ended, failed, running = CommandStore(), Counter(), set(), []
    store.submit(array=f"1-{count}%{at_a_time}", requeue=True)
    while not store.job().finished_ms:
        store.advance(chance.choice([1, 100, 5000]))
        if store.waiting() and (not running or chance.random() < 0.5):
            running.append(store.grant())
            assert len(running) <= at_a_time
            continue
        run = running.pop(chance.randrange(len(running)))
        codes = [chance.choice([0, 0, 2]) for _ in range(chance.randint(1, len(run.tasks)))]
        tasks, is_evicted = {"exit_codes": codes[:-1]}, chance.random() < 0.1 and store.job().requeues < 20
        if chance.random() < 0.5:
            store.report(run, tasks=tasks)
        store.end(run, codes[-1], "evicted" if is_evicted else "exited", tasks=tasks)
        results = dict(zip(run.tasks, codes[:-1] if is_evicted else codes, strict=False))
        ended.update(results.keys())
        failed |= {task for task, code in results.items() if code}
    job = store.job()
    assert ended == Counter(range(1, count + 1))
    assert (job.tally.failed, job.tally.running, job.outcome.exit_code) == (len(failed), 0, 2 if failed else 0)
    assert (len(store.state.work), len(store.state.progress)) == (0, 0)
    if failed:
        again = store.call("jobs.retry", id="c", failed=True).job
        assert set(arrays.indices(arrays.unpack(store.state.progress[again.id].pending))) == failed


@given(
    st.sampled_from([{"nodes": 2}, {"array": "0-5%3"}, {}]),
    st.lists(st.sampled_from(["grant", "start", "exit", "fail", "evict", "guest", "cancel", "restart", "wait"])),
)
def test_in_any_order_of_events_every_job_finishes_once_and_leaves_no_work(shape, steps):
    store = CommandStore()
    store.submit(requeue=True, **shape)
    for number, step in enumerate([*steps, "cancel"]):
        runs = store.runs()
        if step == "grant" and store.waiting():
            store.grant("ab"[number % 2])
        elif step == "start" and runs:
            store.report(runs[number % len(runs)], port=2345)
        elif step in ("exit", "fail", "evict") and runs:
            store.end(runs[number % len(runs)], int(step != "exit"), "evicted" if step == "evict" else "exited")
        elif step == "guest" and store.job().state == Job.RUNNING and 0 < len(runs) < 10:
            store.submit(f"guest {number}", beside="c")
        elif step == "cancel":
            store.call("jobs.finish", id="c")
        elif step == "restart":
            store.restart()
        elif step == "wait":
            store.wait(HOUR_MS)
    assert all(run.stop_cause for run in store.runs())
    for run in store.runs():
        store.end(run, cause="cancelled")
    finishes = Counter(id for table, id, kind in store.changes if (table, kind) == ("jobs", "finished"))
    assert finishes == Counter(store.state.jobs.rows.keys() - {"j"})
    assert (len(store.state.work), len(store.state.progress)) == (0, 0)
    assert all(attempt.finished_ms for attempt in store.state.attempts.values())
