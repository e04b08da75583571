"""Turns BBS's messages into documents and JSON, and documents back into messages, as bbs.proto's options say."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import orjson
from google.protobuf.message import Message

from muster.bbs import Document
from muster.kit.schema import Descriptor, FieldDescriptor, is_map, option
from muster.proto import bbs_pb2

M = TypeVar("M", bound=Message)
Convert = Callable[[Any], Any]

ROUTES = bbs_pb2.ProtoRoutes.DESCRIPTOR
# Go writes a list that it never made as null, and this is the only one that BBS leaves unmade.
_NULL_WHEN_EMPTY = bbs_pb2.DesiredLRP.DESCRIPTOR.fields_by_name["environment_variables"]


def key_of(field: FieldDescriptor) -> str:
    return str(option(field, bbs_pb2.key) or field.name)


def to_json(message: Message) -> Document:
    """Return a message as BBS writes it, ready for orjson."""
    document = to_document(message)
    if routes := document.get("routes"):
        document["routes"] = {group: _route_json(text) for group, text in routes.items()}
    return document


def _route_json(text: bytes) -> orjson.Fragment | str:
    try:
        # Writing it again proves that it is shallow enough to be read inside a reply.
        orjson.dumps(orjson.loads(text))
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        # protobuf lets a route be any bytes, which must not spoil the JSON around them.
        return text.decode(errors="backslashreplace")
    return orjson.Fragment(text)


def to_document(message: Message) -> Document:
    blank, writers = _writing_plan(message.DESCRIPTOR)
    document = blank.copy()
    for field, value in message.ListFields():
        key, write = writers[field]
        if key is None:
            document.update(to_document(value))
        else:
            document[key] = write(value) if write else value
    return document


@cache
def _writing_plan(descriptor: Descriptor) -> tuple[Document, dict[Any, tuple[str | None, Convert | None]]]:
    """Return what is written of an empty message, and each field's key (none if inlined) and writer."""
    blank: Document = {}
    writers: dict[Any, tuple[str | None, Convert | None]] = {}
    for field in descriptor.fields:
        inlined = option(field, bbs_pb2.inlined)
        writers[field] = None if inlined else key_of(field), _field_writer(field)
        if inlined:
            blank |= _writing_plan(field.message_type)[0]
        elif option(field, bbs_pb2.always):
            blank[key_of(field)] = _blank(field)
    return blank, writers


def _blank(field: FieldDescriptor) -> Any:
    if field.is_repeated:
        # A tuple, because every document shares it.
        return None if field is _NULL_WHEN_EMPTY else ()
    return field.enum_type.values_by_number[0].name if field.enum_type else field.default_value


def _field_writer(field: FieldDescriptor) -> Convert | None:
    if field.message_type is ROUTES:
        return lambda wrapper: dict(sorted(wrapper.routes.items()))
    if is_map(field):
        write = _field_writer(field.message_type.fields_by_name["value"]) or str
        return lambda entries: {key: write(entries[key]) for key in sorted(entries)}
    if field.is_repeated:
        return (lambda items: [to_document(item) for item in items[:]]) if field.message_type else list
    if field.enum_type:
        names = {choice.number: choice.name for choice in field.enum_type.values}
        # As in BBS, a number without a name is written as its digits.
        return lambda number: names.get(number) or str(number)
    return to_document if field.message_type else None


def to_message(message_type: type[M], document: Document) -> M:
    """Return the message for a document that was read from JSON. A null child becomes an action of no kind."""
    return message_type(**_keywords(message_type.DESCRIPTOR, document))


def _keywords(descriptor: Descriptor, document: Document | None) -> dict[str, Any]:
    fields, inlined = _building_plan(descriptor)
    keywords = {field.name: _keywords(field.message_type, document) for field in inlined}
    for key, value in (document or {}).items():
        if key in fields:
            name, build = fields[key]
            keywords[name] = build(value) if build else value
    return keywords


@cache
def _building_plan(descriptor: Descriptor) -> tuple[dict[str, tuple[str, Convert | None]], list[FieldDescriptor]]:
    inlined = [field for field in descriptor.fields if option(field, bbs_pb2.inlined)]
    keyed = (field for field in descriptor.fields if field not in inlined)
    return {key_of(field): (field.name, _field_builder(field)) for field in keyed}, inlined


def _field_builder(field: FieldDescriptor) -> Convert | None:
    child = field.message_type
    if child is ROUTES:
        return lambda routes: {"routes": routes}
    if is_map(field):
        build = _field_builder(child.fields_by_name["value"])
        return (lambda entries: {key: build(value) for key, value in entries.items()}) if build else None
    if child and field.is_repeated:
        return lambda items: [_keywords(child, item) for item in items]
    return (lambda document: _keywords(child, document)) if child else None
