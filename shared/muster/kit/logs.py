"""Log lines: words followed by `name=value` fields, or with MUSTER_LOG_FORMAT=json one object on each line."""

import json
import logging
import os
from typing import Any

from muster.errors import Invalid
from muster.text import moment


def fields(**values: object) -> dict[str, Any]:
    """Return the `extra` that gives a log line these fields."""
    return {"fields": {name: value for name, value in values.items() if value}}


def set_up(part: str) -> None:
    form, level = _setting("MUSTER_LOG_FORMAT", "text", "json"), _setting("MUSTER_LOG_LEVEL", "info", "debug")
    handler = logging.StreamHandler()
    handler.setFormatter(_Json(part) if form == "json" else _Text(f"%(asctime)s {part} %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    # Only our own, since a library's debugging can print private data.
    logging.getLogger("muster").setLevel(level.upper())


def _setting(variable: str, *choices: str) -> str:
    value = os.environ.get(variable, "").lower() or choices[0]
    if value not in choices:
        raise Invalid(f"{variable} is {value!r}", fix=f"Set it to {' or '.join(choices)}.")
    return value


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        pairs = (f" {name}={json.dumps(value)}" for name, value in getattr(record, "fields", {}).items())
        first, *rest = super().formatMessage(record).split("\n", 1)
        return "\n".join([first + "".join(pairs), *rest])


class _Json(logging.Formatter):
    def __init__(self, part: str) -> None:
        super().__init__()
        self._part = part

    def format(self, record: logging.LogRecord) -> str:
        line = {"time": moment(int(record.created * 1000)), "part": self._part, "level": record.levelname}
        return json.dumps(line | {"message": super().format(record)} | getattr(record, "fields", {}))
