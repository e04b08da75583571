"""Keeps the planner's claims in step with our work.

What to ask follows from saved state alone, and both calls are safe to repeat, so a kill anywhere loses nothing:
work that waits without a claim gets one, and a claim of ours without work is released.
"""

import asyncio
import logging
from functools import partial
from itertools import islice

from muster.errors import MusterError, Unavailable
from muster.kit.mirrors import Mirrors
from muster.kit.retention import SLICE
from muster.kit.runtime import Runtime
from muster.kit.service import Mirror, Service
from muster.proto.runs_pb2 import Work
from muster_jobs.decisions import runs
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.work import ID_PREFIX

log = logging.getLogger(__name__)

_RETRY_S = 0.1
_PASSING = ("busy", "unavailable")


async def follow_claims(runtime: Runtime[Jobs]) -> None:
    """Apart from the service's other mirrors, so that no request waits for the planner when those catch up."""
    state = runtime.state
    follower = Service("jobs", state, decisions={}, mirrors=[Mirror("claims", state.claims, runs.follow_claim)])
    await Mirrors(follower, runtime.cluster, runtime.propose, runtime.saved).run()


async def request_and_release(runtime: Runtime[Jobs]) -> None:
    state = runtime.state
    # A dict, so that claims are requested in the order that the work came.
    to_check = dict.fromkeys([*state.work.rows, *state.claims.rows])
    for table in state.work, state.claims:
        table.observe(lambda id, _old, _new: to_check.setdefault(id))
    changed = runtime.changes_to(state.work, state.claims)
    while True:
        if not to_check:
            changed.clear()
            await changed.wait()
        ids = list(islice(to_check, SLICE))
        for id in ids:
            del to_check[id]
        try:
            await _bring_in_step(runtime, ids)
        except MusterError as error:
            if error.code not in _PASSING:
                log.warning("the planner failed: %s", error.message)
            later = list(to_check)
            to_check.clear()
            to_check.update(dict.fromkeys([*ids, *later]))
            await asyncio.sleep(_RETRY_S)


async def _bring_in_step(runtime: Runtime[Jobs], ids: list[str]) -> None:
    state, planner = runtime.state, runtime.cluster.claims
    unused = [id for id in ids if id.startswith(ID_PREFIX) and id in state.claims and id not in state.work]
    unclaimed = (state.work[id] for id in ids if id in state.work and id not in state.claims)
    requests = [work.claim for work in unclaimed if work.state == Work.WAITING]
    if not (unused or requests):
        return
    await runtime.saved()
    if unused:
        await planner.release(ids=unused)
    if requests:
        results = (await planner.request(claims=requests)).results
        for request, result in zip(requests, results, strict=True):
            if result.HasField("error") and result.error.code not in _PASSING:
                runtime.propose(partial(runs.refuse, request.id, result.error))
        if passing := next((result.error for result in results if result.error.code in _PASSING), None):
            raise Unavailable(passing.message)
