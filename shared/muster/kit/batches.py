"""Turns a decision about one item into a decision about a batch, in which a bad item fails alone."""

import re
from collections.abc import Sequence
from typing import Any

from muster.errors import MusterError, TooLarge
from muster.kit import limits, rules
from muster.kit.faults import Fault, refusal
from muster.kit.schema import Endpoint, first_field
from muster.kit.service import Decision, S
from muster.kit.state import Draft

# Past this much text, failed items get their code alone, so that the reply fits a message even as JSON.
_ERROR_TEXT = 96 * limits.KIB
# A few ids can name gigabytes of records, so a batch is refused as soon as it has read or rewritten this much.
# It is more than fits a reply, since redaction comes later.
_READ_BYTES = 8 * limits.MIB
_WRITTEN_BYTES = 64 * limits.MIB
_IN_AN_ITEM = re.compile(r"(\w+)\[(\d+)\]\.")


def fails_by_item(endpoint: Endpoint) -> bool:
    return endpoint.batch and "error" in first_field(endpoint.reply).message_type.fields_by_name


def checker(endpoint: Endpoint) -> rules.Check:
    """Return the check for what fails the whole request."""
    if not fails_by_item(endpoint):
        return rules.checker(endpoint.request.DESCRIPTOR)
    items = first_field(endpoint.request)
    return lambda request: [
        fault.inside(items.name) for fault in rules.count_faults(items, len(getattr(request, items.name)))
    ]


def by_item(endpoint: Endpoint, request: Any, faults: Sequence[Fault]) -> dict[int, list[Fault]]:
    """Return the faults of decoding by the index of their item, or nothing if they fail the whole request."""
    items = first_field(endpoint.request).name if fails_by_item(endpoint) else None
    found: dict[int, list[Fault]] = {}
    for fault in faults:
        place = _IN_AN_ITEM.match(fault.path)
        if fault.is_unknown_field or not (place and place[1] == items and getattr(request, place[1])):
            return {}
        found.setdefault(int(place[2]), []).append(fault)
    return found


def for_each_item(endpoint: Endpoint, decide: Decision[S]) -> Decision[S]:
    items, results = first_field(endpoint.request).name, first_field(endpoint.reply).name
    reply_type = endpoint.reply

    def decide_all(state: S, request: Any, draft: Draft) -> Any:
        outcomes, size = [], 0
        for item in getattr(request, items)[:]:
            outcomes.append(result := decide(state, item, draft))
            if (size := size + result.ByteSize()) > _READ_BYTES:
                raise _too_much(size)
        return reply_type(**{results: outcomes})

    if not fails_by_item(endpoint):
        return decide_all
    check = rules.item_checker(first_field(endpoint.request))

    def decide_batch(state: S, request: Any, draft: Draft) -> Any:
        # Messages, or dicts for small results. Building the reply from them at once is faster than adding each.
        outcomes: list[Any] = []
        error_text = size = 0
        unread = draft.unread
        for index, item in enumerate(getattr(request, items)[:]):
            changes, unsaved = len(draft.changes), len(draft.unsaved)
            try:
                if (faults := check(item)) or index in unread:
                    raise refusal([*unread.get(index, ()), *(fault.inside(f"{items}[{index}]") for fault in faults)])
                result = decide(state, item, draft)
            except MusterError as error:
                draft.rewind(changes, unsaved)
                error_text += len(error.message) + len(error.fix) + sum(map(len, error.fields))
                outcomes.append({"error": _describe(error) if error_text < _ERROR_TEXT else _name(error)})
            else:
                outcomes.append({} if result is None else result)
                if result is not None and type(result) is not dict:
                    size += result.ByteSize()
            if size > _READ_BYTES or draft.bulk_bytes > _WRITTEN_BYTES:
                raise _too_much(size)
        return reply_type(**{results: outcomes})

    return decide_batch


def _too_much(read_bytes: int) -> TooLarge:
    if read_bytes > _READ_BYTES:
        return TooLarge("the reply would be over the limit of 1 MiB", fix="Ask for less at a time.")
    return TooLarge("the records that this batch changes are over the limit of 64 MiB", fix="Send less at a time.")


def _describe(error: MusterError) -> dict[str, Any]:
    return {"code": error.code, "message": error.message, "fix": error.fix, "fields": error.fields}


def _name(error: MusterError) -> dict[str, Any]:
    return {"code": error.code, "message": "too many failures to describe"}
