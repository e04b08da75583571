"""The JSON that crosses HTTP and the WebSocket."""

from contextlib import suppress
from typing import Any

import orjson

from muster.errors import Invalid, MusterError


def read(text: str | bytes, **types: type) -> list[Any]:
    """Return an object's fields in the order named, if each is there with its type."""
    with suppress(orjson.JSONDecodeError):
        document = orjson.loads(text)
        if isinstance(document, dict) and all(isinstance(document.get(name), types[name]) for name in types):
            return [document[name] for name in types]
    raise Invalid(f"this is not a JSON object with {', '.join(types)}", fix="Reload the page.")


def failure(error: MusterError) -> bytes:
    """Return an error as the services write one."""
    described = {"code": error.code, "message": error.message, "fix": error.fix, "fields": error.fields}
    return orjson.dumps({"error": described})
