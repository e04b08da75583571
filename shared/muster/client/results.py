"""For methods that send a batch of one item."""

from typing import Any

from muster.errors import from_code


def only_result(reply: Any) -> Any:
    """Return the item's result, or raise its error."""
    return checked(reply.results[0])


def checked(result: Any) -> Any:
    if result.HasField("error"):
        error = result.error
        raise from_code(error.code, error.message, error.fix, error.fields)
    return result
