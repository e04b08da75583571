"""`muster book`, `free`, `bookings` and `booking`, against a real planner."""

import os
import pty
import re
import subprocess
import time
from datetime import datetime, timedelta

import pytest

from tests.booking_cli.days import BERLIN, DAY, HOUR, NEXT_DAY, at, last_sunday, place
from tests.support.lab import MUSTER

SHOWN_DAY = f"{DAY:%a %F}"


def test_the_first_hour_works_as_typed(muster):
    muster("quota set vision --gpus 4 --gpu-hours 200/week")
    assert re.match(r"now .* CES?T +n[12] ", muster("free --gpus 4 --model a100 --for 6h", user="ada").split("\n")[1])

    booked = muster("book --gpus 4 --from +5m --for 10m", user="ada")
    node, devices, id = re.fullmatch(r"Booked gpu=4 on (\w+) \(GPUs (\S+)\) from .*\nid: (\w+)\n", booked).groups()
    assert re.search(rf"^{id} +ada +BOOKED .* 10m ", muster("bookings", user="bob"), re.MULTILINE)

    refusal = muster.refusal(f"book --node {node} --device {devices} --from +5m --for 10m", user="bob")
    assert f"ada's booking '{id}'" in refusal
    next_start = re.search(r"earliest start that would fit is (.*? CES?T)", refusal)[1]
    muster(f"book --node {node} --device {devices} --from '{next_start}' --for 10m --dry-run", user="bob")
    assert "quota of team vision" in muster.refusal("book --gpus 1 --from +5m --for 10m", user="ada")

    assert muster(f"booking extend {id} 5m", user="ada").endswith("(15m).\n")
    assert "belongs to ada" in muster.refusal(f"booking cancel {id}", user="bob")
    assert muster("maintenance add n2 --from 'fri 09:00' --for 4h --dry-run").startswith("Would close n2 from Fri ")


def test_a_script_gets_the_id_alone(muster):
    result = muster.lab.run("book", "--cpus", 1, "--from", "now", "--for", "10m", "-q")
    assert [booking["id"] + "\n" for booking in muster.json("bookings")] == [result.stdout]


def test_it_says_what_it_understood_and_what_it_booked(muster):
    outcome = muster.run(f"book --node n1 --device 0,2 --from {DAY} 9am --until 17:30 --id b")
    assert outcome.err.splitlines() == [
        f"muster: '{DAY} 9am' is {SHOWN_DAY} 09:00 CET",
        f"muster: '17:30' is {SHOWN_DAY} 17:30 CET",
    ]
    assert outcome.out == f"Booked gpu=2 on n1 (GPUs 0,2) from {SHOWN_DAY} 09:00 to 17:30 CET (8h30m).\nid: b\n"


def test_each_user_sees_one_booking_on_their_own_clock(muster):
    assert place(muster.json(f"book --gpus 1 --from {DAY} 13:30 --for 1h", zone="Asia/Kolkata"))[0] == at("09:00")
    assert f"{SHOWN_DAY} 03:00 EST" in muster("bookings", zone="America/New_York")
    assert f"{SHOWN_DAY} 08:00 UTC" in muster("bookings --time-zone UTC")


@pytest.mark.parametrize(("month", "hours"), [(3, 7), (10, 9)])
def test_a_night_on_which_the_clocks_change(muster, month, hours):
    eve = last_sunday(month) - timedelta(days=1)
    assert f"({hours}h)" in muster(f"book --gpus 1 --from {eve} 22:00 --until 6:00")
    assert "is ambiguous" in muster.refusal(f"book --gpus 1 --from {last_sunday(month)} 2:30 --for 1h")

    line = f"book --gpus 6 --from '{eve} 18:00 Europe/Berlin' --for 2h --repeat daily --times 3"
    starts_ms = [allocation["start_ms"] for allocation in muster.json(line, zone="Asia/Tokyo")["allocations"]]
    assert [datetime.fromtimestamp(ms / 1000, BERLIN).hour for ms in starts_ms] == [18, 18, 18]


def test_an_ambiguous_date_is_refused_with_its_readings_if_there_is_no_terminal(muster):
    refusal = muster.refusal(f"book --gpus 1 --from '3/4/{DAY.year} 9:00' --for 1h")
    assert re.findall(r"-(\d\d-\d\d) 09:00", refusal) == ["03-04", "04-03"]
    assert muster.json("bookings") == []


@pytest.mark.parametrize(("typed", "starts"), [("7\n2\n", ["21:00"]), ("\n", [])])
def test_a_person_at_a_terminal_is_asked(muster, typed, starts):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    env = os.environ | {"MUSTER_CONTEXT": str(muster.lab.layout.admin_context), "TZ": "Europe/Berlin"}
    words = ["book", "--gpus", "1", "--from", f"{DAY} 9", "--for", "1h"]
    result = subprocess.run([*MUSTER, *words], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, env=env)
    shown = b""
    while b"Which one?" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert f"2. {SHOWN_DAY} 21:00 CET" in shown.decode()
    assert result.returncode == (0 if starts else 1)
    assert [place(booking)[0] for booking in muster.json("bookings")] == [at(start) for start in starts]


def test_a_flexible_booking_says_so_and_makes_room(muster):
    line = f"book --gpus 4 --node n1 --from {DAY} 8:00 --for 2h"
    assert f"window: {SHOWN_DAY} 08:00 to 24:00 CET." in muster(f"{line} --until {DAY} --earliest --id flexible")
    assert "Making room for it moves flexible." in muster(line, user="bob")


def test_free_slots_come_after_what_is_booked(muster):
    muster(f"book --gpus 8 --from {DAY} 8:00 --until 12:00")
    line = f"free --gpus 8 --for 6h --from {DAY} 7:00"
    assert [slot["start_ms"] for slot in muster.json(f"{line} --limit 2")] == [at("12:00"), at("18:00")]
    assert "no free slot for gpu=8 for 6h" in muster.refusal(f"{line} --until 17:00")


def test_listings_are_by_start_and_filtered(muster):
    muster(f"book --gpus 1 --node n1 --from {NEXT_DAY} --for 1h --id a", user="ada")
    muster(f"book --gpus 1 --node n2 --from {DAY} --for 1h --id b", user="bob")
    wanted = {"": "ba", "--mine": "a", "--user bob": "b", "--node n1": "a", f"--until {DAY}": "b"}
    wanted |= {f"--from {DAY} 1:00": "a"}
    for options, ids in wanted.items():
        assert [booking["id"] for booking in muster.json(f"bookings {options}", user="ada")] == list(ids), options


@pytest.mark.parametrize(
    ("change", "start", "end", "node"),
    [
        ("extend b 30m", "09:00", "11:30", "n1"),
        ("extend b --until 12:00", "09:00", "12:00", "n1"),
        (f"move b '{DAY} 14:00'", "14:00", "16:00", "n1"),
        ("move b --by 1h", "10:00", "12:00", "n1"),
        ("move b --by -1h --for 30m", "08:00", "08:30", "n1"),
        ("move b --until 10:00", "09:00", "10:00", "n1"),
        ("move b --node n2", "09:00", "11:00", "n2"),
    ],
)
def test_changes(muster, change, start, end, node):
    before = muster.json(f"book --gpus 4 --node n1 --from {DAY} 9:00 --for 2h --id b --name paper", user="ada")
    assert muster(f"booking {change} --dry-run").startswith("Would ")
    assert muster.json("booking show b") == before
    muster(f"booking {change}")
    after = muster.json("booking show b")
    assert (place(after)[:3], after["user"], after["name"]) == ((at(start), at(end), node), "ada", "paper")


def test_a_refused_move_leaves_the_booking(muster):
    before = muster.json(f"book --gpus 8 --from {DAY} 9:00 --for 1h --id b")
    muster(f"book --gpus 8 --from {DAY} 10:00 --for 1h --id next", user="bob")
    for change in "move b --by 30m", "extend b 1m":
        assert "bob's booking 'next'" in muster.refusal(f"booking {change}")
    assert muster.json("booking show b") == before


def test_a_move_to_another_node_keeps_the_window(muster):
    muster(f"book --gpus 4 --node n1 --from {DAY} 8:00 --for 2h --until 20:00 --id b")
    muster(f"book --gpus 4 --node n2 --from {DAY} 8:00 --until 18:00")
    assert place(muster.json("booking move b --node n2"))[:3] == (at("18:00"), at("20:00"), "n2")


@pytest.mark.parametrize("hours", [1, 3])
def test_a_booking_under_way_keeps_its_devices_when_its_end_changes(muster, hours):
    muster("book --gpus 2 --node n1 --for 2h --id first")
    start_ms, _, node, devices = place(muster.json("book --gpus 2 --node n1 --for 2h --id b"))
    muster("booking cancel first")
    assert place(muster.json(f"booking move b --for {hours}h")) == (start_ms, start_ms + hours * HOUR, node, devices)


def test_a_booking_until_a_time_ends_then(muster):
    end = datetime.fromtimestamp((time.time() // 60 + 90) * 60, BERLIN)
    assert place(muster.json(f"book --gpus 1 --until {end.isoformat()}"))[1] == end.timestamp() * 1000


def test_stages_move_together(muster):
    stages = [{"resources": {"gpu": 8}, "duration_ms": HOUR}] * 2
    window = {"arrival_ms": at("09:00"), "deadline_ms": at("11:00")}
    muster.cluster.reservations.submit(id="b", stages=stages, **window)
    assert [each["start_ms"] for each in muster.json("booking move b --by 3h")["allocations"]] == [
        at("12:00"),
        at("13:00"),
    ]


def test_repeats_move_and_are_cancelled_together(muster):
    muster(f"book --gpus 1 --from {DAY} 9:00 --for 1h --repeat daily --repeat-until {NEXT_DAY} --id b")
    moved = muster.json("booking move b --by 2h")
    assert [each["start_ms"] for each in moved["allocations"]] == [at("11:00"), at("11:00", NEXT_DAY)]
    assert "daily (Europe/Berlin)" in muster("bookings")
    assert muster("booking cancel b --dry-run").startswith("Would cancel b: ")
    assert muster("booking cancel b").endswith("and its repeats.\n")
    assert muster("book --gpus 1 --for 1h --dry-run").startswith("Would book ")
    assert muster.json("bookings --all") == []


def test_users_text_stays_text(muster):
    odd = "[bold red]x[/]\x1b[2J\u202e\nid: y"
    spelled = r"[bold red]x[/]\x1b[2J\u202e\nid: y"
    shown = [
        muster(f"plan create '{odd}' --capacity '{odd}=1'"),
        muster("plan"),
        muster(f"plan usage '{odd}'"),
        muster(f"quota set ada --plan '{odd}' --resource '{odd}=1'"),
        muster("quota"),
        muster(f"free --plan '{odd}' --resource '{odd}=1'"),
        muster(f"book --plan '{odd}' --resource '{odd}=1' --for 1h --id '{odd}' --name '{odd}'"),
        muster.refusal(f"book --plan '{odd}' --resource '{odd}=1' --for 1h", user="bob"),
        muster.refusal(f"book --gpus 1 --for 1h --from '{odd}'"),
        muster("bookings"),
        muster(f"booking show '{odd}'"),
        muster(f"booking extend '{odd}' 1m"),
        muster(f"booking cancel '{odd}'"),
    ]
    for text in shown:
        assert spelled in text
        assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("book --for 1h", "Give --gpus, --cpus"),
        ("book --gpus 1", "Give --for"),
        pytest.param(f"book --gpus {10**400} --for 1h", "too large", id="a number that no float holds"),
        ("book --cpus nan --for 1h", "not an amount"),
        ("book --gpus 1 --for 1h --for 2h", "--for is given twice"),
        ("book --gpus 1 --for 900d", "limit of two years"),
        ("book --gpus 1 --for 1h --from +800d", "limit of two years from now. End it sooner."),
        ("book --gpus 1 --for 1h --from yesterday", "has passed"),
        ("book --gpus 1 --for 1s --repeat 1s", "--times or --repeat-until"),
        ("book --gpus 1 --for 1h --times 3", "Give --repeat too"),
        ("book --gpus 1 --for 1h --label rack", "not NAME=VALUE"),
        ("free --gpus 1 --for 3h --until +1h", "3h does not fit"),
        ("free --gpus 1 --limit 50", "Give 1 to 20"),
        ("booking extend b", "either a duration or --until"),
        ("booking move b", "nothing to change"),
        ("booking cancel b", "does not exist"),
    ],
)
def test_a_mistake_gets_its_cause_in_the_words_of_the_command_line(muster, line, cause):
    refusal = muster.refusal(line)
    assert cause in refusal
    assert "_ms" not in refusal


@pytest.mark.parametrize("line", ["book --gpus 1.5 --for 1h", "quota set ada --gpus 1.5", "free --gpus 1 --count 1.5"])
def test_a_fraction_is_refused_and_not_rounded(muster, line):
    outcome = muster.run(line)
    assert outcome.failed
    assert '"1.5" into int' in outcome.err
    assert (muster.json("bookings"), muster.json("quota")) == ([], [])
