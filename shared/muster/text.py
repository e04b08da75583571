"""Values as they stand in messages for people."""

from time import gmtime, strftime


def printable(text: str) -> str:
    """Return a user's text with its line breaks and terminal escapes spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def moment(time_ms: int) -> str:
    """Return a time in UTC, in the form that the CLI and the dashboard put on the reader's own clock."""
    seconds, ms = divmod(max(0, time_ms), 1000)
    return strftime("%Y-%m-%dT%H:%M:%S", gmtime(seconds)) + (f".{ms:03}Z" if ms else "Z")
