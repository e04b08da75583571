"""A lab that runs commands."""

import os
import signal
import subprocess
from contextlib import contextmanager

import psutil

from tests.support.lab import MUSTER, Lab, eventually, wait_until

SMALL = {"cpu": 0.1}
# Prints the pid of a grandchild that ignores SIGTERM and has left its session and its parent.
STUBBORN = """
(setsid sh -c 'trap "" TERM; echo $$; touch ready; exec sleep 100' &)
until [ -e ready ]; do sleep .01; done"""


class Workshop(Lab):
    @classmethod
    @contextmanager
    def open(cls, root, *agent_options, env=None):
        shop = cls(root)
        try:
            shop.start("nodes", "jobs", "planner")
            yield shop.start(
                "agent", options=["--local", *agent_options], env={"AGENT_SECRET": "hunter2", **(env or {})}
            )
        finally:
            shop.close()

    def close(self):
        self.kill(*(part for part in self.processes if part.startswith("agent")), how=signal.SIGUSR1)
        super().close()

    async def add_agent(self, id, *options, env=None):
        """Start another agent on this machine, as node `id`."""
        folder = self.layout.root / id
        (folder / "agent").mkdir(parents=True)
        (await self.add_user(id, role="node")).write(folder / "agent" / "context.json")
        self.start_agent(id, *options, env=env)

    def start_agent(self, id, *options, env=None, within=()):
        with (self.layout.root / f"agent-{id}.log").open("w") as log:
            words = [*within, *MUSTER, "agent", "--data", self.layout.root / id, *options]
            self.processes[f"agent-{id}"] = subprocess.Popen(
                words, stdout=log, stderr=log, env=os.environ | (env or {})
            )
        wait_until(lambda: "INFO serving" in self.log(f"agent-{id}"), f"agent {id} to start")

    def begin(self, *words, **options):
        """Start the `muster` command, and leave it running."""
        env = os.environ | {"MUSTER_CONTEXT": str(self.layout.admin_context)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([*MUSTER, *map(str, words)], env=env, text=True, **pipes | options)


async def submit(cluster, *argv, directory="/", environment=None, **fields):
    command = {"argv": map(str, argv), "directory": str(directory), "environment": environment}
    return (await cluster.jobs.submit(command=command, **{"resources": SMALL} | fields)).job


async def until(cluster, job, condition):
    """Return the job once it meets the condition."""

    async def met():
        present = (await cluster.jobs.get(id=job.id)).job
        return condition(present) and present

    return await eventually(met)


async def started(cluster, job):
    return await until(cluster, job, lambda job: job.started_ms or job.finished_ms)


async def finished(cluster, job):
    return await until(cluster, job, lambda job: job.finished_ms)


async def output(cluster, job, stream="STDOUT"):
    """Return all that a job prints."""
    await started(cluster, job)
    data = b""
    while True:
        found = await cluster.jobs.read_output(id=job.id, stream=stream, offset=len(data), wait_ms=1000)
        assert found.offset == len(data)
        data += found.data
        if found.complete and len(data) == found.size:
            return data


async def attempts_of(cluster, job):
    return [attempt async for attempt in cluster.attempts.all(prefix=job.attempts_prefix)]


async def first_line(cluster, job):
    await started(cluster, job)
    return (await cluster.jobs.read_output(id=job.id, wait_ms=30_000)).data.decode().splitlines()[0]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
