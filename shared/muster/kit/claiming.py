"""Keeps the planner's claims in step with a service's work.

What to ask follows from saved state alone, and both calls are safe to repeat, so a kill anywhere loses nothing:
work that lacks its claim gets one, and a claim of ours without work is released.
"""

import asyncio
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic

from muster.errors import MusterError, Unavailable
from muster.kit.mirrors import Mirrors
from muster.kit.retention import SLICE
from muster.kit.runtime import Runtime
from muster.kit.service import Mirror, S, Service
from muster.kit.state import Draft, Table
from muster.proto.claims_pb2 import Claim, ClaimRequest
from muster.proto.common_pb2 import Error

log = logging.getLogger(__name__)

_RETRY_S = 0.1
_PASSING = ("busy", "unavailable")


@dataclass(frozen=True)
class Claimant(Generic[S]):
    """A service's dealings with the planner. `run` is one of the service's tasks."""

    # Tells our claims from other services'.
    prefix: str
    # The copy of them, and the effect of a change to one.
    claims: Table[Claim]
    on_change: Callable[[S, Claim | None, Claim | None, Draft], None] | None
    # The records that hold claims, and the ids of one's claims.
    work: Table[Any]
    claims_of: Callable[[Any], Iterable[str]]
    # (state, claim id): whether a record still has it.
    is_wanted: Callable[[S, str], bool]
    # (state, claim id): what to ask for a wanted claim that the planner does not have, if anything.
    request_for: Callable[[S, str], ClaimRequest | None]
    # (claim id, error, state, draft): the effect of a request that can never be granted.
    on_refusal: Callable[[str, Error, S, Draft], None]

    async def run(self, runtime: Runtime[S]) -> None:
        # Apart from the service's other mirrors, so that no request waits for the planner when those catch up.
        mirror = Mirror("claims", self.claims, self.on_change)
        follower = Service("claimant", runtime.state, decisions={}, mirrors=[mirror])
        following = Mirrors(follower, runtime.cluster, runtime.propose, runtime.saved).run()
        await asyncio.gather(following, self.request_and_release(runtime))

    async def request_and_release(self, runtime: Runtime[S]) -> None:
        """The task to run in place of `run`, if the service keeps its copy of the claims current already."""
        # A dict, so that claims are requested in the order that the work came.
        to_check = dict.fromkeys(
            [*(id for work in self.work.values() for id in self.claims_of(work)), *self.claims.rows]
        )
        changed = asyncio.Event()

        def note_work(_id: str, old: Any, new: Any) -> None:
            for work in old, new:
                for id in () if work is None else self.claims_of(work):
                    to_check[id] = None
            changed.set()

        def note_claim(id: str, _old: Claim | None, _new: Claim | None) -> None:
            to_check[id] = None
            changed.set()

        self.work.observe(note_work)
        self.claims.observe(note_claim)
        while True:
            while not to_check:
                changed.clear()
                await changed.wait()
            ids = list(islice(to_check, SLICE))
            for id in ids:
                del to_check[id]
            try:
                await self._bring_in_step(runtime, ids)
            except MusterError as error:
                if error.code not in _PASSING:
                    log.warning("the planner failed: %s", error.message)
                later = list(to_check)
                to_check.clear()
                to_check.update(dict.fromkeys([*ids, *later]))
                await asyncio.sleep(_RETRY_S)

    async def _bring_in_step(self, runtime: Runtime[S], ids: list[str]) -> None:
        state, planner, known = runtime.state, runtime.cluster.claims, self.claims.rows
        unused = [id for id in ids if id.startswith(self.prefix) and id in known and not self.is_wanted(state, id)]
        lacking = (id for id in ids if id not in known and self.is_wanted(state, id))
        requests = [request for id in lacking if (request := self.request_for(state, id))]
        if not (unused or requests):
            await asyncio.sleep(0)
            return
        await runtime.saved()
        if unused:
            await planner.release(ids=unused)
        if requests:
            results = (await planner.request(claims=requests)).results
            failures = [
                (it.id, result.error) for it, result in zip(requests, results, strict=True) if result.error.code
            ]
            for id, error in failures:
                if error.code not in _PASSING:
                    runtime.propose(partial(self.on_refusal, id, error))
            if passing := next((error for _id, error in failures if error.code in _PASSING), None):
                raise Unavailable(passing.message)
