"""The dashboard's server, without a browser."""

import json
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from os import environ

import pytest
import urllib3
from hypothesis import given
from hypothesis import strategies as st
from icalendar import Calendar
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from muster.cli import browser, ical
from muster.context import Context
from muster.errors import Busy, Forbidden, Invalid
from muster.proto.reservations_pb2 import Reservation
from muster_dashboard import gateway, passes
from tests.dashboard.site import HOSTILE, HOUR, tomorrow
from tests.support.lab import MUSTER, free_port, wait_until

ADA = Context("nats://127.0.0.1:1", "ada", "secret")


def session_of(url, ticket):
    return urllib3.request("POST", f"{url}/api/sessions", json={"ticket": ticket}).json()["session"]


class Page:
    def __init__(self, socket, session):
        self.socket = socket
        socket.send(json.dumps({"session": session}))
        self.greeting = self.receive()

    def receive(self):
        return json.loads(self.socket.recv(30))

    def send(self, name, request_id="", /, **request):
        self.socket.send(json.dumps({"id": 1, "name": name, "request": request, "request_id": request_id}))

    def call(self, *arguments, **request):
        self.send(*arguments, **request)
        return self.receive()["reply"]


@contextmanager
def page(url, session, **options):
    with connect(f"{url.replace('http', 'ws')}/api/socket", proxy=None, **options) as socket:
        yield Page(socket, session)


def page_of(site, user):
    return page(site.url, session_of(site.url, browser.ask_for_ticket(site.url, site.contexts[user])))


def events_in(text):
    return sorted(Calendar.from_ical(text).events, key=lambda event: event.start)


@contextmanager
def running(*words, env=None):
    """Yield a command that runs until Ctrl-C, with what it has printed up to the line that says so."""
    process = subprocess.Popen([*MUSTER, *words], env=environ | (env or {}), stdout=subprocess.PIPE, text=True)
    with process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield re.search(r"(http://\S+)/#ticket=(\S+)", printed).groups()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


class TestRights:
    def test_a_page_has_its_user_s_rights_and_no_more(self, site):
        booking = site.book("ada", tomorrow(4), 3)
        site.cluster.jobs.add(id="private", payload=b"secret")
        with page_of(site, "bob") as bob:
            assert bob.call("reservations.delete", id=booking.id)["error"]["code"] == "forbidden"
            assert bob.call("users.revoke", id="ada")["error"]["code"] == "forbidden"
            assert bob.call("jobs.get", id="private")["job"]["payload"] == ""
        with page_of(site, "ada") as ada:
            assert "error" not in ada.call("reservations.delete", id=booking.id)

    def test_a_write_that_is_sent_again_is_done_once(self, site):
        request = {"slack_ms": 0, "stages": [{"resources": {"gpu": 1}, "duration_ms": HOUR}]}
        with page_of(site, "ada") as ada:
            assert ada.call("reservations.submit", "r1", **request) == ada.call("reservations.submit", "r1", **request)
        assert len(site.held()) == 1

    @pytest.mark.parametrize("name", ["nodes.*", "nodes.list x 0\r\nPUB y", "$SYS.REQ.SERVER.PING", ""])
    def test_only_the_schema_s_calls_pass(self, site, name):
        with page_of(site, "admin") as admin:
            assert admin.call(name)["error"]["code"] == "not_found"

    def test_calls_beyond_the_limit_are_refused_at_once(self, site):
        with page_of(site, "ada") as ada:
            for _ in range(gateway.MOST_CALLS + 1):
                ada.send("quotas.watch", wait_ms=60_000)
            assert ada.receive()["reply"]["error"]["code"] == "busy"

    @pytest.mark.parametrize("session", ["", "made up", "é", 7])
    def test_without_a_session_nothing_is_served(self, site, session):
        with page(site.url, session) as stranger:
            assert list(stranger.greeting) == ["error"]

    def test_only_a_person_s_right_password_gets_a_ticket(self, site):
        for login in replace(site.contexts["ada"], password="guess"), Context.read(site.lab.layout.context("jobs")):
            with pytest.raises(Forbidden):
                browser.ask_for_ticket(site.url, login)

    @pytest.mark.parametrize(("body", "status"), [(b"", 400), (b"[]", 400), (b'{"user":1}', 400), (b" " * 5000, 413)])
    def test_a_faulty_sign_in_is_explained(self, site, body, status):
        response = urllib3.request("POST", f"{site.url}/api/tickets", body=body)
        assert (response.status, bool(response.json()["error"]["fix"])) == (status, True)

    @pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "https://example.org", "null"])
    def test_another_origin_is_refused(self, site, origin):
        assert urllib3.request("POST", f"{site.url}/api/tickets", json={}, headers={"Origin": origin}).status == 403
        with pytest.raises(InvalidStatus, match="403"), page(site.url, "", origin=origin):
            pass


class TestPasses:
    def test_a_pass_serves_one_purpose_of_one_dashboard(self):
        ours, theirs = passes.Passes(ADA, "ours"), passes.Passes(ADA, "theirs")
        assert passes.Passes(ADA, "ours").sessions.open(ours.sessions.make(ADA)) == ADA
        for sealed in ours.feeds.make(ADA), theirs.sessions.make(ADA):
            with pytest.raises(Forbidden):
                ours.sessions.open(sealed)

    def test_sessions_and_tickets_expire(self, monkeypatch):
        ours = passes.Passes(ADA, "ours")
        session, ticket = ours.sessions.make(ADA), ours.issue_ticket(ADA)
        now, uptime = time.time(), time.monotonic()
        monkeypatch.setattr(time, "time", lambda: now + passes.SESSION_S + 2)
        monkeypatch.setattr(time, "monotonic", lambda: uptime + passes.TICKET_S)
        for use, given_pass in (ours.sessions.open, session), (ours.redeem, ticket):
            with pytest.raises(Forbidden):
                use(given_pass)

    def test_one_user_s_unused_tickets_are_bounded(self):
        ours = passes.Passes(ADA, "ours")
        for _ in range(passes.MOST_TICKETS):
            ours.issue_ticket(ADA)
        with pytest.raises(Busy):
            ours.issue_ticket(ADA)
        assert ours.issue_ticket(replace(ADA, user="bob"))


class TestFeed:
    def test_it_has_a_user_s_bookings_and_maintenance_and_ends_with_their_login(self, site):
        site.add_user("reader")
        site.book("reader", tomorrow(4), 3, name="daily", repeat={"every_days": 1, "count": 2})
        site.book("bob", tomorrow(8), 1)
        site.cluster.reservations.maintain(node_ids=["n2"], start_ms=tomorrow(9), duration_ms=HOUR)
        with page_of(site, "reader") as reader:
            address = f"{site.url}/calendar.ics?user=reader&key={reader.greeting['feed']}"
        response = urllib3.request("GET", address)
        assert response.headers["Content-Type"] == "text/calendar; charset=utf-8"
        mine = "reader: gpu=2 (daily)", "n1 (GPUs 0,1)"
        found = [(it.start.timestamp() * 1000, it["summary"], it["location"]) for it in events_in(response.data)]
        assert found == [(tomorrow(4), *mine), (tomorrow(9), "Maintenance", "n2"), (tomorrow(28), *mine)]

        assert urllib3.request("GET", f"{site.url}/calendar.ics").status == 403
        site.cluster.users.revoke(id="reader")
        wait_until(lambda: urllib3.request("GET", address).status == 403, "the feed to end")

    def test_the_command_prints_it_and_an_event_keeps_its_id_when_it_changes(self, site):
        def events():
            return events_in(site.lab.run("calendar", "--ics", "--mine", context=site.contexts["ada"]).stdout)

        booking = site.book("ada", tomorrow(4), 3, name=HOSTILE)
        site.book("bob", tomorrow(8), 1)
        [before] = events()
        site.cluster.reservations.extend(id=booking.id, by_ms=HOUR)
        [after] = events()
        assert (after.uid, (after.end - before.end).seconds) == (before.uid, 3600)

    @given(st.text(min_size=1) | st.just(HOSTILE))
    def test_any_name_stays_text(self, name):
        parts = [{"start_ms": 1000, "end_ms": 2000, "node_id": name, "resources": {name: 1}}]
        booking = Reservation(id=name, name=name, user="ada", allocations=parts)
        written = ical.write(name, [booking], "", datetime.now(UTC)).decode()
        assert all(line.isprintable() and len(line.encode()) <= 75 for line in written.split("\r\n"))
        [event] = Calendar.from_ical(written).subcomponents
        assert sorted(event) == [
            "DESCRIPTION",
            "DTEND",
            "DTSTAMP",
            "DTSTART",
            "LOCATION",
            "STATUS",
            "SUMMARY",
            "TRANSP",
            "UID",
        ]
        assert re.fullmatch(r"Booking [\w%-]+", event["description"])
        assert name in event["summary"] or not name.isprintable() or "\\" in name


class TestCommands:
    def test_dashboard_signs_in_at_an_address_and_opens_the_browser(self, site, tmp_path):
        opened = tmp_path / "opened"
        env = {"BROWSER": f"sh -c 'echo $0 >{opened}' %s"}
        done = site.lab.run("dashboard", "--url", site.url, context=site.contexts["ada"], env=env)
        assert opened.read_text().strip() == done.stdout.split()[0]
        with page(site.url, session_of(site.url, done.stdout.split()[0].partition("=")[2])) as ada:
            assert ada.greeting["user"] == "ada"

    def test_dashboard_serves_a_member_who_is_elsewhere(self, site, tmp_path):
        site.contexts["bob"].write(tmp_path / "bob.json")
        env = {"MUSTER_CONTEXT": str(tmp_path / "bob.json")}
        with running("dashboard", "--no-browser", env=env) as (url, ticket), page(url, session_of(url, ticket)) as bob:
            assert url != site.url
            assert bob.call("users.get", id=bob.greeting["user"])["user"]["id"] == "bob"

    @pytest.mark.parametrize(
        "url", ["http://example.invalid", "ftp://127.0.0.1", "127.0.0.1:8222", "https://", "http://["]
    )
    def test_a_password_is_not_sent_in_the_clear(self, url, monkeypatch):
        monkeypatch.setattr(urllib3, "request", lambda *_, **__: pytest.fail("it was sent"))
        with pytest.raises(Invalid, match="sends your password"):
            browser.ask_for_ticket(url, ADA)

    def test_a_dashboard_that_is_down_is_named(self, site):
        done = site.lab.run("dashboard", "--url", url := f"http://127.0.0.1:{free_port()}")
        assert done.stderr.startswith(f"muster: cannot reach the dashboard at {url}")

    def test_the_demo_is_marked_and_leaves_nothing_behind(self, tmp_path):
        with running("demo", "--no-browser", env={"TMPDIR": str(tmp_path)}) as (url, ticket):
            with page(url, session_of(url, ticket)) as admin:
                nodes = [node for node in admin.call("nodes.list")["nodes"] if not node["runs_work"]]
            assert [(node["id"][:4], node["labels"]) for node in nodes] == [("sim-", {"simulated": "true"})] * 5
            [context] = tmp_path.glob("*/contexts/admin.json")
            env = environ | {"MUSTER_CONTEXT": str(context)}
            done = subprocess.run([*MUSTER, "dashboard", "--no-browser"], env=env, capture_output=True, text=True)
            assert done.stdout.startswith(f"{url}/#ticket=")
        assert list(tmp_path.iterdir()) == []
