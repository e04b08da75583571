"""Starts every part of a cluster, says when all answer, and stops them in order."""

import asyncio
import logging
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from muster.client import Cluster, connect_when_up
from muster.context import Context
from muster.host import health
from muster.host.child import Child
from muster.host.layout import SERVICES, Layout
from muster.host.prepare import DASHBOARD
from muster.host.settings import Settings
from muster.kit.retention import Retention

log = logging.getLogger(__name__)

_GRACE_S = 5
# The agent first gives its work time to end.
_AGENT_GRACE_S = 30
_PATIENCE_S = 10
_POLL_S = 0.02
_ROUTINE = re.compile(r'^\S+ \S+ \S+ (INFO|\[INF\]) |^{[^}]*?"level": "INFO"')
_SERVING = r'INFO serving|"INFO", "message": "serving'
# After a failed write, as on a full disk, NATS runs on without its copy of the streams until it is restarted.
_STREAMS_GIVEN_UP = re.compile(r"\[ERR\] (JetStream out of|(Filestore|RAFT) \[[^]]*\] Critical write error)")


class Supervisor:
    def __init__(
        self, layout: Layout, settings: Settings, nats_server: Path, keep: Retention, *, agent: bool, verbose: bool
    ) -> None:
        self._layout = layout
        self._settings = settings
        self._verbose = verbose
        # What the parts print waits until the start has succeeded, so that a failure is one sentence.
        self._held: list[str] | None = None if verbose else []
        retention = [f"--keep.{name.replace('_', '-')}={value}" for name, value in asdict(keep).items()]
        nats = [str(nats_server), "-c", str(layout.nats_config)]
        self._nats = Child("nats", nats, "Server is ready", self._heed_nats)
        self._services = [self._part(name, ["serve", name], retention) for name in SERVICES]
        self._services.append(self._part("dashboard", ["serve", "dashboard"], [f"--http-port={settings.http_port}"]))
        self._agents = [self._part("agent", ["agent"], ["--local"])] if agent else []
        self._children = [self._nats, *self._services, *self._agents]

    async def run(self, on_ready: Callable[[], None]) -> None:
        """Return after a signal, or raise why a part could not start. Either way every child has ended."""
        stop = _stop_on_signals()
        keepers = [asyncio.create_task(child.keep_running()) for child in self._children]
        duties = [*keepers, asyncio.create_task(self._announce(on_ready)), asyncio.create_task(stop.wait())]
        try:
            done, _ = await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED)
            for duty in done:
                duty.result()
        finally:
            # A start that failed is no reason to end work that outlived the last run.
            await self._stop(end_work=stop.is_set())
            for duty in duties:
                duty.cancel()
            await asyncio.gather(*duties, return_exceptions=True)

    async def _announce(self, on_ready: Callable[[], None]) -> None:
        complaint = asyncio.get_running_loop().call_later(_PATIENCE_S, self._say_what_is_slow)
        for child in self._children:
            await child.started.wait()
            # From now on it may lose the lead to another host, and exit to become a standby.
            child.is_proven = child in self._services and self._settings.trio is not None
        # Unlike the admin's, this context does not depend on an advertised name.
        async with connect_when_up(Context.read(self._layout.context("dashboard")), DASHBOARD) as cluster:
            while not await self._all_answer(cluster):
                await asyncio.sleep(_POLL_S)
        complaint.cancel()
        for child in self._children:
            child.is_proven = True
        self._release()
        on_ready()
        await asyncio.Future()

    async def _all_answer(self, cluster: Cluster) -> bool:
        services = (health.ask(cluster.bus, "PING", name) for name in SERVICES)
        nodes = (health.is_alive(cluster, self._settings.node_id) for _agent in self._agents)
        return all(await asyncio.gather(*services, *nodes))

    async def _stop(self, *, end_work: bool) -> None:
        for agent in self._agents:
            if end_work and agent.is_proven:
                # Only a running agent can end its work, and this one may be between a crash and its restart.
                with suppress(TimeoutError):
                    async with asyncio.timeout(_PATIENCE_S):
                        await agent.started.wait()
            await agent.stop(signal.SIGUSR1 if end_work else signal.SIGTERM, _AGENT_GRACE_S)
        await asyncio.gather(*(service.stop(signal.SIGTERM, _GRACE_S) for service in self._services))
        await self._nats.stop(signal.SIGTERM, _GRACE_S)

    def _part(self, name: str, words: Sequence[str], options: Sequence[str]) -> Child:
        # -P keeps the user's own modules in the working directory from shadowing ours.
        command = [sys.executable, "-P", "-m", "muster", *words, "--data", str(self._layout.root), *options]
        return Child(name, command, _SERVING, self._show)

    def _say_what_is_slow(self) -> None:
        self._release()
        slow = [child.name for child in self._children if not child.started.is_set()]
        hint = "; a second control host must be running" if self._settings.trio else ""
        log.warning("still waiting for %s%s", ", ".join(slow) or "the services to answer", hint)

    def _release(self) -> None:
        held, self._held = self._held or [], None
        for line in held:
            self._show(line)

    def _heed_nats(self, line: str) -> None:
        self._show(line)
        if _STREAMS_GIVEN_UP.search(line):
            self._nats.kill()

    def _show(self, line: str) -> None:
        if _ROUTINE.match(line) and not self._verbose:
            return
        if self._held is not None:
            self._held.append(line)
            return
        # The cluster outlives whoever was reading.
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)


def _stop_on_signals() -> asyncio.Event:
    stop = asyncio.Event()
    # A hang-up stays ignored under nohup.
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    for number in signal.SIGINT, signal.SIGTERM, *hang_up:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop
