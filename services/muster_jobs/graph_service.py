"""The part of the job store that runs graphs: the calls that wait, and the task that moves runs on."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from muster.kit import agents
from muster.kit.call import Call
from muster.kit.claiming import Claimant
from muster.kit.runtime import Runtime
from muster.kit.service import Service, View
from muster.proto.claims_pb2 import Claim
from muster.proto.graph_slots_pb2 import ExchangeReply, ExchangeRequest, GraphSlot
from muster.proto.graphs_pb2 import GetGraphRequest, GraphReply, GraphRun, ReadResultRequest
from muster_jobs.decisions.graphs import ending, exchanges, reading, slots, submitting
from muster_jobs.decisions.state import JobStore

_IDLE_S = 1
_TICK_S = 0.1


def added_to(service: Service[JobStore]) -> Service[JobStore]:
    state, graphs = service.state, service.state.graphs
    conductor = _Conductor(state)
    claimant: Claimant[JobStore] = Claimant(
        prefix=slots.ID_PREFIX,
        claims=state.claims,
        on_change=None,
        work=graphs.slots,
        claims_of=lambda slot: [slot.claim_id],
        is_wanted=lambda _state, id: id in graphs.slots_by_claim,
        request_for=slots.request_for,
        on_refusal=slots.refuse,
    )
    decisions: dict[str, Any] = {
        "graphs.recall": submitting.recall,
        "graphs.create": submitting.create,
        "graphs.add": submitting.add,
        "graphs.cancel": ending.cancel,
        "graphs.retry": ending.retry,
        "graphs.get_outputs": reading.get_outputs,
        "graph_slots.get_inputs": exchanges.get_inputs,
        "graph_slots.get_part": exchanges.get_part,
        "graph_slots.find_unneeded": exchanges.find_unneeded,
    }
    relays: dict[str, Any] = {
        "graphs.get": conductor.get,
        "graphs.read_result": _read_result,
        "graph_slots.exchange": conductor.exchange,
    }
    return replace(
        service,
        decisions={**service.decisions, **decisions},
        relays={**service.relays, **relays},
        views={**service.views, "graphs": _WithProgress(state)},
        chores=[*service.chores, ending.drop_abandoned_uploads, ending.forget_old, ending.sweep],
        tasks=[*service.tasks, claimant.request_and_release, conductor.run],
    )


class _WithProgress(View):
    def __init__(self, state: JobStore) -> None:
        self._state = state

    def present(self, record: GraphRun) -> None:
        reading.present(self._state, record)


class _Conductor:
    """Each decision here is made apart, since it goes by indexes that show only what came before it."""

    def __init__(self, state: JobStore) -> None:
        self._state = state
        # The calls that wait, by run.
        self._bells: dict[str, set[asyncio.Event]] = {}
        # By slot. A call that was sent again must not take steps that nobody would hear of.
        self._latest: dict[str, Call] = {}
        self._changed: dict[str, None] = {}
        self._has_changed = asyncio.Event()

    async def run(self, runtime: Runtime[JobStore]) -> None:
        graphs, loop = self._state.graphs, asyncio.get_running_loop()
        graphs.runs.observe(lambda id, _old, _new: self._note(id))
        graphs.slots.observe(self._note_slot)
        self._state.claims.observe(self._note_claim)
        tick_at = 0.0
        while True:
            if loop.time() >= tick_at:
                tick_at = loop.time() + _TICK_S
                self._changed |= dict.fromkeys(
                    [*graphs.by_state[GraphRun.UPLOADING], *graphs.by_state[GraphRun.RUNNING]]
                )
            self._has_changed.clear()
            ids, self._changed = self._changed, {}
            for id in ids:
                runtime.propose(partial(slots.follow, id))
                runtime.propose(partial(slots.balance, id))
            await asyncio.sleep(0)
            await _hear(self._has_changed, tick_at)

    async def get(self, runtime: Runtime[JobStore], request: GetGraphRequest, _call: Call) -> GraphReply:
        deadline = asyncio.get_running_loop().time() + request.wait_ms / 1000
        with self._bell(request.id) as bell:
            while not submitting.require(self._state, request.id).finished_ms and await _hear(bell, deadline):
                pass
        reading.present(self._state, run := submitting.require(self._state, request.id))
        return GraphReply(graph=run, revision=runtime.ledger.revision)

    async def exchange(self, runtime: Runtime[JobStore], request: ExchangeRequest, call: Call) -> ExchangeReply:
        slot = self._state.graphs.slots.get(request.id)
        await runtime.decide(call, exchanges.report)
        reply = await self._take(runtime, request, call, slot.graph_id) if slot else ExchangeReply()
        reply.revision = runtime.ledger.revision
        return reply

    async def _take(self, runtime: Runtime[JobStore], request: ExchangeRequest, call: Call, id: str) -> ExchangeReply:
        deadline, is_last_look = asyncio.get_running_loop().time() + _IDLE_S, False
        self._latest[request.id], has_news = call, True
        try:
            with self._bell(id) as bell:
                while self._latest.get(request.id) is call:
                    reply = runtime.propose(partial(exchanges.take, request, is_last_look=is_last_look))
                    if has_news or reply:
                        runtime.propose(partial(slots.balance, id))
                        if self._state.graphs.courses[id].ready:
                            self._ring(id)
                    if reply:
                        return reply
                    has_news, is_last_look = False, not await _hear(bell, deadline)
            return ExchangeReply()
        finally:
            if self._latest.get(request.id) is call:
                del self._latest[request.id]

    @contextmanager
    def _bell(self, id: str) -> Iterator[asyncio.Event]:
        self._bells.setdefault(id, set()).add(bell := asyncio.Event())
        try:
            yield bell
        finally:
            self._bells[id].remove(bell)
            if not self._bells[id]:
                del self._bells[id]

    def _ring(self, id: str) -> None:
        for bell in self._bells.get(id, ()):
            bell.set()

    def _note(self, id: str) -> None:
        self._changed[id] = None
        self._has_changed.set()
        self._ring(id)

    def _note_slot(self, _id: str, old: GraphSlot | None, new: GraphSlot | None) -> None:
        if slot := new or old:
            self._note(slot.graph_id)

    def _note_claim(self, id: str, _old: Claim | None, _new: Claim | None) -> None:
        for slot_id in self._state.graphs.slots_by_claim[id]:
            self._note(self._state.graphs.slots[slot_id].graph_id)


async def _hear(bell: asyncio.Event, deadline: float) -> bool:
    """Return whether a bell rang in time, and silence it."""
    with suppress(TimeoutError):
        async with asyncio.timeout_at(deadline):
            await bell.wait()
            bell.clear()
            return True
    return False


async def _read_result(runtime: Runtime[JobStore], request: ReadResultRequest, call: Call) -> Any:
    request.id = reading.object_to_read(runtime.state, request, call.caller)
    return await agents.ask(
        runtime.bus, request.node_id, agents.endpoint("result_files.read", "graph_slots_pb2"), request
    )
