"""Makes the processes on this machine what the job store's runs say, and reports what becomes of them."""

import asyncio
import hashlib
import logging
from contextlib import suppress
from pathlib import Path

from muster.client import Cluster
from muster.client.collection import Listing
from muster.client.nodes import Membership
from muster.errors import MusterError, Unavailable
from muster.kit.clock import now_ms
from muster.proto.runs_pb2 import Outcome, Run, RunReport
from muster.runs import CANCELLED, FAILED_TO_START, NODE_LOST, TIME_LIMIT, run_prefix
from muster_agent import decisions, launches
from muster_agent.budget import Budget
from muster_agent.kept import Kept

log = logging.getLogger(__name__)

_RETRY_S = 0.2
_LAST_GRACE_MS = 2000


def key_of(run_id: str) -> str:
    """Return the name of a run's folders."""
    return hashlib.sha256(run_id.encode()).hexdigest()[:32]


class Runner:
    def __init__(self, folder: Path, policy: decisions.Policy, budget: Budget) -> None:
        self._folder = folder
        self._policy = policy
        self._budget = budget
        folder.mkdir(mode=0o700, exist_ok=True)
        # By key: the runs that are here or are to be, and what the job store last said of each.
        self.kept = {path.name: Kept(path) for path in folder.iterdir()}
        self._runs: dict[str, Run] = {}
        self._closing = False

    async def follow(self, cluster: Cluster, me: Membership) -> None:
        """Tend each run in a task of its own, so that none waits for another."""
        tended: set[str] = set()

        async def tend(kept: Kept) -> None:
            await self._tend(kept, cluster, me)
            kept.forget()
            del self.kept[kept.key]
            tended.remove(kept.key)

        async with asyncio.TaskGroup() as tasks:
            async for news in cluster.runs.follow(prefix=run_prefix(me.id)):
                if isinstance(news, Listing):
                    self._runs = {key_of(id): run for id, run in news.records.items() if run.node_id == me.id}
                    keys = [*self.kept, *self._runs]
                else:
                    keys = [key_of(news.id)]
                    self._runs.pop(keys[0], None)
                    if news.kind != "removed" and news.run.node_id == me.id:
                        self._runs[keys[0]] = news.run
                for key in keys:
                    if key in self._runs and key not in self.kept:
                        self.kept[key] = Kept(self._folder / key)
                    if key in tended:
                        self.kept[key].announce()
                    elif key in self.kept:
                        tended.add(key)
                        tasks.create_task(tend(self.kept[key]))

    def look_again(self) -> None:
        for kept in self.kept.values():
            kept.announce()

    async def end_all(self) -> None:
        """End every run's processes, and start no more."""
        self._closing = True
        everything = list(self.kept.values())
        for kept in everything:
            kept.order(decisions.order(0, now_ms() + _LAST_GRACE_MS, NODE_LOST))
        for kept in everything:
            while kept.is_alive:
                await kept.news.wait()
            await kept.outcome()

    async def reported(self) -> None:
        """Wait until the job store has heard of every end."""
        while self.kept:
            await asyncio.sleep(0.01)

    async def _tend(self, kept: Kept, cluster: Cluster, me: Membership) -> None:
        """Return once the processes have gone and the job store has forgotten the run, so it cannot start again."""
        obeyed: Run | None = None
        reported: RunReport | None = None
        outcome: Outcome | None = None
        while True:
            news = kept.news
            if not kept.is_alive and outcome is None:
                outcome = await self._advance(kept)
                if outcome is not None:
                    log.info("%s has ended: %s", kept.key, outcome.cause)
                    self._wake_those_waiting()
            # A run that the store does not know is left to its time limit: a new store stops nothing.
            if run := self._runs.get(kept.key):
                if kept.is_alive and run is not obeyed:
                    kept.order(decisions.order_for(obeyed := run, now_ms()))
                report = RunReport(id=run.id, node_id=me.id, incarnation=me.incarnation, pid=kept.pid, outcome=outcome)
                if (kept.pid or outcome is not None) and report != reported:
                    if not await _send(cluster, report):
                        await asyncio.sleep(_RETRY_S)
                        continue
                    reported = report
            elif not kept.is_alive and not news.is_set():
                return
            await news.wait()

    async def _advance(self, kept: Kept) -> Outcome | None:
        """With no keeper alive, return the run's outcome, or else start it if its devices are free."""
        if (outcome := await kept.outcome()) is not None:
            return outcome
        run = self._runs.get(kept.key)
        if run is None or run.stop_cause:
            return Outcome(cause=run.stop_cause if run else CANCELLED)
        if run.incarnation:
            # It started once, and this agent's folder has been lost since.
            return Outcome(cause=NODE_LOST)
        if 0 < run.end_ms <= now_ms():
            return Outcome(cause=TIME_LIMIT)
        try:
            launch = await asyncio.to_thread(
                launches.prepare, run, self._policy, kept.key, self._budget.open(kept.key), self._budget.allowance
            )
            if self._closing:
                return Outcome(cause=NODE_LOST)
            if not any(other.devices.intersection(run.devices) for other in self.kept.values()):
                kept.launch(launch, decisions.order_for(run, now_ms()))
                log.info("%s is run %s, for %s", kept.key, run.id, run.user)
        except MusterError as error:
            return _not_started(error)
        except OSError as error:
            return _not_started(Unavailable(f"the agent cannot start it: {error.strerror}", fix="Tell an admin."))
        return None

    def _wake_those_waiting(self) -> None:
        for key, run in self._runs.items():
            if run.devices and not run.incarnation:
                self.kept[key].announce()


async def _send(cluster: Cluster, report: RunReport) -> bool:
    """Return whether it was taken. If we are fenced, the next heartbeat registers again."""
    with suppress(MusterError):
        return not (await cluster.runs.report(reports=[report])).results[0].HasField("error")
    return False


def _not_started(error: MusterError) -> Outcome:
    return Outcome(cause=FAILED_TO_START, error={"code": error.code, "message": error.message, "fix": error.fix})
