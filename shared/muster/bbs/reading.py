"""Reads JSON into a document as BBS's decoder does, noting the place of all that it cannot read."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import orjson
from google.protobuf.message import Message

from muster.bbs import Document
from muster.bbs.faults import Fault, Place
from muster.bbs.json_form import ROUTES, key_of
from muster.errors import Invalid, TooLarge
from muster.kit.json_in import INTEGERS
from muster.kit.schema import Descriptor, FieldDescriptor, is_map, option
from muster.proto import bbs_pb2

MOST_DEPTH = 30

_MOST_SHOWN = 20
# What BBS makes of a null among these messages. Among any others it crashes, so we refuse the document.
_NULL_ITEMS: dict[Descriptor, Document | None] = {
    bbs_pb2.Action.DESCRIPTOR: None,
    bbs_pb2.CachedDependency.DESCRIPTOR: {},
}
# The one enum whose unknown names BBS reads as 0.
_LENIENT_ENUM = bbs_pb2.MetricTagValue.DynamicValue.DESCRIPTOR


@dataclass(slots=True)
class Notes:
    """What a reading met on its way."""

    # Values of the wrong type. Each reads as zero, so that the rest can still be judged.
    undecodable: list[Fault] = field(default_factory=list)
    # Keys that BBS ignores, each with those that it knows there.
    unknown: list[tuple[Place, Collection[str]]] = field(default_factory=list)

    def expected(self, what: str, at: Place) -> None:
        self.undecodable.append(Fault(at, f"must be {what}"))


Read = Callable[[Any, Place, Notes], Any]


def read(message_type: type[Message], text: bytes) -> Document:
    """Return the document in some JSON, or refuse what BBS could not decode."""
    notes = Notes()
    try:
        document = read_value(message_type, orjson.loads(text), (), notes)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"the document is not JSON ({error})", fix="Send one JSON object.") from None
    if faults := notes.undecodable[:_MOST_SHOWN]:
        raise Invalid(
            f"the document cannot be decoded: {'; '.join(map(str, faults))}",
            fix="Correct these values; `muster validate FILE` shows where they are.",
            fields=[str(fault._replace(advice="")).rstrip() for fault in faults if fault.place],
        )
    return document


def read_value(message_type: type[Message], given: Any, at: Place, notes: Notes) -> Document:
    """Return the document in what was parsed from JSON."""
    try:
        document: Document = _message_reader(message_type.DESCRIPTOR)(given, at, notes)
    except (RecursionError, orjson.JSONEncodeError):
        raise too_deep() from None
    return document


def too_deep() -> TooLarge:
    return TooLarge(
        f"the document nests too deeply: the limit for actions is {MOST_DEPTH} levels",
        fix="Flatten it, or move some steps into a script.",
    )


def _keyed_fields(descriptor: Descriptor) -> dict[str, FieldDescriptor]:
    fields: dict[str, FieldDescriptor] = {}
    for member in descriptor.fields:
        fields |= _keyed_fields(member.message_type) if option(member, bbs_pb2.inlined) else {key_of(member): member}
    return fields


@cache
def _message_reader(descriptor: Descriptor) -> Read:
    fields = _keyed_fields(descriptor)
    # Most values are texts and flags, which need no more than a look at their type.
    plain = {
        key: type(member.default_value)
        for key, member in fields.items()
        if isinstance(member.default_value, str | bool) and not member.is_repeated
    }
    never_null = {key for key, member in fields.items() if member.enum_type not in (None, _LENIENT_ENUM)}
    # Filled on first use, because actions hold actions.
    readers: dict[str, Read] = {}

    def read_message(given: Any, at: Place, notes: Notes) -> Document:
        document: Document = {}
        if type(given) is not dict:
            notes.expected("an object", at)
            return document
        for spelling, value in given.items():
            if type(value) is plain.get(spelling):
                document[spelling] = value
            elif (key := spelling if spelling in fields else spelling.lower()) not in fields:
                notes.unknown.append(((*at, spelling), fields))
            elif value is not None or key in never_null:
                if key not in readers:
                    readers[key] = _field_reader(fields[key])
                document[key] = readers[key](value, (*at, key), notes)
        return document

    return read_message


def _field_reader(member: FieldDescriptor) -> Read:
    if member.message_type is ROUTES:
        return _map_reader(lambda value, _at, _notes: orjson.dumps(value))
    if is_map(member):
        return _map_reader(_item_reader(member.message_type.fields_by_name["value"]))
    return _list_reader(_item_reader(member)) if member.is_repeated else _value_reader(member)


def _list_reader(read_item: Read) -> Read:
    def read_list(items: Any, at: Place, notes: Notes) -> list[Any]:
        if type(items) is list:
            return [read_item(item, (*at, index), notes) for index, item in enumerate(items)]
        notes.expected("a list", at)
        return []

    return read_list


def _map_reader(read_item: Read) -> Read:
    def read_map(entries: Any, at: Place, notes: Notes) -> Document:
        if type(entries) is dict:
            return {key: read_item(item, (*at, key), notes) for key, item in entries.items()}
        notes.expected("an object", at)
        return {}

    return read_map


def _item_reader(member: FieldDescriptor) -> Read:
    read_value, message = _value_reader(member), member.message_type
    if message and message not in _NULL_ITEMS:
        return read_value
    null = _NULL_ITEMS[message] if message else "" if member.type == member.TYPE_STRING else 0
    return lambda item, at, notes: null if item is None else read_value(item, at, notes)


def _value_reader(member: FieldDescriptor) -> Read:
    if member.message_type:
        return _message_reader(member.message_type)
    if member.enum_type:
        return _enum_reader(member.enum_type)
    if member.cpp_type in INTEGERS:
        allowed = INTEGERS[member.cpp_type]
        return _scalar_reader(int, f"a whole number from {allowed[0]} to {allowed[-1]}", allowed)
    if member.type == member.TYPE_DOUBLE:
        return _read_number
    if member.type == member.TYPE_BOOL:
        return _scalar_reader(bool, "true or false")
    return _scalar_reader(str, "a string, in quotes if it looks like something else")


def _read_number(value: Any, at: Place, notes: Notes) -> float:
    if type(value) in (int, float):
        return float(value)
    notes.expected("a number", at)
    return 0.0


def _scalar_reader(kind: type, what: str, allowed: range | None = None) -> Read:
    def read_scalar(value: Any, at: Place, notes: Notes) -> Any:
        if type(value) is kind and (allowed is None or value in allowed):
            return value
        notes.expected(what, at)
        return kind()

    return read_scalar


def _enum_reader(enum: Descriptor) -> Read:
    zero, *names = (choice.name for choice in enum.values)

    def read_enum(value: Any, at: Place, notes: Notes) -> Any:
        if value in names:
            return value
        if value != zero and not (enum is _LENIENT_ENUM and type(value) is str):
            notes.expected(f"one of {', '.join(names)}", at)
        return zero

    return read_enum
