"""Writes proto3 JSON: snake_case names, zero values written, 64-bit integers as numbers where they fit a double.

Every event passes through here, so each message type gets a compiled function, as a dataclass gets its
`__init__`. Only names from our own schema enter that source. It is tested against protobuf's `json_format`.
"""

from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

import orjson
from google.protobuf.message import Message

from muster.kit import limits
from muster.kit.schema import Descriptor, FieldDescriptor, is_map

Write = Callable[[Any], Any]

# Proto packages that have a JSON of their own, and the module whose `to_json(message)` writes it.
_FOREIGN = {"models": "muster.bbs.json_form"}
_EXACT = 2**53


def encode(message: Message) -> bytes:
    return orjson.dumps(writer(message.DESCRIPTOR)(message))


def to_dict(message: Message) -> Any:
    return writer(message.DESCRIPTOR)(message)


def encode_batches(name: str, items: list[Any]) -> Iterator[bytes]:
    """Yield `{name: items}` as JSON, over as many messages as it takes."""
    body = orjson.dumps({name: items})
    if len(body) <= limits.BODY_BYTES or len(items) == 1:
        yield body
    else:
        yield from encode_batches(name, items[: len(items) // 2])
        yield from encode_batches(name, items[len(items) // 2 :])


@cache
def writer(descriptor: Descriptor) -> Write:
    """Return a function that turns a message of this type into dicts, lists and scalars."""
    if descriptor.file.package in _FOREIGN:
        to_json: Write = import_module(_FOREIGN[descriptor.file.package]).to_json
        return to_json
    names: dict[str, Any] = {"b64encode": b64encode}
    exec("\n    ".join(_source(descriptor.fields, names)), names)
    write: Write = names["write"]
    return write


def _source(fields: Iterable[FieldDescriptor], names: dict[str, Any]) -> Iterator[str]:
    always = (f"{field.name!r}: {_field(field, names)}" for field in fields if not field.has_presence)
    yield "def write(message):"
    yield f"document = {{{', '.join(always)}}}"
    for field in fields:
        if field.has_presence:
            yield f"if message.HasField({field.name!r}): document[{field.name!r}] = {_field(field, names)}"
    yield "return document"


def _field(field: FieldDescriptor, names: dict[str, Any]) -> str:
    value = f"message.{field.name}"
    if is_map(field):
        entry = _value(field.message_type.fields_by_name["value"], f"{value}[key]", names)
        return f"{{key: {entry} for key in sorted({value})}}"
    if field.is_repeated:
        # A slice is a real list, which is walked much faster than the container.
        return f"[{_value(field, 'item', names)} for item in {value}[:]]"
    return _value(field, value, names)


def _value(field: FieldDescriptor, value: str, names: dict[str, Any]) -> str:
    helper = f"helper_{len(names)}"
    if field.message_type:
        names[helper] = writer(field.message_type)
        return f"{helper}({value})"
    if field.enum_type:
        names[helper] = {choice.number: choice.name for choice in field.enum_type.values}
        return f"{helper}[{value}]"
    if field.type == field.TYPE_BYTES:
        return f"b64encode({value}).decode()"
    if field.cpp_type in (field.CPPTYPE_INT64, field.CPPTYPE_UINT64):
        return f"(number if -{_EXACT} <= (number := {value}) <= {_EXACT} else str(number))"
    return value
