"""The large results on this node, within a budget of disk. They are pickles, which only their owner ever opens."""

import asyncio
import os
import shutil
import stat
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import psutil

from muster.client import Cluster
from muster.client.graph_results import read_result
from muster.client.nodes import Membership
from muster.errors import MusterError, NotFound, Unavailable
from muster.kit import limits
from muster.proto.graphs_pb2 import ReadResultRequest, ResultRange
from muster.proto.keeping_pb2 import Account
from muster.proto.steps_pb2 import StepResult
from muster.reader import FileReader
from muster_agent.host import Host
from muster_agent.keeping.folders import private
from muster_agent.workers import places

_RANGE_BYTES = 512 * limits.KIB
_TIDY_S = 2
_PAUSE_S = 0.2
# No name of a result starts with it.
_DRAFT = "~"


class _Kept(NamedTuple):
    path: Path
    size: int


class Shelf:
    def __init__(self, host: Host, cluster: Cluster, me: Membership) -> None:
        self._host = host
        self._cluster = cluster
        self._me = me
        self._budget = host.settings.result_bytes or shutil.disk_usage(host.folder).total // 4
        # By object id, least recently used first.
        self._kept: dict[str, _Kept] = {}
        self._bytes = 0
        # The objects of which the directory has yet to hear.
        self._unannounced: set[str] = set()
        self._announcing = asyncio.Lock()
        self._downloads: dict[str, asyncio.Task[None]] = {}
        host.on_rejoin.append(lambda: self._unannounced.update(self._kept))
        found = ((path.lstat(), path) for folder in places.in_use(host, places.RESULTS) for path in folder.iterdir())
        booted_s = psutil.boot_time()
        for status, path in sorted(found, key=lambda pair: pair[0].st_mtime):
            # Results are not synced, so those from before the machine started may be torn.
            if path.name.startswith(_DRAFT) or status.st_mtime < booted_s or not stat.S_ISREG(status.st_mode):
                _remove(path)
            else:
                self._keep(unquote(path.name), path, status.st_size)

    def take(self, source: Path, object_id: str, account: Account) -> None:
        """Move a worker's result here. What cannot be taken counts as lost, once somebody wants it."""
        with suppress(OSError):
            path = self._path(object_id, account)
            # It is looked at only when it is out of the account's reach.
            draft = source.rename(path.with_name(f"{_DRAFT}taken"))
            status = draft.lstat()
            if object_id in self._kept and not path.exists():
                self._drop(object_id)
            # A copy that is here already may be being read.
            if object_id in self._kept or not stat.S_ISREG(status.st_mode) or status.st_uid != account.uid:
                _remove(draft)
            else:
                draft.chmod(0o400)
                self._keep(object_id, draft.rename(path), status.st_size)

    async def fetch(self, graph_id: str, result: StepResult, account: Account) -> Path:
        """Return where a result is, having copied it here if need be. If it is lost, no file is there."""
        id = result.object_id
        if id in self._kept and not self._kept[id].path.exists():
            self._drop(id)
        if id in self._kept:
            self._kept[id] = kept = self._kept.pop(id)
            return kept.path
        path = self._path(id, account)
        if id not in self._downloads:
            self._downloads[id] = asyncio.create_task(self._download(graph_id, result, path, account))
            self._downloads[id].add_done_callback(lambda _task: self._downloads.pop(id))
        await asyncio.shield(self._downloads[id])
        return path

    async def read(self, request: ReadResultRequest) -> ResultRange:
        with suppress(KeyError, FileNotFoundError):
            path, size = self._kept[request.id]
            with path.open("rb", buffering=0) as file:
                data = os.pread(file.fileno(), request.limit or _RANGE_BYTES, min(request.offset, size))
            return ResultRange(data=data, offset=request.offset, size=size, complete=True)
        # Something else, such as a cleaner of /var/tmp, may have removed its file.
        self._drop(request.id)
        raise NotFound(f"object {request.id!r} is no longer on node {self._me.id!r}", fix="Retry its run.")

    async def announce(self) -> None:
        """Return once the directory knows what has come and gone."""
        async with self._announcing:
            ids, self._unannounced = self._unannounced, set()
            try:
                await self._tell(self._cluster.objects.remove, ids - self._kept.keys())
                await self._tell(self._cluster.objects.add, ids & self._kept.keys())
            except asyncio.CancelledError:
                self._unannounced |= ids
                raise

    async def tidy(self) -> None:
        """Remove the results that no run needs, asking about a batch at a time."""
        to_ask: list[str] = []
        while True:
            await self.announce()
            await asyncio.sleep(_TIDY_S)
            if to_ask := to_ask or [*self._kept]:
                ids, to_ask = to_ask[: limits.BATCH_ITEMS], to_ask[limits.BATCH_ITEMS :]
                with suppress(MusterError):
                    for id in (await self._cluster.graph_slots.find_unneeded(ids=ids)).ids:
                        self._drop(id)

    async def _tell(self, call: Callable[..., Awaitable[Any]], ids: Iterable[str]) -> None:
        """If we are fenced, we soon join again and announce everything."""
        place = {"node_id": self._me.id, "incarnation": self._me.incarnation}
        locations = [{"object_id": id, "size": self._kept[id].size if id in self._kept else 0, **place} for id in ids]
        while locations:
            with suppress(MusterError):
                results = (await call(locations=locations)).results
                locations = [
                    it for it, end in zip(locations, results, strict=True) if end.error.code == Unavailable.code
                ]
            await asyncio.sleep(_PAUSE_S if locations else 0)

    async def _download(self, graph_id: str, result: StepResult, path: Path, account: Account) -> None:
        draft = path.with_name(_DRAFT + path.name)
        try:
            size = await read_result(self._cluster, graph_id, result, partial(_copy, draft))
            os.chown(draft, account.uid, account.gid)
            if result.object_id not in self._kept:
                self._keep(result.object_id, draft.rename(path), size)
        except MusterError:
            return
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, object_id: str, account: Account) -> Path:
        return places.make(self._host, account, places.RESULTS) / quote(object_id, safe="")

    def _keep(self, id: str, path: Path, size: int) -> None:
        while self._kept and self._bytes + size > self._budget:
            self._drop(next(iter(self._kept)))
        self._kept[id] = _Kept(path, size)
        self._bytes += size
        self._unannounced.add(id)

    def _drop(self, id: str) -> None:
        if kept := self._kept.pop(id, None):
            kept.path.unlink(missing_ok=True)
            self._bytes -= kept.size
            self._unannounced.add(id)


def _copy(path: Path, reader: FileReader) -> int:
    with open(path, "wb", opener=private) as file:
        shutil.copyfileobj(reader, file, 4 * limits.MIB)
        return file.tell()


def _remove(path: Path) -> None:
    if stat.S_ISDIR(path.lstat().st_mode):
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink()
