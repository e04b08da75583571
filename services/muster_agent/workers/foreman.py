"""Serves the slots that the job store has placed on this node."""

import asyncio

from muster.client.collection import Listing
from muster.errors import MusterError, NotFound
from muster.kit import agents
from muster.proto.graph_slots_pb2 import GraphSlot
from muster.runs import run_prefix
from muster_agent.host import Host
from muster_agent.workers.crew import Crew
from muster_agent.workers.shelf import Shelf
from muster_agent.workers.slot import Shop, Slot
from muster_agent.workers.worker import Worker

_PAUSE_S = 0.2


async def run(host: Host) -> None:
    cluster, me = await host.online()
    async with asyncio.TaskGroup() as tasks:
        shop = Shop(host, cluster, me, Crew(host, tasks), Shelf(host, cluster, me))
        tasks.create_task(shop.crew.clear_up())
        tasks.create_task(shop.shelf.tidy())
        await host.answer(agents.endpoint("result_files.read", "graph_slots_pb2"), shop.shelf.read)
        await _Foreman(shop, tasks).follow()


class _Foreman:
    def __init__(self, shop: Shop, tasks: asyncio.TaskGroup) -> None:
        self._shop = shop
        self._tasks = tasks
        self._served: dict[str, tuple[Slot, asyncio.Task[None]]] = {}

    async def follow(self) -> None:
        shop, is_first = self._shop, True
        async for news in shop.cluster.graph_slots.follow(prefix=run_prefix(shop.me.id)):
            if not isinstance(news, Listing):
                self._note(news.id, None if news.kind == "removed" else news.graph_slot)
                continue
            records = {id: slot for id, slot in news.records.items() if slot.run.node_id == shop.me.id}
            if is_first:
                self._take_over(records)
                is_first = False
            for id in self._served.keys() - records.keys():
                if worker := self._end(id).worker:
                    self._tasks.create_task(self._part_with(worker))
            for id, record in records.items():
                self._note(id, record)

    def _take_over(self, records: dict[str, GraphSlot]) -> None:
        """Go on where an earlier agent left off, with the workers that are in the middle of a batch."""
        for worker in sorted(self._shop.crew.adopt(), key=lambda worker: -worker.batch.began_ms):
            if (id := worker.batch.slot_id) in records and id not in self._served:
                self._serve(Slot(self._shop, records[id], worker, is_adopted=True))
            else:
                self._tasks.create_task(self._part_with(worker))
        for id in records.keys() - self._served.keys():
            self._serve(Slot(self._shop, records[id], is_adopted=True))

    def _note(self, id: str, record: GraphSlot | None) -> None:
        if id not in self._served:
            if record and record.run.node_id == self._shop.me.id:
                self._serve(Slot(self._shop, record, is_adopted=False))
        elif record:
            self._served[id][0].record = record
        else:
            self._end(id).close()

    def _end(self, id: str) -> Slot:
        """The task leaves its worker alone when it is cancelled, since that also happens when the agent stops."""
        slot, task = self._served.pop(id)
        task.cancel()
        return slot

    async def _part_with(self, worker: Worker) -> None:
        """Its slot went while we were not looking. If the store is a new one, its step is left to finish."""
        while worker.batch.orders:
            try:
                await self._shop.cluster.graphs.get(id=worker.batch.graph_id)
            except NotFound:
                worker.take_back()
                await worker.answered()
            except MusterError:
                await asyncio.sleep(_PAUSE_S)
                continue
            break
        self._shop.crew.release(worker, worker.deadline.term_ms if worker.deadline else 0)

    def _serve(self, slot: Slot) -> None:
        self._served[slot.record.id] = slot, self._tasks.create_task(slot.serve())
