"""Writes docs/api.md, the reference for the wire API."""

from collections.abc import Iterator
from typing import Any

from muster.naming import snake_case, type_name
from tools.sources import Collection, Sources

_INTRODUCTION = """\
# API reference

Generated from the schema by `make proto`. [wire.md](wire.md) has what all calls share: encodings, errors, request
ids, lists and watches. Each call's subject is `muster.v1.` and its name. Admins may make every call.
Every reply from a store has `revision`, which the tables leave out.
"""
_AUDIENCES = ["admins", "members", "nodes", "members, nodes", "everyone", "an invite"]
_PRIVACIES = {1: "private", 4: "never published"}


def page(sources: Sources) -> str:
    collections = sources.collections()
    contents = " · ".join(f"[{collection.name}](#{collection.name})" for collection in collections)
    lines = [_INTRODUCTION, contents]
    described: set[Any] = set()
    for collection in collections:
        lines += _calls(sources, collection)
        waiting = [kind for method in collection.descriptor.methods for kind in (method.input_type, method.output_type)]
        while waiting:
            message = waiting.pop(0)
            if message not in described and _is_described(message):
                described.add(message)
                lines += _fields(sources, message)
                waiting += (field.message_type for field in message.fields if field.message_type)
    return "\n".join(lines) + "\n"


def _calls(sources: Sources, collection: Collection) -> Iterator[str]:
    service = collection.descriptor
    server = sources.option(service, "served_by")
    server = "each service" if server == "each" else f"`{server}`"
    yield f"\n## {collection.name}\n\n{sources.comment(service)} Served by {server}.\n"
    yield "| Call | Request | Reply | Open to | |\n|---|---|---|---|---|"
    for method in service.methods:
        traits = [trait for trait in ("writes", "batch") if sources.option(method, trait)]
        yield _row(
            f"`{collection.name}.{snake_case(method.name)}`",
            _link(method.input_type),
            _link(method.output_type),
            _AUDIENCES[sources.option(method, "allow")],
            _with_notes(sources.comment(method), traits),
        )


def _fields(sources: Sources, message: Any) -> Iterator[str]:
    yield f"\n### {message.name}\n"
    if comment := sources.comment(message):
        yield f"{comment}\n"
    is_reply = message.name.endswith(("Reply", "Page", "Events", "Results"))
    shown = [f for f in message.fields if not (sources.option(f, "json_of") or (is_reply and f.name == "revision"))]
    yield "| Field | Type | |\n|---|---|---|"
    for field in shown:
        kind = type_name(field)
        if field.message_type and _is_described(field.message_type):
            kind = kind.replace(field.message_type.name, _link(field.message_type))
        yield _row(f"`{field.name}`", kind, _with_notes(sources.comment(field), list(_rules(sources, field))))


def _rules(sources: Sources, field: Any) -> Iterator[str]:
    rules = sources.option(field, "rules")
    if rules.required:
        yield "required"
    if rules.HasField("min"):
        yield f"at least {rules.min:,}"
    if rules.HasField("max") or rules.limit:
        yield f"at most {rules.limit or rules.max:,}"
    if rules.expect:
        yield rules.expect
    if privacy := _PRIVACIES.get(sources.option(field, "privacy")):
        yield privacy


def _is_described(message: Any) -> bool:
    """BBS's messages are described in desired-lrp.md."""
    return message.file.package == "muster.v1" and not message.GetOptions().map_entry


def _link(message: Any) -> str:
    return f"[{message.name}](#{message.name.lower()})"


def _with_notes(comment: str, notes: list[str]) -> str:
    return f"{comment} *({', '.join(notes)})*".strip() if notes else comment


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
