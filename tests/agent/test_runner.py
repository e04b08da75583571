"""The agent with real processes, and a stand-in for the job store that can say what a real one rarely would."""

import asyncio
import os
from contextlib import asynccontextmanager
from types import SimpleNamespace

from muster.client.background import in_background
from muster.client.collection import Listing
from muster.kit.clock import now_ms
from muster.proto.common_pb2 import BatchReply
from muster.proto.nodes_pb2 import Node
from muster.proto.runs_pb2 import Run, RunEvent
from muster_agent.commands import runner
from muster_agent.decisions import Policy
from muster_agent.host import Host, Settings
from tests.agent.grove import trees_in
from tests.commands.workshop import STUBBORN, is_gone
from tests.support.lab import eventually


class Runs:
    def __init__(self, *runs):
        self.news = asyncio.Queue()
        self.news.put_nowait(Listing({run.id: run for run in runs}, 0))
        self.reports = {}

    async def follow(self, prefix):
        while True:
            yield await self.news.get()

    async def report(self, reports):
        self.reports[reports[0].id] = reports[0]
        return BatchReply(results=[{}])

    def tell(self, run):
        self.news.put_nowait(RunEvent(id=run.id, kind="updated", run=run))

    async def pid(self, run):
        return await eventually(lambda: run.id in self.reports and self.reports[run.id].pid)

    async def outcome(self, run):
        await eventually(lambda: run.id in self.reports and self.reports[run.id].HasField("outcome"))
        return self.reports[run.id].outcome


def run_of(id, script, **fields):
    return Run(
        id=f"n/{id}", user="admin", node_id="n", process={"argv": ["sh", "-c", script], "directory": "/"}, **fields
    )


@asynccontextmanager
async def agent(folder, *runs):
    store, me = Runs(*runs), SimpleNamespace(id="n", incarnation=1, node=Node())
    async with trees_in(folder) as trees:
        host = Host(Settings(folder, folder / "work", None, Policy(os.geteuid(), local=True)), "n", trees)
        host.go_online(SimpleNamespace(runs=store), me)
        async with in_background(lambda: runner.run(host)):
            yield store


async def test_nothing_starts_on_a_device_that_is_still_held(tmp_path):
    holder = run_of("holder", "sleep 100", devices=["0", "1"])
    async with agent(tmp_path, holder) as store:
        pid = await store.pid(holder)
        heir = run_of("heir", f"test ! -e /proc/{pid} -a $CUDA_VISIBLE_DEVICES = 1,2", devices=["1", "2"])
        bystander = run_of("bystander", "true", devices=["3"])
        store.tell(heir)
        store.tell(bystander)
        await store.outcome(bystander)
        assert heir.id not in store.reports
        store.tell(run_of("holder", "", stop_cause="evicted"))
        assert (await store.outcome(holder)).cause == "evicted"
        assert (await store.outcome(heir)).exit_code == 0


async def test_an_empty_job_store_stops_nothing(tmp_path):
    old, new = run_of("old", "sleep 100"), run_of("new", "true")
    async with agent(tmp_path, old) as store:
        pid = await store.pid(old)
        store.news.put_nowait(Listing({new.id: new}, 0))
        await store.outcome(new)
        assert not is_gone(pid)


async def test_what_is_stopped_overdue_or_was_started_before_never_starts(tmp_path):
    script = f"touch {tmp_path}/ran"
    runs = {
        "cancelled": run_of("a", script, stop_cause="cancelled"),
        "time_limit": run_of("b", script, end_ms=now_ms()),
        "node_lost": run_of("c", script, incarnation=1),
    }
    async with agent(tmp_path, *runs.values()) as store:
        assert [(await store.outcome(run)).cause for run in runs.values()] == list(runs)
    assert not (tmp_path / "ran").exists()


async def test_a_changed_end_reaches_the_keeper_which_ends_the_whole_tree_by_then(tmp_path):
    run = run_of("limited", f"cd {tmp_path}; exec > child; {STUBBORN}; sleep 100")
    async with agent(tmp_path, run) as store:
        await eventually((tmp_path / "ready").exists)
        store.tell(run_of("limited", "", end_ms=now_ms() + 200))
        assert (await store.outcome(run)).cause == "time_limit"
        assert is_gone(int((tmp_path / "child").read_text()))
