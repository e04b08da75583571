"""The rules of actors and their checkpoints."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import AlreadyExists, Conflict, Fenced, Forbidden, Invalid, MusterError, NotFound, OverQuota
from muster.proto.actors_pb2 import Actor
from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from muster_jobs.decisions import checkpoints, runs
from tests.records.store import BOB, NODE_A, ON_A, ON_B, Store
from tests.support.desk import THE_ADMIN


def register(store, **fields):
    return store.call("actors.register", **{"job_id": "j", **fields}).actor


def actor(store, id="x"):
    return store.call("actors.get", id=id).actor


def revive(store, **place):
    return store.call("actors.update", id="x", if_revision=actor(store).revision, **place).actor


def test_a_name_is_unique_among_the_living_of_its_namespace(store):
    first = register(store, name="db")
    with pytest.raises(AlreadyExists):
        register(store, name="db")
    found = store.call("actors.register", job_id="j", name="db", get_if_exists=True)
    assert (found.actor, found.created) == (first, False)
    assert register(store, name="db", namespace="other").id != first.id

    store.call("actors.kill", name="db")

    with pytest.raises(NotFound):
        store.call("actors.get", name="db")
    assert (actor(store, first.id).state, actor(store, first.id).cause) == (Actor.DEAD, "killed")
    assert register(store, name="db").id == store.call("actors.get", name="db").actor.id != first.id


def test_those_who_share_a_namespace_find_its_actors_but_cannot_kill_them(store):
    register(store, id="x", name="db", namespace="team")
    with pytest.raises(Forbidden):
        store.call("actors.get", name="db", namespace="team", caller=BOB)
    store.call("namespaces.share", id="team", users=["bob"])
    assert store.call("actors.get", name="db", namespace="team", caller=BOB).actor.id == "x"
    with pytest.raises(Forbidden):
        store.call("actors.kill", name="db", namespace="team", caller=BOB)


@pytest.mark.parametrize("fields", [{}, {"id": "x", "name": "db"}])
def test_an_actor_is_asked_for_by_id_or_by_name(store, fields):
    with pytest.raises(Invalid):
        store.call("actors.get", **fields)


def test_updates_are_compare_and_set(store):
    before = register(store, id="x", payload=b"kept")
    after = store.call("actors.update", id="x", if_revision=before.revision, address="a:1", **ON_A).actor
    assert (before.state, after.state, after.address, after.payload) == (Actor.PENDING, Actor.ALIVE, "a:1", b"kept")
    with pytest.raises(Conflict):
        store.call("actors.update", id="x", if_revision=before.revision, address="b:1")
    with pytest.raises(Conflict):
        revive(store, **ON_B)


def test_an_actor_restarts_with_each_node_until_its_budget_is_spent(store):
    register(store, id="x", name="db", max_restarts=1, address="a:1", **ON_A)
    store.end_node("a")
    with pytest.raises(Fenced):
        revive(store, address="late")
    store.wait()
    restarting = store.call("actors.get", name="db").actor
    assert (restarting.state, restarting.restarts, restarting.address) == (Actor.RESTARTING, 1, "")
    with pytest.raises(Fenced):
        revive(store, **ON_A)

    revive(store, **ON_B)
    store.end_node("b")
    store.wait()

    assert (actor(store).cause, store.kinds("actors")) == ("node_lost", ["added", "restarting", "alive", "dead"])
    with pytest.raises(Conflict):
        revive(store, address="too late")


def test_two_reports_of_one_crash_spend_one_restart(store):
    register(store, id="x", max_restarts=1, **ON_A)
    for _ in range(2):
        store.call("actors.kill", id="x", restart=True)
    assert (actor(store).state, actor(store).restarts) == (Actor.RESTARTING, 1)


def test_a_jobs_finish_ends_its_actors_at_once_except_detached_ones(store):
    register(store, id="x", name="db", max_restarts=-1, **ON_A)
    register(store, id="kept", name="cache", detached=True, **ON_A)
    store.call("jobs.finish", id="j")

    assert (actor(store).state, actor(store).cause) == (Actor.DEAD, "job_finished")
    assert store.listed("actors", state="ALIVE") == [store.call("actors.get", name="cache").actor.id]
    with pytest.raises(NotFound):
        store.call("actors.get", name="db")
    register(store, id="heir", name="db", job_id="")
    store.wait()
    changes = [change[1:] for change in store.changes if change[0] == "actors"]
    assert changes[2:] == [("x", "dead"), ("heir", "added")]


def create(store, **fields):
    return store.call("actors.create", id="x", job_id="j", command={"argv": ["serve"]}, **fields).actor


def start_on(store, node_id):
    [id] = store.state.work.rows
    store.ask(runs.follow_claim, None, Claim(id=id, user="ada", state=Claim.GRANTED, node_id=node_id))
    report(store, node_id, pid=7)


def report(store, node_id="a", **fields):
    [id] = store.state.runs_on[node_id]
    store.call("runs.report", id=id, node_id=node_id, incarnation=1, caller=THE_ADMIN, **fields)


def crash(store):
    report(store, outcome={"cause": "exited", "exit_code": 1})


def test_a_managed_actor_is_started_again_elsewhere_when_its_node_ends(store):
    assert create(store, max_restarts=1).state == Actor.PENDING
    start_on(store, "a")
    store.end_node("a")
    store.wait()
    [work] = store.state.work.values()
    assert work.process.environment["MUSTER_ACTOR_RESTARTS"] == "1"

    start_on(store, "b")

    assert (actor(store).state, actor(store).node_id, actor(store).restarts) == (Actor.ALIVE, "b", 1)


@pytest.mark.parametrize(
    ("outcome", "state"),
    [
        ({"cause": "exited", "exit_code": 0}, Actor.DEAD),
        ({"cause": "exited", "exit_code": 1}, Actor.RESTARTING),
        ({"cause": "evicted"}, Actor.RESTARTING),
        ({"cause": "failed_to_start"}, Actor.DEAD),
        ({"cause": "time_limit"}, Actor.DEAD),
    ],
)
def test_how_its_process_ended_decides_whether_it_restarts(store, outcome, state):
    create(store, max_restarts=-1)
    start_on(store, "a")
    report(store, outcome=outcome)
    assert (actor(store).state, actor(store).cause) == (state, outcome["cause"])
    assert len(store.state.work) == len(store.state.actor_specs) == (state == Actor.RESTARTING)


def test_a_process_that_keeps_crashing_waits_longer_each_time_until_one_lasts(store):
    create(store, max_restarts=-1)
    for lasts_ms, pause_ms in (0, 0), (0, 250), (0, 500), (60_000, 0):
        start_on(store, "a")
        store.wait(lasts_ms)
        crash(store)
        if pause_ms:
            store.wait(pause_ms - 1)
            assert not store.state.work
            store.wait(1)
        assert store.state.work


def test_a_killed_actors_next_process_starts_only_when_the_last_has_gone(store):
    create(store, max_restarts=1)
    start_on(store, "a")
    store.call("actors.kill", id="x", restart=True)
    assert [work.stop_cause for work in store.state.work.values()] == ["cancelled"]
    report(store, outcome={"cause": "cancelled"})
    start_on(store, "b")
    assert store.kinds("actors") == ["added", "alive", "restarting", "alive"]


@pytest.mark.parametrize(("endpoint", "id"), [("actors.kill", "x"), ("jobs.finish", "j")])
def test_a_managed_actors_end_stops_its_process(store, endpoint, id):
    create(store, max_restarts=-1)
    start_on(store, "a")
    store.call(endpoint, id=id)
    store.wait()
    assert [run.stop_cause for run in store.state.runs.values()] == ["cancelled"]
    crash(store)
    assert (actor(store).state, len(store.state.work)) == (Actor.DEAD, 0)


def test_the_newest_twenty_checkpoints_are_kept_in_order(store):
    register(store, id="x", **ON_A)
    ids = [store.call("checkpoints.add", actor_id="x", data=b"%d" % n, caller=NODE_A).checkpoint.id for n in range(25)]
    assert sorted(store.state.checkpoints.rows) == ids[5:]
    assert store.call("checkpoints.get", id=ids[5]).checkpoint.data == b"5"
    assert len(store.state.checkpoint_parts) == 20


def test_an_old_copy_of_an_actor_cannot_add_a_checkpoint(store):
    register(store, id="x", **ON_B)
    with pytest.raises(Fenced):
        store.call("checkpoints.add", actor_id="x", **ON_A)
    store.call("actors.kill", id="x")
    with pytest.raises(Conflict):
        store.call("checkpoints.add", actor_id="x")


def test_a_part_serves_one_checkpoint_of_its_own_actor_or_is_dropped(store):
    for id in "xy":
        register(store, id=id)
    used, abandoned = (store.call("checkpoints.add_part", actor_id="x", data=b"part").part_id for _ in range(2))
    store.call("checkpoints.add", actor_id="x", part_ids=[used])
    for actor_id, part_ids in ("x", [used]), ("x", [abandoned] * 2), ("y", [abandoned]):
        with pytest.raises(NotFound):
            store.call("checkpoints.add", actor_id=actor_id, part_ids=part_ids)
    store.wait(checkpoints.UPLOAD_MS)
    assert list(store.state.checkpoint_parts.rows) == [used]


def test_deleting_a_checkpoint_makes_room_under_the_users_limit(store, monkeypatch):
    monkeypatch.setattr(checkpoints, "BYTES_PER_USER", 4)
    register(store, id="x")
    id = store.call("checkpoints.add", actor_id="x", data=b"four").checkpoint.id
    with pytest.raises(OverQuota):
        store.call("checkpoints.add", actor_id="x", data=b"1")
    with pytest.raises(Forbidden):
        store.call("checkpoints.delete", id=id, caller=BOB)
    store.call("checkpoints.delete", id=id)
    store.call("checkpoints.add", actor_id="x", data=b"four")


def take_step(store, step, id, flag):
    node = store.state.nodes.table["a" if flag else "b"]
    place = {"node_id": node.id, "incarnation": node.incarnation}
    new_actor = {"job_id": id, "name": id, "max_restarts": 1, "detached": flag}
    requests = {
        "jobs.add": {"id": id},
        "jobs.finish": {"id": id},
        "tasks.add": {"id": id, "job_id": id},
        "task_leases.add": {"id": id, "ttl_ms": 100, **place},
        "tasks.finish": {"id": id, **place},
        "tasks.reconstruct": {"id": id, "attempt": 1, **place},
        "actors.register": new_actor | place,
        "actors.create": new_actor | {"command": {"argv": ["serve"]}},
        "actors.kill": {"name": id, "restart": flag},
        "checkpoints.add": {"actor_id": max(store.state.actors.rows, default="none")},
    }
    if step in requests:
        with suppress(MusterError):
            store.call(step, **requests[step])
    elif step == "rejoin":
        store.put(store.state.nodes.table, Node(id=node.id, incarnation=node.incarnation + 1, state=Node.ALIVE))
    elif step == "restart":
        store.restart()
    else:
        store.wait(60)


STEPS = """jobs.add jobs.finish tasks.add task_leases.add tasks.finish tasks.reconstruct actors.register actors.create
actors.kill checkpoints.add rejoin restart wait"""


@given(st.lists(st.tuples(st.sampled_from(STEPS.split()), st.sampled_from("pq"), st.booleans()), min_size=20))
def test_after_any_story_nothing_lives_on_an_ended_node_or_job(steps):
    store = Store(finished_count=1)
    for step in ("jobs.add", "p", True), ("jobs.add", "q", True), *steps:
        take_step(store, *step)
    store.wait()

    state = store.state
    living = [actor for actor in state.actors.values() if not actor.ended_ms]
    open_tasks = {task.id: task for task in state.tasks.values() if not task.finished_ms}
    for record in *living, *open_tasks.values():
        assert getattr(record, "detached", False) or not state.jobs[record.job_id].finished_ms
        assert not record.node_id or state.nodes.table[record.node_id].incarnation == record.incarnation
    assert len({actor.name for actor in living}) == len(living)
    assert all(open_tasks[lease.id].node_id == lease.node_id for lease in state.task_leases.values())
    assert {work.record_id for work in state.work.values()} == {actor.id for actor in living if actor.managed}
    assert all(checkpoint.actor_id in state.actors for checkpoint in state.checkpoints.values())
