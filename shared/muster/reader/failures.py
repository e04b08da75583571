"""Errors that name the operation, the file and the position."""

import re

from muster.errors import MusterError

# A URL's password and query, either of which may be a credential.
_SECRETS = re.compile(r"(?is)(https?://)(?:[^/?#]*@)?([^?#]*).*")


def describe(operation: str, name: str, pos: int) -> str:
    url = _SECRETS.fullmatch(name)
    return f"cannot {operation} {url[1] + url[2] if url else name!r} at position {pos}"


def place(error: Exception, operation: str, name: str, pos: int) -> None:
    """Add to an error's message where it happened. It keeps its class, so that callers can catch what they expect."""
    where = describe(operation, name, pos)
    if isinstance(error, OSError) and error.strerror:
        error.strerror = f"{where}: {error.strerror}"
        error.args = error.errno, error.strerror
    elif isinstance(error, MusterError):
        error.message = f"{where}: {error.message}"
    elif len(error.args) == 1 and isinstance(error.args[0], str):
        error.args = (f"{where}: {error.args[0]}",)
    else:
        error.add_note(where)
