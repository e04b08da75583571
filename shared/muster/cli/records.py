"""What `muster list`, `get` and `watch` share: any collection by name, filters as typed, and records as rows."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import orjson

from muster.cli.output import amounts, print_table
from muster.errors import Invalid, NotFound
from muster.kit import json_in, json_out, schema
from muster.kit.faults import refusal, shorten

_CELL_CHARACTERS = 40
_COLUMNS = 8


def find_collection(name: str) -> schema.Collection:
    known = {name: found for name, found in schema.collections().items() if "list" in found.endpoints}
    if name.replace("-", "_") not in known:
        guesses = get_close_matches(name, known, n=1)
        fix = f"Did you mean {guesses[0]}?" if guesses else f"There are {', '.join(known)}."
        raise NotFound(f"there is no collection {name!r}", fix=fix)
    return known[name.replace("-", "_")]


def read_filters(endpoint: schema.Endpoint, words: Sequence[str]) -> dict[str, Any]:
    """Return `state=ALIVE labels.zone=a ids=x ids=y` as the keywords of a list or a watch."""
    document: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            raise Invalid(f"{word!r} is not a filter", fix=f"Write FIELD=VALUE; see `muster api {endpoint.name}`.")
        name, _, entry = key.partition(".")
        field = endpoint.request.DESCRIPTOR.fields_by_name.get(name)
        if field and schema.is_map(field):
            document.setdefault(name, {})[entry] = value
        elif field and field.is_repeated:
            document.setdefault(name, []).append(value)
        elif field and field.type == field.TYPE_BOOL:
            document[key] = {"true": True, "false": False}.get(value, value)
        else:
            document[key] = value.upper() if field and field.enum_type else value
    request, faults = json_in.decode(endpoint.request, orjson.dumps(document))
    if faults:
        raise refusal(faults)
    return {field.name: value for field, value in request.ListFields()}


def print_records(records: Sequence[Any]) -> None:
    """Print the first few fields that any record has set. `--json` has them all."""
    documents = list(map(json_out.to_dict, records))
    fields = records[0].DESCRIPTOR.fields if records else []
    names = [field.name for field in fields if any(_cell(document.get(field.name)) for document in documents)][
        :_COLUMNS
    ]
    rows = ([document[names[0]], *(_cell(document.get(name)) for name in names[1:])] for document in documents)
    print_table(names or ["id"], rows)


def summarise(record: Any) -> str:
    """Return a record's state and its cause, where it has them."""
    document = json_out.to_dict(record)
    return " ".join(f"{name}={document[name]}" for name in ("state", "cause", "holder") if document.get(name))


def _cell(value: Any) -> str:
    if isinstance(value, Mapping) and all(isinstance(amount, float) for amount in value.values()):
        return amounts(value)
    if isinstance(value, list | Mapping):
        return f"({len(value)})" if value else ""
    return shorten(str(value or ""), _CELL_CHARACTERS)
