"""Who is told what, and where that may go."""

from functools import partial

import pytest

from muster.errors import Forbidden, Invalid
from muster.kit.callers import MEMBER, Caller
from muster.kit.retention import Retention
from muster.proto.common_pb2 import IdRequest
from muster.proto.graphs_pb2 import GraphEvent
from muster.proto.instances_pb2 import InstanceEvent
from muster.proto.jobs_pb2 import JobEvent
from muster.proto.notices_pb2 import AllowDestinationRequest, MarkReadRequest, Notice, SubscribeRequest
from muster.proto.reservations_pb2 import ReservationEvent
from muster.proto.users_pb2 import User
from muster.proto.uses_pb2 import BookingUseEvent, NodeUseEvent
from muster_nodes.decisions import addresses, news, notices, subscriptions, users
from muster_nodes.decisions.state import Registry
from tests.support.desk import Desk

ADA = Caller(MEMBER, "ada")
HOOK = "https://hooks.example.org/lab"
SOURCES = {source.collection: source for source in news.SOURCES}


@pytest.fixture
def desk():
    desk = Desk(Registry(Retention()))
    for name, role in ("ada", "member"), ("bo", "member"), ("admin", "admin"):
        desk.put(desk.state.users, User(id=name, role=role))
    return desk


def hear(desk, collection, event):
    assert event.kind in SOURCES[collection].kinds
    desk.ask(partial(news.hear, SOURCES[collection], [event], 1))
    return list(desk.state.notices.values())


def job(kind, **fields):
    return "jobs", JobEvent(id="j", kind=kind, job={"id": "j", "user": "ada", "attempts_prefix": "a/", **fields})


def booking(kind, cause=""):
    held = [{"start_ms": 3_600_000, "end_ms": 7_200_000, "node_id": "n2", "devices": ["0", "1"]}]
    return "reservations", ReservationEvent(
        kind=kind, cause=cause, reservation={"id": "b", "user": "ada", "allocations": held}
    )


def use(kind, **fields):
    return "booking_uses", BookingUseEvent(kind=kind, booking_use={"id": "b", "user": "ada", **fields})


def crash(count):
    return "instances", InstanceEvent(
        kind="crashed", instance={"user": "ada", "process_guid": "web", "crash_count": count}
    )


@pytest.mark.parametrize(
    ("event", "kind", "words"),
    [
        (job("started", node_id="n1", name="train"), "started", "Job j (train) started on n1"),
        (job("ending", end_ms=60_000), "ending", "time limit at 1970-01-01T00:01:00Z"),
        (job("yielding", end_ms=60_000), "evicted", "must give up its place"),
        (job("requeued"), "evicted", "back in the queue"),
        (job("finished", outcome={"cause": "evicted"}), "evicted", "was evicted"),
        (job("finished", outcome={"cause": "exited", "exit_code": 3}), "failed", "exit code 3"),
        (job("finished", outcome={"cause": "out_of_memory"}), "failed", "out of memory"),
        (booking("moved", "maintenance"), "moved", "for maintenance. It is now 1970-01-01T01:00:00Z to"),
        (booking("displaced", "capacity_lost"), "evicted", "lost its place"),
        (booking("restored"), "moved", "on n2, GPU 0,1"),
        (use("added"), "started", "has begun"),
        (use("idle", warned_ms=1, release_ms=60_000), "idle", "released at 1970-01-01T00:01:00Z"),
        (use("released"), "idle", "has been released"),
        (crash(1), "failed", "of web crashed"),
        (("graphs", GraphEvent(id="g", kind="finished", graph={"user": "ada", "state": "FAILED"})), "failed", "run g"),
    ],
)
def test_the_owner_is_told(desk, event, kind, words):
    (notice,) = hear(desk, *event)
    assert (notice.user, notice.kind) == ("ada", kind)
    assert words in notice.text


@pytest.mark.parametrize(
    "event",
    [
        pytest.param(job("finished", outcome={"cause": "exited", "exit_code": 0}), id="success"),
        pytest.param(job("finished", outcome={"cause": "cancelled"}), id="their own cancelling"),
        pytest.param(job("finished", attempts_prefix=""), id="a runtime's job"),
        pytest.param(job("started", user="nobody"), id="an unknown user"),
        pytest.param(crash(2), id="a crash loop going on"),
    ],
)
def test_this_is_no_news(desk, event):
    assert hear(desk, *event) == []


def test_both_parties_and_the_admin_hear_of_an_intruder_once(desk):
    gpus = [{"id": "2", "processes": [{"pid": 77, "user": "bo", "in_way_of": "ada", "booking": "b"}, {"pid": 78}]}]
    event = NodeUseEvent(id="n1", kind="intruded", node_use={"gpus": gpus})
    hear(desk, "node_uses", event)
    told = hear(desk, "node_uses", event)
    assert sorted(notice.user for notice in told) == ["ada", "admin", "bo"]
    assert all("Process 77 of bo" in notice.text for notice in told)


def test_an_inbox_keeps_its_newest_and_is_read_up_to_a_notice(desk):
    for number in range(notices.INBOX_SIZE + 5):
        desk.ask(notices.tell, Notice(user="ada", text=str(number)))
    desk.settle(notices.forget_old)
    kept = list(desk.state.notices.values())
    assert (len(kept), kept[0].text) == (notices.INBOX_SIZE, "5")
    desk.ask(notices.mark_read, MarkReadRequest(through_id=notices.number_of(kept[1].id)), caller=ADA)
    assert [notice.text for notice in desk.state.notices.values() if notice.read] == ["5", "6"]


@pytest.mark.parametrize(
    ("destination", "address", "is_covered"),
    [
        (HOOK, HOOK, True),
        (HOOK + "/", HOOK + "/T1/secret?thread=1", True),
        ("https://hooks.example.org", "https://hooks.example.org.evil.example/x", False),
        ("https://hooks.example.org", "https://hooks.example.org@evil.example/x", False),
        ("https://hooks.example.org", "https://hooks.example.org:8443/x", False),
        (HOOK, "http://hooks.example.org/lab", False),
        (HOOK, HOOK + "oratory", False),
        (HOOK, HOOK + "/../admin", False),
        (HOOK, HOOK + "/%2e%2e/admin", False),
        (HOOK, HOOK + "/x\r\nHost: other", False),
        ("@example.org", "Ada@Example.org", True),
        ("ada@example.org", "bo@example.org", False),
        ("@example.org", "ada@notexample.org", False),
        ("@example.org", "eve@evil.example,ada@example.org", False),
        ("@example.org", "eve%evil.example@example.org", False),
    ],
)
def test_a_destination_covers_only_what_is_within_it(destination, address, is_covered):
    assert addresses.covers(destination, address) is is_covered


def test_a_subscription_needs_a_destination_and_ends_with_it_or_with_its_user(desk):
    subscribe = partial(desk.ask, subscriptions.subscribe, SubscribeRequest(address=HOOK + "/ada"), caller=ADA)
    with pytest.raises(Forbidden, match="no admin has allowed"):
        subscribe()
    for ending in (subscriptions.disallow, IdRequest(id=HOOK)), (users.revoke, IdRequest(id="ada")):
        desk.ask(subscriptions.allow, AllowDestinationRequest(id=HOOK))
        assert subscribe().subscription.id == subscribe().subscription.id
        desk.ask(*ending)
        assert not desk.state.subscriptions.rows


def test_a_password_is_not_sent_without_tls(desk):
    server = {"url": "smtp://mail.example.org", "sender": "m@example.org", "login": "m", "password": "secret"}
    with pytest.raises(Invalid, match="in the clear"):
        desk.ask(subscriptions.allow, AllowDestinationRequest(id="@example.org", mail_server=server))
