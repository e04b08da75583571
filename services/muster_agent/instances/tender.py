"""The agent's care of one instance: its conductor is there until the cluster says stop, and the cluster is told."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress

from muster.client.background import in_background
from muster.errors import Busy, Conflict, MusterError, NotFound, Unavailable
from muster.files import write_private
from muster.instances import NOTICE_MS, stop_grace_ms
from muster.kit.clock import now_ms
from muster.proto.instances_pb2 import Assignment, Instance, Placement, PlacementReport, Stray
from muster.proto.keeping_pb2 import Deadline, Launch
from muster.runs import CANCELLED, NODE_LOST, TIME_LIMIT
from muster_agent import decisions
from muster_agent.host import Host
from muster_agent.instances import launches
from muster_agent.instances.folders import InstanceFolder, note_crash

log = logging.getLogger(__name__)

KIND = "instances"
_RETRY_S = 0.2
_PAUSE_MS = 1000


class Tender:
    def __init__(self, host: Host, folder: InstanceFolder, placement: Placement, assignment: Assignment | None) -> None:
        self._host = host
        self._folder = folder
        self._placement = placement
        self._assignment = assignment
        self._tree = host.trees.get(KIND, placement.id)
        self._status = folder.read_status()
        if not self._tree.is_alive:
            self._status.state, self._status.pid, self._status.healthy = Instance.CLAIMED, 0, False
        self._to_report = asyncio.Event()
        self._to_report.set()
        self._started_ms = 0

    async def run(self, heard: asyncio.Event, on_end: Callable[[], object]) -> None:
        """Return once the instance has gone for good, and the cluster knows."""
        if self._assignment is None and not self._placement.stop:
            await self._fetch()
        async with in_background(lambda: self._keep(heard)):
            await self._keep_reporting()
        shutil.rmtree(self._folder.path, ignore_errors=True)
        self._host.trees.forget(self._tree)
        on_end()

    def take(self, placement: Placement) -> None:
        if placement != self._placement:
            self._placement = placement
            # The order still holds if it cannot be saved. Only a reboot with no cluster would miss it.
            with suppress(OSError):
                self._save()
            self._order()
        self._tree.announce()

    def read_status(self) -> None:
        if self._tree.is_alive:
            self._status = self._folder.read_status()
            self._to_report.set()

    def report_again(self) -> None:
        self._to_report.set()

    async def _fetch(self) -> None:
        cluster, _me = await self._host.online()
        while not (self._assignment or self._placement.stop):
            try:
                self._assignment = (await cluster.placements.get(id=self._placement.id)).assignment
            except (Conflict, NotFound):
                return
            except (Busy, Unavailable):
                await asyncio.sleep(_RETRY_S)

    def _save(self) -> None:
        if self._assignment:
            self._assignment.placement.CopyFrom(self._placement)
            self._folder.path.mkdir(mode=0o700, exist_ok=True)
            write_private(self._folder.assignment, self._assignment.SerializeToString())

    async def _keep(self, heard: asyncio.Event) -> None:
        error = ""
        try:
            while True:
                if self._tree.is_alive:
                    self._order()
                    await self._see_out()
                await heard.wait()
                if not await self._start():
                    break
        except MusterError as refusal:
            error = str(refusal)
        except OSError as failure:
            error = f"node {self._host.node_id!r} cannot start it: {failure.strerror}"
        self._status = PlacementReport(state=Instance.UNCLAIMED, placement_error=error[:1000])
        self._to_report.set()

    def _is_over(self) -> bool:
        return self._placement.stop or 0 < self._placement.end_ms <= now_ms()

    async def _start(self) -> bool:
        """Start the conductor as soon as that is allowed. Return False if the instance is over first."""
        if not self._assignment or self._is_over():
            return False
        self._save()
        launch = await launches.prepare(self._assignment, self._host, self._folder)
        while not self._is_over():
            news = self._tree.news
            if await self._may_start(launch):
                self._status.state, self._status.restart_ms, self._started_ms = Instance.CLAIMED, 0, now_ms()
                self._folder.write_status(self._status)
                self._host.trees.start(self._tree, launch, self._deadline())
                return True
            await news.wait()
        return False

    async def _may_start(self, launch: Launch) -> bool:
        if not self._host.trees.may_start(launch):
            return False
        # Under another incarnation, its replacement may already run.
        return not launch.at_most_one or self._placement.incarnation == (await self._host.online())[1].incarnation

    async def _see_out(self) -> None:
        """Wait for the conductor to end, which unasked it seldom does, and then for the time to start another."""
        while self._tree.is_alive:
            await self._tree.news.wait()
        outcome, status = self._tree.outcome, self._status
        if self._is_over() or outcome is None:
            return
        status.state, status.pid, status.healthy = Instance.CLAIMED, 0, False
        again_ms: float = self._started_ms + _PAUSE_MS
        if outcome.cause == TIME_LIMIT:
            # It left in good time, and its place may yet be extended.
            again_ms = self._placement.end_ms
        elif outcome.cause != NODE_LOST:
            why = outcome.error.message or f"{outcome.cause} with {outcome.exit_code}"
            log.warning("the conductor of %s has ended: %s", self._tree.id, why)
            note_crash(status, f"its conductor ended: {why}", ran_ms=now_ms() - self._started_ms, now_ms=now_ms())
            again_ms = status.restart_ms or (0 if status.state == Instance.CLAIMED else float("inf"))
        self._to_report.set()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(again_ms - now_ms(), 1e12) / 1000):
                while not self._placement.stop:
                    await self._tree.news.wait()

    def _order(self) -> None:
        if self._tree.is_alive:
            self._tree.end_by(self._deadline())

    def _deadline(self) -> Deadline:
        assignment, end_ms = self._assignment or Assignment(), self._placement.end_ms
        grace_ms = stop_grace_ms(assignment.version.muster)
        if self._placement.stop:
            return decisions.stopping(now_ms() + NOTICE_MS * self._status.healthy, CANCELLED, end_ms, grace_ms)
        if not end_ms:
            return Deadline()
        # The cluster says stop a moment before this, unless we are cut off.
        ahead_ms = min(grace_ms, max(0, end_ms - assignment.instance.since_ms) // 4)
        return Deadline(term_ms=end_ms - ahead_ms, kill_ms=end_ms, cause=TIME_LIMIT)

    async def _keep_reporting(self) -> None:
        cluster, me = await self._host.online()
        while True:
            await self._to_report.wait()
            self._to_report.clear()
            report = PlacementReport(stray=self._as_stray())
            report.MergeFrom(self._status)
            report.id, report.node_id, report.incarnation = self._placement.id, me.id, me.incarnation
            report.address = launches.LOOPBACK if launches.is_alone(self._host) else me.node.address
            with suppress(MusterError):
                if not (await cluster.placements.report(reports=[report])).results[0].HasField("error"):
                    if report.state == Instance.UNCLAIMED:
                        return
                    continue
            # If we are fenced, the next heartbeat registers again.
            await asyncio.sleep(_RETRY_S)
            self._to_report.set()

    def _as_stray(self) -> Stray | None:
        if not self._assignment:
            return None
        instance, version = self._assignment.instance, self._assignment.version
        return Stray(
            process_guid=instance.process_guid,
            index=instance.index,
            domain=instance.domain,
            user=instance.user,
            digest=version.digest,
            muster=version.muster,
            resources=version.claim.resources,
            devices=instance.devices,
        )
