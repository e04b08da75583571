"""When a tree is warned, signalled and killed, given all the deadlines that it is under. There is no I/O here."""

import math
from dataclasses import dataclass

from muster.proto.keeping_pb2 import Deadline


@dataclass(frozen=True)
class Due:
    warn: bool
    # True once only.
    term: bool
    kill: bool
    # How long until that changes.
    next_in_ms: float


class Deadlines:
    def __init__(self) -> None:
        # Of the deadline that brought SIGTERM, if one has.
        self.cause = ""
        self._by_source: dict[str, Deadline] = {}
        self._kill_ms = math.inf

    def set(self, source: str, deadline: Deadline) -> None:
        self._by_source[source] = deadline

    def due(self, now_ms: float) -> Due:
        deadlines = self._by_source.values()
        kill_ms = min((deadline.kill_ms or math.inf for deadline in deadlines), default=math.inf)
        first = min(deadlines, key=_term_ms, default=Deadline())
        term_ms = _term_ms(first)
        warn_ms = min([term_ms, *(deadline.warn_ms or math.inf for deadline in deadlines)])
        begins = not self.cause and now_ms >= term_ms
        if begins:
            self.cause = first.cause
        if self.cause:
            # An end that has begun can only come sooner.
            self._kill_ms = min(self._kill_ms, kill_ms)
            return Due(True, begins, now_ms >= self._kill_ms, self._kill_ms - now_ms)
        return Due(now_ms >= warn_ms, False, False, (term_ms if now_ms >= warn_ms else warn_ms) - now_ms)


def _term_ms(deadline: Deadline) -> float:
    return min(deadline.term_ms or math.inf, deadline.kill_ms or math.inf)
