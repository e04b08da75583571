"""A lab that keeps processes alive, with an agent for each of its nodes."""

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import urllib3

from muster.host.layout import Layout
from tests.commands.workshop import is_gone
from tests.support.lab import MUSTER, Lab, eventually, wait_until

EXAMPLE = Path(__file__).parents[2] / "examples" / "web"
SERVICES = "nodes", "planner", "lrp"


class Farm(Lab):
    """Its agents are parts like any other: `agent` is the node `local`, and the others have their nodes' names."""

    @classmethod
    @contextmanager
    def open(cls, root, *agent_options, parts=SERVICES, quiet=False, env=None):
        farm = cls(root)
        farm.agents = {}
        try:
            farm.start(*parts)
            # So that `python3` is this one, and not a version manager's slow shim.
            path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
            yield farm.start("agent", options=["--local", *agent_options], env={"PATH": path} | (env or {}))
        finally:
            agents = ["agent", *farm.agents]
            for name in set(agents) - set(farm.processes):
                farm.start(name)
            farm.kill(*agents, how=signal.SIGUSR1)
            farm.kill(*farm.processes) if quiet else farm.close()

    async def add_node(self, name, *options, url=None):
        """The admin's work runs there as whoever runs the tests. `url` is its own way to NATS."""
        layout = Layout(self.layout.root / name)
        layout.folder("agent").mkdir(parents=True)
        replace(await self.add_user(name, "node"), url=url or self.admin.url).write(layout.context("agent"))
        self.agents[name] = ["--data", layout.root, "--local", *options]
        async with self.connect() as cluster:
            await cluster.users.update(id="admin", unix_account="nobody")
        await asyncio.to_thread(self.start, name)

    async def muster(self, *words):
        """Return what a command that succeeds prints."""
        done = await asyncio.to_thread(self.run, *words)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _launch(self, part, options, env):
        if part not in self.agents:
            return super()._launch(part, options, env)
        with (self.layout.root / f"{part}.log").open("a") as log:
            already = len(self.log(part))
            env = os.environ | self._launches["agent"][1]
            self.processes[part] = subprocess.Popen([*MUSTER, "agent", *self.agents[part]], stderr=log, env=env)
        return lambda: "INFO serving" in self.log(part)[already:]

    def reboot(self, part, *pids):
        """Kill an agent and these instances' whole trees, as a power cut would, and start the agent without waiting."""
        keepers = [psutil.Process(pid).parent().parent() for pid in pids]
        doomed = [process for keeper in keepers for process in (keeper, *keeper.children(recursive=True))]
        self.kill(part)
        for process in doomed:
            process.kill()
        wait_until(lambda: all(is_gone(process.pid) for process in doomed), "the tree to go")
        self._launch(part, None, None)


def run(script, **fields):
    return {"run": {"path": "/bin/sh", "args": ["-c", script], "user": "app", **fields}}


def group(kind, *actions):
    return {kind: {"actions": list(actions)}}


FOR_EVER = run("exec sleep 1000")


def process(guid, action=FOR_EVER, **fields):
    return {
        "process_guid": guid,
        "domain": "lab",
        "rootfs": "preloaded:host",
        "instances": 1,
        "action": action,
    } | fields


async def get(instance):
    url = f"http://{instance.address}:{instance.ports[0].host_port}/"
    return (await asyncio.to_thread(urllib3.request, "GET", url, retries=False)).data.decode()


async def instances(cluster, guid):
    return [it async for it in cluster.instances.all(process_guid=guid)]


async def until(cluster, guid, condition, timeout_s=60):
    """Return the first of a process's instances that meets the condition, once one does."""

    async def met():
        return next(filter(condition, await instances(cluster, guid)), None)

    return await eventually(met, timeout_s)


async def settled(cluster, guid):
    """Return a process's instances once they are all that it desires, and ready."""

    async def met():
        lrp, found = await cluster.lrps.get(process_guid=guid), await instances(cluster, guid)
        are_right = all(it.ready and it.version == lrp.version and not (it.on_trial or it.presence) for it in found)
        return are_right and len(found) == lrp.desired_lrp.instances and found

    return await eventually(met, 60)


async def removed(cluster, guid):
    await cluster.lrps.remove(process_guid=guid)

    async def met():
        return not await instances(cluster, guid)

    await eventually(met)


async def printed(cluster, instance, text="", stream="STDOUT"):
    """Return all that an instance has printed, once that has the text."""

    async def met():
        output = (await cluster.instances.read_output(id=instance.id, stream=stream)).data.decode()
        return text in output and [output]

    return (await eventually(met))[0]
