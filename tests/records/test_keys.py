"""Keys and namespaces through the bus."""

import asyncio
import json

import pytest

from muster.errors import Conflict, Forbidden

PARTS = "nodes", "jobs"


async def test_a_plain_client_puts_gets_and_deletes(raw):
    put = await raw.call("keys.put", {"keys": [{"name": "plain", "value": "aGk="}, {"name": ""}]})
    found, missing = (await raw.call("keys.get", {"keys": [{"name": "plain"}, {"name": "missing"}]}))["results"]

    assert put["results"][1]["error"]["fields"] == ["keys[1].name"]
    assert (found["key"]["value"], found["key"]["revision"], missing) == ("aGk=", put["results"][0]["revision"], {})
    assert (await raw.call("keys.delete", {"keys": [{"name": "plain"}] * 2}))["results"] == [{}, {}]


async def test_concurrent_calls_get_their_own_results(cluster):
    revisions = await asyncio.gather(*(cluster.keys.put_one(f"own/{n}", b"%d" % n) for n in range(300)))
    keys = await asyncio.gather(*(cluster.keys.get_one(f"own/{n}") for n in range(300)))
    assert [(key.value, key.revision) for key in keys] == [(b"%d" % n, revisions[n]) for n in range(300)]


async def test_conditional_writes_lose_no_increment(cluster):
    async def increment():
        while True:
            key = await cluster.keys.get_one("counter")
            count, revision = (int(key.value), key.revision) if key else (0, 0)
            try:
                return await cluster.keys.put_one("counter", b"%d" % (count + 1), if_revision=revision)
            except Conflict:
                continue

    await asyncio.gather(*(increment() for _ in range(20)))
    assert (await cluster.keys.get_one("counter")).value == b"20"


async def test_a_prefix_is_listed_and_followed_by_name(cluster):
    for name in "app/a", "app/b", "apple":
        await cluster.keys.put_one(name, b"1")
    await cluster.keys.put_one("app/elsewhere", b"1", namespace="other")
    news = cluster.keys.follow(prefix="app/")
    assert list((await anext(news)).records) == ["app/a", "app/b"]

    await cluster.keys.delete_one("apple")
    await cluster.keys.commit(puts=[{"name": "app/a", "value": b"2"}], deletes=[{"name": "app/b"}])

    events = [await anext(news), await anext(news)]
    assert [(event.id, event.kind, event.key.value) for event in events] == [
        ("app/a", "updated", b"2"),
        ("app/b", "removed", b""),
    ]


async def test_values_reach_those_who_share_a_namespace_and_nobody_else(shared_lab, cluster, raw):
    published = await raw.subscribe("muster.v1.events.keys.batch")
    contexts = [await shared_lab.add_user(name) for name in ("ada", "bob")]
    async with shared_lab.connect(contexts[0]) as ada, shared_lab.connect(contexts[1]) as bob:
        with pytest.raises(Forbidden):
            await bob.keys.put_one("k", b"first", namespace="ada")
        await ada.keys.put_one("k", b"secret")

        assert await bob.keys.get_one("k") is None
        for look in bob.keys.list, bob.keys.watch, bob.leases.list, bob.leases.watch:
            with pytest.raises(Forbidden):
                await look(namespace="ada")
        [event] = json.loads((await published.next_msg(5)).data)["events"]
        assert (event["key"]["value"], event["key"]["redacted"]) == ("", True)
        assert (await cluster.keys.get_one("k", namespace="ada")).value == b"secret"

        await ada.namespaces.share(users=["bob"])
        assert (await bob.keys.get_one("k", namespace="ada")).value == b"secret"
        assert [key.value for key in (await bob.keys.list(namespace="ada")).keys] == [b"secret"]


async def test_a_watch_begun_before_a_namespace_was_taken_hears_nothing_of_it(shared_lab, cluster):
    async with shared_lab.connect(await shared_lab.add_user("eve")) as eve:
        watch = asyncio.create_task(eve.keys.watch(namespace="soon", wait_ms=1000))
        await asyncio.sleep(0)
        await eve.keys.watch(namespace="soon")
        await cluster.keys.put_one("k", b"secret", namespace="soon")
        assert not (await watch).events
