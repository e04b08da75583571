"""Makes the processes on this machine what the job store's runs say, and reports what becomes of them."""

import asyncio
import logging
from contextlib import suppress

from muster.client import Cluster
from muster.client.collection import Listing
from muster.client.nodes import Membership
from muster.errors import MusterError, Unavailable
from muster.kit.clock import now_ms
from muster.proto.keeping_pb2 import Deadline
from muster.proto.runs_pb2 import Outcome, Run, RunReport
from muster.runs import CANCELLED, FAILED_TO_START, NODE_LOST, TIME_LIMIT, run_prefix
from muster_agent import decisions
from muster_agent.commands import copies, launches
from muster_agent.host import Host
from muster_agent.keeping.segments import STREAMS, Stream
from muster_agent.tree import Tree

log = logging.getLogger(__name__)

_KIND = "runs"
_RETRY_S = 0.2
_LAST_LINES_BYTES = 1024


async def run(host: Host) -> None:
    await _Runner(host, *await host.online()).follow()


class _Runner:
    def __init__(self, host: Host, cluster: Cluster, me: Membership) -> None:
        self._host = host
        self._trees = host.trees
        self._cluster = cluster
        self._me = me
        # What the job store last said of each of our runs.
        self._runs: dict[str, Run] = {}
        self._tended: dict[str, Tree] = {}
        host.on_rejoin.append(self._look_again)

    async def follow(self) -> None:
        """Tend each run in a task of its own, so that none waits for another."""
        node_id = self._me.id
        async with asyncio.TaskGroup() as tasks:
            async for news in self._cluster.runs.follow(prefix=run_prefix(node_id)):
                if isinstance(news, Listing):
                    self._runs = {id: run for id, run in news.records.items() if run.node_id == node_id}
                    ids = [*(tree.id for tree in self._trees.of_kind(_KIND)), *self._runs]
                else:
                    ids = [news.id]
                    self._runs.pop(news.id, None)
                    if news.kind != "removed" and news.run.node_id == node_id:
                        self._runs[news.id] = news.run
                for id in ids:
                    if id in self._tended:
                        self._tended[id].announce()
                    elif id in self._runs or self._trees.find(id):
                        self._tended[id] = self._trees.get(_KIND, id)
                        tasks.create_task(self._tend(self._tended[id]))

    def _look_again(self) -> None:
        for tree in self._tended.values():
            tree.announce()

    async def _tend(self, tree: Tree) -> None:
        """Return once the processes have gone and the job store has forgotten the run, so it cannot start again."""
        obeyed: Run | None = None
        reported: RunReport | None = None
        outcome: Outcome | None = None
        while True:
            news = tree.news
            if outcome is None and not tree.is_alive:
                outcome = self._with_last_lines(tree) or await self._start(tree)
            # A run that the store does not know is left to its time limit: a new store stops nothing.
            if run := self._runs.get(tree.id):
                if tree.is_alive and run is not obeyed:
                    tree.end_by(deadline_of(obeyed := run, now_ms()))
                report = self._report(run, tree, outcome)
                if (report.pid or outcome) and report != reported:
                    if not await self._send(report):
                        await asyncio.sleep(_RETRY_S)
                        continue
                    reported = report
            elif not tree.is_alive and not news.is_set():
                break
            await news.wait()
        self._trees.forget(self._tended.pop(tree.id))

    async def _start(self, tree: Tree) -> Outcome | None:
        """Start a run if it may start now. Return its outcome if it never will."""
        run = self._runs.get(tree.id)
        if run is None or run.stop_cause:
            return Outcome(cause=run.stop_cause if run else CANCELLED)
        if run.incarnation or self._trees.is_closing:
            # With an incarnation it started once, and this agent's folder has been lost since.
            return Outcome(cause=NODE_LOST)
        if 0 < run.end_ms <= now_ms():
            return Outcome(cause=run.end_cause or TIME_LIMIT)
        if not run.process.argv or (run.borrows and any(device in self._host.foreign for device in run.devices)):
            # It waits for its first rank's port, or for devices that are really idle.
            return None
        try:
            launch = await launches.prepare(run, self._host, self._me.node)
            # Otherwise there is news, and we look again.
            if run is self._runs.get(tree.id) and self._trees.may_start(launch):
                self._trees.start(tree, launch, deadline_of(run, now_ms()))
                log.info("%s is run %s, for %s", tree.key, run.id, run.user)
        except MusterError as error:
            return _not_started(error)
        except OSError as error:
            return _not_started(Unavailable(f"the agent cannot start it: {error.strerror}", fix="Tell an admin."))
        return None

    def _with_last_lines(self, tree: Tree) -> Outcome | None:
        if outcome := tree.outcome:
            streams = (Stream(self._trees.output_folder(tree.id), name) for name in STREAMS)
            with suppress(OSError):
                outcome.last_stdout, outcome.last_stderr = (stream.last_lines(_LAST_LINES_BYTES) for stream in streams)
        return outcome

    def _report(self, run: Run, tree: Tree, outcome: Outcome | None) -> RunReport:
        me, port = self._me, tree.launch.environment.get(launches.PORT_VARIABLE, "0") if run.hosts_ranks else "0"
        return RunReport(
            id=run.id,
            node_id=me.id,
            incarnation=me.incarnation,
            pid=tree.pid,
            outcome=outcome,
            tasks=tree.tasks,
            port=int(port),
            copy=copies.place_of(tree.launch),
        )

    async def _send(self, report: RunReport) -> bool:
        """Return whether it was taken. If we are fenced, the next heartbeat registers again."""
        with suppress(MusterError):
            return not (await self._cluster.runs.report(reports=[report])).results[0].HasField("error")
        return False


def deadline_of(run: Run, now_ms: int) -> Deadline:
    if run.stop_cause:
        return decisions.stopping(now_ms, run.stop_cause, run.end_ms)
    return decisions.ending_at(run.start_ms, run.end_ms, run.end_cause or TIME_LIMIT, run.notice_ms)


def _not_started(error: MusterError) -> Outcome:
    return Outcome(cause=FAILED_TO_START, error={"code": error.code, "message": error.message, "fix": error.fix})
