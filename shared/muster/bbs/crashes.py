"""BBS's policy for an instance that crashes."""

_FORGIVEN_AFTER_MS = 5 * 60_000
_FIRST_WAIT_MS = 30_000
_LONGEST_WAIT_MS = 16 * 60_000
_GIVE_UP_AT = 200


def counted(crash_count: int, *, ran_ms: float) -> int:
    """Return the count after one more crash, of an instance that had been running for so long."""
    return 1 if ran_ms > _FORGIVEN_AFTER_MS else crash_count + 1


def wait_ms(crash_count: int) -> int | None:
    """Return how long it waits before it starts again, or None if it never does."""
    if crash_count >= _GIVE_UP_AT:
        return None
    return 0 if crash_count < 3 else min(_FIRST_WAIT_MS << (crash_count - 3), _LONGEST_WAIT_MS)
