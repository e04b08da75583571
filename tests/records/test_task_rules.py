"""The rules of tasks, their leases and their reconstruction, and of workers, errors and profiles."""

import pytest

from muster.errors import AlreadyExists, Conflict, Fenced, Forbidden, Invalid, NotFound, TooLarge
from muster.kit import limits, retention
from muster.kit.retention import SLICE
from muster.proto.tasks_pb2 import Task, TaskEnd
from muster.proto.workers_pb2 import Worker
from muster_jobs.decisions import tasks
from muster_jobs.decisions.state import JobStore
from tests.records.store import ADA, BOB, NODE_A, NODE_B, ON_A, ON_B, Store
from tests.support.desk import THE_ADMIN


def add(store, id="t", **fields):
    store.call("tasks.add", id=id, **{"job_id": "j", **fields})


def task(store, id="t"):
    return store.call("tasks.get", id).task


def lease_holder(store):
    return store.call("task_leases.get", "t").task_lease.node_id


def test_a_task_holds_its_lineage_and_adding_it_again_changes_nothing(store):
    for _ in range(2):
        add(store, inputs=["x", "y"], outputs=["z"], payload=b"f")
    assert (task(store).inputs, task(store).outputs, store.kinds("tasks")) == (["x", "y"], ["z"], ["added"])
    with pytest.raises(AlreadyExists):
        add(store, payload=b"g")


def test_a_task_needs_a_running_job_of_the_callers(store):
    store.call("jobs.add", id="over")
    store.call("jobs.finish", id="over")
    for fields, refusal in ({"job_id": "none"}, NotFound), ({"job_id": "over"}, Conflict), ({"caller": BOB}, Forbidden):
        with pytest.raises(refusal):
            add(store, **fields)


def test_reconstructions_are_won_once_each_and_in_order(store):
    add(store)
    store.call("tasks.finish", id="t")
    store.call("tasks.reconstruct", id="t", attempt=1, **ON_A)
    for attempt in 1, 3:
        with pytest.raises(Conflict):
            store.call("tasks.reconstruct", id="t", attempt=attempt, **ON_B)
    won = store.call("tasks.reconstruct", id="t", attempt=2, **ON_B).task
    assert (won.state, won.node_id, won.finished_ms) == (Task.RUNNING, "b", 0)


def test_a_reconstruction_fences_the_earlier_run(store):
    add(store)
    store.call("task_leases.add", id="t", **ON_A)
    store.call("tasks.reconstruct", id="t", attempt=1, **ON_B)

    assert not lease_holder(store)
    with pytest.raises(Conflict):
        store.call("task_leases.add", id="t", **ON_A)
    for stale in ON_A, {"attempt": 0}:
        with pytest.raises(Fenced):
            store.call("tasks.finish", id="t", **stale)
    store.call("tasks.finish", id="t", attempt=1, failure="no luck", caller=NODE_B, **ON_B)
    assert (task(store).state, task(store).failure) == (Task.FAILED, "no luck")


def test_a_task_lease_lasts_while_it_is_renewed_and_then_the_task_is_retried(store):
    add(store)
    store.call("task_leases.add", id="t", ttl_ms=1000, **ON_A)
    store.wait(999)
    store.call("task_leases.add", id="t", ttl_ms=100, caller=NODE_A, **ON_A)
    store.wait(999)
    store.restart()
    store.wait(999)
    with pytest.raises(Conflict):
        store.call("task_leases.add", id="t", **ON_B)

    store.wait(1)

    assert (task(store).state, task(store).cause, lease_holder(store)) == (Task.PENDING, "lease_expired", "")
    store.call("task_leases.add", id="t", **ON_B)
    assert store.kinds("task_leases") == ["added", "removed", "added"]


@pytest.mark.parametrize(("endpoint", "item"), [("tasks.finish", TaskEnd(id="t")), ("tasks.delete", "t")])
def test_a_task_takes_its_lease_with_it(store, endpoint, item):
    add(store)
    store.call("task_leases.add", id="t", **ON_A)
    store.call(endpoint, item)
    store.wait(60_000)
    assert store.kinds("task_leases") == ["added", "removed"]


def test_a_nodes_end_retries_its_running_tasks_and_fences_it(store):
    add(store)
    store.call("task_leases.add", id="t", **ON_A)
    add(store, "done", **ON_A)
    store.call("tasks.finish", id="done", caller=NODE_A)
    store.end_node("a")
    for late in {"caller": NODE_A}, ON_A:
        with pytest.raises(Fenced):
            store.call("tasks.finish", id="t", **late)

    store.wait()

    assert (task(store).state, task(store).cause, lease_holder(store)) == (Task.PENDING, "node_lost", "")
    assert task(store, "done").state == Task.FINISHED
    with pytest.raises(Fenced):
        store.call("tasks.reconstruct", id="t", attempt=1, **ON_A)


def test_reads_agree_with_a_jobs_finish_before_and_after_the_sweep(store):
    add(store)
    store.call("task_leases.add", id="t", **ON_A)
    store.call("jobs.finish", id="j")
    foreseen = task(store)

    assert (foreseen.state, foreseen.cause, lease_holder(store)) == (Task.CANCELLED, "job_finished", "")
    assert (store.listed("tasks", state="RUNNING"), store.listed("tasks", state="CANCELLED")) == ([], ["t"])
    assert store.listed("task_leases") == []
    for endpoint, fields in ("tasks.finish", {}), ("task_leases.add", ON_A), ("tasks.reconstruct", {"attempt": 1}):
        with pytest.raises(Conflict):
            store.call(endpoint, id="t", **fields)
    store.wait(50)
    assert (store.state.tasks["t"], len(store.state.task_leases)) == (foreseen, 0)


@pytest.mark.parametrize(("count", "payload"), [(SLICE + 1, b""), (10, bytes(400 * limits.KIB))], ids=["many", "large"])
def test_a_large_effect_comes_in_slices(store, count, payload):
    for number in range(count):
        add(store, f"t{number}", payload=payload, **ON_A)
    store.end_node("a")
    store.ask(tasks.sweep_ended_nodes)
    assert 0 < store.kinds("tasks").count("retried") < count
    store.wait()
    assert store.kinds("tasks").count("retried") == count


def test_the_largest_task_still_has_room_for_what_the_store_adds(store):
    with pytest.raises(TooLarge):
        add(store, payload=bytes(limits.RECORD_BYTES - 100))
    add(store, payload=bytes(limits.RECORD_BYTES - 5 * limits.KIB))
    store.call("jobs.finish", id="j")
    store.wait()
    assert store.state.tasks["t"].state == Task.CANCELLED


@pytest.mark.parametrize("caller", [BOB, NODE_B], ids=["another member", "another node"])
@pytest.mark.parametrize(
    ("endpoint", "fields"),
    [
        ("tasks.finish", {"id": "t"}),
        ("tasks.reconstruct", {"id": "t", "attempt": 1}),
        ("task_leases.add", {"id": "t", **ON_B}),
        ("actors.update", {"id": "x", "if_revision": 1}),
        ("actors.kill", {"id": "x"}),
        ("actors.register", {"job_id": "j"}),
        ("checkpoints.add", {"actor_id": "x"}),
        ("checkpoints.add_part", {"actor_id": "x"}),
        ("workers.fail", {"id": "w"}),
        ("workers.unregister", {"id": "w"}),
        ("profiles.add", {"job_id": "j", "node_id": "a"}),
    ],
)
def test_nobody_else_changes_a_members_records(store, caller, endpoint, fields):
    add(store, **ON_A)
    store.call("actors.register", id="x", **ON_A)
    store.call("workers.register", id="w", **ON_A)
    with pytest.raises(Forbidden):
        store.call(endpoint, caller=caller, **fields)


def test_only_its_owner_deletes_a_task(store):
    add(store)
    with pytest.raises(Forbidden):
        store.call("tasks.delete", "t", caller=BOB)
    for _ in range(2):
        store.call("tasks.delete", "t")
    assert store.kinds("tasks") == ["added", "removed"]


def test_a_worker_fails_once_and_keeps_its_id(store):
    store.call("workers.register", id="w", type="driver", details={"pid": "1"}, **ON_A)
    store.call("workers.register", id="w", type="driver", details={"pid": "2"}, **ON_A)
    with pytest.raises(AlreadyExists):
        store.call("workers.register", id="w", caller=BOB, **ON_A)
    for failure in "first", "second":
        worker = store.call("workers.fail", id="w", failure=failure, caller=NODE_A).worker
    assert (worker.failure, dict(worker.details)) == ("first", {"pid": "2"})
    assert store.kinds("workers") == ["added", "updated", "failed"]
    with pytest.raises(AlreadyExists):
        store.call("workers.register", id="w", **ON_A)


def test_a_worker_lost_with_its_node_is_never_a_failed_event(store):
    store.call("workers.register", id="w", **ON_A)
    store.end_node("a")
    with pytest.raises(Fenced):
        store.call("workers.fail", id="w")
    store.wait()
    worker = store.call("workers.get", id="w").worker
    assert (worker.state, worker.cause, store.kinds("workers")) == (Worker.FAILED, "node_lost", ["added", "lost"])


def test_an_error_reaches_the_drivers_that_it_is_for(store):
    def report(**fields):
        return store.call("errors.report", message="the same", **fields).id

    store.call("jobs.add", id="other")
    first, repeat, elsewhere = report(job_id="j"), report(job_id="j", caller=NODE_A), report(job_id="other")
    everyones, bobs = report(caller=THE_ADMIN), report(caller=BOB)

    assert store.listed("errors", job_id="j") == sorted([first, repeat, everyones])
    assert store.listed("errors", caller=ADA) == [first, repeat, elsewhere, everyones]
    assert store.listed("errors", job_id="j", caller=BOB) == [everyones, bobs]
    with pytest.raises(Forbidden):
        report(job_id="j", caller=BOB)


def test_every_event_that_ends_before_it_starts_is_named(store):
    events = [{"name": "e", "start_ms": 2, "end_ms": end_ms} for end_ms in (1, 2, 0)]
    with pytest.raises(Invalid) as caught:
        store.call("profiles.add", job_id="j", events=events)
    assert caught.value.fields == ["events[0].end_ms", "events[2].end_ms"]


def leave_finished_records(store, id):
    add(store, id)
    store.call("tasks.finish", id=id)
    store.call("actors.register", id=id)
    store.call("checkpoints.add", actor_id=id, data=b"state")
    store.call("actors.kill", id=id)
    store.call("workers.register", id=id)
    store.call("workers.unregister", id=id)
    store.call("errors.report", message="oh")
    store.call("profiles.add", job_id="j")


def sizes(store):
    names = "tasks", "actors", "checkpoints", "checkpoint_parts", "workers", "errors", "profiles"
    return {len(store.state.tables[name]) for name in names}


def test_every_kind_of_finished_record_expires_by_count_by_age_and_by_size(monkeypatch):
    store = Store(finished_count=2, finished_ms=1000)
    for id in "xyz":
        leave_finished_records(store, id)
        store.wait(1)
    assert sizes(store) == {2}
    store.wait(998)
    assert sizes(store) == {1}
    monkeypatch.setattr(retention, "FINISHED_BYTES", 1)
    store.wait()
    assert sizes(store) == {0}


def test_retention_keeps_up_with_writers_that_finish_more_than_a_slice_in_each_commit():
    store = Store(finished_count=0)

    def finish_many(state, draft):
        for _ in range(2 * SLICE):
            draft.put(state.tasks, Task(id=draft.new_id(), finished_ms=draft.now_ms))

    for _ in range(30):
        store.ask(finish_many)
        store.ask(JobStore.forget_old)
    assert len(store.state.tasks) < 16 * SLICE
