"""A running service, as its relays and background tasks see it. This is where decisions meet the world."""

import asyncio
import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from muster.client import Cluster
from muster.errors import MusterError
from muster.kit.archive import Archive
from muster.kit.audit import Trail
from muster.kit.bus import Bus
from muster.kit.call import Call
from muster.kit.callers import SERVICE, Caller
from muster.kit.clock import AwakeClock, now_ms
from muster.kit.ledger import Ledger
from muster.kit.mirrors import Mirrors
from muster.kit.receipts import Receipt, Receipts
from muster.kit.service import Decision, S, Service
from muster.kit.state import Behind, Draft, Freshness, Table

T = TypeVar("T")

# Crockford's base 32, which has no letters that look alike.
_ID_LETTERS = "0123456789abcdefghjkmnpqrstvwxyz"


def _new_id() -> str:
    return "".join(_ID_LETTERS[byte % 32] for byte in secrets.token_bytes(12))


class Runtime(Generic[S]):
    def __init__(
        self,
        service: Service[S],
        folder: Path,
        cluster: Cluster,
        ledger: Ledger,
        archive: Archive,
        receipts: Receipts,
        trail: Trail,
    ) -> None:
        self.state = service.state
        # This service's own folder, which holds its store.
        self.folder = folder
        # The other services, called with this one's rights.
        self.cluster = cluster
        self.bus: Bus = cluster.bus
        self.ledger = ledger
        self.archive = archive
        self.trail = trail
        self.clock = AwakeClock()
        self.mirrors = Mirrors(service, cluster, self.propose, ledger.saved)
        self._receipts = receipts
        self._itself = Caller(SERVICE, service.name)

    async def saved(self) -> None:
        """Wait until the state, as it is now, is on disk. Do so between reading it and acting on what was read."""
        await self.ledger.saved()

    async def drain(self) -> None:
        """Wait until the state is on disk, and NATS has taken the replies that waited for it."""
        await self.saved()
        with suppress(MusterError):
            await self.bus.ask(None, timeout_s=5)

    def changes_to(self, *tables: Table[Any]) -> asyncio.Event:
        """Return an event that is set by each change to these tables, for a task to wait on and clear."""
        changed = asyncio.Event()
        for table in tables:
            table.observe(lambda _id, _old, _new: changed.set())
        return changed

    def propose(self, decision: Callable[[S, Draft], T]) -> T:
        """Make a decision of the service's own. It is not yet saved when this returns."""
        draft = Draft(self._itself, now_ms(), self.clock.confirmed_ms, self.ledger.revision, _new_id)
        result = decision(self.state, draft)
        self.ledger.record(draft)
        return result

    async def decide(self, call: Call, decision: Decision[S]) -> Any:
        """Decide a relay's call, and return the reply. A success uses up the call's request id."""
        await call.pace.wait_in_turn()
        freshness = Freshness.UNCHECKED
        while not self.is_repeat(call):
            try:
                return self.settle(call, decision, freshness)[0]
            except Behind:
                freshness = await self.mirrors.catch_up()
        return await self.recall(call)

    def settle(self, call: Call, decision: Decision[S], freshness: Freshness) -> tuple[Any, bytes]:
        """Decide a call and record its changes. Return the reply, as a message and encoded."""
        draft = Draft(call.caller, now_ms(), self.clock.read_ms(), self.ledger.revision, _new_id, freshness)
        draft.unread = call.unread
        reply = decision(self.state, call.request, draft)
        if call.endpoint.has_revision:
            reply.revision = draft.revision + len(draft.changes)
        # Encoded first, so that a reply that is too large refuses the request instead of hiding its success.
        body = call.encode(reply)
        call.pace.made += len(body) + draft.bulk_bytes
        if call.key:
            self.ledger.record(draft, Receipt(call.key, call.fingerprint(), reply.SerializeToString()))
        elif draft.changes or draft.unsaved:
            self.ledger.record(draft)
        if call.endpoint.audited and draft.changes:
            self.propose(partial(self.trail.note_change, call, reply, draft.changes))
        return reply, body

    def is_repeat(self, call: Call) -> bool:
        return call.key in self._receipts.serials

    async def recall(self, call: Call) -> Any:
        """Return the first reply to a repeated call."""
        await self.saved()
        async with call.pace:
            return call.endpoint.reply.FromString(await self._receipts.recall(call.key, call.fingerprint()))
