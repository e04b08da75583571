"""Intruders, idle bookings, and booked against used time, as the job store decides them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import Forbidden
from muster.kit.retention import DAY_MS
from muster.proto.claims_pb2 import Claim
from muster.proto.plans_pb2 import Plan
from muster.proto.reservations_pb2 import Reservation
from muster.proto.users_pb2 import User
from muster_jobs.decisions import booking_uses
from tests.commands.desk import HOUR_MS, CommandStore
from tests.records.store import BOB, NODE_A, NODE_B


class Lab(CommandStore):
    """Ada's booking `b` has GPUs 0 and 1 of node `a`."""

    seen = ()

    def book(self, *spans, devices=("0", "1")):
        allocations = [
            {
                "start_ms": self.now_ms + start,
                "end_ms": self.now_ms + end,
                "count": 1,
                "node_id": "a",
                "devices": devices,
            }
            for start, end in spans or [(0, 3 * DAY_MS)]
        ]
        stages = [{"resources": {"gpu": len(devices)} if devices else {"cpu": 4}}]
        self.booking_is(
            "b", Reservation(id="b", plan="p", user="ada", state="BOOKED", stages=stages, allocations=allocations)
        )

    def see(self, *accounts, caller=NODE_A, fault="", **fields):
        """The agent finds these accounts on GPU 0."""
        self.seen = accounts
        gpus = [{"id": "0", "processes": [{"pid": 9, "account": one} for one in accounts], "fault": fault}, {"id": "1"}]
        self.call("node_uses.report", caller=caller, id="a", incarnation=1, gpus=gpus, **fields)

    def pass_minutes(self, minutes, **fields):
        for _ in range(minutes):
            self.see(*self.seen, **fields)
            self.wait(60_000)

    def hours(self, resource="gpu", **fields):
        sums = self.call("daily_uses.sum", **fields).sums
        columns = "booked_hours", "used_hours", "unbooked_hours"
        return {
            one.user or one.team: [round(getattr(one, name).get(resource, 0), 6) for name in columns] for one in sums
        }

    @property
    def use(self):
        return self.state.uses.of_bookings["b"]


@pytest.fixture
def lab():
    lab = Lab()
    lab.put(lab.state.uses.plans, Plan(name="p", idle_warn_ms=600_000, idle_release_ms=1_800_000))
    return lab


def test_a_process_is_in_the_way_exactly_while_its_gpu_is_anothers(lab):
    lab.book((60_000, 120_000))
    lab.see("bob", "ada", "stranger")
    found = []
    for _ in range(3):
        lab.wait(1000)
        lab.wait(1000)
        found.append([process.in_way_of for process in lab.state.uses.of_nodes["a"].gpus[0].processes])
        lab.wait(60_000)
    assert found == [["", "", ""], ["ada", "", "ada"], ["", "", ""]]
    assert lab.kinds("node_uses").count("intruded") == 1


def test_a_node_reports_only_its_own_use_which_goes_when_it_ends(lab):
    with pytest.raises(Forbidden):
        lab.see("bob", caller=NODE_B)
    lab.see("bob")
    lab.end_node("a")
    lab.wait()
    assert not lab.state.uses.of_nodes


def test_an_idle_booking_is_warned_of_once_and_then_released_unless_it_is_used(lab):
    lab.book()
    lab.pass_minutes(30)
    assert (lab.kinds("booking_uses").count("idle"), booking_uses.due_for_release(lab.state, lab.now_ms)) == (1, [])
    lab.pass_minutes(1)
    assert booking_uses.due_for_release(lab.state, lab.now_ms) == ["b"]
    lab.claim_is("x", Claim(id="x", booking="b"))
    assert booking_uses.due_for_release(lab.state, lab.now_ms) == []


@pytest.mark.parametrize(
    ("accounts", "fields", "devices", "is_idle"),
    [
        pytest.param(["ada"], {}, ["0"], False, id="its owner works over ssh"),
        pytest.param(["bob"], {}, ["0"], True, id="another does"),
        pytest.param([], {"fault": "GPU is lost"}, ["0"], False, id="the driver cannot tell"),
        pytest.param([], {"busy_accounts": ["ada"]}, [], False, id="its owner computes on its cpus"),
        pytest.param([], {"busy_accounts": ["ada"]}, ["0"], True, id="but not on its gpus"),
    ],
)
def test_a_booking_is_idle(lab, accounts, fields, devices, is_idle):
    lab.book(devices=devices)
    lab.seen = accounts
    lab.pass_minutes(15, **fields)
    assert bool(lab.use.warned_ms) == is_idle


def test_a_booking_is_not_released_on_a_node_that_is_not_heard_or_with_more_to_come(lab):
    lab.book((0, HOUR_MS), (DAY_MS, DAY_MS + HOUR_MS))
    lab.pass_minutes(40)
    assert (bool(lab.use.warned_ms), lab.use.release_ms) == (True, 0)
    lab.wait(300_000)
    assert lab.use.idle_since_ms == 0


def test_a_borrower_yields_to_an_owner_who_works_over_ssh(lab):
    lab.book()
    lab.submit(caller=BOB, evictable=True)
    lab.report(lab.grant(devices=["0"], borrowing=True))
    lab.see("ada")
    lab.wait()
    assert (lab.runs()[0].stop_cause, lab.job().reason) == ("evicted", "ada is using the booking that it borrowed")


def test_a_team_keeps_the_hours_of_a_member_who_has_moved_on_and_days_are_told_apart(lab):
    lab.wait(DAY_MS - lab.now_ms % DAY_MS - HOUR_MS)
    midnight_ms = lab.now_ms + HOUR_MS
    lab.put(lab.state.users, User(id="ada", unix_account="ada", team="vision"))
    lab.book()
    lab.see("ada")
    lab.wait()
    lab.pass_minutes(180)
    lab.put(lab.state.users, User(id="ada", unix_account="ada", team="speech"))
    lab.pass_minutes(30)
    assert lab.hours(by="TEAM") == {"vision": [6, 3, 0], "speech": [1, 0.5, 0]}
    assert lab.hours(by="TEAM", end_ms=midnight_ms) == {"vision": [2, 1, 0]}


@given(st.lists(st.tuples(st.sampled_from(["book", "inside", "outside", "restart", "wait"]), st.integers(1, 200_000))))
def test_hours_add_up_whenever_things_come_and_go(steps):
    lab, held, expected = Lab(), dict.fromkeys(["book", "inside", "outside"], 0), [0, 0, 0]
    for step, ms in steps:
        if step == "book":
            lab.booking_is("b", None) if held[step] else lab.book((0, 999 * DAY_MS))
        elif step in held:
            fields = {"user": "ada", "node_id": "a", "resources": {"gpu": 2}, "booking": "b" * (step == "inside")}
            lab.claim_is(step, None if held[step] else Claim(id=step, start_ms=lab.now_ms, **fields))
        elif step == "restart":
            lab.restart()
        if step in held:
            held[step] = 2 - held[step]
        lab.wait(ms)
        expected = [hours + gpus * ms / HOUR_MS for hours, gpus in zip(expected, held.values(), strict=True)]
    assert lab.hours().get("ada", [0, 0, 0]) == pytest.approx(expected, abs=1e-5)
