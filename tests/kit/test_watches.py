"""Lists, watches and published events, which the kit gives every collection."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muster.client.collection import Listing
from muster.errors import Invalid, TooLarge, TooOld
from muster.kit import feed, limits, server
from muster.kit.retention import Retention
from muster_nodes.service import build
from tests.support.lab import Lab, eventually

PARTS = "nodes", "objects"
HOUR_MS = 3_600_000


@pytest.fixture(scope="module")
def bus_alone(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("model"))
    yield lab.start()
    lab.close()


@settings(max_examples=30)
@given(
    steps=st.lists(
        st.lists(st.sampled_from("abc"), min_size=1, max_size=5) | st.sampled_from(["trim", "restart"]), max_size=9
    ),
    kept=st.integers(0, 6),
    wanted=st.sampled_from([[], ["a"], ["b", "c"]]),
)
def test_a_watch_from_any_revision_gives_exactly_the_later_events_or_too_old(bus_alone, steps, kept, wanted):
    folder, retention = bus_alone.layout.folder("nodes"), Retention(events_count=kept)
    for path in folder.glob("nodes.db*"):
        path.unlink()
    history = []

    async def check(cluster):
        newest = (await cluster.nodes.watch()).revision
        for start in range(newest + 1):
            seen, after = [], start
            try:
                while after < newest:
                    reply = await cluster.nodes.watch(after_revision=after, ids=wanted)
                    seen += ((event.revision, event.id, event.node.incarnation) for event in reply.events)
                    after = reply.revision
            except TooOld:
                assert start < newest - kept
            else:
                assert seen == [event for event in history if event[0] > start and event[1] in (wanted or "abc")]

    async def run():
        async with bus_alone.connect() as cluster, AsyncExitStack() as stack:
            runtime = await stack.enter_async_context(server.running(build(retention), folder, retention))
            for step in steps:
                if step == "restart":
                    await stack.aclose()
                    runtime = await stack.enter_async_context(server.running(build(retention), folder, retention))
                elif step == "trim":
                    await runtime.archive.fold()
                    await asyncio.gather(runtime.archive.trim(), check(cluster))
                else:
                    replies = await asyncio.gather(*(cluster.nodes.register(id=id, ttl_ms=HOUR_MS) for id in step))
                    history.extend((reply.revision, reply.node.id, reply.node.incarnation) for reply in replies)
            await check(cluster)

    with pytest.MonkeyPatch.context() as patch:
        # So that watches cross from disk to memory, and pages end inside a commit.
        patch.setattr(feed, "_TAIL_CHANGES", 4)
        patch.setattr(limits, "PAGE_RECORDS", 2)
        asyncio.run(run())


async def is_too_old(cluster, revision):
    [outcome] = await asyncio.gather(cluster.nodes.watch(after_revision=revision), return_exceptions=True)
    return isinstance(outcome, TooOld)


async def test_retention_trims_unattended_and_exactly_the_edge_is_still_served(lab):
    lab.start("nodes", options=["--keep.events-count", "3"])
    async with lab.connect() as cluster:
        revisions = [(await cluster.nodes.register(id=f"n{number}", ttl_ms=HOUR_MS)).revision for number in range(10)]

        await eventually(lambda: is_too_old(cluster, revisions[5]))
        assert [event.id for event in (await cluster.nodes.watch(after_revision=revisions[6])).events] == [
            "n7",
            "n8",
            "n9",
        ]


async def test_a_watcher_that_resumes_gets_exactly_the_changes_that_it_missed(raw):
    stopped_at = (await raw.call("nodes.list"))["revision"]
    for number in range(100):
        await raw.call("nodes.register", {"id": f"missed-{number}", "ttl_ms": HOUR_MS})
    reply = await raw.call("nodes.watch", {"after_revision": stopped_at})
    assert [event["id"] for event in reply["events"]] == [f"missed-{number}" for number in range(100)]
    assert await raw.call("nodes.watch", {"after_revision": reply["revision"], "wait_ms": 20}) == {
        "events": [],
        "revision": reply["revision"],
    }


async def test_a_waiting_watch_is_woken_only_by_what_it_asked_for(cluster):
    now = (await cluster.nodes.watch()).revision
    filters = [{"ids": ["w-2"]}, {"prefix": "w-"}, {"kinds": ["left"]}]
    watches = [asyncio.create_task(cluster.nodes.watch(after_revision=now, wait_ms=60_000, **each)) for each in filters]
    for id in "other", "w-1", "w-2":
        await cluster.nodes.register(id=id, ttl_ms=HOUR_MS)
    await cluster.nodes.unregister(id="other", incarnation=1)
    assert [reply.events[0].id for reply in await asyncio.gather(*watches)] == ["w-2", "w-1", "other"]


async def test_a_revision_from_the_future_is_too_old(cluster):
    with pytest.raises(TooOld, match="another store's"):
        await cluster.nodes.watch(after_revision=2**60)


async def test_pages_keep_the_first_revision_and_watching_from_it_gives_the_present(cluster):
    for id in "p1", "p2", "p3", "p4":
        await cluster.nodes.register(id=id, ttl_ms=HOUR_MS, labels={"paged": "yes"})
    first = await cluster.nodes.list(page_size=2, labels={"paged": "yes"})
    await cluster.nodes.register(id="p0", ttl_ms=HOUR_MS, labels={"paged": "yes"})
    last = await cluster.nodes.list(page_size=2, labels={"paged": "yes"}, page_token=first.next_page_token)

    assert [node.id for node in (*first.nodes, *last.nodes)] == ["p1", "p2", "p3", "p4"]
    assert (last.revision, last.next_page_token) == (first.revision, "")
    assert [event.id for event in (await cluster.nodes.watch(after_revision=last.revision)).events] == ["p0"]
    with pytest.raises(Invalid, match="page_token"):
        await cluster.users.list(page_token=first.next_page_token)


async def test_large_records_make_smaller_pages_in_both_encodings(cluster, raw):
    start = (await cluster.nodes.watch()).revision
    # Six times larger as JSON.
    ids = [f"big-{number}" for number in range(12)]
    for id in ids:
        await cluster.nodes.register(id=id, ttl_ms=HOUR_MS, labels={"note": "\x01" * 100_000})
    assert [node.id async for node in cluster.nodes.all(prefix="big-")] == sorted(ids)

    listed, watched, token, after = [], [], "", start
    while len(watched) < len(ids):
        page = await raw.call("nodes.list", {"prefix": "big-", "page_token": token})
        reply = await raw.call("nodes.watch", {"after_revision": after})
        listed += (node["id"] for node in page["nodes"])
        watched += (event["id"] for event in reply["events"])
        token, after = page["next_page_token"], reply["revision"]
    assert (listed, watched, token) == (sorted(ids), ids, "")


@pytest.mark.parametrize("note", ["x" * 530_000, "\x01" * 200_000], ids=["over 512 KiB", "over 1 MiB as JSON"])
async def test_a_record_that_no_watcher_could_receive_is_refused(cluster, note):
    with pytest.raises(TooLarge, match="over the limit"):
        await cluster.nodes.register(id="huge", labels={"note": note})
    assert not (await cluster.nodes.list(prefix="huge")).nodes


async def test_events_are_published_under_their_escaped_id(raw):
    published = await raw.subscribe("muster.v1.events.nodes.*")
    reply = await raw.call("nodes.register", {"id": "é.* >\r\n~", "ttl_ms": HOUR_MS})
    message = await published.next_msg(10)
    assert message.subject == "muster.v1.events.nodes.%C3%A9%2E%2A%20%3E%0D%0A%7E"
    assert json.loads(message.data) == {
        "revision": reply["revision"],
        "id": "é.* >\r\n~",
        "kind": "added",
        "node": reply["node"],
    }


async def test_bulk_events_all_reach_a_subscriber_who_came_while_nobody_listened(cluster, raw):
    await cluster.nodes.register(id="bulk", ttl_ms=HOUR_MS)

    def add(prefix, count):
        locations = [{"object_id": f"{prefix}{n}", "node_id": "bulk", "incarnation": 1} for n in range(count)]
        return cluster.objects.add(locations=locations)

    await add("unheard", 100)
    published = await raw.subscribe("muster.v1.events.objects.batch")
    await add("heard", 5000)
    events = []
    while len(events) < 5000:
        batch = json.loads((await published.next_msg(10)).data)["events"]
        events += (event for event in batch if event["id"].startswith("heard"))
    assert [event["added"]["object_id"] for event in events] == [f"heard{number}" for number in range(5000)]


async def test_a_watcher_gets_every_event_through_restarts_of_the_registry_and_of_nats(lab):
    """Scenarios S14 and S18: NATS keeps nothing of ours, so each new one is empty."""
    lab.start("nodes")
    async with lab.connect() as cluster:
        await cluster.nodes.register(id="before", ttl_ms=HOUR_MS)
        news = cluster.nodes.follow()
        assert list((await anext(news)).records) == ["before"]
        for part in "nodes", "nats":
            waiting = asyncio.ensure_future(anext(news))
            await asyncio.to_thread(lab.restart, part)
            await cluster.nodes.register(id=f"after {part}", ttl_ms=HOUR_MS)
            assert (await waiting).id == f"after {part}"
        assert [node.id async for node in cluster.nodes.all()] == ["after nats", "after nodes", "before"]

        waiting = asyncio.ensure_future(anext(news))
        await asyncio.sleep(0)
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting


async def test_followers_that_fell_behind_retention_list_again(lab):
    lab.start("nodes", "objects", options=["--keep.events-count", "1"])
    async with lab.connect() as cluster:
        for id in "stays", "goes":
            await cluster.nodes.register(id=id, ttl_ms=HOUR_MS)
            await cluster.objects.add(locations=[{"object_id": id, "node_id": id, "incarnation": 1}])
        news = cluster.nodes.follow()
        listed_at = (await anext(news)).revision
        lab.kill("objects")
        await cluster.nodes.unregister(id="goes", incarnation=1)
        for _ in range(3):
            await cluster.nodes.register(id="noise", ttl_ms=HOUR_MS)

        await eventually(lambda: is_too_old(cluster, listed_at + 1))
        lab.start("objects")

        async def is_reconciled():
            return [found.id async for found in cluster.objects.all()] == ["stays"]

        await eventually(is_reconciled)
        listing = await anext(news)
        assert isinstance(listing, Listing)
        assert listing.records["goes"].cause == "unregistered"
