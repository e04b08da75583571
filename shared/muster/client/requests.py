"""Builds a request from a method's keywords, refusing what protobuf's constructor would silently misread."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import orjson

from muster.errors import Invalid
from muster.kit.schema import Descriptor, is_map, option
from muster.proto import options_pb2


def builder(request_type: type[Any]) -> Callable[[dict[str, Any]], Any]:
    descriptor = request_type.DESCRIPTOR
    documents = {name: field.name for field in descriptor.fields if (name := option(field, options_pb2.json_of))}
    has_lists = _has_plain_lists(descriptor)

    def build(fields: dict[str, Any]) -> Any:
        try:
            for name, json_name in documents.items():
                if isinstance(fields[name], Mapping):
                    fields[json_name] = orjson.dumps(fields.pop(name))
            if has_lists:
                _refuse_text_as_list(descriptor, fields)
            return request_type(**fields)
        except (TypeError, ValueError, OverflowError, AttributeError) as error:
            raise Invalid(
                f"this is no {descriptor.name}: {error}", fix="Check the arguments' names and types."
            ) from None

    return build


@cache
def _has_plain_lists(descriptor: Descriptor) -> bool:
    return descriptor.file.package == "muster.v1" and any(
        not is_map(field) and _has_plain_lists(field.message_type) if field.message_type else field.is_repeated
        for field in descriptor.fields
    )


def _refuse_text_as_list(descriptor: Descriptor, fields: Mapping[str, Any]) -> None:
    """protobuf would read `ids="abc"` as three ids."""
    for name, value in fields.items():
        field = descriptor.fields_by_name.get(name)
        if field is None:
            continue
        if field.is_repeated and isinstance(value, str | bytes):
            raise TypeError(f"{name} must be a list, not a single {type(value).__name__}")
        if field.message_type and not is_map(field):
            for child in value if isinstance(value, list | tuple) else [value]:
                if isinstance(child, Mapping):
                    _refuse_text_as_list(field.message_type, child)
