"""Checks a decoded request against the `(rules)` in its schema.

Each message type is turned into a list of small checks once, because this runs for every item of every batch.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from muster.kit import limits
from muster.kit.faults import Fault, shorten
from muster.kit.schema import Descriptor, FieldDescriptor, is_map, option
from muster.proto import options_pb2

Check = Callable[[Any], Sequence[Fault]]

MOST_OF_A_RESOURCE = 10**12
# A character takes four bytes at most.
_SURELY_AN_ID = limits.ID_BYTES // 4


@cache
def checker(descriptor: Descriptor) -> Check:
    """Return a function that lists the faults of a message of this type."""
    fields = [
        (field.name, field.has_presence, _rules(field).required, check)
        for field in descriptor.fields
        if (check := _field_check(field)) or _rules(field).required
    ]

    def check_message(message: Any) -> Sequence[Fault]:
        faults: list[Fault] = []
        for name, has_presence, required, check in fields:
            value = getattr(message, name)
            if check is _check_id and 0 < len(value) <= _SURELY_AN_ID:
                continue
            if not (message.HasField(name) if has_presence else value):
                if required:
                    faults.append(Fault(name, "is required"))
            elif check and (found := check(value)):
                faults += (fault.inside(name) for fault in found)
        return faults

    return check_message


def item_checker(field: FieldDescriptor) -> Check:
    """Return a function that lists the faults of one item in a list."""
    return _value_check(field) or (lambda _item: ())


def count_faults(field: FieldDescriptor, count: int) -> Sequence[Fault]:
    """Return the fault of a list or map that is too long."""
    limit = _rules(field).limit or limits.BATCH_ITEMS
    return [Fault("", f"has {count:,} items, over the limit of {limit:,}", True)] if count > limit else ()


@cache
def _rules(field: FieldDescriptor) -> options_pb2.Rules:
    rules: options_pb2.Rules = option(field, options_pb2.rules)
    return rules


def _field_check(field: FieldDescriptor) -> Check | None:
    if not field.is_repeated:
        return _value_check(field)
    check_items = _map_check(field) if is_map(field) else _list_check(field)
    return lambda items: count_faults(field, len(items)) or check_items(items)


def _list_check(field: FieldDescriptor) -> Check:
    check = item_checker(field)
    return lambda items: [fault.inside(f"[{index}]") for index, item in enumerate(items) for fault in check(item)]


def _map_check(field: FieldDescriptor) -> Check:
    is_resources = _rules(field).resources

    def faults(name: str, value: Any) -> Iterator[Fault]:
        if not name:
            yield Fault("", "has an empty name")
        elif len(name.encode()) > limits.ID_BYTES:
            yield Fault(shorten(name), f"has a name over the limit of {limits.ID_BYTES} bytes", True)
        elif is_resources and (problem := _amount_problem(name, value)):
            yield Fault(name, problem)

    return lambda entries: [fault for name in sorted(entries) for fault in faults(name, entries[name])]


def _amount_problem(resource: str, amount: float) -> str | None:
    if not 0 <= amount <= MOST_OF_A_RESOURCE:
        return f"must be from 0 to {MOST_OF_A_RESOURCE:,}, not {amount}"
    if amount.is_integer():
        return None
    if resource == "gpu":
        return f"must be whole, not {amount}"
    # The tolerance lets sums such as 0.1 + 0.2 pass.
    if not math.isclose(amount, round(amount, 3), rel_tol=1e-12, abs_tol=1e-9):
        return f"must be a multiple of 0.001, not {amount}"
    return None


def _value_check(field: FieldDescriptor) -> Check | None:
    rules = _rules(field)
    if field.message_type:
        # Documents of other packages, such as BBS's, have rules of their own.
        return checker(field.message_type) if field.message_type.file.package == "muster.v1" else None
    if field.enum_type:
        return _enum_check(field.enum_type)
    if rules.id:
        return _check_id
    if rules.pattern:
        return _pattern_check(rules)
    if field.type in (field.TYPE_STRING, field.TYPE_BYTES):
        return _length_check(rules.limit) if rules.limit and not field.is_repeated else None
    if field.type == field.TYPE_DOUBLE or rules.limit or rules.HasField("min") or rules.HasField("max"):
        return _number_check(rules)
    return None


def _check_id(text: str) -> Sequence[Fault]:
    size = len(text.encode())
    if size > limits.ID_BYTES:
        return [Fault("", f"has {size:,} bytes, over the limit of {limits.ID_BYTES}", True)]
    return () if size else [Fault("", "must not be empty")]


def _enum_check(enum: Descriptor) -> Check:
    fault = Fault("", f"must be one of {', '.join(enum.values_by_name)}")
    return lambda number: () if number in enum.values_by_number else [fault]


def _pattern_check(rules: options_pb2.Rules) -> Check:
    pattern, fault = re.compile(rules.pattern), Fault("", f"must be {rules.expect}")
    return lambda text: () if not text or pattern.fullmatch(text) else [fault]


def _length_check(limit: int) -> Check:
    def check(value: str | bytes) -> Sequence[Fault]:
        size = len(value.encode() if isinstance(value, str) else value)
        return [Fault("", f"has {size:,} bytes, over the limit of {limit:,}", True)] if size > limit else ()

    return check


def _number_check(rules: options_pb2.Rules) -> Check:
    least = rules.min if rules.HasField("min") else -math.inf
    most = rules.max if rules.HasField("max") else math.inf
    limit = rules.limit or math.inf

    def check(number: float) -> Sequence[Fault]:
        if not math.isfinite(number):
            return [Fault("", "must be a finite number")]
        if number < least:
            return [Fault("", f"must be at least {least:,}, not {number:,}")]
        if number > most:
            return [Fault("", f"must be at most {most:,}, not {number:,}")]
        return [Fault("", f"is {number:,}, over the limit of {limit:,}", True)] if number > limit else ()

    return check
