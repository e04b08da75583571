"""Claims: the queue and its promises, gangs, borrowers, endless claims, and claims inside bookings."""

import pytest

from muster.errors import NoCapacity, OverQuota
from muster.proto.claims_pb2 import Claim
from tests.planner.support import DAY, HOUR, MINUTE, SECOND, T0, stage


def names(prefix, count):
    return [f"{prefix}{n:03}" for n in range(count)]


def test_s1_borrowers_are_warned_and_leave_six_gpus_by_the_start_of_a_booking(desk):
    desk.node("n", gpus=8)
    desk.book("evening", stage(2 * HOUR, gpu=6), at=18 * HOUR)
    desk.wait(17 * HOUR)
    desk.request(*names("b", 8), user="bob", gpu=1, borrow=True)
    ends = [(desk.claim(id).end_ms - T0, desk.claim(id).end_cause) for id in desk.granted()]
    assert sorted(ends) == [(18 * HOUR, "evicted")] * 6 + [(17 * HOUR + DAY, "time_limit")] * 2
    desk.wait(HOUR)
    assert sorted(desk.claim(id).devices[0] for id in desk.granted()) == ["6", "7"]


def test_s2_only_evictable_work_starts_across_maintenance(desk):
    desk.node("n", gpus=4)
    desk.call("reservations.maintain", node_ids=["n"], start_ms=T0 + 2 * HOUR, duration_ms=HOUR)
    desk.request("short", gpu=1, duration_ms=HOUR)
    desk.request("long", gpu=1, duration_ms=3 * HOUR, user="bob")
    desk.request("evictable", gpu=1, duration_ms=3 * HOUR, borrow=True)
    assert desk.granted() == ["evictable", "short"]
    assert desk.claim("long").start_ms == T0 + 3 * HOUR
    assert (desk.claim("evictable").end_ms, desk.claim("evictable").end_cause) == (T0 + 2 * HOUR, "evicted")


def test_s8_a_large_job_keeps_its_start_while_small_ones_keep_coming(desk):
    desk.node("n", gpus=4)
    for n in range(4):
        desk.request(f"first{n}", user="bob", gpu=1, duration_ms=(n + 1) * HOUR)
    desk.request("large", gpu=4, duration_ms=HOUR)
    for n in range(8):
        assert (desk.claim("large").state, desk.claim("large").start_ms) == (Claim.WAITING, T0 + 4 * HOUR)
        desk.request(f"small{n}", user="bob", gpu=1, duration_ms=HOUR)
        desk.wait(30 * MINUTE)
        desk.release(*(claim.id for claim in desk.state.claims.values() if claim.state == Claim.REVOKED))
    assert desk.granted() == ["large"]
    assert "small0" not in desk.state.claims


@pytest.mark.parametrize("after", [3 * HOUR, 12 * HOUR], ids=["a trial ends early", "a trial uses all its time"])
@pytest.mark.parametrize("gpus", [1, 8])
def test_s23_a_short_job_takes_the_next_free_gpu_from_a_sweep(desk, gpus, after):
    desk.node("n", gpus=gpus)
    desk.request(*names("trial", 200), gpu=1, duration_ms=12 * HOUR)
    desk.wait(MINUTE)
    desk.request("short", user="bob", gpu=1, duration_ms=10 * MINUTE)
    desk.wait(after - MINUTE)
    desk.release("trial000")
    assert "short" in desk.granted()
    trials = len(desk.granted()) - 1
    desk.release("short")
    assert len(desk.granted()) == trials + 1


def test_a_promise_moves_earlier_and_no_booking_takes_it(desk):
    desk.node("n", gpus=2)
    desk.request("a", user="bob", gpu=1, duration_ms=HOUR)
    desk.request("b", user="bob", gpu=1, duration_ms=5 * HOUR)
    desk.request("both", gpu=2, duration_ms=HOUR)
    with pytest.raises(NoCapacity, match="claim 'both'"):
        desk.book("r", stage(gpu=1), at=5 * HOUR)
    desk.release("b")
    assert desk.claim("both").start_ms == T0 + HOUR


def test_a_job_without_a_limit_gets_the_plans(desk):
    desk.node("n", cpu=1)
    desk.request("a", cpu=1)
    desk.wait(DAY - 1)
    assert desk.granted() == ["a"]
    desk.wait(1)
    assert (desk.claim("a").state, desk.claim("a").cause) == (Claim.REVOKED, "time_limit")


def test_a_place_is_not_granted_again_until_its_work_has_gone(desk):
    desk.node("n", gpus=1)
    desk.request("borrower", user="bob", gpu=1, borrow=True)
    desk.request("job", gpu=1, duration_ms=HOUR)
    assert (desk.granted(), desk.claim("borrower").cause) == ([], "evicted")
    desk.wait(MINUTE)
    desk.release("borrower")
    assert (desk.granted(), desk.claim("job").end_ms) == (["job"], T0 + MINUTE + HOUR)


@pytest.mark.parametrize("terms", [{"duration_ms": HOUR}, {"borrow": True}, {"endless": True}], ids=str)
def test_a_gang_starts_on_different_nodes_together_or_not_at_all(desk, terms):
    desk.node("m", gpus=2)
    desk.node("n", gpus=2)
    desk.request("other", user="bob", gpu=2, duration_ms=HOUR)
    desk.request("r0", "r1", gpu=1, gang="g", gang_size=2, **terms)
    assert desk.granted() == ["other"]
    assert desk.claim("r0").start_ms == desk.claim("r1").start_ms == (T0 + HOUR if "duration_ms" in terms else 0)
    desk.release("other")
    assert sorted(desk.claim(id).node_id for id in desk.granted()) == ["m", "n"]
    assert "fewer than 3 nodes" in desk.request("x", gpu=1, gang="h", gang_size=3)[0].error.message


def test_a_gang_that_lacks_a_member_waits_and_keeps_no_place(desk):
    desk.node("m", gpus=1)
    desk.node("n", gpus=1)
    desk.request("other", user="bob", gpu=1, duration_ms=HOUR)
    desk.request("r0", "r1", gpu=1, gang="g", gang_size=2)
    desk.release("r1")
    desk.wait(SECOND)
    assert not desk.claim("r0").HasField("promise")
    desk.release("other")
    assert desk.granted() == []


def test_a_gang_takes_all_of_a_booking_on_each_node(desk):
    desk.node("m", gpus=2)
    desk.node("n", gpus=2)
    desk.book("b", stage(count=2, gpu=2), at=HOUR)
    desk.request("r0", "r1", booking="b", gang="g", gang_size=2)
    assert desk.claim("r1").start_ms == T0 + HOUR
    desk.wait(HOUR)
    assert [(desk.claim(id).node_id, desk.claim(id).devices) for id in desk.granted()] == [
        ("m", ["0", "1"]),
        ("n", ["0", "1"]),
    ]
    assert desk.request("x", booking="b", gang="h", gang_size=3)[0].error.code == "no_capacity"


def test_work_beyond_a_bookings_size_queues_in_it_and_follows_its_end(desk):
    desk.node("n", gpus=4)
    desk.book("b", stage(gpu=2))
    desk.request("t0", "t1", "t2", "t3", booking="b", gpu=1)
    assert (desk.granted(), desk.claim("t2").reason) == (["t0", "t1"], "its booking is full")
    desk.release("t0")
    assert desk.claim("t2").devices == ["0"]
    desk.call("reservations.extend", id="b", by_ms=HOUR)
    assert desk.claim("t1").end_ms == T0 + 2 * HOUR
    desk.call("reservations.delete", id="b")
    assert {claim.cause for claim in desk.state.claims.values()} == {"cancelled"}


def test_a_booking_takes_its_gpus_back_from_a_borrower_and_waits_quietly(desk):
    desk.node("n", gpus=1)
    desk.book("b", stage(gpu=1))
    desk.request("borrower", user="bob", gpu=1, borrow=True)
    desk.request("own", booking="b", duration_ms=10 * MINUTE)
    assert (desk.granted(), desk.claim("borrower").cause) == ([], "evicted")
    changes = len(desk.changes)
    desk.wait(MINUTE)
    desk.restart()
    assert len(desk.changes) == changes
    desk.release("borrower")
    assert (desk.granted(), desk.claim("own").end_ms) == (["own"], T0 + 11 * MINUTE)


def test_only_its_owner_runs_in_a_booking(desk):
    desk.node("n", gpus=1)
    desk.book("b", stage(gpu=1))
    assert desk.request("x", booking="b", user="bob")[0].error.code == "forbidden"


def test_work_that_overruns_becomes_a_borrower_where_the_plan_says_so(desk):
    desk.node("n", gpus=1)
    desk.call("plans.update", name="default", move_on_expiry=True)
    desk.book("b", stage(gpu=1))
    desk.book("next", stage(gpu=1), at=3 * HOUR, by="bob")
    desk.request("job", booking="b")
    desk.wait(HOUR)
    claim = desk.claim("job")
    assert (claim.state, claim.borrowing, claim.end_ms, claim.end_cause) == (
        Claim.GRANTED,
        True,
        T0 + 3 * HOUR,
        "evicted",
    )


def test_an_endless_claim_yields_to_bookings_but_not_to_jobs(desk):
    desk.node("n", gpus=1)
    desk.request("instance", gpu=1, endless=True)
    desk.request("job", user="bob", gpu=1, duration_ms=HOUR)
    assert (desk.granted(), desk.claim("instance").end_ms) == (["instance"], 0)
    desk.release("job")
    desk.book("b", stage(gpu=1), at=HOUR)
    assert desk.claim("instance").end_ms == T0 + HOUR
    desk.call("reservations.delete", id="b")
    assert desk.claim("instance").end_ms == 0


def test_a_protected_claim_counts_against_quota_and_yields_to_maintenance_alone(desk):
    desk.node("n", gpus=2)
    desk.call("quotas.set", user="ada", limits={"peak": {"gpu": 1}})
    desk.request("db", gpu=1, endless=True, protected=True)
    with pytest.raises(NoCapacity):
        desk.book("b", stage(gpu=2), at=DAY, by="bob")
    with pytest.raises(OverQuota):
        desk.book("b", stage(gpu=1), at=DAY)
    reply = desk.call("reservations.maintain", id="m", node_ids=["n"], start_ms=T0 + HOUR, duration_ms=HOUR)
    assert (reply.evicted_claim_ids, desk.claim("db").end_ms) == (["db"], T0 + HOUR)
    desk.call("reservations.delete", id="m")
    assert desk.claim("db").end_ms == 0


def test_instances_spread_and_keep_to_their_conditions(desk):
    for id in "abc":
        desk.node(id, gpus=4, cpu=8)
    desk.request(*names("web", 4), cpu=1, endless=True, spread="web")
    desk.request(*names("more", 2), cpu=1, endless=True, spread="web")
    assert sorted(desk.claim(id).node_id for id in desk.granted()) == [*"aabbcc"]
    (result,) = desk.request("x", gpu=1, endless=True, avoid_node_ids=["a"], device_ids=["2"])
    assert (result.claim.node_id, result.claim.devices) == ("b", ["2"])


def test_a_drained_node_keeps_its_claims_and_a_lost_one_does_not(desk):
    desk.node("n", cpu=2)
    desk.request("a", cpu=1, endless=True)
    desk.node("n", cpu=2, draining=True)
    desk.request("b", cpu=1, endless=True)
    assert desk.granted() == ["a"]
    desk.lose("n")
    assert desk.claim("a").cause == "node_lost"
    desk.node("n", cpu=2)
    assert desk.granted() == ["b"]


def test_a_gpu_brings_its_share_and_cpu_work_leaves_some_for_free_gpus(desk):
    desk.node("n", gpus=4, cpu=16)
    assert desk.request("train", gpu=1, gpu_share=True)[0].claim.resources == {"gpu": 1, "cpu": 4}
    desk.request(*names("c", 12), cpu=1, gpu_share=True, duration_ms=HOUR)
    assert len(desk.granted()) == 1 + 9
    assert desk.claim("c009").start_ms >= T0 + HOUR
    assert desk.request("late", user="bob", gpu=1, gpu_share=True, duration_ms=HOUR)[0].claim.resources["cpu"] == 3


def test_a_claim_is_extended_up_to_the_next_booking(desk):
    desk.node("n", gpus=1)
    desk.request("job", gpu=1, duration_ms=HOUR)
    desk.book("b", stage(gpu=1), at=3 * HOUR, by="bob")
    with pytest.raises(NoCapacity, match=r"bob's booking 'b'.*by 2h at most"):
        desk.call("claims.extend", ids=["job"], duration_ms=4 * HOUR)
    desk.call("claims.extend", ids=["job"], duration_ms=3 * HOUR)
    assert (desk.claim("job").end_ms, desk.claim("job").end_cause) == (T0 + 3 * HOUR, "time_limit")


def test_a_claim_is_extended_up_to_the_end_of_its_booking(desk):
    desk.node("n", gpus=1)
    desk.book("b", stage(2 * HOUR, gpu=1))
    desk.request("job", booking="b", duration_ms=HOUR)
    with pytest.raises(NoCapacity, match="booking 'b' ends"):
        desk.call("claims.extend", ids=["job"], duration_ms=3 * HOUR)
    desk.call("claims.extend", ids=["job"], duration_ms=2 * HOUR)
    assert (desk.claim("job").end_ms, desk.claim("job").end_cause) == (T0 + 2 * HOUR, "time_limit")


def outage(desk, meanwhile=lambda: None):
    """Lose the node for ten minutes, and resume the claim `run` in its next incarnation."""
    desk.lose("n")
    desk.wait(10 * MINUTE)
    assert desk.claim("run").cause == "node_lost"
    desk.node("n", gpus=2)
    meanwhile()
    (result,) = desk.call("claims.resume", resumptions=[{"id": "run", "incarnation": 2}]).results
    claim = desk.claim("run")
    assert (result.error.code, claim.state, claim.incarnation) == ("", Claim.GRANTED, 2)
    return claim


def test_s24_work_that_outlives_its_nodes_loss_gets_its_place_back_and_is_charged_once(desk):
    desk.node("n", gpus=2)
    desk.call("quotas.set", user="ada", limits={"hours": {"gpu": 146}, "period_ms": 7 * DAY})
    desk.request("run", gpu=2, duration_ms=3 * DAY)
    desk.wait(DAY)
    claim = outage(desk, lambda: desk.request("next", user="bob", gpu=1, duration_ms=HOUR))
    assert (claim.end_ms, claim.end_cause, claim.borrowing) == (T0 + 3 * DAY, "time_limit", False)
    desk.wait(SECOND)
    assert desk.claim("next").start_ms == T0 + 3 * DAY
    desk.book("the last two hours", stage(gpu=2), at=4 * DAY)


def test_resumed_work_ends_where_a_booking_was_made_meanwhile(desk):
    desk.node("n", gpus=2)
    desk.request("run", gpu=2, duration_ms=DAY)
    claim = outage(desk, lambda: desk.book("b", stage(gpu=1), at=5 * HOUR, by="bob"))
    assert (claim.end_ms, claim.end_cause) == (T0 + 5 * HOUR, "evicted")


@pytest.mark.parametrize("has_moved", [False, True])
def test_resumed_work_goes_on_in_its_booking_or_borrows_if_that_has_moved(desk, has_moved):
    desk.node("n", gpus=2)
    desk.book("b", stage(DAY, gpu=1))
    desk.request("run", booking="b")
    if has_moved:
        desk.node("other", gpus=1)
    claim = outage(desk)
    assert (claim.end_ms, claim.borrowing) == (T0 + DAY, has_moved)


def test_a_claim_that_no_node_suits_is_told_which_condition_is_unmet(desk):
    desk.node("n", gpus=1, memory_mb=80_000, cpu=4)
    assert desk.request("a", cpu=1, labels={"ssd": "true"})[0].error.message.endswith("has the label ssd=true")
    assert "has a GPU of the model 'h100'" in desk.request("b", gpu=1, device_models=["h100"])[0].error.message
