"""What keeps the store's commits within bounds."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from muster.kit.retention import SLICE, SLICE_BYTES
from muster.kit.state import Draft

T = TypeVar("T")


def sliced(items: Iterable[T], draft: Draft) -> Iterator[T]:
    """Yield items until the changes that they lead to are enough for one commit."""
    size = counted = 0
    for item in items:
        size += sum(len(change[3]) for change in draft.changes[counted:])
        counted = len(draft.changes)
        if counted >= SLICE or size >= SLICE_BYTES:
            return
        yield item


def serial_id(draft: Draft) -> str:
    """Return an id for the next change's record, greater than any made before."""
    return f"{draft.next_revision:016x}"
