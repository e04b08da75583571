"""How two documents of a process differ, as lines for people."""

from collections.abc import Iterator
from typing import Any

import orjson

from muster.bbs import json_form
from muster.cli.output import printable
from muster.kit import json_out
from muster.kit.faults import shorten
from muster.proto.bbs_pb2 import DesiredLRP
from muster.proto.lrps_pb2 import ProcessOptions

Described = tuple[DesiredLRP, ProcessOptions]

_VALUE_LETTERS = 200


def lines(before: Described, after: Described) -> Iterator[str]:
    """Yield a line for each value that is added (+), removed (-) or changed (~)."""
    old, new = _values(*before), _values(*after)
    for path in dict.fromkeys([*new, *old]):
        if path not in old:
            yield printable(f"+ {path}: {_shown(path, new[path])}")
        elif path not in new:
            yield printable(f"- {path}: {_shown(path, old[path])}")
        elif old[path] != new[path]:
            yield printable(f"~ {path}: {_shown(path, old[path])} -> {_shown(path, new[path])}")


def _values(lrp: DesiredLRP, options: ProcessOptions) -> dict[str, str]:
    document = json_form.to_document(lrp) | {"modification_tag": None, "muster": json_out.to_dict(options)}
    values = {"instances": str(document.pop("instances"))} if lrp.process_guid else {}
    if lrp.HasField("log_rate_limit"):
        values["log_rate_limit.bytes_per_second"] = "0"
    # By name, so that a new variable does not seem to change all that follow it.
    values |= {f"env.{it['name']}": orjson.dumps(it["value"]).decode() for it in document.pop("env") or ()}
    return dict(_leaves(document, "")) | values


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _leaves(child, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for index, child in enumerate(value):
            yield from _leaves(child, f"{path}[{index}]")
    elif value:
        yield path, (value if isinstance(value, bytes) else orjson.dumps(value)).decode(errors="replace")


def _shown(path: str, value: str) -> str:
    return "(hidden)" if path == "image_password" else shorten(value, _VALUE_LETTERS)
