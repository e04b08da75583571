"""The pages beside the calendar, with work that really runs."""

import json
import re
import time

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from muster.bbs import authored
from muster.graph import Pipeline, step
from tests.commands.workshop import SMALL
from tests.dashboard.site import HOSTILE, finish, tomorrow

pytestmark = pytest.mark.browser

PAGES = "Calendar", "Nodes", "Queue", "Jobs", "Services", "Graphs", "Usage", "Inbox"


@pytest.fixture
def site(site):
    if "agent" not in site.lab.processes:
        site.lab.start("agent", options=["--local"])
    return site


def submit(site, script, **fields):
    return site.cluster.jobs.submit(command={"argv": ["sh", "-c", script]}, resources=SMALL, **fields).job


def row(page, text):
    return page.get_by_role("row").filter(has_text=text)


def test_nodes_show_booked_against_used(site, page_of):
    node = site.add_node("n3")
    site.cluster.users.update(id="ada", unix_account="ada")
    site.book("ada", 0, 2, node="n3", devices="012")
    gpus = page_of("bob", "Nodes").get_by_role("region", name="n3").locator(".gpu")
    expect(gpus).to_have_text(["0adabooked", "1adabooked", "2adabooked", "3free"])
    seen = [
        {"id": "0", "utilization": 93, "processes": [{"pid": 11, "account": "ada"}]},
        {"id": "1", "processes": [{"pid": 22, "account": "eve"}]},
    ]
    site.cluster.node_uses.report(id="n3", incarnation=node.incarnation, gpus=seen)
    expect(gpus).to_have_text(["0ada93% busy", "1adaeve's PID 22 is in the way", "2adaidle", "3free"])


def test_the_queue_says_why_and_until_when(site, page_of):
    stages = [{"resources": SMALL, "duration_ms": 60_000, "node_ids": ["local"]}]
    booking = site.cluster.reservations.submit(arrival_ms=tomorrow(9), slack_ms=0, stages=stages).reservation
    page = page_of("vic", "Queue", timezone_id="Asia/Tokyo")
    job = submit(site, "true", name="tomorrow's", booking=booking.id)
    expect(row(page, "tomorrow's")).to_contain_text(re.compile("18:00Its booking starts at .* 18:00"))
    site.cluster.jobs.finish(id=job.id)
    expect(row(page, "tomorrow's")).to_have_count(0)


def test_a_job_s_output_is_live_and_stays_text_and_private(site, page_of, tmp_path):
    script = f"""echo first; until [ -e {tmp_path}/go ]; do sleep .05; done
        printf '\\033[31m<img src=x>\\033[0m\\n10%%\\r100%%\\n'; echo oops >&2; sleep 100"""
    job = submit(site, script, name=HOSTILE)
    page = page_of("admin", "Jobs")
    page.get_by_role("link", name="onerror").click()
    output = page.get_by_role("group", name="Output")
    expect(output).to_have_text("first")
    (tmp_path / "go").touch()
    expect(output).to_have_text("first <img src=x> 100%")
    expect(page.get_by_role("group", name="Standard error")).to_have_text("oops")
    assert page.locator("main img").count() == 0

    others = page_of("bob")
    others.goto(f"{site.url}/#/jobs/{job.id}")
    expect(others.get_by_text("Only admin and admins can see")).to_be_visible()
    expect(others.get_by_role("main")).not_to_contain_text("first")

    page.get_by_role("button", name="Cancel job…").click()
    page.get_by_role("dialog").get_by_role("button", name="Cancel job").click()
    expect(others.get_by_role("main")).to_contain_text("Cancelled")


def test_of_a_long_output_the_end_is_shown(site, page_of):
    job = submit(site, "seq 300000")
    page = page_of("admin")
    page.goto(f"{site.url}/#/jobs/{job.id}")
    expect(page.get_by_role("group", name="Output")).to_contain_text("299999 300000")
    expect(page.get_by_text("Only the end")).to_be_visible()


def test_a_service_shows_its_instances_and_scales(site, page_of):
    short = {"name": "greeter", "command": ["sh", "-c", "echo I am $INSTANCE_INDEX; sleep 100"]}
    site.cluster.lrps.apply(desired_lrp=authored.understand(json.dumps(short)).document)
    page = page_of("admin", "Services")
    expect(row(page, "greeter")).to_contain_text("1 of 1")
    page.get_by_role("link", name="greeter").click()
    page.get_by_role("spinbutton", name="Instances").fill("2")
    page.get_by_role("button", name="Scale").click()
    page.get_by_role("button", name="Output of 1").click()
    expect(page.get_by_role("group", name="Output")).to_contain_text("I am 1")
    site.cluster.lrps.remove(process_guid="greeter")
    expect(page.get_by_text("There is no such service")).to_be_visible()


def test_a_graph_run_is_drawn_as_it_goes(site, page_of, tmp_path):
    def wait_and_fail(_):
        while not (tmp_path / "go").exists():
            time.sleep(0.05)
        raise ValueError("<b>bad</b> data")

    async def start():
        middle = step(wait_and_fail, name="middle", cpus=0.1)(step(lambda: 1, name="<i>first", cpus=0.2)())
        async with site.lab.connect() as cluster:
            await cluster.graphs.submit(Pipeline.of({"out": step(lambda _: 1, name="last", cpus=0.1)(middle)}))

    finish(start())
    page = page_of("admin", "Graphs")
    page.get_by_role("row").get_by_role("link").click()
    expect(page.locator(".step")).to_contain_text(["<i>firstFinished", "middleRunning", "last"])
    expect(page.locator(".drawing path")).to_have_count(2)
    (tmp_path / "go").touch()
    expect(page.locator(".step")).to_have_text(["<i>firstFinished", "middleFailed", "lastSkipped"])
    expect(page.get_by_role("region", name="Chosen step")).to_contain_text("ValueError: <b>bad</b> data")


def test_usage_counts_a_booking_that_lay_idle(site, page_of):
    site.add_user("idler")
    page = page_of("vic", "Usage")
    booking = site.book("idler", 0, 1)
    page.wait_for_timeout(1000)
    site.cluster.reservations.delete(id=booking.id)
    expect(row(page, "idler")).to_contain_text("0%")
    expect(page.locator(".column")).to_have_count(30)


def test_the_inbox_has_only_one_s_own_notices_until_they_are_read(site, page_of):
    page, others = page_of("admin", "Inbox"), page_of("vic", "Inbox")
    job = submit(site, "exit 3")
    expect(row(page, job.id).filter(has_text="Failed").get_by_role("strong")).to_be_visible()
    expect(page.get_by_role("navigation")).to_contain_text("unread")
    expect(others.get_by_text("No notices")).to_be_visible()
    page.get_by_role("button", name="Mark all as read").click()
    expect(row(page, job.id).get_by_role("strong")).to_have_count(0)
    page.get_by_role("link", name=job.id).first.click()
    expect(page.get_by_role("main")).to_contain_text("Exit code 3")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_passes_an_accessibility_audit(site, page_of, scheme):
    site.book("ada", 0, 20, name="now")
    site.book("admin", tomorrow(12), 9, node="n2", name="later")
    page, faults = page_of("admin", color_scheme=scheme), {}

    def audit(name):
        expect(page.get_by_text("Loading…")).to_have_count(0)
        for fault in Axe().run(page).response["violations"]:
            faults[name, fault["id"]] = fault["nodes"][0]["html"], fault["nodes"][0]["failureSummary"]

    for name in reversed(PAGES):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · Muster")
        audit(name)
    page.get_by_role("button", name="New booking").click()
    audit("form")
    assert not faults, str(faults)
