"""Random messages of any type in the schema, from a seed."""

import math

from google.protobuf.message_factory import GetMessageClass

from muster.kit.schema import is_map

# Few and short, so that requests often meet each other's records.
_TEXTS = ["", "a", "a", "b", "b", "default", "admin", "cpu", "gpu", "a/b", 'é "\\\r\n\0*.>', "x" * 256]
_NUMBERS = [0, 1, 1, 1, 2, 1000, 60_000, 2**31 - 1, 2**32 - 1, 2**53, 2**53 + 1, 2**63 - 1, 2**64 - 1, -1, 1 - 2**63]
_DOUBLES = [0.0, 1.0, 1.0, 2.0, 0.001, 0.5, -1.0, 1e12, 1e300]


def random_message(descriptor, chance, *, wild=False, depth=4):
    """`wild` adds what only binary can carry: NaN, and enum numbers that have no name."""
    message = GetMessageClass(descriptor)()
    for field in descriptor.fields:
        if chance.random() < 0.4 or (field.message_type and not depth):
            continue
        target = getattr(message, field.name)
        for _ in range(chance.randint(1, 2) if field.is_repeated else 1):
            value = _value(field.message_type.fields[1] if is_map(field) else field, chance, wild, depth - 1)
            if is_map(field) and field.message_type.fields[1].message_type:
                target[chance.choice(_TEXTS)].CopyFrom(value)
            elif is_map(field):
                target[chance.choice(_TEXTS)] = value
            elif field.is_repeated:
                target.append(value)
            elif field.message_type:
                target.CopyFrom(value)
            else:
                setattr(message, field.name, value)
    return message


def _value(field, chance, wild, depth):
    if field.message_type:
        return random_message(field.message_type, chance, wild=wild, depth=depth)
    if field.enum_type:
        return chance.choice([*field.enum_type.values_by_number, *[99] * wild])
    bits = 32 if field.cpp_type in (field.CPPTYPE_INT32, field.CPPTYPE_UINT32) else 64
    least = 0 if field.cpp_type in (field.CPPTYPE_UINT32, field.CPPTYPE_UINT64) else -(2 ** (bits - 1))
    choices = {
        field.TYPE_STRING: _TEXTS,
        field.TYPE_BYTES: [b"", b"1", b"\xff\xfe\xfd\xfc"],
        field.TYPE_BOOL: [False, True],
        field.TYPE_DOUBLE: _DOUBLES + [math.nan, math.inf] * wild,
    }
    return chance.choice(choices.get(field.type) or [n for n in _NUMBERS if least <= n < least + 2**bits])
