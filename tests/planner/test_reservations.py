"""Submitting and changing reservations: places, moves, repeats and refusals."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from muster.errors import AlreadyExists, Forbidden, Invalid, MusterError, NoCapacity
from muster.proto.claims_pb2 import Claim
from muster_planner.decisions import search
from tests.planner.absurd import absurd_requests
from tests.planner.support import DAY, HOUR, MINUTE, SECOND, T0, Planning, places, stage


def test_s1_a_daily_booking_keeps_its_local_time_and_its_gpus_when_the_clocks_change():
    berlin = ZoneInfo("Europe/Berlin")
    first = int(datetime(2027, 3, 26, 18, tzinfo=berlin).timestamp() * 1000)
    desk = Planning(now_ms=first - HOUR)
    desk.node("n", gpus=8)
    repeat = {"every_days": 1, "time_zone": "Europe/Berlin", "count": 4}
    starts = [a.start_ms for a in desk.book("a", stage(2 * HOUR, gpu=6), at=first - T0, repeat=repeat).allocations]
    assert [datetime.fromtimestamp(start / 1000, berlin).hour for start in starts] == [18] * 4
    assert [start - first for start in starts] == [0, DAY, 2 * DAY - HOUR, 3 * DAY - HOUR]
    desk.wait(2 * DAY - HOUR)
    desk.request(*"12345678", user="bob", gpu=1, borrow=True)
    assert len(desk.granted()) == 8
    desk.wait(HOUR)
    assert [claim.state for claim in desk.state.claims.values()].count(Claim.REVOKED) == 6


@pytest.mark.parametrize(
    ("verb", "fields"),
    [("delete", {}), ("extend", {"by_ms": -MINUTE}), ("update", {"stages": [stage(gpu=1)], "slack_ms": 0})],
)
def test_s3_a_member_cannot_touch_anothers_booking(desk, verb, fields):
    desk.node("n", gpus=1)
    booked = desk.book("a", stage(gpu=1))
    with pytest.raises(Forbidden):
        desk.call(f"reservations.{verb}", "bob", id="a", **fields)
    assert desk.booking("a") == booked


def test_s7_gpus_that_are_booked_by_id_are_no_one_elses(desk):
    desk.node("n", gpus=4)
    assert places(desk.book("a", stage(gpu=2, device_ids=["0", "2"]), at=HOUR)) == [(1, 2, "n", "02")]
    with pytest.raises(NoCapacity, match=r"ada's booking 'a' on n \(GPU 0, 2\)") as refusal:
        desk.book("b", stage(gpu=1, device_ids=["2"]), at=HOUR, by="bob")
    assert "earliest start that would fit is 2027-01-04T02:00:00Z" in refusal.value.fix
    assert places(desk.book("c", stage(gpu=2), at=HOUR, by="bob")) == [(1, 2, "n", "13")]


def test_four_free_gpus_on_four_nodes_are_not_four_on_one(desk):
    for id in "abcd":
        desk.node(id, gpus=1)
    with pytest.raises(NoCapacity, match="could ever give"):
        desk.book("one", stage(gpu=4))
    assert [node for _, _, node, _ in places(desk.book("four", stage(count=4, gpu=1)))] == [*"abcd"]


@pytest.mark.parametrize(
    ("conditions", "lack"),
    [
        ({"labels": {"rack": "2"}}, "has the label rack=2"),
        ({"node_ids": ["new"]}, "is called 'new'"),
        ({"device_models": ["h100"]}, "model 'h100'; there are 'NVIDIA A100-SXM4'"),
        ({"device_memory_mb": 80_000}, "the largest has 40,000"),
        ({"device_ids": ["1"]}, "has a GPU with the id '1'"),
    ],
)
def test_a_condition_chooses_the_node_or_is_named_in_the_refusal(desk, conditions, lack):
    desk.node("old", gpus=1)
    with pytest.raises(NoCapacity, match=lack):
        desk.book("a", stage(gpu=1, **conditions))
    desk.node("new", gpus=2, model="NVIDIA H100", memory_mb=80_000, labels={"rack": "2"})
    assert desk.book("a", stage(gpu=1, **conditions)).allocations[0].node_id == "new"


def test_times_are_rounded_to_the_step_and_a_past_arrival_means_now(desk):
    desk.call("plans.create", name="pool", step_ms=MINUTE, capacity={"cpu": 1})
    desk.wait(90 * SECOND)
    fields = {"plan": "pool", "stages": [stage(61 * SECOND, cpu=1)], "earliest": True}
    record = desk.call("reservations.submit", arrival_ms=1, deadline_ms=T0 + HOUR - 1, **fields).reservation
    assert (record.arrival_ms - T0, record.deadline_ms - T0) == (MINUTE, HOUR)
    assert [(a.start_ms - T0, a.end_ms - T0) for a in record.allocations] == [(MINUTE, 3 * MINUTE)]


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"deadline_ms": T0}, "has passed"),
        ({"deadline_ms": T0 + HOUR - SECOND}, "shorter than its stages"),
        ({"stages": [stage(cpu=1)] * 3, "interpreter": "ORDER"}, "shorter than its stages"),
        ({"stages": [stage(count=3, gang=2, cpu=1)]}, "not whole gangs"),
        ({"stages": [stage(cpu=0)]}, "asks for nothing"),
        ({"repeat": {"every_ms": HOUR, "count": 2}}, "shorter than its window"),
        ({"repeat": {"every_days": 1, "time_zone": "Mars/Olympus"}}, "not a time zone"),
    ],
)
def test_a_faulty_definition_is_invalid(desk, fields, problem):
    desk.node("n", cpu=8)
    with pytest.raises(Invalid, match=problem):
        desk.call("reservations.submit", **{"stages": [stage(cpu=1)], "deadline_ms": T0 + 2 * HOUR} | fields)


def test_submitting_again_changes_nothing_unless_the_definition_differs(desk):
    desk.node("n", gpus=2)
    booked = desk.book("a", stage(gpu=1), at=-HOUR)
    desk.wait(MINUTE)
    assert desk.book("a", stage(gpu=1), at=-HOUR) == booked
    with pytest.raises(AlreadyExists):
        desk.book("a", stage(gpu=2), at=-HOUR)
    assert desk.kinds("reservations") == ["added"]


def test_an_update_counts_its_old_place_as_free_and_a_refusal_leaves_it(desk):
    desk.node("n", gpus=2)
    desk.book("a", stage(gpu=2), at=HOUR)
    desk.book("b", stage(gpu=1), at=3 * HOUR)
    updated = desk.book("a", stage(2 * HOUR, gpu=2), at=HOUR, verb="update")
    with pytest.raises(NoCapacity):
        desk.book("a", stage(3 * HOUR, gpu=2), at=HOUR, verb="update")
    assert desk.booking("a") == updated
    assert places(updated) == [(1, 3, "n", "01")]


def test_a_booking_is_extended_in_place_up_to_the_next(desk):
    desk.node("n", gpus=1)
    desk.book("a", stage(gpu=1))
    desk.book("b", stage(gpu=1), at=2 * HOUR, by="bob")
    with pytest.raises(NoCapacity, match="bob's booking 'b'") as refusal:
        desk.call("reservations.extend", id="a", by_ms=2 * HOUR)
    assert refusal.value.fix == "Extend it by 1h at most."
    assert places(desk.call("reservations.extend", id="a", by_ms=HOUR).reservation) == [(0, 2, "n", "0")]


@pytest.fixture(params=["pool", "default"])
def plan(request, desk):
    """A plan of one GPU, of either kind."""
    desk.call("plans.create", name="pool", capacity={"gpu": 1})
    desk.node("n", gpus=1)
    return request.param


def test_a_flexible_booking_moves_inside_its_window_to_admit_another(desk, plan):
    desk.book("flexible", stage(gpu=1), at=HOUR, slack=HOUR, plan=plan, earliest=True)
    fields = {"id": "tight", "plan": plan, "stages": [stage(gpu=1)], "arrival_ms": T0 + HOUR, "slack_ms": 0}
    assert desk.call("reservations.submit", dry_run=True, **fields).moved_ids == ["flexible"]
    assert desk.kinds("reservations") == ["added"]
    assert desk.call("reservations.submit", **fields).moved_ids == ["flexible"]
    assert desk.kinds("reservations") == ["added", "moved", "added"]
    assert places(desk.booking("flexible"))[0][:2] == (2, 3)


@pytest.mark.parametrize(("pinned", "wait"), [(True, 0), (False, 55 * MINUTE)], ids=["pinned", "about to start"])
def test_some_bookings_do_not_move(desk, plan, pinned, wait):
    desk.book("first", stage(gpu=1), at=HOUR, slack=HOUR, plan=plan, earliest=True, pinned=pinned)
    desk.wait(wait)
    with pytest.raises(NoCapacity, match="'first'"):
        desk.book("tight", stage(gpu=1), at=HOUR, plan=plan)


def test_a_booking_with_no_slack_still_changes_its_node_to_admit_another(desk):
    for id in "ab":
        desk.node(id, gpus=2)
    assert places(desk.book("any", stage(gpu=1), at=HOUR)) == [(1, 2, "a", "0")]
    desk.book("whole", stage(gpu=2, node_ids=["a"]), at=HOUR)
    assert places(desk.booking("any")) == [(1, 2, "b", "0")]


@pytest.mark.parametrize("has_work", [False, True])
def test_a_move_takes_another_alternative_unless_work_waits_for_the_booking(desk, has_work):
    desk.node("a", gpus=2)
    desk.node("b", gpus=1)
    desk.book("either", stage(gpu=2), stage(gpu=1), at=HOUR, interpreter="ANY")
    if has_work:
        desk.request("job", booking="either", gpu=2)
        with pytest.raises(NoCapacity):
            desk.book("large", stage(gpu=2), at=HOUR)
    else:
        desk.book("large", stage(gpu=2), at=HOUR)
    assert desk.booking("either").allocations[0].stage == (0 if has_work else 1)


def test_a_repeat_takes_nothing_before_its_arrival_and_sees_bookings_far_ahead(desk, plan):
    desk.book("far", stage(gpu=1), at=300 * DAY, plan=plan)
    with pytest.raises(NoCapacity, match=r"occurrence at 2027-10-31T00:00:00Z.*'far'"):
        desk.book("daily", stage(gpu=1), at=DAY, plan=plan, repeat={"every_days": 1})
    daily = desk.book("daily", stage(gpu=1), at=DAY, slack=HOUR, plan=plan, repeat={"every_days": 1})
    assert len(daily.allocations) == 730
    desk.book("today", stage(gpu=1), plan=plan)


def test_a_repeat_keeps_to_its_weekdays(desk, plan):
    record = desk.book("a", stage(gpu=1), plan=plan, repeat={"weekdays": [2, 5], "until_ms": T0 + 11 * DAY})
    assert [(a.start_ms - T0) / DAY for a in record.allocations] == [1, 4, 8]


def test_free_slots_are_the_earliest_and_book_nothing(desk, plan):
    desk.book("a", stage(gpu=1), at=90 * MINUTE, plan=plan)
    slots = desk.call("reservations.free", "bob", plan=plan, stages=[stage(gpu=1)]).slots
    assert [(slot.start_ms - T0) / HOUR for slot in slots] == [0, 2.5, 3.5]
    assert desk.kinds("reservations") == ["added"]


@pytest.mark.parametrize("name", ["a million large gangs", "64 huge stages, daily", "more work than the window holds"])
def test_an_absurd_request_is_refused_without_any_search(desk, monkeypatch, name):
    desk.node("n", cpu=64)
    monkeypatch.delattr(search, "place")
    request, code = absurd_requests(T0)[name]
    with pytest.raises(MusterError) as refusal:
        desk.call("reservations.submit", **request)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    "stages",
    [
        pytest.param([stage(cpu=1, licence=1)], id="one resource of two is short"),
        pytest.param([stage(gpu=1, licence=1)], id="beside a GPU"),
        pytest.param([stage(cpu=1), stage(licence=1)], id="in a later stage"),
    ],
)
def test_a_refusal_names_only_those_that_hold_what_is_short(desk, stages):
    desk.node("n", gpus=2, cpu=8, licence=1)
    desk.book("bystander", stage(2 * HOUR, cpu=4))
    desk.book("holder", stage(licence=1))
    with pytest.raises(NoCapacity, match="in the way is ada's booking 'holder'"):
        desk.book("late", *stages)
