"""The bus against each way in which nats-py or NATS can surprise it, and service discovery."""

import asyncio
import itertools
import json
import re
import signal
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from muster.errors import Forbidden, Internal, TooLarge, Unavailable
from muster.host import accounts
from muster.kit import limits, server
from muster.kit.bus import Bus
from muster.kit.retention import Retention
from muster_objects.service import build
from tests.support.lab import eventually, free_port

PARTS = "nodes", "objects"


def hpub(subject, reply_to, headers, body=b"{}"):
    return b"HPUB %b %b %d %d\r\n%b%b\r\n" % (subject, reply_to, len(headers), len(headers + body), headers, body)


@pytest.mark.parametrize(
    ("suffix", "reply_to", "headers"),
    [
        pytest.param(b"", b"\xff\xfe", b"NATS/1.0\r\n\r\n", id="a reply subject that is not UTF-8"),
        pytest.param(b"", b"a\x0bb", b"NATS/1.0\r\n\r\n", id="a reply subject with a vertical tab"),
        pytest.param(b"\xff", b"r", b"NATS/1.0\r\n\r\n", id="a subject that is not UTF-8"),
        pytest.param(b"\x0bx", b"r", b"NATS/1.0\r\n\r\n", id="a subject with a vertical tab"),
        pytest.param(b"", b"r", b"NATS/1.0 \xff\xfe\r\n\r\n", id="a status line that is not UTF-8"),
        pytest.param(b"", b"r", b"NATS/1.0", id="a truncated header block"),
        pytest.param(b"", b"r", b"NATS/1.0\r\nContent-Type: \xff\r\n\r\n", id="a header that is not UTF-8"),
    ],
)
async def test_a_malformed_message_leaves_a_service_hearing_and_connected(shared_lab, raw, suffix, reply_to, headers):
    waiting = asyncio.create_task(raw.call("nodes.watch", {"wait_ms": 200}))
    reader, writer = await asyncio.open_connection("127.0.0.1", shared_lab.port)
    hello = {"user": "admin", "pass": shared_lab.admin.password, "headers": True, "verbose": False}
    writer.write(b"CONNECT %b\r\n" % json.dumps(hello).encode())
    for subject in b"muster.v1.nodes.list", b"$SRV.PING.muster-nodes":
        writer.write(hpub(subject + suffix, reply_to, headers))
    writer.write(b"PING\r\n")
    await reader.readuntil(b"PONG")
    writer.close()
    assert "nodes" in await raw.call("nodes.list")
    assert "events" in await waiting


async def test_a_handler_that_raises_does_not_deafen_its_connection(shared_lab):
    async with Bus.open(shared_lab.admin, "test") as bus:
        await bus.listen({"faulty": lambda *_message: 1 / 0})
        bus.send(b"faulty", b"")
        assert await bus.ask(None, b"still here", timeout_s=10) == (None, b"still here")


async def test_the_server_has_a_subscription_when_listen_returns(shared_lab):
    async with Bus.open(shared_lab.admin, "listener") as listener, Bus.open(shared_lab.admin, "asker") as asker:
        for number in range(200):
            await listener.listen({f"fresh.{number}": lambda _subject, reply_to, *_: listener.send(reply_to, b"yes")})
            assert await asker.ask(b"fresh.%d" % number, timeout_s=10) == (None, b"yes")


async def test_a_burst_is_delivered_whole_and_in_order(shared_lab):
    received = []
    async with Bus.open(shared_lab.admin, "test") as bus:
        await bus.listen({"burst": lambda _subject, _reply_to, _headers, body: received.append(int(body))})
        # More than nats-py queues for a subscription before it drops messages.
        for number in range(530_000):
            bus.send(b"burst", b"%d" % number)
        await bus.ask(None, timeout_s=100)
    assert received == list(range(530_000))


@pytest.mark.parametrize(
    ("subject", "body", "headers"),
    [
        pytest.param(b"big", bytes(limits.MIB - 2000), bytes(3000), id="body and headers together"),
        pytest.param(b"s" * 5000, b"", b"", id="subject"),
    ],
)
async def test_a_message_that_nats_would_close_the_connection_for_is_refused_first(shared_lab, subject, body, headers):
    async with Bus.open(shared_lab.admin, "test") as bus:
        with pytest.raises(TooLarge):
            bus.send(subject, body, headers)
        await bus.ask(None, timeout_s=10)


async def test_a_reply_repeats_none_of_the_requests_headers_or_text(raw):
    answer = await raw.send("nodes.list", headers={"Status": "503", "Secret": "yes"})
    assert not answer.headers
    refusal = await raw.send("nodes.get", {"id": "x\r\nStatus: 503\r\n\r\n"})
    assert set(refusal.headers) == {"Nats-Service-Error", "Nats-Service-Error-Code", "Content-Type"}
    assert refusal.headers["Nats-Service-Error-Code"] == "404"


async def test_a_request_given_up_while_cut_off_is_never_sent_and_reconnecting_never_ends(lab):
    lab.start("nodes")
    async with lab.connect() as cluster:
        lab.kill("nats")
        await eventually(lambda: not cluster.bus.is_connected)
        with pytest.raises(Unavailable, match="cannot reach the cluster"):
            await cluster.with_timeout(0.1).nodes.register(id="given up")
        cluster.bus.options["reconnect_time_wait"] = 0.001
        # nats-py's default is to give up after 60 tries.
        await eventually(lambda: cluster.bus._current_server.reconnects > 70)
        lab.start()
        assert not (await cluster.nodes.list()).nodes


async def test_a_service_that_nats_no_longer_accepts_exits(lab):
    lab.start("objects")
    others = [login for login in accounts.read_logins(lab.layout.builtin_logins) if login.id != "service:objects"]
    accounts.write(lab.layout.accounts, others)
    lab.processes["nats"].send_signal(signal.SIGHUP)
    assert await asyncio.to_thread(lab.processes.pop("objects").wait, 30) == 77
    assert "does not accept the password of service:objects" in lab.log("objects")


async def test_a_service_whose_connection_is_closed_for_good_fails(lab):
    async def lose_connection():
        async with server.running(build(Retention()), lab.layout.folder("objects"), Retention()) as runtime:
            await runtime.bus._process_err("'maximum payload violation'")
            await asyncio.Event().wait()

    lab.start()
    with pytest.raises(Unavailable, match="closed the connection for good"):
        await lose_connection()


async def test_a_wrong_password_or_address_fails_at_once_and_says_which(shared_lab):
    async with AsyncExitStack() as stack:
        with pytest.raises(Forbidden, match="does not accept the password of admin"):
            await stack.enter_async_context(shared_lab.connect(replace(shared_lab.admin, password="wrong")))
        with pytest.raises(Unavailable, match="cannot reach the cluster"):
            await stack.enter_async_context(
                shared_lab.connect(replace(shared_lab.admin, url=f"127.0.0.1:{free_port()}"))
            )


async def test_nobody_is_turned_away_because_accounts_are_being_reloaded(shared_lab):
    async def add_users():
        for number in range(8):
            await shared_lab.add_user(f"newcomer-{number}")

    async def keep_connecting(until):
        while not until.done():
            async with shared_lab.connect() as cluster:
                assert (await cluster.users.get(id="admin")).user.role == "admin"

    adding = asyncio.create_task(add_users())
    await asyncio.gather(adding, *(keep_connecting(adding) for _ in range(3)))


async def test_every_callers_long_poll_is_sent_again_when_its_service_restarts(lab):
    lab.start("nodes")
    async with lab.connect(await lab.add_user("ada")) as ada, lab.connect() as admin:
        now = (await admin.nodes.watch()).revision
        # Longer than we wait below, so only the news of the restart can end them in time.
        polls = [asyncio.create_task(each.nodes.watch(after_revision=now, wait_ms=60_000)) for each in (ada, admin)]
        await asyncio.sleep(0.1)
        await asyncio.to_thread(lab.restart, "nodes")
        await admin.nodes.register(id="n1")
        async with asyncio.timeout(30):
            assert [reply.events[0].id for reply in await asyncio.gather(*polls)] == ["n1", "n1"]


async def test_a_cancellation_at_any_step_of_a_connections_life_ends_its_task(shared_lab):
    has_closed = False

    async def connect_then_linger():
        nonlocal has_closed
        async with shared_lab.connect():
            pass
        has_closed = True
        await asyncio.Event().wait()

    for suspensions in itertools.count(1):
        task = asyncio.create_task(connect_then_linger())
        for _ in range(suspensions):
            # Let it get to its next wait, and see that wait end.
            await asyncio.sleep(0)
            while not has_closed and (waiter := task._fut_waiter) and not waiter.done():
                await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=10)
        assert task.cancelled(), f"after {suspensions} suspensions"
        if has_closed:
            break


async def test_a_bug_is_answered_as_internal_changes_nothing_and_tells_nobody_its_text(lab, caplog):
    secret = "hunter2"

    def faulty(state, location, draft):
        draft.put(state.objects, state.objects.record_type(id="half done"))
        raise ValueError(secret)

    service = build(Retention())
    service.decisions["objects.add"] = faulty
    lab.start()
    async with server.running(service, lab.layout.folder("objects"), Retention()), lab.connect() as cluster:
        with pytest.raises(Internal) as failure:
            await cluster.objects.add(locations=[{"object_id": "a", "node_id": "n"}])
        assert not (await cluster.objects.list()).objects
        _headers, stats = await cluster.bus.ask(b"$SRV.STATS", timeout_s=10)
    [add] = (endpoint for endpoint in json.loads(stats)["endpoints"] if endpoint["name"] == "objects-add")
    assert (add["num_requests"], add["num_errors"], add["last_error"]) == (1, 1, "internal")
    assert "ValueError" in caplog.text
    assert secret not in f"{failure.value} {stats} {caplog.text}"


async def test_every_service_answers_discovery_also_for_a_viewer(shared_lab):
    async with shared_lab.raw(await shared_lab.add_user("vera", "viewer")) as raw:
        answers = await raw.subscribe("_INBOX.discovery")
        await raw.nats.publish("$SRV.PING", reply="_INBOX.discovery")
        pings = [json.loads((await answers.next_msg(10)).data) for _ in PARTS]
        assert {(ping["type"], ping["name"]) for ping in pings} == {
            ("io.nats.micro.v1.ping_response", f"muster-{part}") for part in PARTS
        }
        info = json.loads((await raw.nats.request(f"$SRV.INFO.{pings[0]['name']}.{pings[0]['id']}", timeout=10)).data)
    assert all(re.fullmatch(r"muster\.v1\.\w+\.\w+", endpoint["subject"]) for endpoint in info["endpoints"])
    assert info["endpoints"]


async def test_requests_on_one_subject_are_decided_in_order_also_behind_one_that_must_catch_up(cluster, raw):
    await cluster.nodes.register(id="known", ttl_ms=600_000)

    def add(size, node_id):
        location = {"object_id": "ordered", "node_id": node_id, "incarnation": 1, "size": size}
        return raw.call("objects.add", {"locations": [location | {"node_id": "known"}, location]})

    await asyncio.gather(*(add(size, "known" if size % 7 else "unknown") for size in range(100)))
    events = (await cluster.objects.watch(after_revision=0, ids=["ordered"])).events
    assert [event.added.size for event in events] == list(range(100))


async def test_a_client_that_reconnects_believes_only_repeated_refusals(lab):
    """NATS also turns away whoever logs in while it reloads, as it does each time that the registry starts."""
    errors = []

    async def is_refused():
        with pytest.raises((Forbidden, Unavailable)) as failure:
            await cluster.nodes.list()
        errors.append((failure.type, "Authorization Violation" in failure.value.message))
        return failure.type is Forbidden

    async with lab.start().connect(timeout_s=0) as cluster:
        logins = accounts.read_logins(lab.layout.builtin_logins)
        accounts.write(lab.layout.accounts, [login for login in logins if login.id != "admin"])
        lab.restart("nats")
        await eventually(is_refused)
    assert (Unavailable, True) in errors
