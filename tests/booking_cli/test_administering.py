"""`muster quota`, `maintenance` and `plan`, against a real planner."""

import re

import pytest

from tests.booking_cli.days import DAY, HOUR, at, place


def test_a_quota_keeps_the_limits_that_are_not_given(muster):
    muster("quota set vision --gpus 4 --gpu-hours 200/week")
    assert muster("quota set vision --gpus 6").splitlines() == [
        "Limited team vision in plan default to gpu=6 at a time, 200 gpu-hours in any 7d.",
        "Before: gpu=4 at a time, 200 gpu-hours in any 7d.",
    ]
    assert "one period" in muster.refusal("quota set vision --cpu-hours 10/day")
    limits = muster.json("quota set vision --gpu-hours 50/3d")["limits"]
    assert (limits["peak"], limits["hours"], limits["period_ms"]) == ({"gpu": 6}, {"gpu": 50}, 72 * HOUR)
    muster("quota set vision --cpus 8 --replace")
    assert re.fullmatch(r"team vision +default +cpu=8 at a time", muster("quota", user="bob").splitlines()[1])


def test_a_cap_on_booking_ahead_holds_until_it_is_removed(muster):
    line = f"book --gpus 4 --from {DAY} --for 1h --dry-run"
    muster("quota set --each-user --ahead 24h --gpus-ahead 2 --dry-run")
    muster(line, user="bob")
    muster("quota set --each-user --ahead 24h --gpus-ahead 2")
    muster("book --gpus 4 --from +2h --for 1h", user="bob")
    muster("quota remove --each-user --dry-run")
    assert "quota" in muster.refusal(line, user="bob")
    muster("quota remove --each-user")
    muster(line, user="bob")


def test_a_name_of_both_a_user_and_a_team_is_not_guessed(muster):
    muster("quota set --team bob --gpus 0")
    assert "'--user bob' or '--team bob'" in muster.refusal("quota set bob --gpus 1")


def test_maintenance_lists_what_moves_and_what_loses_out(muster):
    muster(f"book --gpus 4 --node n2 --from {DAY} 8:00 --for 2h --until 20:00 --earliest --id flexible", user="ada")
    muster(f"book --gpus 4 --node n2 --from {DAY} 10:00 --for 2h --id fixed", user="bob")
    before, line = muster.json("bookings"), f"maintenance add n2 --from '{DAY} 09:00' --for 4h --id m"

    _, moved, lost = muster(f"{line} --dry-run").split("\n\n")
    assert re.match(r"These would move.*\n.*\nflexible +ada ", moved)
    assert re.match(r"These would lose.*\n.*\nfixed +bob ", lost)
    assert muster.json("bookings") == before

    assert re.search(r"\nfixed +bob +DISPLACED ", muster(line))
    assert place(muster.json("booking show flexible"))[0] >= at("13:00")
    assert [each["id"] for each in muster.json("maintenance")] == ["m"]
    assert "not maintenance" in muster.refusal("maintenance cancel fixed")
    assert "is maintenance" in muster.refusal("booking move m --by 1h")
    assert muster("maintenance cancel m --dry-run").startswith("Would reopen n2 ")
    assert muster("maintenance cancel m").startswith("Reopened n2 ")
    assert muster.json("maintenance list") == []


def test_a_pool_from_its_creation_to_its_deletion(muster):
    assert "matlab=10" in muster("plan create licences --capacity matlab=10 --dry-run")
    muster("plan create licences --capacity matlab=10 --step 15m")
    booked = muster(f"book --plan licences --resource matlab=8 --from {DAY} 9:05 --for 50m --id b", user="ada")
    assert f"on pool licences from {DAY:%a %F} 09:00 to 10:00 CET" in booked
    assert muster(f"plan usage licences --at '{DAY} 9:30'").split()[-3:] == ["matlab", "8", "10"]
    assert muster.json(f"plan usage licences --at '{DAY} 9:30' --user bob")["resources"] == {"matlab": 0}
    assert re.search(r"would lose their place:\n.*\nb ", muster("plan update licences --capacity matlab=6 --dry-run"))
    assert muster.json("plan show licences")["resources"] == {"matlab": 10}
    assert muster.json("plan archive licences") == []
    assert "still has reservations" in muster.refusal("plan delete licences")
    muster("booking cancel b")
    muster("plan delete licences --dry-run")
    muster("plan delete licences")
    assert [plan["name"] for plan in muster.json("plan")] == ["default"]


def test_a_coarse_step_never_ends_a_booking_before_the_time_that_was_typed(muster):
    muster("plan create coarse --capacity matlab=10 --step 15m")
    for end in "--for 10m", "--until 9:20":
        assert "09:00 to 09:30" in muster(f"book --plan coarse --resource matlab=1 --from {DAY} 9:10 {end} --dry-run")
    muster(f"book --plan coarse --resource matlab=1 --from {DAY} 9:00 --for 15m --id b")
    assert "10:00 to 10:30" in muster(f"booking move b '{DAY} 10:10' --until 10:20")
    muster("booking cancel b")
    muster("plan delete coarse")
    assert "does not exist" in muster.refusal("bookings --plan coarse")


def test_a_plan_takes_the_nodes_with_its_labels_and_keeps_settings_that_are_not_given(muster):
    assert re.search(r"nodes: +1\n", muster("plan create teaching --label rack=n3 --default-limit 2h --move-on-expiry"))
    assert place(muster.json("book --plan teaching --gpus 1 --for 1h"))[2] == "n3"
    plan = muster.json("plan update teaching --freeze 0 --idle-release 4h")["plan"]
    assert plan["idle_release_ms"] == 4 * HOUR
    assert (plan["freeze_ms"], plan["default_limit_ms"], plan["move_on_expiry"]) == (0, 2 * HOUR, True)


@pytest.mark.parametrize(
    "line", ["quota set ada --gpus 99", "maintenance add n1 --for 1h", "plan create p --capacity a=1"]
)
def test_members_do_not_administer(muster, line):
    assert "admin" in muster.refusal(line, user="ada")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("quota set visoin --gpus 4", "no user or team called 'visoin'"),
        ("quota set vision", "no limit to set"),
        ("quota set vision --gpu-hours 200", "has no period"),
        ("quota set vision --gpus-ahead 2", "Give --ahead too"),
        ("quota remove bob", "user bob has no quota"),
        ("maintenance add n9 --for 1h", "'n9' does not exist"),
        ("maintenance add --for 1h", "no node to close"),
        ("plan create p", "Give --label or --capacity"),
        ("plan update default", "nothing to change"),
    ],
)
def test_a_mistake_gets_its_cause(muster, line, cause):
    assert cause in muster.refusal(line)
