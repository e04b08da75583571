"""Reads proto3 JSON, naming every faulty field.

protobuf's own parser stops at the first fault, lets some through (bad base64, `[]` as a message) and is
ten times slower. This one is built from the same descriptors, and tested against it.
"""

import base64
import re
from collections.abc import Callable
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

import orjson
from google.protobuf.descriptor import FieldDescriptor as Types
from google.protobuf.message import Message

from muster.kit.faults import Fault, refusal, shorten
from muster.kit.schema import Descriptor, FieldDescriptor, is_map, option
from muster.proto import options_pb2

M = TypeVar("M", bound=Message)
# Turns a JSON value into what a message's constructor takes, or raises _Faulty.
Read = Callable[[Any], Any]

INTEGERS = {
    Types.CPPTYPE_INT32: range(-(2**31), 2**31),
    Types.CPPTYPE_INT64: range(-(2**63), 2**63),
    Types.CPPTYPE_UINT32: range(2**32),
    Types.CPPTYPE_UINT64: range(2**64),
}
_DIGITS = re.compile(r"-?[0-9]{1,20}")
_DECIMAL = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,2})?")
# Past this, a body is nonsense and not worth the time.
_MOST_FAULTS = 200


class _Faulty(Exception):
    """A value's faults, with whatever could be read of it."""

    def __init__(self, faults: list[Fault], rest: Any = None) -> None:
        self.faults = faults
        self.rest = rest


def _expected(what: str) -> _Faulty:
    return _Faulty([Fault("", f"must be {what}")])


def decode(message_type: type[M], body: bytes) -> tuple[M, list[Fault]]:
    """Return what can be read of a JSON body, and the faults of the rest."""
    try:
        document = orjson.loads(body) if body else {}
    except orjson.JSONDecodeError as error:
        raise refusal([Fault("", f"is not JSON ({error})")]) from None
    if type(document) is not dict:
        raise refusal([Fault("", "must be a JSON object")])
    try:
        return message_type(**_message_reader(message_type.DESCRIPTOR)(document)), []
    except _Faulty as faulty:
        return message_type(**faulty.rest), faulty.faults


@cache
def _message_reader(descriptor: Descriptor) -> Read:
    readers: dict[str, tuple[str, Read]] = {}
    documents = {option(field, options_pb2.json_of): field.name for field in descriptor.fields}
    for field in descriptor.fields:
        if field.name in documents:
            readers[field.name] = readers[field.json_name] = documents[field.name], _read_document
        elif not option(field, options_pb2.json_of):
            readers[field.name] = readers[field.json_name] = field.name, _field_reader(field)

    def read_message(document: Any) -> dict[str, Any]:
        if type(document) is not dict:
            raise _Faulty([Fault("", "must be an object")], {})
        fields: dict[str, Any] = {}
        faults: list[Fault] = []
        for key, value in document.items():
            if key not in readers:
                faults.append(_unknown(key, descriptor))
            elif value is not None:
                name, read = readers[key]
                try:
                    fields[name] = read(value)
                except _Faulty as faulty:
                    fields[name] = faulty.rest
                    faults += (fault.inside(key) for fault in faulty.faults)
            if faults and len(faults) > _MOST_FAULTS:
                break
        if faults:
            raise _Faulty(faults, fields)
        return fields

    return read_message


def _unknown(key: str, descriptor: Descriptor) -> Fault:
    key = shorten(key) or '""'
    guesses = get_close_matches(key, descriptor.fields_by_name, n=1)
    guess = f" (did you mean {guesses[0]}?)" if guesses else ""
    return Fault(key, f"is not a known field{guess}", is_unknown_field=True)


def _field_reader(field: FieldDescriptor) -> Read:
    if is_map(field):
        return _map_reader(_value_reader(field.message_type.fields_by_name["value"]))
    return _list_reader(_value_reader(field)) if field.is_repeated else _value_reader(field)


def _list_reader(read: Read) -> Read:
    def read_list(items: Any) -> list[Any]:
        if type(items) is not list:
            raise _expected("a list")
        try:
            return [read(item) for item in items]
        except _Faulty:
            faults, rest = _read_each(read, {f"[{index}]": item for index, item in enumerate(items)})
            # With an item missing, later faults would be reported at the wrong index.
            raise _Faulty(faults, list(rest.values()) if len(rest) == len(items) else None) from None

    return read_list


def _map_reader(read: Read) -> Read:
    def read_map(entries: Any) -> dict[str, Any]:
        if type(entries) is not dict:
            raise _expected("an object")
        faults, rest = _read_each(read, entries)
        if faults:
            raise _Faulty(faults, rest)
        return rest

    return read_map


def _read_each(read: Read, values: dict[str, Any]) -> tuple[list[Fault], dict[str, Any]]:
    faults: list[Fault] = []
    rest: dict[str, Any] = {}
    for place, value in values.items():
        try:
            rest[place] = read(value)
        except _Faulty as faulty:
            faults += (fault.inside(shorten(place)) for fault in faulty.faults)
            if faulty.rest is not None:
                rest[place] = faulty.rest
            if len(faults) > _MOST_FAULTS:
                break
    return faults, rest


def _value_reader(field: FieldDescriptor) -> Read:
    if field.message_type:
        return _message_reader(field.message_type)
    if field.enum_type:
        return _enum_reader(field.enum_type)
    if field.cpp_type in INTEGERS:
        return _integer_reader(INTEGERS[field.cpp_type])
    return _SCALARS[field.type]


def _enum_reader(enum: Descriptor) -> Read:
    numbers = {spelling: value.number for value in enum.values for spelling in (value.name, value.number)}

    def read_enum(value: Any) -> Any:
        if type(value) in (str, int) and value in numbers:
            return numbers[value]
        raise _expected(f"one of {', '.join(enum.values_by_name)}")

    return read_enum


def _integer_reader(allowed: range) -> Read:
    least, most = allowed[0], allowed[-1]

    def read_integer(value: Any) -> int:
        if type(value) is int and least <= value <= most:
            return value
        # orjson reads an integer beyond 64 bits as a float, so only floats that are surely exact will do.
        exact_float = type(value) is float and value.is_integer() and abs(value) < 2**53
        if (exact_float or (type(value) is str and _DIGITS.fullmatch(value))) and int(value) in allowed:
            return int(value)
        raise _expected(f"a whole number from {least} to {most}")

    return read_integer


def _read_double(value: Any) -> float:
    if type(value) in (float, int) or (type(value) is str and _DECIMAL.fullmatch(value)):
        return float(value)
    raise _expected("a number")


def _read_bool(value: Any) -> bool:
    if type(value) is bool:
        return value
    raise _expected("true or false")


def _read_string(value: Any) -> str:
    if type(value) is str:
        return value
    raise _expected("a string")


def _read_bytes(value: Any) -> bytes:
    try:
        # proto3 JSON allows both alphabets, with or without padding.
        return base64.b64decode(value + "=" * (-len(value) % 4), altchars=b"-_", validate=True)
    except (TypeError, ValueError):
        raise _expected("a base64 string") from None


def _read_document(value: Any) -> bytes:
    if type(value) is not dict:
        raise _expected("an object")
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise _Faulty([Fault("", "nests deeper than the limit of 254 levels", True)]) from None


_SCALARS: dict[int, Read] = {
    Types.TYPE_DOUBLE: _read_double,
    Types.TYPE_BOOL: _read_bool,
    Types.TYPE_STRING: _read_string,
    Types.TYPE_BYTES: _read_bytes,
}
