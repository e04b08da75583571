"""Request ids: the first answer to a write is saved in its commit, and given again to each repeat."""

from collections import deque
from hashlib import blake2b
from typing import NamedTuple

from muster.errors import Conflict, Unavailable
from muster.kit import limits
from muster.kit.clock import steady_ms
from muster.kit.store import Store
from muster.proto import store_pb2

_ROWS_AT_A_TIME = 2000


class Receipt(NamedTuple):
    key: bytes
    request: bytes
    reply: bytes


def digest(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()


def pack_receipts(receipts: list[Receipt]) -> bytes:
    if not receipts:
        return b""
    keys, requests, replies = zip(*receipts, strict=True)
    return store_pb2.Receipts(keys=keys, requests=requests, replies=replies).SerializeToString()


class Receipts:
    """Which request ids have been answered. Only keys are in memory: repeats are rare, and replies can be large.

    Their age counts from when this process met them. By the time of day, a clock that jumps or a new leader's that is
    ahead would forget them all, just as their writes are being retried.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        # The serial of the row that holds each key.
        self.serials: dict[bytes, int] = {}
        self.last_serial = 0
        self._rows: deque[tuple[int, int, list[bytes]]] = deque()
        self._trimmed = 0
        self._expired = 0
        # The row last recalled, by key. Repeats come in crowds, and a row holds the answers of a whole commit.
        self._recalled: tuple[int, dict[bytes, Receipt]] = 0, {}

    async def load(self) -> None:
        while rows := await self._store.receipts_after(self.last_serial):
            for serial, _at_ms, blob in rows:
                self.learn(serial, blob)

    def learn(self, serial: int, blob: bytes) -> None:
        """Take note of a saved row that an earlier run, or another host, decided."""
        keys = store_pb2.Receipts.FromString(blob).keys[:]
        self.serials.update(dict.fromkeys(keys, serial))
        self.saved(serial, keys)

    def saved(self, serial: int, keys: list[bytes]) -> None:
        if not self.last_serial:
            self._trimmed = self._expired = serial - 1
        self.last_serial = serial
        self._rows.append((serial, steady_ms(), keys))
        self.expire()

    def expire(self) -> None:
        now_ms = steady_ms()
        while self._rows:
            serial, at_ms, keys = self._rows[0]
            if now_ms - at_ms <= limits.RECEIPT_MS and len(self.serials) - len(keys) < limits.RECEIPT_COUNT:
                return
            self._rows.popleft()
            self._expired = serial
            for key in keys:
                if self.serials.get(key) == serial:
                    del self.serials[key]

    async def trim(self) -> None:
        """Delete the rows that have expired."""
        while self._trimmed < self._expired:
            self._trimmed = min(self._expired, self._trimmed + _ROWS_AT_A_TIME)
            await self._store.trim_receipts(self._trimmed)

    async def recall(self, key: bytes, request: bytes) -> bytes:
        """Return the first reply for a key whose commit is saved."""
        serial = self.serials.get(key, 0)
        if serial != self._recalled[0]:
            rows = await self._store.receipts_after(serial - 1, 1)
            row = store_pb2.Receipts.FromString(rows[0][2] if rows else b"")
            self._recalled = serial, {found.key: found for found in map(Receipt, row.keys, row.requests, row.replies)}
        if (found := self._recalled[1].get(key)) is None:
            raise Unavailable("this request id expired just now", fix="Send it again, and it counts as new.")
        if found.request != request:
            raise Conflict("this request id was used before, with another body", fix="Use a new id for a new request.")
        return found.reply
