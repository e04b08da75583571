"""Clears the fields that the schema marks PRIVATE, for all but their owner, admins and the nodes that run them.

The nearest enclosing message with an OWNER or RUNNER field says who may read; with none, only admins may.
SCOPED fields are cleared from published events alone. Each message that lost something, and has a `redacted`
field, says so there.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from google.protobuf.message import Message

from muster.kit.callers import ANYONE, NODE, Caller
from muster.kit.schema import Descriptor, FieldDescriptor, is_map, option
from muster.proto import options_pb2


@dataclass(frozen=True)
class _Marks:
    private: list[str]
    owners: list[str]
    runners: list[str]
    # Message fields with something private inside.
    children: list[FieldDescriptor]
    flagged: bool


def redact(message: Message, caller: Caller) -> None:
    """Clear, in place, what this caller may not read."""
    if not caller.is_admin and holds_private(message.DESCRIPTOR, published=caller is ANYONE):
        _redact(message, caller, may_read=False)


@cache
def holds_private(descriptor: Descriptor, *, published: bool) -> bool:
    """Return whether a private field can be reached from this type, which may be recursive."""
    seen, waiting = {descriptor}, [descriptor]
    while waiting:
        for field in waiting.pop().fields:
            if option(field, options_pb2.privacy) in _withheld(published):
                return True
            if field.message_type and field.message_type not in seen:
                seen.add(field.message_type)
                waiting.append(field.message_type)
    return False


def _withheld(published: bool) -> tuple[int, ...]:
    return (options_pb2.PRIVATE, options_pb2.SCOPED) if published else (options_pb2.PRIVATE,)


@cache
def _marks(descriptor: Descriptor, published: bool) -> _Marks:
    def marked(*privacies: int) -> list[str]:
        return [field.name for field in descriptor.fields if option(field, options_pb2.privacy) in privacies]

    messages = (field for field in descriptor.fields if field.message_type)
    return _Marks(
        private=marked(*_withheld(published)),
        owners=marked(options_pb2.OWNER),
        runners=marked(options_pb2.RUNNER),
        children=[field for field in messages if holds_private(field.message_type, published=published)],
        flagged="redacted" in descriptor.fields_by_name,
    )


def _redact(message: Any, caller: Caller, *, may_read: bool) -> bool:
    """Return whether anything was withheld."""
    marks = _marks(message.DESCRIPTOR, caller is ANYONE)
    if marks.owners or marks.runners:
        may_read = _names(message, marks.owners, caller.user) or (
            caller.role == NODE and _names(message, marks.runners, caller.name)
        )
    withheld = bool(marks.private) and not may_read
    if withheld:
        for name in marks.private:
            message.ClearField(name)
    for field in marks.children:
        for child in _children(message, field):
            withheld |= _redact(child, caller, may_read=may_read)
    if withheld and marks.flagged:
        message.redacted = True
    return withheld


def _names(message: Any, fields: list[str], name: str) -> bool:
    values = (getattr(message, field) for field in fields)
    return any(value == name if isinstance(value, str) else name in value for value in values)


def _children(message: Any, field: FieldDescriptor) -> Any:
    value = getattr(message, field.name)
    if field.is_repeated:
        return value.values() if is_map(field) else value
    return [value] if message.HasField(field.name) else []
