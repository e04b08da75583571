"""An instance's lives, one after each crash: set up, start, become healthy, and stay so."""

import asyncio
import math
import signal
import time
from contextlib import suppress
from dataclasses import replace

import psutil

from muster.bbs.versions import first_downloads
from muster.proto.bbs_pb2 import Action
from muster.proto.instances_pb2 import Assignment, Instance, PortMapping
from muster.proto.keeping_pb2 import Launch
from muster_agent.instances.conductor import checks
from muster_agent.instances.conductor.actions import Performer, all_of, first_of, within
from muster_agent.instances.conductor.children import Children
from muster_agent.instances.conductor.containers import ContainerStage
from muster_agent.instances.conductor.failures import Failed
from muster_agent.instances.conductor.logs import Logs, say
from muster_agent.instances.conductor.stages import Stage
from muster_agent.instances.folders import InstanceFolder, note_crash

# Until it is healthy it is checked after this share of the time that it has taken so far, within these bounds.
_STARTING_SHARE, _STARTING_S = 0.1, (0.01, 0.5)
_HEALTHY_S, _DOUBTFUL_S = 2, 1
_FAILURES_TO_CRASH = 3
_MONITOR_TIMEOUT_MS = 60_000
_DISK_S = 10


class Conductor:
    def __init__(self, folder: InstanceFolder) -> None:
        assignment = Assignment.FromString(folder.assignment.read_bytes())
        owner = Launch.FromString(folder.owner.read_bytes())
        self._folder = folder
        self._lrp = assignment.desired_lrp
        self._status = folder.read_status()
        self._children = Children()
        self._logs = Logs(self._lrp)
        kind = ContainerStage if owner.HasField("container") else Stage
        self._stage = kind(assignment, owner, self._children, self._logs.quiet)
        self._stage.ports.of.update((port.container_port, port.host_port) for port in self._status.ports)
        self._performer = Performer(self._stage, self._logs)
        self._running_since_s = math.inf

    async def run(self) -> None:
        """Return after SIGTERM, once every process has gone."""
        living = asyncio.ensure_future(self._live_for_ever())

        def stop() -> None:
            if not self._children.are_stopping:
                self._children.are_stopping = True
                self._stage.pass_on_sigterm()
                living.cancel()

        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)
        with suppress(asyncio.CancelledError):
            await living
        self._tell(healthy=False)
        while not self._stage.is_empty():
            await asyncio.sleep(0.01)
        self._logs.finish()

    async def _live_for_ever(self) -> None:
        status = self._status
        while True:
            try:
                await self._live()
            except (Failed, OSError) as failure:
                ran_ms = (time.monotonic() - self._running_since_s) * 1000
                note_crash(status, str(failure), ran_ms=ran_ms, now_ms=round(time.time() * 1000))
            self._running_since_s = math.inf
            self._tell()
            self._logs.finish()
            say(f"crash {status.crash_count}: {status.crash_reason}")
            await self._stage.close()
            if status.state == Instance.CRASHED:
                await asyncio.sleep(status.restart_ms / 1000 - time.time() if status.restart_ms else math.inf)
                self._tell(state=Instance.CLAIMED, restart_ms=0)

    async def _live(self) -> None:
        lrp, stage = self._lrp, self._stage
        await stage.open()
        del self._status.ports[:]
        self._status.ports.extend(PortMapping(container_port=a, host_port=b) for a, b in stage.ports.of.items())
        for download in first_downloads(lrp):
            await stage.download(download)
        if lrp.HasField("setup"):
            await self._performer.perform(lrp.setup)
        started = asyncio.Event()

        def on_start(pid: int) -> None:
            if not (self._status.pid and psutil.pid_exists(self._status.pid)):
                self._status.pid = pid
                if started.is_set() or self._has_checks():
                    self._tell()
            started.set()

        sidecars = (self._last(self._performer, it.action, f"sidecar {n}") for n, it in enumerate(lrp.sidecars))
        action = self._last(replace(self._performer, on_start=on_start), lrp.action, "its action")
        await first_of([action, *sidecars, self._watch_health(started), self._watch_disk()])

    async def _last(self, performer: Performer, action: Action, name: str) -> None:
        """Perform an action that should never end. Its end is told at once, before the others are stopped."""
        try:
            await performer.perform(action)
        finally:
            if self._status.healthy:
                self._tell(healthy=False)
        raise Failed(f"{name} exited with 0")

    def _has_checks(self) -> bool:
        return bool(self._lrp.check_definition.checks) or self._lrp.HasField("monitor")

    async def _watch_health(self, started: asyncio.Event) -> None:
        await started.wait()
        await self._become_healthy()
        self._running_since_s = time.monotonic()
        self._tell(state=Instance.RUNNING, healthy=True)
        failures = 0
        while True:
            await asyncio.sleep(math.inf if not self._has_checks() else _DOUBTFUL_S if failures else _HEALTHY_S)
            try:
                await self._check()
                failures = 0
            except Failed as failure:
                if (failures := failures + 1) == _FAILURES_TO_CRASH:
                    raise Failed(f"it became unhealthy: {failure}") from None
            if self._status.healthy == bool(failures):
                self._tell(healthy=not failures)

    async def _become_healthy(self) -> None:
        timeout_ms = self._lrp.start_timeout_ms or self._lrp.deprecated_start_timeout_s * 1000
        began_s, last = time.monotonic(), "its checks did not end"
        try:
            async with asyncio.timeout(timeout_ms / 1000 if timeout_ms > 0 else None):
                while True:
                    try:
                        return await self._check()
                    except Failed as failure:
                        last = str(failure)
                    least_s, most_s = _STARTING_S
                    await asyncio.sleep(min(most_s, max(least_s, (time.monotonic() - began_s) * _STARTING_SHARE)))
        except TimeoutError:
            raise Failed(f"it was not healthy within its start timeout of {timeout_ms:,} ms: {last}") from None

    async def _check(self) -> None:
        lrp = self._lrp
        probes = [checks.probe(it, *self._stage.reach(checks.port_of(it))) for it in lrp.check_definition.checks]
        if lrp.HasField("monitor"):
            monitor = replace(self._performer, is_quiet=True).perform(lrp.monitor)
            probes.append(within(_MONITOR_TIMEOUT_MS, monitor, "its monitor"))
        await all_of(probes)

    async def _watch_disk(self) -> None:
        while True:
            await asyncio.sleep(_DISK_S if self._lrp.disk_mb else math.inf)
            await self._stage.check_disk()

    def _tell(self, **changes: int) -> None:
        for name, value in changes.items():
            setattr(self._status, name, value)
        # A full disk delays the news, and must not end the instance.
        try:
            self._folder.write_status(self._status)
        except OSError:
            asyncio.get_running_loop().call_later(1, self._tell)
