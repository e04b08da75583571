"""The life cycle of instances, decided with no bus."""

import random

import pytest

from muster.bbs import crashes
from muster.errors import Fenced, Forbidden, Invalid, TooLarge
from muster.instances import NOTICE_MS, placement_id
from muster.kit.callers import MEMBER, NODE, Caller
from muster.proto.common_pb2 import Error, IdRequest
from muster.proto.instances_pb2 import Instance, PlacementReport, RetireInstanceRequest, UpsertDomainRequest
from muster.proto.lrps_pb2 import ApplyLrpRequest, LrpRequest
from muster.proto.nodes_pb2 import Node
from muster.proto.users_pb2 import User
from muster_lrp.decisions import claims, desires, instances, reports, rollouts
from tests.lrp.samples import FULL, as_message, web
from tests.lrp.stage import TTL_MS, Stage

SETTLE_MS = 2000
MINUTE_MS = 60_000


@pytest.fixture
def stage():
    return Stage("a", "b")


def version(number):
    return [{"name": "VERSION", "value": str(number)}]


def remove(stage):
    stage.ask(desires.remove, LrpRequest(process_guid="web"))
    stage.converge()


def refuse(stage, instance, message="no node has it"):
    stage.ask(lambda state, draft: claims.refuse(instance.claim_id, Error(message=message), state, draft))
    stage.converge()
    return stage.now(instance)


@pytest.mark.parametrize(
    ("count", "wait_s"),
    [(1, 0), (2, 0), (3, 30), (4, 60), (5, 120), (6, 240), (7, 480), (8, 960), (199, 960), (200, None)],
)
def test_back_off(count, wait_s):
    assert crashes.wait_ms(count) == (wait_s and wait_s * 1000)


def test_five_minutes_of_running_forgive_earlier_crashes():
    assert [crashes.counted(7, ran_ms=5 * MINUTE_MS + more) for more in (0, 1)] == [8, 1]


def test_an_instance_is_claimed_started_and_stopped(stage):
    stage.apply(instances=2, memory_mb=64, placement_tags=["ssd", "zone=b"], muster={"gpus": 1})
    assert stage.story() == ["0 - UNCLAIMED", "1 - UNCLAIMED"]
    first, second = stage.all()
    request = claims.request_for(stage.state, first.claim_id)
    assert (request.resources, request.labels) == ({"gpu": 1, "memory_mb": 64}, {"ssd": "true", "zone": "b"})
    assert (request.endless, request.spread) == (True, "web")
    first, second = stage.answer(first, "a", devices=["3"]), stage.answer(second, "b")
    assert (stage.story(), first.devices) == (["0 a CLAIMED", "1 b CLAIMED"], ["3"])
    assert stage.report(second).ready
    stage.apply(instances=1, memory_mb=64, placement_tags=["ssd", "zone=b"], muster={"gpus": 1})
    assert (stage.story(), stage.orders_to_stop()) == (["0 a CLAIMED", "1 b STOPPING"], ["b"])
    assert second.claim_id in stage.state.claims, "its place is held until it has gone"
    assert not stage.report(second).ready
    stage.end_stopping()
    assert list(stage.state.claims.rows) == [first.claim_id]


def test_nothing_is_left_of_a_removed_process(stage):
    stage.apply(instances=3)
    stage.run("a")
    remove(stage)
    stage.end_stopping()
    assert {name for name, table in stage.state.tables.items() if table} == {"marks", "known_nodes", "known_users"}


def test_a_process_that_is_desired_again_does_not_inherit_instances(stage):
    stage.apply()
    stage.run("a")
    stage.ask(desires.remove, LrpRequest(process_guid="web"))
    stage.apply()
    assert stage.story() == ["0 a STOPPING", "0 - UNCLAIMED"]


def test_a_crashed_instance_keeps_its_claim(stage):
    stage.apply()
    (running,) = stage.run("a")
    crashed = stage.report(running, "CRASHED", crash_count=3, crash_reason="exit 1", restart_ms=5)
    assert (crashed.claim_id, crashed.ready, crashed.pid) == (running.claim_id, False, 0)
    assert (stage.story(), stage.kinds("instances")[-1]) == (["0 a CRASHED"], "crashed")


@pytest.mark.parametrize(
    "field",
    [
        "egress_rules",
        "volume_mounts",
        "network",
        "certificate_properties",
        "trusted_system_certificates_path",
        "privileged",
        "rootfs",
        "ports",
        "placement_tags",
    ],
)
def test_a_field_that_no_agent_can_honour_is_a_placement_error_that_names_it(stage, field):
    value = {"rootfs": "oci://x", "ports": [65536], "placement_tags": [""]}.get(field, FULL[field])
    assert stage.apply(**{field: value}).placement_error.startswith(f"{field}: ")
    (instance,) = stage.all()
    assert instance.placement_error.startswith(f"{field}: ")
    assert not instance.claim_id
    stage.apply()
    assert [it.placement_error for it in stage.asking()] == [""]


def test_nothing_of_an_unmapped_user_is_placed_until_it_is_mapped(stage):
    stage.ask(desires.apply, ApplyLrpRequest(desired_lrp=as_message(web(instances=1))), caller=Caller(MEMBER, "ada"))
    stage.converge()
    assert "ada has no Unix account" in stage.all()[0].placement_error
    assert not stage.asking()
    stage.put(stage.state.users.table, User(id="ada", unix_account="ada"))
    stage.ask(claims.note_news, None, None)
    stage.converge()
    assert stage.asking()


def test_a_refused_instance_asks_again_after_30_s_or_when_a_node_comes(stage):
    stage.wait(1000)
    stage.apply(muster={"gpus": 8})
    assert refuse(stage, stage.all()[0]).placement_error.startswith("memory_mb, muster.gpus: no node has it")
    stage.wait(29_999)
    assert not stage.asking()
    stage.wait(1)
    refuse(stage, *stage.asking())
    stage.wait(1000)
    stage.node("c")
    assert stage.asking()


def test_an_agent_that_cannot_honour_a_field_is_avoided(stage):
    stage.wait(1000)
    stage.apply()
    back = stage.report(stage.answer(*stage.asking(), "a"), "UNCLAIMED", placement_error="rootfs: no Docker")
    assert claims.request_for(stage.state, back.claim_id).avoid_node_ids == ["a"]
    assert refuse(stage, back).placement_error == "rootfs: no Docker"
    stage.wait(30_000)
    assert not claims.request_for(stage.state, stage.now(back).claim_id).avoid_node_ids


def test_a_lost_instance_goes_when_its_replacement_runs_and_its_node_is_told_on_its_return(stage):
    stage.apply()
    (lost,) = stage.run("a")
    stage.node("a", state=Node.DEAD)
    assert stage.story() == ["0 a SUSPECT", "0 - UNCLAIMED"]
    assert not stage.now(lost).ready
    stage.run("b")
    stage.wait(600 * MINUTE_MS)
    assert (stage.story(), stage.orders_to_stop()) == (["0 b RUNNING"], ["a"])
    stage.node("a", state=Node.ALIVE, incarnation=2)
    stage.report(lost)
    assert (stage.story(), stage.orders_to_stop()) == (["0 b RUNNING"], ["a"])
    stage.report(lost, "UNCLAIMED")
    assert not stage.orders_to_stop()


def returned(stage):
    stage.apply(muster={"gpus": 1})
    lost = stage.report(stage.answer(*stage.asking(), "a", devices=["2"]))
    stage.node("a", state=Node.DEAD)
    stage.wait(10 * MINUTE_MS)
    stage.node("a", state=Node.ALIVE, incarnation=2)
    stage.answer(*stage.asking(), "a")
    return stage.report(lost)


def test_a_node_that_returns_first_keeps_its_instance_which_claims_its_own_devices(stage):
    back = returned(stage)
    assert (stage.story(), back.ready) == (["0 a RUNNING"], True)
    request = claims.request_for(stage.state, back.claim_id)
    assert (request.node_ids, request.device_ids) == (["a"], ["2"])


def test_a_returned_instance_whose_place_was_given_away_is_stopped(stage):
    stage.answer(returned(stage), state="WAITING")
    assert stage.story() == ["0 a RUNNING"]
    stage.wait(10_000)
    assert stage.story() == ["0 a STOPPING", "0 - UNCLAIMED"]


@pytest.mark.parametrize(
    ("end", "wait_ms"),
    [
        pytest.param({"state": Node.DEAD}, 0, id="silent for its TTL"),
        pytest.param({"state": Node.LEFT}, TTL_MS, id="left"),
        pytest.param({"incarnation": 2}, TTL_MS, id="registered again"),
    ],
)
def test_at_most_one_is_replaced_no_sooner_than_a_ttl_after_the_last_heartbeat(stage, end, wait_ms):
    stage.apply(muster={"at_most_one": True})
    stage.run("a")
    stage.node("a", registered_ms=stage.now_ms, **end)
    if wait_ms:
        stage.wait(wait_ms - 1)
        assert not stage.asking()
        stage.wait(1)
    stage.run("b")
    assert stage.story() == ["0 b RUNNING"]


def test_a_drain_starts_the_replacement_first_and_can_be_undone(stage):
    stage.apply()
    (old,) = stage.run("a")
    stage.node("a", draining=True)
    assert stage.story() == ["0 a EVACUATING", "0 - UNCLAIMED"]
    stage.node("a", draining=False)
    assert stage.story() == ["0 a RUNNING"]
    stage.node("a", draining=True)
    new = stage.answer(*stage.asking(), "b")
    assert stage.now(old).ready
    stage.report(new)
    assert stage.story() == ["0 a STOPPING", "0 b RUNNING"]


def test_at_most_one_stops_before_it_moves(stage):
    stage.apply(muster={"at_most_one": True})
    stage.run("a")
    stage.node("a", draining=True)
    assert (stage.story(), stage.asking()) == (["0 a STOPPING", "0 - UNCLAIMED"], [])
    stage.end_stopping()
    assert stage.asking()


def test_an_instance_moves_ahead_of_a_booking_and_has_stopped_by_its_start(stage):
    stage.apply()
    (old,) = stage.run("a")
    end_ms = stage.now_ms + 60 * MINUTE_MS
    stage.answer(old, "a", end_ms=end_ms, end_cause="evicted")
    stage.wait(55 * MINUTE_MS - 1)
    assert stage.story() == ["0 a RUNNING"]
    stage.wait(1)
    assert stage.story() == ["0 a EVACUATING", "0 - UNCLAIMED"]
    stage.wait(5 * MINUTE_MS - 15_000 - NOTICE_MS)
    assert stage.story() == ["0 a STOPPING", "0 - UNCLAIMED"]
    assert stage.state.placements[placement_id(old)].end_ms == end_ms


def test_a_place_that_is_ending_when_it_is_given_is_not_left_at_once(stage):
    stage.apply()
    stage.report(stage.answer(*stage.asking(), "a", end_ms=stage.now_ms + MINUTE_MS, end_cause="evicted"))
    assert stage.story() == ["0 a RUNNING"]


def test_an_update_replaces_one_index_at_a_time_once_the_new_one_has_stayed_ready(stage):
    stage.apply(instances=2, env=version(1))
    stage.run("a")
    assert stage.apply(instances=2, env=version(2)).rolls
    stage.run("b")
    stage.wait(SETTLE_MS - 1)
    assert stage.story() == ["0 a EVACUATING", "0 b RUNNING", "1 a RUNNING"]
    stage.wait(1)
    assert stage.story() == ["0 a STOPPING", "0 b RUNNING", "1 a RUNNING"]
    stage.end_stopping()
    stage.run("b")
    stage.wait(SETTLE_MS)
    stage.end_stopping()
    assert stage.story() == ["0 b RUNNING", "1 b RUNNING"]
    assert len(stage.state.versions) == len(stage.state.documents) == 1


@pytest.fixture
def halted(stage):
    stage.apply(instances=2, env=version(1))
    stage.run("a")
    stage.apply(instances=2, env=version(2))
    stage.report(*stage.run("b"), "CRASHED", crash_count=3)
    stage.wait(60 * MINUTE_MS)
    return stage


def test_an_update_stops_at_an_unhealthy_instance_and_going_back_restarts_nothing(halted):
    assert halted.story() == ["0 a EVACUATING", "0 b CRASHED", "1 a RUNNING"]
    halted.apply(instances=2, env=version(1))
    halted.end_stopping()
    assert halted.story() == ["0 a RUNNING", "1 a RUNNING"]


def test_a_third_version_takes_over_from_an_unhealthy_second(halted):
    third = halted.apply(instances=2, env=version(3)).version
    assert [(it.index, it.version, it.on_trial) for it in halted.asking()] == [(0, third, True)]


def test_an_instance_that_is_lost_during_a_stopped_update_keeps_its_version(halted):
    good = halted.all()[-1].version
    halted.node("a", state=Node.DEAD)
    assert [(it.index, it.version) for it in halted.asking()] == [(1, good)]


def test_stop_first_frees_the_place_and_a_bad_version_costs_one_instance(stage):
    for number in 1, 2, 3:
        stage.apply(instances=2, env=version(number), muster={"stop_first": True})
        if number == 2:
            assert (stage.story(), stage.asking()) == (["0 a STOPPING", "0 - UNCLAIMED", "1 a RUNNING"], [])
        stage.end_stopping()
        started = stage.run("a")
        if number > 1:
            stage.report(*started, "CRASHED", crash_count=3)
            assert stage.story() == ["0 a CRASHED", "1 a RUNNING"]


def test_routes_annotation_and_the_same_document_restart_nothing(stage):
    stage.apply()
    before = stage.run("a")
    assert not stage.apply().changed
    reply = stage.apply(annotation="new", routes={"http": 1}, muster={"update_batch": 5})
    assert (reply.changed, reply.rolls, stage.all()) == (True, False, before)
    assert stage.state.lrps["web"].desired_lrp.modification_tag.index == 1


def test_a_dry_run_changes_nothing(stage):
    before = len(stage.changes)
    assert stage.ask(desires.apply, ApplyLrpRequest(desired_lrp=as_message(web()), dry_run=True)).created
    assert len(stage.changes) == before


def test_instances_are_made_only_as_fast_as_they_are_placed(stage):
    stage.apply(instances=2**31 - 1)
    assert len(stage.state.instances) == rollouts.MOST_WAITING
    stage.answer(stage.asking()[0], "a")
    assert len(stage.state.instances) == rollouts.MOST_WAITING + 1
    stage.apply(instances=1)
    assert stage.story() == ["0 a CLAIMED"]


def test_bad_desires_are_refused(stage):
    with pytest.raises(TooLarge, match="domain"):
        stage.apply(domain="d" * 257)
    with pytest.raises(Invalid, match=r"muster\.gpus is required"):
        stage.apply(muster={"gpu_models": ["a100"]})


@pytest.fixture
def emptied(stage):
    """A new store, to which a node has reported an instance of the old one's."""
    stage.apply()
    (instance,) = stage.run("a")
    instance.instance_guid = "id999"
    stray = {"process_guid": "web", "domain": "lab", "user": "admin"}
    new = Stage("a")
    new.report(instance, stray=stray | {"digest": stage.state.versions[instance.version].digest})
    new.wait(60 * MINUTE_MS)
    return new


def test_an_orphan_is_stopped_only_in_a_fresh_domain(emptied):
    for name, story in ("other", "0 a RUNNING"), ("lab", "0 a STOPPING"):
        emptied.ask(instances.upsert_domain, UpsertDomainRequest(name=name, ttl_ms=1000))
        emptied.converge()
        assert emptied.story() == [story]
    emptied.wait(1000)
    assert not emptied.state.domains


def test_an_orphan_is_adopted_when_its_process_is_desired_again(emptied):
    current = emptied.apply().version
    assert [(it.orphan, it.version, it.ready) for it in emptied.all()] == [(False, current, True)]


def test_an_orphan_is_not_adopted_by_another_users_process(emptied):
    emptied.ask(desires.apply, ApplyLrpRequest(desired_lrp=as_message(web(instances=1))), caller=Caller(MEMBER, "eve"))
    emptied.converge()
    assert {(it.user, it.orphan) for it in emptied.all()} == {("admin", True), ("eve", False)}
    emptied.ask(desires.remove, LrpRequest(process_guid="web"))
    emptied.converge()
    assert emptied.story() == ["0 a RUNNING"]


def test_others_cannot_speak_for_an_instance(stage):
    stage.apply()
    (instance,) = stage.run("a")
    id, other = placement_id(instance), Caller(NODE, "b")
    for decision, request, caller in [
        (reports.assignment, IdRequest(id=id), other),
        (reports.report, PlacementReport(id=id, node_id="a", incarnation=1, state="CRASHED"), other),
        (reports.report, PlacementReport(id=id, node_id="b", incarnation=1, state="CRASHED"), other),
        (instances.retire, RetireInstanceRequest(process_guid="web"), Caller(MEMBER, "eve")),
        (desires.apply, ApplyLrpRequest(desired_lrp=as_message(web())), Caller(MEMBER, "eve")),
        (desires.restart, LrpRequest(process_guid="web"), Caller(MEMBER, "eve")),
    ]:
        with pytest.raises(Forbidden):
            stage.ask(decision, request, caller=caller)
    stage.node("a", incarnation=2)
    with pytest.raises(Fenced):
        stage.ask(reports.report, PlacementReport(id=id, node_id="a", incarnation=1, state="RUNNING"))


@pytest.mark.parametrize("seed", range(30))
def test_whatever_happens_it_converges_once_things_are_calm(seed):
    chance, nodes = random.Random(seed), "abc"
    stage, options = Stage(*nodes), [{}, {"stop_first": True}, {"at_most_one": True}, {"update_batch": 2}][seed % 4]
    sites = stage.state.sites

    def agents_report(state):
        for it in stage.all():
            if it.node_id and sites[it.node_id].is_living and stage.now(it) and chance.random() < 0.7:
                stage.report(it, "UNCLAIMED" if it.stopping else state(), crash_count=1)

    def planner_grants():
        for it in stage.asking():
            node_id = it.node_id or chance.choice(nodes)
            if stage.now(it) and stage.now(it).claim_id:
                stage.answer(it, node_id)

    def toggle(id):
        site = sites[id]
        stage.node(
            id, state=Node.DEAD if site.is_living else Node.ALIVE, incarnation=site.incarnation + (not site.is_living)
        )

    happenings = [
        lambda: stage.apply(instances=chance.randrange(4), env=version(chance.randrange(3)), muster=options),
        lambda: stage.state.lrps and chance.random() < 0.3 and remove(stage),
        lambda: toggle(chance.choice(nodes)),
        lambda: stage.node(chance.choice(nodes), draining=chance.random() < 0.3),
        lambda: stage.wait(chance.choice([100, SETTLE_MS, MINUTE_MS])),
        *[lambda: agents_report(lambda: chance.choice(["RUNNING", "RUNNING", "CLAIMED", "CRASHED"]))] * 2,
        *[planner_grants] * 2,
    ]
    for _ in range(120):
        chance.choice(happenings)()
        placed = [it.index for it in stage.all() if it.node_id]
        assert "at_most_one" not in options or len(placed) == len(set(placed))
        # Nothing was left off the agenda.
        changes = len(stage.changes)
        stage.state.slots_to_tend.add_all(("web", index) for index in range(4))
        stage.converge()
        assert len(stage.changes) == changes
        assert all(placement_id(it) in stage.state.placements for it in stage.all() if it.node_id)
    current = stage.apply(instances=3, env=version(0), muster=options).version
    for id in nodes:
        stage.node(id, draining=False)
        if not sites[id].is_living:
            toggle(id)
    for _ in range(40):
        planner_grants()
        agents_report(lambda: "RUNNING")
        stage.wait(MINUTE_MS)
    assert [(it.index, it.version, it.ready, it.presence) for it in stage.all()] == [
        (index, current, True, Instance.ORDINARY) for index in range(3)
    ]
    assert len(stage.state.claims) == 3
