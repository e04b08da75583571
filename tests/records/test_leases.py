"""Leases through the bus: races, lines, and the client that holds one."""

import asyncio
import json
import signal
import subprocess
import sys
import time

import pytest

from muster.errors import Conflict, Fenced, NotFound
from tests.support.lab import eventually

PARTS = "nodes", "jobs"
LONG_MS = 600_000


async def in_line(cluster, name, **fields):
    """Return a call that waits for a lease, once the store has it."""
    call = asyncio.create_task(cluster.leases.acquire(name=name, **{"ttl_ms": LONG_MS, "wait_ms": 60_000, **fields}))
    await asyncio.sleep(0)
    with pytest.raises(Conflict):
        await cluster.leases.acquire(name=name)
    return call


async def test_name_and_token_are_all_that_a_plain_client_needs(raw):
    lease = (await raw.call("leases.acquire", {"name": "plain", "namespace": "made-up", "holder": "a"}))["lease"]
    held = {"name": "plain", "token": lease["token"]}

    assert (lease["holder"], lease["namespace"], lease["ttl_ms"]) == ("a", "made-up", 15_000)
    assert (await raw.call("leases.renew", held))["lease"] == lease
    assert (await raw.call("leases.release", held))["lease"] == lease
    assert (await raw.call("leases.renew", held))["error"]["code"] == "fenced"


@pytest.mark.parametrize("namespace", ["", "raced-for"])
async def test_a_race_has_one_winner(raw, namespace):
    replies = await asyncio.gather(
        *(raw.call("leases.acquire", {"name": "r", "namespace": namespace}) for _ in "12345")
    )
    assert sorted(reply.get("error", {}).get("code", "won") for reply in replies) == ["conflict"] * 4 + ["won"]


async def test_waiters_are_served_in_order_and_one_that_gave_up_is_passed_over(cluster):
    lease = (await cluster.leases.acquire(name="line", ttl_ms=LONG_MS)).lease
    impatient = await in_line(cluster, "line", wait_ms=50)
    waiters = [await in_line(cluster, "line", holder=f"w{number}") for number in range(5)]
    with pytest.raises(Conflict):
        await impatient

    for number, waiter in enumerate(waiters):
        await cluster.leases.release(name="line", token=lease.token)
        last_token, lease = lease.token, (await waiter).lease
        assert (lease.holder, lease.token > last_token) == (f"w{number}", True)


async def test_a_waiting_call_that_is_sent_again_keeps_its_place_and_wins_once(cluster):
    lease = (await cluster.leases.acquire(name="again", ttl_ms=LONG_MS)).lease
    first = await in_line(cluster, "again", request_id="mine")
    other = await in_line(cluster, "again")
    repeat = await in_line(cluster, "again", request_id="mine")

    await cluster.leases.release(name="again", token=lease.token)

    assert await first == await repeat
    assert not other.done()
    other.cancel()


async def test_a_ticket_keeps_its_place_between_calls(cluster):
    lease = (await cluster.leases.acquire(name="ticket", ttl_ms=LONG_MS)).lease
    first = await in_line(cluster, "ticket", ticket="t", wait_ms=20)
    other = await in_line(cluster, "ticket")
    with pytest.raises(Conflict):
        await first

    await cluster.leases.release(name="ticket", token=lease.token)

    assert (await cluster.leases.acquire(name="ticket", ticket="t", holder="first")).lease.holder == "first"
    other.cancel()


async def test_expiry_is_an_event_that_says_so_and_is_published_without_the_payload(cluster, raw):
    published = await raw.subscribe("muster.v1.events.leases.admin%2Fbrief")
    lease = (await cluster.leases.acquire(name="brief", ttl_ms=100, payload=b"secret")).lease

    event = await anext(cluster.leases.events(lease.token, ids=["brief"]))

    assert (event.id, event.kind, event.cause, event.lease) == ("brief", "removed", "expired", lease)
    granted = json.loads((await published.next_msg(5)).data)
    assert (granted["revision"], granted["lease"]["payload"], granted["lease"]["redacted"]) == (lease.token, "", True)


async def test_a_held_lease_outlives_its_ttl_and_is_released_with_the_block(cluster):
    async with cluster.leases.hold("kept", ttl_ms=1500) as held:
        with pytest.raises(Conflict):
            async with cluster.leases.hold("kept", wait_s=2):
                pass
        assert held.is_held
    assert not held.is_held
    with pytest.raises(NotFound):
        await cluster.leases.get(name="kept")


async def test_a_cancelled_waiter_leaves_the_line(cluster):
    async def wait():
        async with cluster.leases.hold("left", ttl_ms=LONG_MS):
            pass

    async with cluster.leases.hold("left", ttl_ms=LONG_MS):
        waiter = asyncio.create_task(wait())
        behind = await in_line(cluster, "left", holder="behind")
        waiter.cancel()
        await asyncio.wait([waiter])
    assert (await behind).lease.holder == "behind"


async def test_the_block_is_interrupted_when_the_leases_node_ends(cluster):
    place = {"node_id": "n", "incarnation": (await cluster.nodes.register(id="n", ttl_ms=LONG_MS)).node.incarnation}

    async def lead():
        async with cluster.leases.hold("tied", ttl_ms=LONG_MS, **place):
            await cluster.nodes.register(id="n")
            await asyncio.Event().wait()

    with pytest.raises(Fenced, match="node_lost"):
        await lead()
    with pytest.raises(Fenced):
        await cluster.leases.acquire(name="tied", **place)


async def test_a_holder_that_cannot_renew_gives_up_before_the_store_does(shared_lab, cluster):
    async with cluster.leases.hold("cut off", ttl_ms=500, interrupt=False) as held:
        with shared_lab.frozen("jobs"):
            await held.lost.wait()
        assert (held.is_held, held.cause) == (False, "expired")


PAUSED_HOLDER = """
import asyncio, sys, muster

async def main():
    async with muster.connect(sys.argv[1]) as cluster:
        async with cluster.leases.hold("leader", ttl_ms=1000, interrupt=False) as held:
            print(held.token, flush=True)
            await asyncio.to_thread(sys.stdin.readline)
            print(held.is_held, flush=True)

asyncio.run(main())
"""


async def test_a_winner_paused_past_the_ttl_is_succeeded_and_refused(shared_lab, cluster):
    command = [sys.executable, "-c", PAUSED_HOLDER, shared_lab.layout.admin_context]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        try:
            token = int(first.stdout.readline())
            first.send_signal(signal.SIGSTOP)
            async with cluster.leases.hold("leader", ttl_ms=LONG_MS) as second:
                first.send_signal(signal.SIGCONT)
                assert first.communicate("\n")[0] == "False\n"
                assert (await cluster.leases.get(name="leader")).lease.token == second.token > token
                with pytest.raises(Fenced):
                    await cluster.leases.renew(name="leader", token=token)
                with pytest.raises(Fenced):
                    await cluster.keys.put_one("guarded", b"late", if_token=token)
        finally:
            first.kill()


async def test_s16_an_abandoned_lease_ends_though_its_store_keeps_restarting(shared_lab, cluster):
    sent = time.monotonic()
    await cluster.leases.acquire(name="abandoned", ttl_ms=2000)

    async def has_ended_after_a_restart():
        shared_lab.restart("jobs")
        # Long enough to notice an expiry, and far short of a TTL.
        await asyncio.sleep(0.3)
        return not (await cluster.leases.list(prefix="abandoned")).leases

    await eventually(has_ended_after_a_restart, timeout_s=60)
    assert time.monotonic() - sent > 2
