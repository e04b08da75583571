"""The calendar, used with a mouse and a keyboard."""

import re
from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest
from playwright.sync_api import expect

from muster.demo import lab as demo
from tests.dashboard.site import DAY, HOSTILE, HOUR, finish, tomorrow
from tests.support import browser

pytestmark = pytest.mark.browser


class Day:
    """The calendar's view of one day, whose rows are the GPUs of n1 and then of n2."""

    def __init__(self, page, days_ahead=1):
        self.page, self.dialog, self.bars = page, page.get_by_role("dialog"), page.locator(".bar")
        page.get_by_role("button", name="Day", exact=True).click()
        page.get_by_label("First day shown").fill(f"{datetime.now(UTC) + timedelta(days=days_ahead):%F}")

    def drag(self, start, end):
        """Each end is an hour and a row."""
        box = self.page.locator(".field").bounding_box()
        row_px = self.page.locator(".devices span").first.bounding_box()["height"]
        for (hour, row), button in (start, self.page.mouse.down), (end, self.page.mouse.up):
            self.page.mouse.move(box["x"] + box["width"] * hour / 24, box["y"] + row_px * (row + 0.5), steps=3)
            button()

    def press(self, name):
        self.dialog.get_by_role("button", name=name).click()

    def confirm(self, name):
        expect(self.dialog).to_contain_text("It fits")
        self.press(name)
        expect(self.dialog).to_be_hidden()


def test_a_drag_books_those_gpus_for_that_time(site, page_of):
    day = Day(page_of("ada"))
    day.drag((9, 1), (12.5, 2))
    day.dialog.get_by_label("Name").fill("ablation")
    assert site.held() == []
    day.confirm("Book")
    assert site.held() == [("ada", "n1", "12", tomorrow(9), tomorrow(12.5))]
    expect(day.bars).to_have_text(["ada ablation"])


def test_a_drag_across_nodes_is_one_booking(site, page_of):
    day = Day(page_of("ada"))
    day.drag((12, 5), (9, 3))
    day.confirm("Book")
    assert site.held() == [("ada", *place, tomorrow(9), tomorrow(12)) for place in (("n1", "3"), ("n2", "01"))]
    assert len(list(site.cluster.reservations.all())) == 1


def test_a_conflict_names_what_is_in_the_way_and_offers_the_next_slot(site, page_of):
    site.book("bob", tomorrow(10), 4)
    day = Day(page_of("ada"))
    day.drag((8, 0), (11, 1))
    expect(day.dialog.get_by_role("alert")).to_contain_text(re.compile(r"bob's booking .* 10:00 to 14:00"))
    day.press("Take the next free slot")
    day.confirm("Book")
    assert site.held()[0] == ("ada", "n1", "01", tomorrow(14), tomorrow(17))


def test_a_slot_that_is_taken_while_the_form_is_open_is_refused(site, page_of):
    day = Day(page_of("ada"))
    day.drag((8, 0), (11, 1))
    expect(day.dialog).to_contain_text("It fits")
    site.book("bob", tomorrow(10), 4)
    day.press("Book")
    expect(day.dialog.get_by_role("alert")).to_contain_text("bob's booking")
    assert [owner for owner, *_ in site.held()] == ["bob"]


def test_its_owner_moves_extends_and_cancels_a_booking(site, page_of):
    site.book("ada", tomorrow(4), 3, name="mine")
    day = Day(page_of("ada"))
    expect(day.bars).to_have_count(1)
    day.drag((5, 0), (11, 6))
    day.confirm("Save")
    assert site.held() == [("ada", "n2", "23", tomorrow(10), tomorrow(13))]
    expect(day.bars).to_have_accessible_name(re.compile("ada: mine n2"))

    day.drag((12.92, 6), (15, 6))
    day.confirm("Save")
    day.bars.click()
    day.press("Extend by 1h")
    expect(day.dialog).to_contain_text("(6h)")
    assert site.held() == [("ada", "n2", "23", tomorrow(10), tomorrow(16))]

    day.press("Cancel booking…")
    expect(day.dialog).to_contain_text("Cancel this booking?")
    day.press("Cancel booking")
    expect(day.bars).to_have_count(0)
    assert site.held() == []


def test_a_booking_that_is_under_way_keeps_its_place_when_its_end_changes(site, page_of):
    [before] = site.book("ada", 0, 2).allocations
    page = page_of("ada")
    page.locator(".bar").click()
    page.get_by_role("button", name="Change times").click()
    expect(page.get_by_label("From")).to_be_disabled()
    page.get_by_label("Until").fill(f"{datetime.fromtimestamp(tomorrow(12) / 1000, UTC):%FT%H:%M}")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert site.held() == [("ada", "n1", "01", before.start_ms, tomorrow(12))]


@pytest.mark.parametrize("user", ["bob", "vic"])
def test_others_can_only_look_at_a_booking(site, page_of, user):
    site.book("ada", tomorrow(4), 3)
    day = Day(page_of(user))
    day.bars.click()
    expect(day.dialog).to_contain_text("n1, GPUs 0")
    expect(day.dialog.get_by_role("button")).to_have_accessible_name("Close")


def test_a_keyboard_is_enough_to_book_and_to_cancel(site, page_of):
    day = Day(page_of("ada"))
    day.page.get_by_role("button", name="New booking").focus()
    arrows = "ArrowDown ArrowDown ArrowRight ArrowRight Shift+ArrowDown Shift+ArrowRight"
    for key in f"Tab {arrows} Enter".split():
        day.page.keyboard.press(key)
    expect(day.dialog).to_contain_text("It fits")
    day.page.keyboard.press("Enter")
    expect(day.bars).to_have_count(1)
    assert site.held() == [("ada", "n1", "12", tomorrow(2), tomorrow(4))]

    expect(day.page.get_by_role("application")).to_be_focused()
    for key in "Tab", "Enter":
        day.page.keyboard.press(key)
    for name in "Cancel booking…", "Cancel booking":
        day.dialog.get_by_role("button", name=name, exact=True).press("Enter")
    expect(day.bars).to_have_count(0)


def test_the_form_books_from_now_and_whatever_the_viewer_s_clock_says(site, page_of):
    page = page_of("ada")
    page.clock.set_system_time(datetime.now(UTC) - timedelta(days=40))
    page.reload()
    page.get_by_role("button", name="New booking").click()
    page.get_by_label("GPUs").fill("4")
    page.get_by_role("button", name="Book", exact=True).click()
    expect(page.locator(".bar")).to_have_count(1)
    [booking] = site.cluster.reservations.all()
    assert list(booking.allocations[0].devices) == list("0123")
    assert abs(booking.arrival_ms - booking.accepted_ms) < HOUR


def test_work_without_a_booking_is_drawn_since_it_takes_room(site, page_of):
    site.add_node("n3", runs_work=True)
    wanted = {"resources": {"gpu": 4}, "duration_ms": 9 * HOUR}
    site.cluster.claims.request(claims=[{"id": user, "user": user, **wanted} for user in ("ada", "bob")])
    bars = page_of("vic").locator(".bar")
    expect(bars).to_have_text(["ada running", "bob waiting"])
    site.cluster.claims.release(ids=["bob", "ada"])
    expect(bars).to_have_count(0)


def test_a_pool_is_booked_by_amount_and_overlaps_get_lanes(site, page_of):
    site.cluster.plans.create(name="licences", capacity={"matlab": 5})
    day = Day(page_of("ada"))
    day.page.get_by_role("searchbox").fill("licences")
    for lane in 0, 1:
        day.drag((9, lane), (12, lane))
        day.dialog.get_by_label("matlab").fill("2")
        day.confirm("Book")
        expect(day.bars).to_have_text(["ada 2 matlab"] * (lane + 1))
    assert len({bar.bounding_box()["y"] for bar in day.bars.all()}) == 2
    day.page.reload()
    expect(day.page.get_by_role("application")).to_be_visible()
    expect(Day(day.page).bars).to_have_text(["ada 2 matlab"] * 2)
    site.clear()
    site.cluster.plans.delete(name="licences")


def test_times_are_in_the_viewer_s_zone(site, page_of):
    site.book("ada", tomorrow(4), 3)
    expect(page_of("ada", timezone_id="Asia/Kathmandu").locator(".bar")).to_have_accessible_name(
        re.compile("09:45 . 12:45")
    )


def test_a_day_on_which_the_clocks_change_has_its_true_hours(site, page_of):
    page = page_of("ada", timezone_id="Europe/Berlin", viewport={"width": 1600, "height": 600})
    page.get_by_role("button", name="Day", exact=True).click()
    for date, hours in ("2027-03-28", ["00", "01", "03", "04"]), ("2027-10-31", ["00", "01", "02", "02"]):
        page.get_by_label("First day shown").fill(date)
        expect(page.locator(".axis time:nth-of-type(-n+4)")).to_have_text([f"{hour}:00" for hour in hours])


def test_changes_arrive_by_watch_and_an_idle_page_asks_nothing(site, page_of):
    page, asked = page_of("ada"), []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: asked.append(frame)))
    page.reload()
    expect(page.get_by_role("application")).to_be_visible()
    booking = site.book("bob", tomorrow(4), 9, name="news")
    expect(page.locator(".bar")).to_have_text(["bob news"])
    site.cluster.reservations.delete(id=booking.id)
    expect(page.locator(".bar")).to_have_count(0)
    page.wait_for_timeout(1500)
    assert sum("reservations.outline" in frame for frame in asked) == 1
    assert sum("reservations.watch" in frame for frame in asked) <= 4


@pytest.mark.parametrize("part", ["dashboard", "planner", "nats"])
def test_the_page_says_when_it_is_cut_off_and_then_catches_up(site, page_of, part):
    site.book("ada", tomorrow(1), 9, name="before")
    page = page_of("ada")
    expect(page.locator(".bar")).to_have_count(1)
    site.lab.kill(part)
    try:
        # The watch of a killed planner fails only when its time is up, and a new request at once.
        if part == "planner":
            page.get_by_label("First day shown").fill("2020-01-01")
        if part == "dashboard":
            site.book("bob", tomorrow(12), 9, name="meanwhile")
        expect(page.get_by_role("alert")).to_contain_text("may be out of date")
    finally:
        site.lab.start(part)
    page.get_by_role("button", name="Now").click()
    if part != "dashboard":
        site.book("bob", tomorrow(12), 9, name="meanwhile")
    expect(page.locator(".bar")).to_have_text(["ada before", "bob meanwhile"])
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_hostile_name_stays_text(site, page_of):
    node = site.add_node(HOSTILE, model=HOSTILE, labels={HOSTILE: HOSTILE})
    site.book("ada", 0, 30, node=node.id, id=HOSTILE, name=HOSTILE)
    page = page_of("ada")
    page.locator(".bar").click()
    expect(page.get_by_role("dialog").get_by_role("heading")).to_contain_text('onerror="window.hacked=1"><b>&amp;')
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Nodes").click()
    page.locator("a.gpu").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("<img src=x")
    assert page.locator("main img").count() == 0
    assert page.evaluate("window.hacked") is None


class TestS9:
    def test_owners_and_gaps_are_legible_with_40_gpus_and_200_bookings(self, lab, visit, tmp_path):
        async def furnish():
            async with lab.connect() as cluster:
                await demo.furnish(cluster, tmp_path)
                return [booking async for booking in cluster.reservations.all(maintenance=False)]

        url = browser.start_dashboard(lab.start("nodes", "planner"))
        assert len(finish(furnish())) == 200
        page = visit(browser.sign_in_link(url, lab.admin))
        expect(page.locator(".devices span")).to_have_count(40)
        expect(page.locator(".devices span").last).to_be_in_viewport(ratio=1)
        bars = page.locator(".bar.booking").evaluate_all("""bars => bars.map((bar) => ({
            ...bar.getBoundingClientRect().toJSON(),
            owner: bar.title.split(":")[0],
            colour: getComputedStyle(bar).backgroundColor,
            font: parseFloat(getComputedStyle(bar).fontSize),
            isNamed: bar.querySelector("b")?.scrollWidth <= bar.clientWidth,
        }))""")
        assert len(bars) > 80
        assert min(bar["font"] for bar in bars) >= 11
        assert sum(bar["isNamed"] for bar in bars) > 0.8 * len(bars)
        colours = {(bar["owner"], bar["colour"]) for bar in bars}
        assert len(colours) == len({colour for _, colour in colours}) == len(demo.MEMBERS)
        for a, b in combinations(bars, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert across < 0.5 or min(a["bottom"], b["bottom"]) <= max(a["top"], b["top"])
        page.get_by_role("button", name="Month").click()
        expect(page.locator(".bar.booking")).to_have_count(200)

    def test_a_window_that_has_passed_is_refused_everywhere(self, site, page_of):
        day = Day(page_of("ada"), days_ahead=-1)
        day.drag((9, 0), (12, 0))
        day.press("Book")
        expect(day.dialog.get_by_role("alert")).to_contain_text("12:00 has passed")

        refused = site.lab.run("book", "--gpus", 1, "--from", "3h ago", "--for", "1h", context=site.contexts["ada"])
        assert (refused.returncode, "has passed" in refused.stderr) == (1, True)

        async def ask_plainly():
            window = {"arrival_ms": tomorrow(9) - 2 * DAY, "deadline_ms": tomorrow(12) - 2 * DAY}
            async with site.lab.raw(site.contexts["ada"]) as raw:
                stages = [{"resources": {"gpu": 1}, "duration_ms": HOUR}]
                return (await raw.call("reservations.submit", window | {"stages": stages}))["error"]

        error = finish(ask_plainly())
        assert (error["code"], "has passed" in error["message"]) == ("invalid", True)
        assert site.held() == []
