"""The object directory, through the bus."""

import asyncio
import json

from muster.proto.objects_pb2 import Object
from muster_objects.decisions import Directory, sweep_ended
from tests.support.desk import Desk
from tests.support.lab import eventually

PARTS = "nodes", "objects"


async def living(cluster, id):
    node = (await cluster.nodes.register(id=id, ttl_ms=600_000)).node
    return {"node_id": id, "incarnation": node.incarnation}


async def holders(cluster, id):
    [found] = (await cluster.objects.get(ids=[id])).objects
    return [location.node_id for location in found.locations]


async def test_locations_are_added_found_in_the_order_asked_and_removed(cluster, raw):
    on_a = await living(cluster, "a")
    added = await raw.call("objects.add", {"locations": [{"object_id": "x", "size": 7, **on_a}]})
    assert added["results"] == [{}]

    found = await raw.call("objects.get", {"ids": ["unknown", "x"]})
    assert found == {
        "objects": [
            {"id": "unknown", "locations": []},
            {"id": "x", "locations": [{"object_id": "x", "size": 7, **on_a}]},
        ],
        "revision": added["revision"],
    }

    await cluster.objects.remove(locations=[{"object_id": "x", **on_a}])
    assert await holders(cluster, "x") == []


async def test_each_item_of_a_batch_fails_alone(cluster):
    on_b = await living(cluster, "b")
    reply = await cluster.objects.add(
        locations=[
            {"object_id": "", **on_b},
            {"object_id": "y" * 257, **on_b},
            {"object_id": "y", "node_id": "nowhere", "incarnation": 1},
            {"object_id": "y", "node_id": "b", "incarnation": 2},
            {"object_id": "y", **on_b},
        ]
    )
    assert [result.error.code for result in reply.results] == ["invalid", "too_large", "not_found", "fenced", ""]
    assert reply.results[0].error.fields == ["locations[0].object_id"]
    assert await holders(cluster, "y") == ["b"]


async def test_a_node_that_has_just_registered_is_never_refused(cluster):
    async def join_and_add(number):
        place = await living(cluster, f"quick-{number}")
        return (await cluster.objects.add(locations=[{"object_id": f"quick-{number}", **place}])).results[0]

    results = await asyncio.gather(*map(join_and_add, range(200)))
    assert not [result.error for result in results if result.HasField("error")]


async def test_a_nodes_end_takes_its_copies_and_the_event_says_when_the_last_went(cluster, raw):
    on_c, on_d = await living(cluster, "c"), await living(cluster, "d")
    await cluster.objects.add(locations=[{"object_id": "z", **on_c}, {"object_id": "z", **on_d}])
    published = await raw.subscribe("muster.v1.events.objects.batch")
    events = cluster.objects.events((await cluster.objects.watch()).revision, ids=["z"])

    await cluster.nodes.unregister(id="c", incarnation=on_c["incarnation"])
    first = await anext(events)
    await cluster.nodes.register(id="d")
    last = await anext(events)

    assert (first.kind, first.removed.node_id, first.node_ended) == ("updated", "c", True)
    assert (last.kind, last.removed.node_id, list(last.object.locations)) == ("removed", "d", [])
    # Earlier events may still be on their way.
    async for message in published.messages:
        if first.revision in (event["revision"] for event in json.loads(message.data)["events"]):
            break
    late = await cluster.objects.add(locations=[{"object_id": "z", **on_c}])
    assert late.results[0].error.code == "fenced"


async def test_a_node_speaks_only_for_itself(shared_lab, cluster):
    mine, other = await living(cluster, "Node 1.example"), await living(cluster, "other")
    async with shared_lab.connect(await shared_lab.add_user("Node 1.example", "node")) as node:
        reply = await node.objects.add(locations=[{"object_id": "own", **mine}, {"object_id": "own", **other}])
    assert [result.error.code for result in reply.results] == ["", "forbidden"]


async def test_an_end_reaches_a_directory_that_was_down(lab):
    lab.start("nodes", "objects")
    async with lab.connect() as cluster:
        place = await living(cluster, "n")
        await cluster.objects.add(locations=[{"object_id": f"o{number}", **place} for number in range(1200)])
        lab.kill("objects")
        await cluster.nodes.unregister(id="n", incarnation=place["incarnation"])
        lab.start("objects")

        async def is_empty():
            return not (await cluster.objects.list()).objects

        await eventually(is_empty)


async def test_it_answers_for_known_nodes_while_the_registry_is_down(lab):
    lab.start("nodes", "objects")
    async with lab.connect() as cluster:
        place = await living(cluster, "n")
        await cluster.objects.add(locations=[{"object_id": "before", **place}])
        lab.kill("nodes")
        lab.restart("objects")
        stranger = {"object_id": "o", "node_id": "stranger", "incarnation": 1}
        reply = await cluster.objects.add(locations=[{"object_id": "o", **place}, stranger])
    assert [result.error.code for result in reply.results] == ["", "unavailable"]


async def test_a_node_is_fenced_as_soon_as_its_end_is_acknowledged(cluster, raw):
    async def end_and_add(id):
        location = {"object_id": "late", **await living(cluster, id)}
        await raw.call("objects.add", {"locations": [location]})
        await raw.call("nodes.register", {"id": id})
        return (await raw.call("objects.add", {"locations": [location]}))["results"][0].get("error", {}).get("code")

    for _ in range(10):
        assert set(await asyncio.gather(*(end_and_add(f"brief{n}") for n in range(8)))) == {"fenced"}


async def test_the_first_request_after_a_restart_is_fenced_by_an_end_that_was_missed(shared_lab, cluster):
    place = await living(cluster, "missed")
    await cluster.objects.add(locations=[{"object_id": "early", **place}])
    shared_lab.kill("objects")
    # So much to catch up with that a request would get in first.
    await asyncio.gather(*(cluster.nodes.register(id="restless") for _ in range(2000)))
    await cluster.nodes.unregister(id="missed", incarnation=place["incarnation"])

    starting = asyncio.create_task(asyncio.to_thread(shared_lab.start, "objects"))
    reply = await cluster.objects.add(locations=[{"object_id": "later", **place}])
    await starting
    assert reply.results[0].error.code == "fenced"


async def test_an_item_with_a_value_of_the_wrong_type_fails_alone_and_an_unknown_field_fails_all(cluster, raw):
    here = await living(cluster, "typed")
    items = [{"object_id": "negative", "size": -1, **here}, {"object_id": "typed", **here}, {**here, "size": "big"}]
    results = (await raw.call("objects.add", {"locations": items}))["results"]
    assert [result.get("error", {}).get("fields") for result in results] == [
        ["locations[0].size"],
        None,
        ["locations[2].size", "locations[2].object_id"],
    ]
    assert (await holders(cluster, "negative"), await holders(cluster, "typed")) == ([], ["typed"])
    refusal = await raw.call("objects.remove", {"locations": [items[1], {**items[1], "sise": 1}]})
    assert (refusal["error"]["fields"], await holders(cluster, "typed")) == (["locations[1].sise"], ["typed"])


def test_a_slice_of_a_sweep_is_short_however_many_copies_its_objects_have():
    desk = Desk(Directory())
    for id in map(str, range(100)):
        copies = [{"object_id": id, "node_id": f"gone{number}", "incarnation": 1} for number in range(100)]
        desk.put(desk.state.objects, Object(id=id, locations=copies))
    desk.changes.clear()
    desk.ask(sweep_ended)
    assert len(desk.changes) == 20
