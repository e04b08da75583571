"""The workers on this machine. One whose slot has gone stays warm for a while, for its owner's next run."""

import asyncio
import os
import secrets
import shutil
from contextlib import suppress

from muster.kit.clock import now_ms
from muster.proto.keeping_pb2 import Deadline, Launch
from muster.runs import CANCELLED
from muster_agent.host import Host
from muster_agent.tree import Tree
from muster_agent.workers import places
from muster_agent.workers.worker import GRACE_MS, Worker, make_folder

_KIND = "workers"
_WARM_MS = 60_000
_MOST_WARM = 2 * len(os.sched_getaffinity(0))


class Crew:
    def __init__(self, host: Host, tasks: asyncio.TaskGroup) -> None:
        self._host = host
        self._trees = host.trees
        self._tasks = tasks
        # What each worker that we started is like, and those of them without a slot, oldest first.
        self._kinds: dict[Worker, bytes] = {}
        self._warm: dict[Worker, int] = {}

    def adopt(self) -> list[Worker]:
        """Return the workers that an earlier agent has left."""
        workers = []
        for tree in self._trees.of_kind(_KIND):
            try:
                workers.append(Worker(tree))
            except OSError:
                tree.end_by(Deadline(term_ms=1, kill_ms=1, cause=CANCELLED))
                self._tasks.create_task(self._forget(tree))
        for folder in places.in_use(self._host, places.WORKERS):
            for path in set(folder.iterdir()) - {worker.folder.path for worker in workers}:
                shutil.rmtree(path, ignore_errors=True)
        return workers

    async def hire(self, user: str, launch: Launch) -> Worker:
        """Return a warm worker, or else a new one. Raises `MusterError` or `OSError` if none can be started."""
        kind = user.encode() + b"\0" + launch.SerializeToString(deterministic=True)
        for worker in reversed(self._warm):
            if self._kinds[worker] == kind and worker.tree.is_alive and self._warm[worker] > now_ms() + GRACE_MS:
                del self._warm[worker]
                return worker
        tree = self._trees.get(_KIND, f"worker-{secrets.token_hex(8)}")
        path = places.make(self._host, launch.account, places.WORKERS) / tree.key
        try:
            while not self._trees.may_start(launch):
                await tree.news.wait()
            make_folder(path, launch.account)
            own = Launch()
            own.CopyFrom(launch)
            own.argv.append(str(path))
            self._trees.start(tree, own, _until(now_ms() + _WARM_MS))
        except BaseException:
            self._trees.forget(tree)
            shutil.rmtree(path, ignore_errors=True)
            raise
        self._kinds[worker := Worker(tree)] = kind
        return worker

    def release(self, worker: Worker, end_ms: int = 0) -> None:
        """Take back a worker, which must be gone by `end_ms`. One with GPUs would keep others from them."""
        is_working = worker.is_busy and worker.batch.orders
        if is_working or worker not in self._kinds or worker.tree.launch.devices or not worker.tree.is_alive:
            self._dismiss(worker)
            return
        worker.forget_code()
        self._warm[worker] = min(now_ms() + _WARM_MS, end_ms or 1 << 62)
        worker.end_by(_until(self._warm[worker]))
        if len(self._warm) > _MOST_WARM:
            self._dismiss(next(iter(self._warm)))

    async def clear_up(self) -> None:
        """Keepers end the warm workers that nobody wants. This removes what they leave."""
        while True:
            await asyncio.sleep(0.1 if self._warm else 0.5)
            for worker in [worker for worker in self._warm if not worker.tree.is_alive]:
                self._dismiss(worker)

    def _dismiss(self, worker: Worker) -> None:
        self._warm.pop(worker, None)
        self._kinds.pop(worker, None)
        worker.stop()
        self._tasks.create_task(self._forget(worker.tree, worker))

    async def _forget(self, tree: Tree, worker: Worker | None = None) -> None:
        while tree.is_alive:
            await tree.news.wait()
        self._trees.forget(tree)
        if worker:
            with suppress(OSError):
                worker.close()


def _until(end_ms: int) -> Deadline:
    return Deadline(term_ms=end_ms, kill_ms=end_ms, cause=CANCELLED)
