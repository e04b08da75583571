"""What a store must do after a restore, since it may have issued any number after its backup was taken."""

from typing import Any

from muster.kit.service import Chore
from muster.kit.state import Draft, State
from muster.proto.store_pb2 import Mark

_RESTORED, _SETTLED = "restored at", "restore settled"


def restore_mark(revision: int) -> Mark:
    return Mark(id=_RESTORED, value=revision)


def restored_at(state: State) -> int:
    """Return a number above all that were issued before the last restore; 0 if there was none."""
    return (state.marks.get(_RESTORED) or Mark()).value


def settle_restore(on_restore: Chore[Any] | None, state: State, draft: Draft) -> None:
    settled = Mark(id=_SETTLED, value=restored_at(state))
    if settled.value and state.marks.get(_SETTLED) != settled:
        if on_restore:
            on_restore(state, draft)
        draft.put(state.marks, settled)
