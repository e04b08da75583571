"""Makes the instances on this machine what the cluster's placements say, and until it is reached, what was saved."""

import asyncio
import os
import shutil
from contextlib import suppress
from functools import partial

from google.protobuf.message import DecodeError

from muster.client.collection import Listing
from muster.proto.instances_pb2 import Assignment, Placement
from muster.runs import run_prefix
from muster_agent.host import Host
from muster_agent.instances.folders import InstanceFolder, bell_in
from muster_agent.instances.tender import KIND, Tender
from muster_agent.trees import key_of

# After a reboot, the cluster has this long to say what is no longer wanted before the saved instances start.
_HEARING_S = 2


async def run(host: Host) -> None:
    async with asyncio.TaskGroup() as tasks:
        await _Instances(host, tasks).follow()


class _Instances:
    def __init__(self, host: Host, tasks: asyncio.TaskGroup) -> None:
        self._host = host
        self._tasks = tasks
        self._folder = host.folder / KIND
        self._folder.mkdir(mode=0o700, exist_ok=True)
        # By the name of their folders.
        self._tenders: dict[str, Tender] = {}
        self._heard = asyncio.Event()
        self._rung = b""

    async def follow(self) -> None:
        host, loop = self._host, asyncio.get_running_loop()
        with suppress(FileExistsError):
            os.mkfifo(bell_in(self._folder), 0o600)
        bell = os.open(bell_in(self._folder), os.O_RDWR | os.O_NONBLOCK)
        loop.add_reader(bell, self._hear, bell)
        self._resume()
        loop.call_later(_HEARING_S, self._heard.set)
        host.on_rejoin.append(self._report_all)
        cluster, _me = await host.online()
        async for news in cluster.placements.follow(prefix=run_prefix(host.node_id)):
            if isinstance(news, Listing):
                for placement in news.records.values():
                    self._take(placement)
                self._heard.set()
                # The store may be a new one, which knows nothing of ours.
                self._report_all()
            elif news.kind != "removed":
                self._take(news.placement)

    def _resume(self) -> None:
        for path in (path for path in self._folder.iterdir() if path.is_dir()):
            try:
                assignment = Assignment.FromString(InstanceFolder(path).assignment.read_bytes())
            except (FileNotFoundError, DecodeError):
                shutil.rmtree(path)
            else:
                self._tend(assignment.placement, assignment)
        for tree in self._host.trees.of_kind(KIND):
            if tree.key not in self._tenders:
                self._tend(Placement(id=tree.id, stop=True), None)

    def _take(self, placement: Placement) -> None:
        if placement.node_id == self._host.node_id:
            (self._tenders.get(key_of(placement.id)) or self._tend(placement, None)).take(placement)

    def _tend(self, placement: Placement, assignment: Assignment | None) -> Tender:
        key = key_of(placement.id)
        tender = Tender(self._host, InstanceFolder(self._folder / key), placement, assignment)
        self._tenders[key] = tender
        self._tasks.create_task(tender.run(self._heard, on_end=partial(self._tenders.pop, key)))
        return tender

    def _hear(self, bell: int) -> None:
        *keys, self._rung = (self._rung + os.read(bell, 64 * 1024)).split(b"\n")
        for key in keys:
            if tender := self._tenders.get(key.decode()):
                tender.read_status()

    def _report_all(self) -> None:
        for tender in self._tenders.values():
            tender.report_again()
