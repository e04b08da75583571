"""Every endpoint of every service, given what it was not made for."""

import json
import random

import pytest

from muster.errors import from_code
from muster.host.layout import SERVICES
from muster.kit import limits, schema
from muster.proto import options_pb2
from tests.support.messages import random_message

PARTS = SERVICES
PROTOBUF = {"Content-Type": "application/protobuf"}


def code_of(answer):
    """Return a failure's code, having checked its shape against the contract; or None for a success."""
    if not answer.headers:
        return None
    error = json.loads(answer.data)["error"]
    assert error.keys() == {"code", "message", "fix", "fields"}
    assert error["message"]
    assert answer.headers["Nats-Service-Error"]
    assert answer.headers["Nats-Service-Error-Code"] == str(from_code(error["code"], "").status)
    return error["code"]


@pytest.mark.parametrize(
    ("body", "headers", "code"),
    [
        pytest.param(b"{", None, "invalid", id="broken JSON"),
        pytest.param(b"[]", None, "invalid", id="not an object"),
        pytest.param(b'{"no_such_field": 1}', None, "invalid", id="an unknown field"),
        pytest.param(b'{"a":' * 5000, None, "invalid", id="endless nesting"),
        pytest.param(b"\xff\xff\xff", PROTOBUF, "invalid", id="broken protobuf"),
        pytest.param(b"\xf8\x7f\x01", PROTOBUF, "invalid", id="an unknown protobuf field"),
        pytest.param(b"{}", {"Content-Type": "text/xml"}, "invalid", id="an unknown encoding"),
        pytest.param(b"{}", {"Muster-Request-Id": "x" * 257}, "too_large", id="a long request id"),
    ],
)
async def test_malformed_input_gets_a_contract_error(raw, body, headers, code):
    for endpoint in schema.endpoints():
        assert code_of(await raw.send(endpoint.name, body, headers)) == code, endpoint.name


async def test_no_field_takes_a_value_that_is_too_large_to_store(raw):
    for endpoint in schema.endpoints():
        for field in endpoint.request.DESCRIPTOR.fields:
            if field.is_repeated and not schema.is_map(field):
                most = schema.option(field, options_pb2.rules).limit or limits.BATCH_ITEMS
                item = {} if field.message_type else "1111"
                assert code_of(await raw.send(endpoint.name, {field.name: [item] * (most + 1)})) == "too_large", (
                    field.full_name
                )
            elif field.type == field.TYPE_STRING:
                answer = await raw.send(endpoint.name, {field.name: "x" * 900_000})
                allowed = {"too_large", "invalid"} if endpoint.writes else {"too_large", "invalid", "not_found", None}
                assert code_of(answer) in allowed, field.full_name


async def test_random_requests_meet_no_bug_and_stop_no_service(shared_lab):
    chance = random.Random(11)
    # Revoking would disconnect our own callers.
    endpoints = [endpoint for endpoint in schema.endpoints() if endpoint.name != "users.revoke"]
    member, node = await shared_lab.add_user("a"), await shared_lab.add_user("a", "node")
    async with shared_lab.raw() as admin, shared_lab.raw(member) as as_member, shared_lab.raw(node) as as_node:
        for endpoint in chance.choices(endpoints, k=15 * len(endpoints)):
            request = random_message(endpoint.request.DESCRIPTOR, chance, wild=True)
            if "wait_ms" in request.DESCRIPTOR.fields_by_name:
                request.wait_ms = 0
            caller = chance.choice([admin, admin, as_member, as_node])
            answer = await caller.send(endpoint.name, request.SerializeToString(), PROTOBUF)
            assert code_of(answer) != "internal", (endpoint.name, request)
        # Whatever was stored can also be read as JSON.
        for name in sorted(schema.collections().keys() - {"stores", "audit"}):
            for verb, body in ("list", {}), ("watch", {"after_revision": 0}):
                assert code_of(await as_member.send(f"{name}.{verb}", body)) != "internal", name
    assert [part for part, process in shared_lab.processes.items() if process.poll() is not None] == []
