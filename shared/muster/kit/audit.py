"""The audit trail: the changes made by calls that the schema marks `audited`, and every write that was forbidden.

An entry is saved in the same commit as its change. Other calls pay for none of this.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import orjson
from google.protobuf.json_format import MessageToDict

from muster.kit import limits, schema
from muster.kit.call import Call
from muster.kit.callers import Caller
from muster.kit.faults import shorten
from muster.kit.redaction import holds_private
from muster.kit.retention import DAY_MS, Finished, Retention
from muster.kit.service import View
from muster.kit.state import Change, Draft, State
from muster.proto import options_pb2
from muster.proto.audit_pb2 import AuditEntry, ListAuditRequest

_KEPT = Retention(finished_ms=400 * DAY_MS, finished_count=100_000)
# Apart, so that nobody can push changes out of the trail by being refused.
_REFUSALS_KEPT = Retention(finished_ms=_KEPT.finished_ms, finished_count=10_000)
_DETAILS_BYTES = 2 * limits.KIB
_NAMING_FIELDS = "id", "process_guid", "name"


class Trail(View):
    def __init__(self, state: State) -> None:
        """Make it before the state is loaded."""
        self.entries = state.table("audit", AuditEntry)
        self._aging = (
            Finished(self.entries, lambda entry: 0 if entry.refusal else entry.at_ms, _KEPT),
            Finished(self.entries, lambda entry: entry.at_ms if entry.refusal else 0, _REFUSALS_KEPT),
        )
        self._requests = {endpoint.name: endpoint.request for endpoint in schema.endpoints()}

    def note_change(self, call: Call, reply: Any, changes: list[Change], _state: State, draft: Draft) -> None:
        own = (id for table, id, *_ in changes if table == call.endpoint.collection.name)
        self._note(call, _name_of(reply) or _name_of(call.request) or next(own, ""), "", draft)

    def note_refusal(self, call: Call, refusal: str, _state: State, draft: Draft) -> None:
        self._note(call, _name_of(call.request), refusal, draft)

    def _note(self, call: Call, target: str, refusal: str, draft: Draft) -> None:
        entry = AuditEntry(
            id=f"{draft.next_revision:020}",
            at_ms=draft.now_ms,
            user=call.caller.user,
            call=call.endpoint.name,
            target=shorten(target, limits.ID_BYTES),
            refusal=shorten(refusal, 600),
            request_id=call.request_id,
        )
        # Only these requests have their private fields marked.
        if call.endpoint.audited and len(details := _public_part(call.request)) <= _DETAILS_BYTES:
            entry.request = details
        draft.put(self.entries, entry)

    def forget_old(self, _state: State, draft: Draft) -> None:
        for aging in self._aging:
            aging.expire(draft)

    def selector(self, request: ListAuditRequest, caller: Caller) -> Callable[[AuditEntry], bool]:
        return lambda entry: (
            entry.at_ms >= request.start_ms
            and request.user in ("", entry.user)
            and request.target in ("", entry.target)
            and (bool(entry.refusal) or not request.refused)
        )

    def present(self, record: AuditEntry) -> None:
        if record.request and record.call in self._requests:
            request = self._requests[record.call].FromString(record.request)
            fields = MessageToDict(request, preserving_proto_field_name=True, unquote_int64_if_possible=True)
            others = {name: value for name, value in fields.items() if value != record.target}
            record.details = orjson.dumps(others).decode() if others else ""
        record.ClearField("request")


def _name_of(message: Any) -> str:
    """Return the id that a message holds, or else that of the record that it starts with."""
    fields = message.DESCRIPTOR.fields
    if fields and fields[0].message_type and not fields[0].is_repeated:
        message = getattr(message, fields[0].name)
    return next((id for name in _NAMING_FIELDS if (id := getattr(message, name, ""))), "")


def _public_part(request: Any) -> bytes:
    kept = type(request)()
    kept.CopyFrom(request)
    _clear_private(kept)
    return bytes(kept.SerializeToString())


def _clear_private(message: Any) -> None:
    withheld, mixed = _sorted_fields(message.DESCRIPTOR)
    for name in withheld:
        message.ClearField(name)
    for name in filter(message.HasField, mixed):
        _clear_private(getattr(message, name))


@cache
def _sorted_fields(descriptor: schema.Descriptor) -> tuple[list[str], list[str]]:
    """Return the fields to leave out whole, and those that have something private inside."""
    withheld, mixed = [], []
    for field in descriptor.fields:
        is_mixed = field.message_type and holds_private(field.message_type, published=True)
        is_private = schema.option(field, options_pb2.privacy) in (options_pb2.PRIVATE, options_pb2.SCOPED)
        if is_private or field.type == field.TYPE_BYTES or (is_mixed and field.is_repeated):
            withheld.append(field.name)
        elif is_mixed:
            mixed.append(field.name)
    return withheld, mixed
