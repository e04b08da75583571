"""Quotas of users and teams: peak, average, hours and how far ahead."""

import pytest

from muster.errors import OverQuota
from tests.planner.support import DAY, HOUR, SECOND, places, stage


@pytest.fixture(autouse=True)
def _machines(desk):
    desk.node("n", gpus=8, cpu=100)


def test_s6_a_cap_on_what_is_far_ahead_leaves_today_free(desk):
    desk.call("quotas.set", limits={"ahead_ms": DAY, "peak_ahead": {"gpu": 2}})
    with pytest.raises(OverQuota, match="the quota of ada allows 2 gpu more than 1d ahead"):
        desk.book("next week", stage(gpu=4), at=7 * DAY)
    desk.book("two next week", stage(gpu=2), at=7 * DAY)
    desk.book("this afternoon", stage(gpu=4), at=14 * HOUR)


def test_a_peak_binds_each_user_and_splitting_gains_nothing(desk):
    desk.call("quotas.set", limits={"peak": {"cpu": 30}})
    with pytest.raises(OverQuota, match="a peak of 30 cpu"):
        desk.book("a", stage(count=31, cpu=1))
    desk.book("a", stage(count=30, cpu=1))
    desk.book("b", stage(count=30, cpu=1), by="bob")
    with pytest.raises(OverQuota) as refusal:
        desk.book("one more", stage(cpu=1))
    assert "2027-01-04T01:00:00Z" in refusal.value.fix


@pytest.mark.parametrize(
    ("cpu", "seconds", "is_accepted"), [(50, 20, True), (50, 21, False), (10, 400, True), (11, 400, False)]
)
def test_an_average_is_taken_over_a_sliding_period(desk, cpu, seconds, is_accepted):
    desk.call("quotas.set", limits={"average": {"cpu": 10}, "period_ms": 100 * SECOND})
    if is_accepted:
        desk.book("a", stage(seconds * SECOND, cpu=cpu))
        desk.book("a", stage(seconds * SECOND, cpu=cpu), verb="update")
    else:
        with pytest.raises(OverQuota, match="an average of 10 cpu"):
            desk.book("a", stage(seconds * SECOND, cpu=cpu))


def test_a_booking_is_placed_late_enough_to_pass_a_quota_of_hours(desk):
    desk.call("quotas.set", user="ada", limits={"hours": {"gpu": 8}, "period_ms": DAY})
    desk.book("a", stage(gpu=8))
    assert places(desk.book("b", stage(gpu=8), slack=2 * DAY))[0][:2] == (24, 25)


def test_hours_that_were_used_still_count_after_cancelling_and_a_restart(desk):
    desk.call("quotas.set", user="ada", limits={"hours": {"gpu": 8}, "period_ms": DAY})
    desk.book("a", stage(8 * HOUR, gpu=1))
    desk.wait(6 * HOUR)
    desk.call("reservations.delete", id="a")
    desk.restart()
    with pytest.raises(OverQuota):
        desk.book("b", stage(3 * HOUR, gpu=1))
    desk.book("b", stage(2 * HOUR, gpu=1))
    with pytest.raises(OverQuota):
        desk.call("reservations.extend", id="b", by_ms=SECOND)


def test_a_teams_quota_is_shared_by_its_members_bookings_and_jobs(desk):
    desk.team("vision", "ada", "bob")
    desk.call("quotas.set", team="vision", limits={"peak": {"gpu": 4}})
    desk.request("job", gpu=3, duration_ms=HOUR)
    with pytest.raises(OverQuota, match="team vision"):
        desk.book("b", stage(gpu=2), by="bob")
    desk.book("c", stage(gpu=2), by="cy")
    desk.call("quotas.delete", team="vision")
    desk.book("b", stage(gpu=2), by="bob")
