"""Desired processes, through the bus."""

import json

import pytest

from muster.errors import AlreadyExists, Conflict, Forbidden, Invalid, NotFound, TooLarge
from muster.proto.bbs_pb2 import DesiredLRP
from tests.lrp.samples import FULL, SECRET, as_message, nested, web

PARTS = "nodes", "lrp"


async def test_a_process_is_desired_updated_and_removed_with_an_event_for_each(raw):
    start = (await raw.call("lrps.list"))["revision"]
    await raw.call("lrps.desire", {"desired_lrp": FULL})
    first = (await raw.call("lrps.get", {"process_guid": "full"}))["desired_lrp"]
    epoch = first["modification_tag"]["epoch"]
    assert epoch not in ("", "first")
    assert first == FULL | {"modification_tag": {"epoch": epoch, "index": 0}}

    second = (await raw.call("lrps.update", {"process_guid": "full", "update": {"instances": 0}}))["desired_lrp"]
    assert second == first | {"instances": 0, "modification_tag": {"epoch": epoch, "index": 1}}
    assert (await raw.call("lrps.remove", {"process_guid": "full"}))["desired_lrp"] == second
    assert (await raw.call("lrps.get", {"process_guid": "full"}))["error"]["code"] == "not_found"

    events = (await raw.call("lrps.watch", {"after_revision": start}))["events"]
    assert [(it["kind"], it.get("before", {}).get("desired_lrp"), it["lrp"]["desired_lrp"]) for it in events] == [
        ("added", None, first),
        ("updated", first, second),
        ("removed", None, second),
    ]


async def test_refusals_change_nothing(cluster):
    lrps = cluster.lrps
    revision = (await lrps.desire(desired_lrp=web(process_guid="kept"))).revision
    with pytest.raises(AlreadyExists):
        await lrps.desire(desired_lrp=web(process_guid="kept", instances=9))
    with pytest.raises(Invalid, match=r"Invalid field: user.*action\.run\.user is required") as refused:
        await lrps.desire(desired_lrp=web(action={"run": {"path": "p"}}))
    assert refused.value.fields == ["action", "user"]
    with pytest.raises(Invalid, match="instances"):
        await lrps.update(process_guid="kept", update={"instances": -1, "annotation": "new"})
    with pytest.raises(Invalid, match="update is required"):
        await lrps.update(process_guid="kept")
    with pytest.raises(NotFound):
        await lrps.update(process_guid="unknown", update={})
    with pytest.raises(TooLarge, match="256"):
        await lrps.desire(desired_lrp=web(process_guid="x" * 257))
    with pytest.raises(TooLarge, match="512 KiB"):
        await lrps.desire(desired_lrp=web(log_source="x" * 600_000))
    with pytest.raises(Invalid, match="version"):
        await lrps.convert(desired_lrp=web(), version=4)
    assert not (await lrps.watch(after_revision=revision)).events


async def test_validation_knows_no_limit_on_ids_or_records(cluster):
    assert (await cluster.lrps.validate(desired_lrp=web(process_guid="x" * 600_000))).valid


async def test_an_update_can_insist_on_a_modification_tag(cluster):
    await cluster.lrps.desire(desired_lrp=web(process_guid="tagged"))
    tag = (await cluster.lrps.get(process_guid="tagged")).desired_lrp.modification_tag
    await cluster.lrps.update(process_guid="tagged", update={"instances": 1}, modification_tag=tag)
    with pytest.raises(Conflict, match="index 1"):
        await cluster.lrps.update(process_guid="tagged", update={"instances": 2}, modification_tag=tag)


async def test_reads_fill_in_the_metrics_guid_and_give_older_versions_and_halves(cluster):
    await cluster.lrps.desire(
        desired_lrp=web(process_guid="read", metrics_guid="m", start_timeout_ms=3000, instances=4)
    )
    older = (await cluster.lrps.get(process_guid="read", version=0)).desired_lrp
    assert (older.metric_tags["source_id"].static, older.deprecated_start_timeout_s) == ("m", 3)
    assert (await cluster.lrps.scheduling_info(process_guid="read")).scheduling_info.instances == 4
    [lrp] = (await cluster.lrps.list(process_guids=["read"])).lrps
    run_info = (await cluster.lrps.run_info(process_guid="read")).run_info
    assert (run_info.action, run_info.created_at) == (older.action, lrp.created_ms * 1_000_000)


async def test_lists_and_watches_filter_by_domain_and_guid(cluster):
    start = (await cluster.lrps.list()).revision
    for guid, domain in ("f1", "east"), ("f2", "west"), ("f3", "east"):
        await cluster.lrps.desire(desired_lrp=web(process_guid=guid, domain=domain))
    for filters, guids in [
        ({"domain": "east"}, ["f1", "f3"]),
        ({"process_guids": ["f3", "f2", "unknown"]}, ["f2", "f3"]),
        ({"domain": "east", "process_guids": ["f2", "f3"]}, ["f3"]),
        ({"user": "nobody"}, []),
    ]:
        assert [lrp.process_guid async for lrp in cluster.lrps.all(page_size=1, **filters)] == guids
        assert [event.id for event in (await cluster.lrps.watch(after_revision=start, **filters)).events] == guids


async def test_only_owners_and_admins_read_run_info_or_change_a_process(shared_lab, raw):
    ada, bob = await shared_lab.add_user("ada"), await shared_lab.add_user("bob")
    guid = {"process_guid": "adas"}
    reads = [("get", guid), ("get", guid | {"version": 0}), ("run_info", guid), ("list", {"user": "ada"})]
    reads.append(("watch", {"after_revision": 0, "ids": ["adas"]}))
    async with shared_lab.raw(ada) as as_ada, shared_lab.raw(bob) as as_bob:
        published = await as_bob.subscribe("muster.v1.events.lrps.adas")
        await as_ada.call("lrps.desire", {"desired_lrp": FULL | guid})
        await as_ada.call("lrps.update", guid | {"update": {"instances": 3}})
        for verb, request in reads:
            for reader in as_ada, raw:
                assert SECRET.encode() in (await reader.send(f"lrps.{verb}", request)).data
            seen = (await as_bob.send(f"lrps.{verb}", request)).data
            assert SECRET.encode() not in seen
            assert b'"redacted":true' in seen
        assert (await as_bob.call("lrps.scheduling_info", guid))["scheduling_info"]["instances"] == 3
        assert (await as_bob.call("lrps.convert", {"desired_lrp": FULL, "version": 3}))["desired_lrp"] == FULL

        async with shared_lab.connect(bob) as cluster:
            with pytest.raises(Forbidden, match="belongs to ada"):
                await cluster.lrps.update(update={}, **guid)
            with pytest.raises(Forbidden, match="belongs to ada"):
                await cluster.lrps.remove(**guid)
        await raw.call("lrps.remove", guid)
        for kind in "added", "updated", "removed":
            event = (await published.next_msg(10)).data
            assert (json.loads(event)["kind"], SECRET.encode() in event) == (kind, False)


async def test_what_only_protobuf_can_say_spoils_no_json(cluster, raw):
    published = await raw.subscribe("muster.v1.events.lrps.odd")
    lrp = as_message(web(process_guid="odd"))
    lrp.MergeFrom(DesiredLRP(routes={"routes": {"g": b"\xff{"}}, metric_tags={"t": {"static": "s", "dynamic": 9}}))
    await cluster.lrps.desire(desired_lrp=lrp)
    [listed] = (await raw.call("lrps.list", {"process_guids": ["odd"]}))["lrps"]
    assert listed["desired_lrp"]["routes"] == {"g": "\\xff{"}
    assert json.loads((await published.next_msg(10)).data)["lrp"]["desired_lrp"]["routes"] == {"g": "\\xff{"}


@pytest.mark.parametrize("encode", [dict, as_message])
async def test_the_deepest_actions_can_be_stored_downgraded_and_watched(cluster, encode):
    guid = f"deep-{encode.__name__}"
    layer = {**FULL["image_layers"][0], "layer_type": "EXCLUSIVE", "digest_algorithm": "SHA256", "digest_value": "f"}
    deepest = FULL | {"process_guid": guid, "setup": nested(30, "serial"), "image_layers": [layer]}
    revision = (await cluster.lrps.desire(desired_lrp=encode(deepest))).revision
    assert (await cluster.lrps.get(process_guid=guid, version=0)).desired_lrp.HasField("setup")
    assert (await cluster.lrps.watch(after_revision=revision - 1)).events[0].id == guid
    with pytest.raises(TooLarge, match="30"):
        await cluster.lrps.validate(desired_lrp=encode(web(action=nested(31))))


async def test_a_process_too_large_to_go_twice_into_an_event_can_still_be_scaled(cluster):
    await cluster.lrps.desire(desired_lrp=web(process_guid="large", log_source='"' * 400_000, instances=1))
    revision = (await cluster.lrps.update(process_guid="large", update={"instances": 0})).revision
    [event] = (await cluster.lrps.watch(after_revision=revision - 1)).events
    assert (event.before.desired_lrp.instances, event.before.redacted, event.lrp.redacted) == (1, True, False)


async def test_processes_outlive_a_killed_service(shared_lab, cluster):
    await cluster.lrps.desire(desired_lrp=FULL | {"process_guid": "lasting"})
    before = await cluster.lrps.get(process_guid="lasting")
    shared_lab.restart("lrp")
    assert await cluster.lrps.get(process_guid="lasting") == before
