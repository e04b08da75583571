"""The commit path of a replicated store: the stream first, then the local file.

The stream is also the lease. Its leader appends at least once a second, and a standby may take over only once the last
entry is `LEASE_S` old, by appending right after it. The leader counts from before it sent that entry, so it has
stopped answering by then. Writes need no clock: a deposed leader's append finds another's in its place.
"""

import asyncio
import math
import time

from muster.kit import limits
from muster.kit.clock import now_ms
from muster.kit.receipts import digest
from muster.kit.store import Commit, Place, Store
from muster.kit.stream import Stream
from muster.proto import store_pb2

LEASE_S = 4.0
# One host's clock runs at least this share as fast as another's.
_PACE = 0.9
_TRUSTED_S = _PACE * LEASE_S
_RENEW_S = 1.0
_PART_BYTES = 768 * limits.KIB


def lease_clock_s() -> float:
    """Unlike the monotonic clock, it goes on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def sent_by_s(entry: store_pb2.Entry, previous_s: float, now_s: float) -> float:
    """Return the latest time, on a standby's clock, at which an entry was sent, given that of the one before.

    A dead leader's last entry may come to light only after NATS's election, and must not start the lease anew.
    """
    return min(now_s, previous_s + entry.gap_s / _PACE)


class Leader:
    def __init__(self, stream: Stream, store: Store, place: Place, *, last_sequence: int) -> None:
        """`last_sequence` is past the place if the leader before us was cut off halfway through a commit."""
        self._stream = stream
        self._store = store
        self._place = place
        self._last_sequence = last_sequence
        self._renewed_s = -math.inf
        self._turn = asyncio.Lock()

    def is_current(self) -> bool:
        """Return whether no other host can have taken over, so that what we hold in memory is not stale."""
        return lease_clock_s() - self._renewed_s < _TRUSTED_S

    async def append(self, commit: Commit) -> None:
        async with self._turn:
            await self._append(commit)

    async def renew(self) -> None:
        """Append a commit that changes nothing."""
        async with self._turn:
            await self._append(Commit(self._place.revision, self._place.serial, now_ms(), b"", b""))

    async def run(self) -> None:
        while True:
            if (left_s := self._renewed_s + _RENEW_S - lease_clock_s()) > 0:
                await asyncio.sleep(left_s)
            else:
                await self.renew()

    async def _append(self, commit: Commit) -> None:
        whole = store_pb2.Commit(**commit._asdict(), previous=self._place.checksum).SerializeToString()
        for offset in range(0, len(whole), _PART_BYTES):
            sent_s, part = lease_clock_s(), whole[offset : offset + _PART_BYTES]
            entry = store_pb2.Entry(offset=offset, size=len(whole), part=part, gap_s=sent_s - self._renewed_s)
            await self._stream.append(entry.SerializeToString(), after=self._last_sequence)
            self._last_sequence += 1
            self._renewed_s = sent_s
        self._place = Place(self._last_sequence, commit.revision, commit.serial, digest(whole))
        await self._store.append(commit, self._place)
