"""Serves one slot: takes steps from the job store in batches, has its worker run them, and says how they ended."""

import asyncio
import os
import signal
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from muster import working
from muster.client import Cluster
from muster.client.nodes import Membership
from muster.errors import Busy, Fenced, Internal, MusterError, NotFound, Unavailable
from muster.kit.clock import now_ms
from muster.proto.graph_slots_pb2 import ExchangeReply, GraphSlot
from muster.proto.keeping_pb2 import Deadline
from muster.proto.steps_pb2 import StepEnd, StepOrder
from muster.proto.working_pb2 import Batch
from muster.runs import EXITED, OUT_OF_MEMORY, TIME_LIMIT
from muster_agent.commands import launches
from muster_agent.host import Host
from muster_agent.keeping.folders import private
from muster_agent.keeping.segments import Stream
from muster_agent.workers.crew import Crew
from muster_agent.workers.shelf import Shelf
from muster_agent.workers.worker import GRACE_MS, Worker

T = TypeVar("T")

# A batch is sized to take this long. Whatever has not begun after twice that goes back, for other slots to take.
_BATCH_MS = 50
_FIRST_BATCH, _LARGEST_BATCH, _GROWTH = 16, 1000, 8
_LOOK_S = 0.5
# Before the slot's end, its worker has this long between SIGTERM and SIGKILL.
_LAST_MS = 200
_SLOT_ENDED = "its slot ended"
_STARTS = 3
_PAUSE_S = 0.1


@dataclass(frozen=True)
class Shop:
    """What all slots share."""

    host: Host
    cluster: Cluster
    me: Membership
    crew: Crew
    shelf: Shelf


class _Gone(Exception):
    """The job store has taken the slot away, as its watch will soon say."""


class Slot:
    def __init__(self, shop: Shop, record: GraphSlot, worker: Worker | None = None, *, is_adopted: bool) -> None:
        self.record = record
        self._shop = shop
        self._calls = shop.cluster.graph_slots
        self.worker = worker
        self._is_unsure = is_adopted
        self._ends: list[StepEnd] = []

    async def serve(self) -> None:
        # If even the failure cannot be reported, the slot is left to its end. The agent has other work to keep.
        with suppress(_Gone, MusterError):
            try:
                await self._serve()
            except (MusterError, OSError) as error:
                self._ends.clear()
                await self._exchange(failure=working.ending_of(str(error), working.FAILURE_BYTES))

    def close(self) -> None:
        if self.worker:
            self._shop.crew.release(self.worker, self.record.run.end_ms)
            self.worker = None

    async def _serve(self) -> None:
        if self.worker:
            await self._watch(self.worker)
        wanted = _FIRST_BATCH
        while True:
            worker = self.worker
            if self._is_over or self._is_unsure or not (worker and worker.tree.is_alive):
                if self._ends or self._is_unsure:
                    await self._exchange()
                if self._is_over:
                    return
                worker = await self._find_worker()
            reply = await self._exchange(wanted=wanted)
            if reply.orders and not self._is_over:
                batch = await self._gather(reply, worker)
                if worker.tree.is_alive:
                    worker.begin(batch)
                    count = await self._watch(worker)
                    pace = count * _BATCH_MS // max(1, now_ms() - batch.began_ms)
                    wanted = max(1, min(pace, _GROWTH * wanted, _LARGEST_BATCH))

    @property
    def _is_over(self) -> bool:
        return 0 < self.record.run.end_ms <= now_ms() + _LAST_MS or self._shop.host.trees.is_closing

    async def _find_worker(self) -> Worker:
        shop, run, failures = self._shop, self.record.run, 0
        launch = await launches.prepare(run, shop.host, shop.me.node)
        while True:
            self.close()
            self.worker = worker = await shop.crew.hire(run.user, launch)
            is_new = not worker.batch.serial
            worker.end_by(self._deadline())
            # A warm one may still owe its last slot an answer. If its code is out of date, it answers by exiting.
            if await worker.answered():
                worker.begin(Batch())
                if await worker.answered():
                    return worker
            if self._is_over:
                raise _Gone
            if (failures := failures + is_new) == _STARTS or worker.outcome.HasField("error"):
                said = Stream(shop.host.trees.output_folder(worker.tree.id), "stderr").last_lines(2048).strip()
                why = worker.outcome.error.message or f"it {_fate(worker)}\n{said or worker.last_printed()}"
                raise Internal(f"no worker could be started: {why.strip()}")

    async def _gather(self, reply: ExchangeReply, worker: Worker) -> Batch:
        """Bring the code and the inputs of some steps within the worker's reach."""
        batch = Batch(slot_id=self.record.id, graph_id=self.record.graph_id, orders=reply.orders, inputs=reply.inputs)
        needs = {need for order in reply.orders if not order.follows for need in order.step.needs}
        while missing := sorted(needs - {result.number for result in batch.inputs}):
            batch.inputs.extend((await self._ask(self._calls.get_inputs, numbers=missing[:4096])).results)
        for result in batch.inputs:
            if result.object_id:
                result.object_id = str(await self._shop.shelf.fetch(self.record.graph_id, result, worker.account))
        for first, count in {(order.step.first_part, order.step.part_count) for order in reply.orders}:
            if not (path := worker.folder.code(first)).exists():
                with open(draft := path.with_suffix(".draft"), "wb", opener=private) as file:
                    os.fchown(file.fileno(), worker.account.uid, worker.account.gid)
                    for number in range(first, first + count):
                        file.write((await self._ask(self._calls.get_part, number=number)).data)
                draft.rename(path)
        return batch

    async def _watch(self, worker: Worker) -> int:
        """Collect the ends of the worker's batch, and return how many there were."""
        loop, orders = asyncio.get_running_loop(), worker.batch.orders
        done, allowed, told, since_ms = 0, len(orders), (0, len(orders)), worker.batch.began_ms
        slow_at = loop.time() + 2 * _BATCH_MS / 1000
        while True:
            news, is_alive = worker.tree.news, worker.tree.is_alive
            if is_slow := loop.time() >= slow_at:
                allowed -= worker.take_back()
            for entry, order in zip(worker.read(), orders[done:], strict=False):
                done, since_ms = done + 1, entry.at_ms
                self._collect(entry.end, order, worker)
            if not worker.is_busy or done == len(orders):
                worker.end_by(self._deadline())
                return done
            if not is_alive:
                self._ends.append(_death(worker, orders[done], since_ms))
                return done
            if is_slow:
                worker.end_by(self._deadline(since_ms, orders[done].step.time_limit_ms))
                if (done, allowed) != told or self._is_unsure:
                    told = done, allowed
                    await self._exchange(kept=[order.number for order in orders[done:allowed]])
            with suppress(TimeoutError):
                async with asyncio.timeout_at(loop.time() + _LOOK_S if is_slow else slow_at):
                    await news.wait()

    def _collect(self, end: StepEnd, order: StepOrder, worker: Worker) -> None:
        if end.size:
            self._shop.shelf.take(worker.folder.outbox / str(order.number), order.object_id, worker.account)
        self._ends.append(end)

    def _deadline(self, since_ms: int = 0, limit_ms: int = 0) -> Deadline:
        """The keeper holds to it, so it needs neither us nor the job store."""
        end_ms, step_end_ms = self.record.run.end_ms, since_ms + limit_ms
        if limit_ms and not 0 < end_ms <= step_end_ms + _LAST_MS:
            kill_ms = min(step_end_ms + GRACE_MS, end_ms or step_end_ms + GRACE_MS)
            return Deadline(term_ms=step_end_ms, kill_ms=kill_ms, cause=TIME_LIMIT)
        return Deadline(term_ms=end_ms - _LAST_MS, kill_ms=end_ms, cause=_SLOT_ENDED) if end_ms else Deadline()

    async def _exchange(self, *, wanted: int = 0, kept: Iterable[int] = (), failure: str = "") -> ExchangeReply:
        if any(end.size for end in self._ends):
            await self._shop.shelf.announce()
        fields = {"ends": self._ends, "kept": kept, "unsure": self._is_unsure, "wanted": wanted, "failure": failure}
        reply = await self._ask(partial(self._calls.exchange, incarnation=self.record.run.incarnation), **fields)
        self._ends, self._is_unsure = [], False
        return reply

    async def _ask(self, call: Callable[..., Awaitable[T]], **fields: Any) -> T:
        while True:
            try:
                return await call(id=self.record.id, **fields)
            except (Busy, Unavailable):
                await asyncio.sleep(_PAUSE_S)
            except (Fenced, NotFound):
                raise _Gone from None


def _death(worker: Worker, order: StepOrder, since_ms: int) -> StepEnd:
    end = StepEnd(number=order.number, attempt=order.attempt, printed=worker.last_printed())
    limit_ms = order.step.time_limit_ms
    if worker.outcome.cause == TIME_LIMIT and 0 < limit_ms <= now_ms() - since_ms:
        end.cause, end.failure = StepEnd.TIME_LIMIT, f"it was stopped at its time limit of {limit_ms / 1000:g} s"
    else:
        end.cause, end.failure = StepEnd.WORKER_LOST, _fate(worker)
    return end


def _fate(worker: Worker) -> str:
    cause, code = worker.outcome.cause, worker.outcome.exit_code
    if cause == OUT_OF_MEMORY:
        return "ran out of memory"
    if cause != EXITED:
        return f"was stopped ({cause})"
    return f"was killed by {signal.Signals(code - 128).name}" if 0 < code - 128 < 32 else f"exited with code {code}"
