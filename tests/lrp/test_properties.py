"""What holds for any document."""

import json
from contextlib import suppress
from copy import deepcopy

import orjson
from hypothesis import given
from hypothesis import strategies as st

from muster.bbs import authored, changes, halves, json_form, validation, versions
from muster.errors import Invalid, TooLarge
from muster.kit import json_out
from muster.kit.schema import is_map
from muster.proto.bbs_pb2 import DesiredLRP, DesiredLRPUpdate
from muster.proto.lrps_pb2 import ConvertLrpRequest, DesireLrpRequest, GetLrpRequest, LrpDocumentRequest
from muster_lrp.decisions import desires
from muster_lrp.decisions.state import Processes
from tests.lrp.samples import FULL, as_message
from tests.support.desk import Desk

TEXTS = ["", "a", "source_id", "tcp", "icmp", "a://[%25", "::1-1.2.3.4", "::/1", "é\u2028\x85😀\x00", "SHARED"]
ODD_VALUES = [*TEXTS, None, True, 0, -1, 1.5, 2**31, 2**64 - 1, [], {}, [None], [{}], [[]], {"run": None}, {"a": {}}]

# Hypothesis draws only the seed: a strategy over the whole schema is a hundred times slower.
randoms = st.randoms(use_true_random=True)


def any_fields(descriptor, random, depth=0):
    """Return the keywords of any message that protobuf can carry."""

    def value(field):
        if field.message_type:
            return any_fields(field.message_type, random, depth + 1)
        if field.type == field.TYPE_STRING:
            return random.choice(TEXTS)
        if field.type == field.TYPE_BYTES:
            return random.choice([b"", b"\xff", b"null", b'{"b": 1, "a": [2]}'])
        if field.type == field.TYPE_BOOL:
            return True
        extremes = {field.TYPE_INT64: [-(2**63), 2**63 - 1], field.TYPE_UINT32: [2**32 - 1], field.TYPE_INT32: [-1]}
        return random.choice([0, 1, 2, 7, *extremes.get(field.type, ())])

    def values(field):
        if is_map(field):
            return {key: value(field.message_type.fields_by_name["value"]) for key in random.sample(TEXTS, 2)}
        return [value(field) for _ in range(2)] if field.is_repeated else value(field)

    return {field.name: values(field) for field in descriptor.fields if random.random() < 0.8 - depth / 6}


def any_message(message_type, random):
    return message_type(**any_fields(message_type.DESCRIPTOR, random))


def damaged(value, random):
    if random.random() < 0.015:
        return random.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: damaged(item, random) for key, item in value.items() if random.random() > 0.01}
    return [damaged(item, random) for item in value] if isinstance(value, list) else value


def try_everything(**document):
    desk = Desk(Processes())
    requests = [
        (desires.validate, LrpDocumentRequest(**document)),
        (desires.desire, DesireLrpRequest(**document)),
    ]
    requests += [(desires.convert, ConvertLrpRequest(version=version, **document)) for version in range(4)]
    for decision, request in requests:
        with suppress(Invalid, TooLarge):
            json.loads(json_out.encode(desk.ask(decision, request)))
    for guid in desk.state.lrps.rows:
        json.loads(json_out.encode(desk.ask(desires.get, GetLrpRequest(process_guid=guid, version=0))))


@given(randoms)
def test_split_then_join_loses_nothing(random):
    lrp = any_message(DesiredLRP, random)
    # Scheduling info always has a tag, so an absent one comes back empty.
    lrp.modification_tag.SetInParent()
    assert halves.joined(halves.scheduling_info(lrp), halves.run_info(lrp, 1)) == lrp


@given(randoms)
def test_no_operation_changes_its_input_or_shares_it_with_its_result(random):
    lrp, update = any_message(DesiredLRP, random), any_message(DesiredLRPUpdate, random)
    document, scheduling, run = json_form.to_document(lrp), halves.scheduling_info(lrp), halves.run_info(lrp, 1)
    inputs = lrp, update, document, scheduling, run
    before = deepcopy(inputs)
    validation.DESIRED_LRP(document)
    validation.require_shallow(document)
    changes.updates_route_group(lrp, update, "absent")
    results = [versions.downgraded(lrp, version) for version in range(4)]
    results += changes.with_metrics_guid(lrp), changes.updated(lrp, update, str), halves.joined(scheduling, run)
    for result in results:
        result.metric_tags["source_id"].static = result.action.run_action.path = "changed"
    assert inputs == before


@given(randoms)
def test_no_message_crashes_the_service_or_spoils_its_json(random):
    lrp = any_message(DesiredLRP, random)
    try_everything(desired_lrp=lrp)
    valid = as_message(FULL)
    valid.routes.CopyFrom(lrp.routes)
    try_everything(desired_lrp=valid)


@given(randoms)
def test_no_json_crashes_the_service(random):
    for _ in range(5):
        try_everything(desired_lrp_json=orjson.dumps(damaged(FULL, random)))


@given(randoms)
def test_json_and_protobuf_get_the_same_verdict(random):
    fields = any_fields(DesiredLRP.DESCRIPTOR, random)
    # JSON has no way to say an unnamed enum number, or a route that is not JSON.
    lrp = DesiredLRP(**fields | {"image_layers": None, "routes": None})
    requests = LrpDocumentRequest(desired_lrp=lrp), LrpDocumentRequest(desired_lrp_json=json_out.encode(lrp))
    first, second = (Desk(Processes()).ask(desires.validate, request) for request in requests)
    assert first == second


@given(st.lists(st.sampled_from([*"{}[]:,-?\"'#\n\t ", "action", "&a ", "*a", "<<", "!!int ", "!!set ", "0x", "1"])))
def test_no_file_crashes_the_reader(pieces):
    with suppress(Invalid, TooLarge):
        assert authored.understand("".join(pieces)).findings
