"""A lab that runs graphs, and steps that leave a trace of each time that they ran."""

import os
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil

from muster.graph import step
from tests.support.lab import MUSTER, Lab, eventually


class Works(Lab):
    @classmethod
    @contextmanager
    def open(cls, root):
        works = cls(root)
        try:
            works.start("nodes", "objects", "jobs", "planner")
            yield works.start("agent", options=["--local"])
        finally:
            works.kill(*(part for part in works.processes if part.startswith("agent")), how=signal.SIGUSR1)
            works.close()

    async def add_node(self, name, *options):
        """Start one more agent, which runs the work of users who are mapped to root."""
        context = await self.add_user(name, "node")
        (folder := self.layout.root / name / "agent").mkdir(parents=True)
        context.write(folder / "context.json")
        words = ["agent", "--data", folder.parent, "--allow-root", "--ttl-ms", "3000", *options]
        with (self.layout.root / f"{name}.log").open("w") as log:
            self.processes[f"agent {name}"] = subprocess.Popen([*MUSTER, *words], stdout=log, stderr=log)
        await eventually(lambda: "INFO serving" in self.log(name))

    def destroy_node(self, name):
        """Kill an agent with all that it has started, as if its machine had lost power."""
        agent = psutil.Process(self.processes[f"agent {name}"].pid)
        agent.suspend()
        for process in agent.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.kill(f"agent {name}")


class Diary:
    """Steps write here as they begin. A gate holds a step until the test opens it."""

    def __init__(self, folder):
        self._folder = folder
        (folder / "diary").touch()

    def step(self, name, function=lambda *values: sum(values) + 1, *, gate=None, **options):
        folder = self._folder

        def run(*values):
            with (folder / "diary").open("a") as diary:
                diary.write(f"{name} {os.getpid()} {os.environ['MUSTER_NODE_ID']}\n")
            while gate and not (folder / gate).exists():
                time.sleep(0.01)
            return function(*values)

        return step(run, name=name, **options)

    def open(self, gate):
        (self._folder / gate).touch()

    @property
    def lines(self):
        return [line.split() for line in (self._folder / "diary").read_text().splitlines()]

    @property
    def counts(self):
        return dict(Counter(name for name, _pid, _node in self.lines))

    async def began(self, name):
        """Return the pid and the node of a step's latest try, once there is one."""
        await eventually(lambda: name in self.counts)
        return next((int(pid), node) for it, pid, node in reversed(self.lines) if it == name)
