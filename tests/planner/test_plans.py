"""Plans, and the cases of YARN's TestInMemoryPlan: allocations that are put in directly, in units per tick."""

import pytest

from muster.errors import AlreadyExists, Conflict, Invalid, NoCapacity, NotFound
from tests.planner.support import HOUR, T0, Planning, places, stage

PLAN = "test-reservation"


def units(count):
    return {"memory_mb": 1024 * count, "cpu": count, "disks": count}


SETTINGS = {
    "name": PLAN,
    "step_ms": 1,
    "capacity": units(100),
    "minimum_allocation": units(1),
    "maximum_allocation": {"memory_mb": 65_536, "cpu": 20, "disks": 20},
    "move_on_expiry": True,
    "keep_ms": 1,
}


@pytest.fixture
def ticks():
    desk = Planning(now_ms=0)
    desk.call("plans.create", **SETTINGS)
    return desk


def add(desk, id, first, loads, **fields):
    allocations = [{"start_ms": t, "end_ms": t + 1, "resources": units(load)} for t, load in enumerate(loads, first)]
    desk.call("reservations.add", id=id, plan=PLAN, user="yarn", allocations=allocations, **fields)


def is_found(desk, id):
    try:
        return desk.call("reservations.get", settles=False, id=id).reservation.id == id
    except NotFound:
        return False


def assert_load(desk, first, loads):
    for user in "", "yarn":
        found = [desk.call("plans.usage", name=PLAN, at_ms=first + n, user=user).resources for n in range(len(loads))]
        assert found == [units(load) for load in loads]


def assert_sole(desk, id, last_end):
    reply = desk.call("plans.get", name=PLAN)
    assert (is_found(desk, id), len(desk.state.reservations), reply.last_end_ms) == (True, 1, last_end)
    assert {name: getattr(reply.plan, name) for name in SETTINGS} == SETTINGS


def test_add(ticks):
    assert not is_found(ticks, "a")
    add(ticks, "a", 100, [10] * 6)
    assert_sole(ticks, "a", 106)
    assert_load(ticks, 99, [0, *[10] * 6, 0])


def test_add_empty(ticks):
    add(ticks, "a", 100, [])
    assert is_found(ticks, "a")


def test_add_twice(ticks):
    add(ticks, "a", 100, [10] * 6)
    with pytest.raises(AlreadyExists) as refusal:
        add(ticks, "a", 100, [10] * 6)
    assert refusal.value.message.endswith("already exists")
    assert_sole(ticks, "a", 106)


def test_update(ticks):
    add(ticks, "a", 100, [10] * 6)
    add(ticks, "a", 110, [0, 6, 12, 13, 9, 5], replace=True)
    assert_sole(ticks, "a", 116)
    assert_load(ticks, 100, [0] * 10 + [0, 6, 12, 13, 9, 5])


def test_delete(ticks):
    add(ticks, "a", 100, [10, 11, 12, 13, 14, 15])
    assert_sole(ticks, "a", 106)
    assert_load(ticks, 100, [10, 11, 12, 13, 14, 15])
    ticks.call("reservations.delete", id="a")
    assert not is_found(ticks, "a")
    assert_load(ticks, 100, [0] * 6)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda desk: add(desk, "a", 100, [10], replace=True), id="replace"),
        pytest.param(lambda desk: desk.book("a", stage(cpu=1), verb="update"), id="update"),
        pytest.param(lambda desk: desk.call("reservations.delete", id="a"), id="delete"),
    ],
)
def test_update_or_delete_unknown(ticks, change):
    with pytest.raises(NotFound) as refusal:
        change(ticks)
    assert refusal.value.message.endswith("does not exist in the plan")
    assert not is_found(ticks, "a")


def test_archive(ticks):
    add(ticks, "a", 100, [10] * 6)
    add(ticks, "b", 100, [0, 6, 12, 8, 4])
    assert is_found(ticks, "b")
    assert_load(ticks, 100, [10, 16, 22, 18, 14])
    ticks.advance(106)
    assert ticks.call("plans.archive", name=PLAN, at_ms=106).ids == ["b"]
    assert (is_found(ticks, "a"), is_found(ticks, "b")) == (True, False)
    assert_load(ticks, 100, [10] * 6)
    ticks.advance(1)
    ticks.call("plans.archive", name=PLAN, at_ms=107, settles=False)
    assert not is_found(ticks, "a")
    assert_load(ticks, 100, [0] * 6)


def test_what_is_added_must_fit(ticks):
    add(ticks, "a", 100, [60])
    with pytest.raises(NoCapacity, match="yarn's booking 'a'"):
        add(ticks, "b", 99, [41, 41])
    add(ticks, "b", 99, [100, 40])


def test_ended_reservations_are_archived_unasked(desk):
    desk.call("plans.create", name="pool", capacity={"cpu": 1}, keep_ms=HOUR)
    desk.book("a", stage(cpu=1), plan="pool")
    desk.wait(HOUR)
    desk.wait(HOUR - 1)
    assert desk.kinds("reservations") == ["added", "ended"]
    desk.wait(1)
    assert desk.kinds("reservations") == ["added", "ended", "removed"]


def test_use_is_told_for_each_user_to_a_thousandth(desk):
    desk.call("plans.create", name="pool", capacity={"licence": 0.3})
    for id, user in ("a", "ada"), ("b", "ada"), ("c", "bob"):
        desk.book(id, stage(licence=0.1), plan="pool", by=user)
    used = [desk.call("plans.usage", name="pool", user=user).resources["licence"] for user in ("", "ada", "cy")]
    assert used == [0.3, 0.2, 0]
    with pytest.raises(NoCapacity):
        desk.book("d", stage(licence=0.001), plan="pool")


def test_a_node_belongs_to_the_oldest_plan_that_selects_it_and_default_has_the_rest(desk):
    desk.node("fast", gpus=1, labels={"tier": "fast", "room": "1"})
    desk.node("slow", gpus=1)
    desk.call("plans.create", name="tier", selector={"tier": "fast"})
    desk.call("plans.create", name="room", selector={"room": "1"})
    assert [desk.call("plans.get", name=name).node_count for name in ("tier", "room", "default")] == [1, 0, 1]
    assert places(desk.book("a", stage(gpu=1), plan="tier")) == [(0, 1, "fast", "0")]
    with pytest.raises(Conflict, match="still has reservations"):
        desk.call("plans.delete", name="tier")
    desk.call("reservations.delete", id="a")
    desk.call("plans.delete", name="tier")
    assert desk.call("plans.get", name="room").resources == {"gpu": 1}


def test_the_maximum_allocation_limits_containers_and_the_minimum_nothing(desk):
    limits = {"minimum_allocation": {"cpu": 2}, "maximum_allocation": {"cpu": 4}}
    desk.call("plans.create", name="pool", capacity={"cpu": 20}, **limits)
    desk.book("gang", stage(count=3, cpu=4), plan="pool")
    desk.book("small", stage(cpu=1), plan="pool")
    assert desk.call("plans.usage", name="pool", at_ms=T0).resources == {"cpu": 13}
    with pytest.raises(Invalid, match="maximum allocation of 4"):
        desk.book("large", stage(cpu=5), plan="pool")
