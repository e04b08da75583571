"""Keeps a reader from joining ranges of two versions of a remote file."""

import errno


class Pin:
    """The size and tag of the first answer, which later ones must repeat. A growing file has neither."""

    def __init__(self, *, growing: bool) -> None:
        self._growing = growing
        self._version: tuple[int | None, str | None] | None = None

    @property
    def size(self) -> int | None:
        version = self._version
        return version[0] if version else None

    def ends_by(self, pos: int) -> bool:
        size = self.size
        return size is not None and size <= pos

    def check(self, size: int | None, tag: str | None) -> None:
        if self._version not in (None, (size, tag)):
            raise _changed()
        if not self._growing:
            self._version = size, tag

    def check_end(self, pos: int) -> None:
        """Hear that the file has nothing at `pos`."""
        if pos < (self.size or 0):
            raise _changed()

    def release(self) -> None:
        self._version = None


def _changed() -> OSError:
    return OSError(errno.ESTALE, "the file has changed. Call sync() to read the new one, or pass growing=True")
