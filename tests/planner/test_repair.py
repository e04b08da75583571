"""Maintenance and lost capacity: bookings move first, few are cut, and those return."""

from muster.proto.reservations_pb2 import Reservation
from tests.planner.support import HOUR, T0, places, stage


def displaced(desk):
    return sorted(r.id for r in desk.state.reservations.values() if r.state == Reservation.DISPLACED)


def test_a_lost_nodes_booking_moves_at_the_same_time_and_one_under_way_keeps_its_past(desk):
    for id in "ab":
        desk.node(id, gpus=1)
    desk.book("now", stage(2 * HOUR, gpu=1))
    desk.book("later", stage(gpu=1), at=5 * HOUR, pinned=True)
    desk.wait(HOUR)
    desk.lose("a")
    assert places(desk.booking("now")) == [(0, 1, "a", "0"), (1, 2, "b", "0")]
    assert places(desk.booking("later")) == [(5, 6, "b", "0")]


def test_a_booking_with_nowhere_to_go_is_flagged_and_returns_with_its_node(desk):
    desk.node("n", gpus=1)
    before = places(desk.book("a", stage(gpu=1), at=HOUR))
    desk.lose("n")
    desk.restart()
    assert (displaced(desk), places(desk.booking("a"))) == (["a"], [])
    desk.node("n", gpus=1)
    assert places(desk.booking("a")) == before
    assert desk.kinds("reservations") == ["added", "displaced", "restored"]


def test_a_smaller_pool_moves_what_it_can_and_cuts_one_where_one_is_enough(desk):
    desk.call("plans.create", name="pool", capacity={"cpu": 12})
    desk.book("flexible", stage(cpu=2), at=HOUR, slack=HOUR, plan="pool", earliest=True)
    for id, cpu in ("large", 6), ("x", 1), ("y", 1), ("z", 1):
        desk.wait(1)
        desk.book(id, stage(cpu=cpu), at=HOUR, plan="pool")
    reply = desk.call("plans.update", name="pool", capacity={"cpu": 5})
    assert (reply.moved_ids, reply.displaced_ids, displaced(desk)) == (["flexible"], ["large"], ["large"])
    desk.call("plans.update", name="pool", capacity={"cpu": 9})
    assert displaced(desk) == []


def test_a_dry_run_of_maintenance_lists_who_would_move_and_who_would_lose_out(desk):
    desk.node("n", gpus=2)
    desk.book("flexible", stage(gpu=1), at=HOUR, slack=2 * HOUR)
    desk.book("tight", stage(gpu=1), at=HOUR)
    fields = {"id": "m", "node_ids": ["n"], "start_ms": T0 + HOUR, "duration_ms": HOUR}
    for dry_run in True, False:
        assert desk.kinds("reservations") == ["added", "added"]
        reply = desk.call("reservations.maintain", dry_run=dry_run, **fields)
        assert (reply.moved_ids, reply.displaced_ids) == (["flexible"], ["tight"])
    assert places(desk.booking("flexible"))[0][:2] == (2, 3)
    desk.call("reservations.delete", id="m")
    assert displaced(desk) == []


def test_a_node_with_a_thousand_bookings_is_mended_in_slices(desk):
    desk.node("a", gpus=1)
    for n in range(1000):
        desk.book(f"r{n}", stage(gpu=1), at=(n + 1) * HOUR)
    desk.node("b", gpus=1)
    desk.lose("a")
    assert {a.node_id for record in desk.state.reservations.values() for a in record.allocations} == {"b"}
    assert displaced(desk) == []


def test_maintenance_in_a_plan_with_a_coarse_step_lasts_until_its_end(desk):
    desk.call("plans.create", name="hourly", step_ms=HOUR, selector={"rack": "a"})
    desk.node("n", gpus=1, labels={"rack": "a"})
    closed = desk.call("reservations.maintain", node_ids=["n"], start_ms=T0 + 7 * HOUR // 4, duration_ms=HOUR // 2)
    assert places(closed.reservation) == [(1, 3, "n", "")]
