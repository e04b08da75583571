"""Values as they stand in messages for people."""

from datetime import datetime, timedelta

_EPOCH = datetime(1970, 1, 1)
# The end of the year 9999.
_LAST_MS = 253_402_300_799_000


def printable(text: str) -> str:
    """Return a user's text with its line breaks and terminal escapes spelled out."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def moment(time_ms: int) -> str:
    """Return a time in UTC, in the form that the CLI and the dashboard put on the reader's own clock."""
    time = _EPOCH + timedelta(0, *divmod(1000 * min(max(0, time_ms), _LAST_MS), 1_000_000))
    return f"{time.isoformat('T', 'milliseconds' if time.microsecond else 'seconds')}Z"
