"""Our JSON against protobuf's own, and the input that protobuf or orjson would let through."""

import json
import random

import pytest
from google.protobuf import json_format

from muster.errors import MusterError
from muster.kit import json_in, json_out, rules, schema
from muster.kit.faults import refusal
from muster.proto import options_pb2
from muster.proto.jobs_pb2 import AddJobRequest
from muster.proto.nodes_pb2 import Heartbeat, ListNodesRequest, RegisterNodeRequest
from muster.proto.objects_pb2 import GetObjectsRequest
from tests.support.messages import random_message


def is_plain(descriptor):
    """Whether no document with a JSON of its own lies inside."""
    return descriptor.file.package == "muster.v1" and all(
        is_plain(field.message_type) if field.message_type else not schema.option(field, options_pb2.json_of)
        for field in descriptor.fields
    )


def test_every_message_is_written_and_read_as_protobufs_json_format_does():
    chance = random.Random(7)
    types = [kind for endpoint in schema.endpoints() for kind in (endpoint.request, endpoint.reply)]
    for message_type in [kind for kind in dict.fromkeys(types) if is_plain(kind.DESCRIPTOR)] * 10:
        message = random_message(message_type.DESCRIPTOR, chance)
        ours = json_out.encode(message)
        assert json.loads(ours) == json_format.MessageToDict(
            message,
            always_print_fields_with_no_presence=True,
            preserving_proto_field_name=True,
            unquote_int64_if_possible=True,
        )
        assert json_in.decode(message_type, ours) == (message, [])
        assert json_in.decode(message_type, json_format.MessageToJson(message).encode()) == (message, [])


def refused(message_type, body):
    try:
        message, faults = json_in.decode(message_type, body if isinstance(body, bytes) else json.dumps(body).encode())
    except MusterError as error:
        return error
    faults += rules.checker(message_type.DESCRIPTOR)(message)
    return refusal(faults) if faults else None


@pytest.mark.parametrize(
    "body",
    [b"[]", b'""', b"null", b"5", b"{", b"\xff", b'{"load": NaN}', b'{"id": "\\ud800"}', b"[" * 2000, b"{} {}"],
    ids=repr,
)
def test_a_body_must_be_one_json_object(body):
    assert refused(Heartbeat, body).code == "invalid"


@pytest.mark.parametrize(
    ("message_type", "body", "field"),
    [
        pytest.param(RegisterNodeRequest, {"id": "n", "devices": [[]]}, "devices[0]", id="a list as a message"),
        pytest.param(RegisterNodeRequest, {"id": "n", "devices": [""]}, "devices[0]", id="text as a message"),
        pytest.param(RegisterNodeRequest, {"id": "n", "devices": [None]}, "devices[0]", id="null in a list"),
        pytest.param(GetObjectsRequest, {"ids": "abc"}, "ids", id="text as a list"),
        pytest.param(GetObjectsRequest, {"ids": ["a", ""]}, "ids[1]", id="an empty id"),
        pytest.param(ListNodesRequest, {"state": 99}, "state", id="an enum number with no name"),
        pytest.param(ListNodesRequest, {"state": True}, "state", id="true as an enum"),
        pytest.param(Heartbeat, {"id": "n", "load": "NaN"}, "load", id="NaN as text"),
        pytest.param(Heartbeat, {"id": "n", "incarnation": 1.5}, "incarnation", id="a fraction"),
        pytest.param(Heartbeat, {"id": "n", "incarnation": True}, "incarnation", id="true as a number"),
        pytest.param(Heartbeat, {"id": "n", "incarnation": -1}, "incarnation", id="below the type's range"),
        pytest.param(Heartbeat, {"id": "n", "incarnation": 2**64}, "incarnation", id="past 64 bits"),
        pytest.param(AddJobRequest, {"payload": "!!"}, "payload", id="bad base64"),
        pytest.param(RegisterNodeRequest, {"id": "n", "resources": {"gpu": 0.5}}, "resources.gpu", id="half a gpu"),
        pytest.param(RegisterNodeRequest, {"id": "n", "resources": {"cpu": 0.0005}}, "resources.cpu", id="too fine"),
        pytest.param(RegisterNodeRequest, {"id": "n", "ttl_ms": 499}, "ttl_ms", id="under the least"),
        pytest.param(RegisterNodeRequest, {"id": "n", "ttl_ms": 86_400_001}, "ttl_ms", id="over the most"),
    ],
)
def test_a_faulty_value_is_refused_by_its_path(message_type, body, field):
    error = refused(message_type, body)
    assert (error.code, error.fields[0]) == ("invalid", field)


@pytest.mark.parametrize(
    "body",
    [
        {"id": "é" * 128, "ttl_ms": 500, "resources": {"cpu": 0.1 + 0.2, "gpu": 2}},
        {"id": "n", "ttlMs": "86400000", "labels": None},
        {"id": "n", "ttl_ms": 1e3},
    ],
)
def test_values_at_the_limits_and_in_other_spellings_pass(body):
    assert refused(RegisterNodeRequest, body) is None


def test_one_error_names_every_faulty_field():
    error = refused(RegisterNodeRequest, {"lables": {}, "ttl_ms": 1, "runs_work": "yes", "devices": [{"id": 5}]})
    assert sorted(error.fields) == ["devices[0].id", "devices[0].kind", "id", "lables", "runs_work", "ttl_ms"]
    assert "lables is not a known field (did you mean labels?)" in error.message


@pytest.mark.parametrize(
    ("message_type", "body", "limit"),
    [
        (RegisterNodeRequest, {"id": "é" * 128 + "x"}, "256"),
        (GetObjectsRequest, {"ids": ["a"] * 4097}, "4,096"),
        (ListNodesRequest, {"page_size": 1001}, "1,000"),
    ],
)
def test_past_a_limit_the_error_names_it(message_type, body, limit):
    error = refused(message_type, body)
    assert error.code == "too_large"
    assert f"limit of {limit}" in error.message


def test_a_body_of_nothing_but_faults_gets_a_short_error():
    assert len(str(refused(Heartbeat, {f"key{number}": 1 for number in range(50_000)}))) < 10_000
