"""Answers computed by BBS itself, from the folder that MUSTER_CONFORMANCE_DIR names."""

import base64
import gzip
import json
import os
from pathlib import Path

import orjson
import pytest

from muster.bbs import changes, faults, halves, json_form, reading, validation
from muster.errors import Invalid
from muster.proto.bbs_pb2 import DesiredLRP, DesiredLRPSchedulingInfo, DesiredLRPUpdate
from tests.lrp.samples import as_json, as_message

PARTS = ("lrp",)
FOLDER = os.environ.get("MUSTER_CONFORMANCE_DIR")

pytestmark = pytest.mark.skipif(not FOLDER, reason="MUSTER_CONFORMANCE_DIR is not set")


def vectors(kind):
    [path] = Path(FOLDER, "lrp").glob(f"{kind}.jsonl*")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        found = [json.loads(line) for line in lines]
    assert found
    return found


def verdict(case):
    return {key: case[key] for key in ("valid", "errors", "invalid_fields")}


async def test_validation_through_the_bus_in_json(raw):
    for case in vectors("validate"):
        assert await raw.call("lrps.validate", {"desired_lrp": case["desired_lrp"]}) == verdict(case), case["name"]


async def test_validation_through_the_bus_in_protobuf(cluster):
    for case in vectors("validate"):
        # protobuf holds neither a null child nor an empty list of ports, so these travel as JSON inside it.
        only_json = "explicit-empty" in case["name"] or any("action at index" in error for error in case["errors"])
        reply = await cluster.lrps.validate(desired_lrp=(dict if only_json else as_message)(case["desired_lrp"]))
        assert reply == type(reply)(**verdict(case)), case["name"]


async def test_conversion_through_the_bus_in_both_encodings(raw, cluster):
    for case in vectors("convert"):
        reply = await raw.call("lrps.convert", {"desired_lrp": case["desired_lrp"], "version": case["version"]})
        assert reply["desired_lrp"] == case["expected"], case["name"]
        reply = await cluster.lrps.convert(desired_lrp=as_message(case["desired_lrp"]), version=case["version"])
        assert reply.desired_lrp == as_message(case["expected"]), case["name"]


async def test_exactly_the_valid_documents_can_be_desired(cluster):
    for case in vectors("validate"):
        if case["valid"]:
            guid = case["desired_lrp"]["process_guid"]
            if len(guid) <= 256:
                await cluster.lrps.desire(desired_lrp=case["desired_lrp"])
                await cluster.lrps.remove(process_guid=guid)
        else:
            with pytest.raises(Invalid) as refused:
                await cluster.lrps.desire(desired_lrp=case["desired_lrp"])
            assert refused.value.fields == case["invalid_fields"], case["name"]


def test_split():
    for case in vectors("split"):
        lrp = as_message(case["desired_lrp"])
        assert as_json(halves.scheduling_info(lrp)) == case["scheduling_info"], case["name"]
        assert as_json(halves.run_info(lrp, case["run_info"]["created_at"])) == case["run_info"], case["name"]


def test_metrics_guid():
    for case in vectors("metrics"):
        assert as_json(changes.with_metrics_guid(as_message(case["desired_lrp"]))) == case["expected"], case["name"]


def test_update():
    for case in vectors("update"):
        before = as_message(case["scheduling_info"], DesiredLRPSchedulingInfo)
        document = reading.read(DesiredLRPUpdate, orjson.dumps(case["update"]))
        update, found = json_form.to_message(DesiredLRPUpdate, document), validation.UPDATE(document)
        groups = case["routes_group_updated"]
        assert case == case | {
            "valid": not found,
            "invalid_fields": faults.invalid_fields(found),
            "expected": None if found else as_json(changes.updated(before, update, lambda: "new")),
            "routes_group_updated": {group: changes.updates_route_group(before, update, group) for group in groups},
        }


def test_wire():
    for case in vectors("wire"):
        wire = base64.b64decode(case["protobuf_base64"])
        assert as_json(DesiredLRP.FromString(wire)) == case["desired_lrp"], case["name"]
        ours = as_message(case["desired_lrp"])
        assert ours == DesiredLRP.FromString(wire), case["name"]
        # BBS writes a map's entries in any order. The vectors put a key before its extensions, and Python after.
        maps = ours.routes.routes, ours.metric_tags, ours.network.properties
        order = sorted if any(a != b and b.startswith(a) for it in maps for a in it for b in it) else bytes
        assert order(ours.SerializeToString(deterministic=True)) == order(wire), case["name"]
