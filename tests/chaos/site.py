"""Control hosts, each with a network namespace, a small disk and a clock of its own, and a worker with two GPUs.

All of it lives in the namespaces that `python -m tests.chaos` makes, and ends with them. Our own network namespace
holds the clients and the worker, and routes between the hosts, so a rule here drops packets without a word.
"""

import asyncio
import json
import os
import struct
import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

import muster
from muster.context import Context
from muster.errors import Unavailable
from muster.host.layout import SERVICES, Layout
from muster.kit.bus import Bus
from tests.chaos.history import WORKER
from tests.host.running import parts_of, succeeded
from tests.support.lab import MUSTER, wait_until
from tests.support.nvml import FakeGpus

PORT = 4222
_SUPPORT = Path(__file__).parent.parent / "support"


def sh(command):
    subprocess.run(command, shell=True, check=True)


class Program:
    """A process whose output, over all its starts, goes to one file."""

    def __init__(self, command, log, env):
        self._command, self.log, self._env = list(map(str, command)), log, os.environ | env
        self.process = None

    def keep_running(self):
        """Start it unless it runs, as systemd would."""
        if not self.process or self.process.poll() is not None:
            with self.log.open("a") as log:
                self.process = subprocess.Popen(self._command, stdout=log, stderr=log, env=self._env)

    def until_it_says(self, words):
        wait_until(lambda: words in self.log.read_text(), f"{words!r} in {self.log}", timeout_s=120)


class Host(Program):
    def __init__(self, folder, number, preload):
        self.name, self.address = f"host{number}", f"10.0.{number}.2"
        self.disk, self.faults = folder / f"disk{number}", folder / f"faults{number}"
        self.layout = Layout(self.disk / "data")
        self.disk.mkdir()
        self.faults.mkdir()
        (self.faults / "skew").write_bytes(bytes(8))
        sh(
            f"""set -e; mount -t tmpfs -o size=400m disk {self.disk}
            ip netns add {self.name}
            ip link add {self.name} up type veth peer name eth0 netns {self.name}
            ip address add 10.0.{number}.1/24 dev {self.name}
            ip -n {self.name} address add {self.address}/24 dev eth0
            ip -n {self.name} link set eth0 up
            ip -n {self.name} link set lo up
            ip -n {self.name} route add default via 10.0.{number}.1"""
        )
        up = [*MUSTER, "up", "--data", self.layout.root, "--no-agent", "--verbose"]
        env = {"LD_PRELOAD": str(preload), "FAULTS": str(self.faults)}
        super().__init__(["nsenter", f"--net=/run/netns/{self.name}", *up], folder / f"{self.name}.log", env)

    def parts(self):
        return parts_of(self.process.pid) if self.process.poll() is None else {}

    def everything(self):
        return [psutil.Process(self.process.pid), *self.parts().values()] if self.process.poll() is None else []

    def set_skew(self, seconds):
        with (self.faults / "skew").open("r+b") as file:
            file.write(struct.pack("q", seconds))


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


class Site:
    def __init__(self, folder, hosts):
        self.folder = folder
        preload = folder / "faults.so"
        sh(f"cc -shared -fPIC -o {preload} {_SUPPORT}/faulty_disk.c {_SUPPORT}/skewed_clock.c -ldl")
        sh("mount -t tmpfs run /run && ip link set lo up && echo 1 >/proc/sys/net/ipv4/ip_forward")
        self.hosts = [Host(folder, number, preload) for number in range(1, hosts + 1)]
        self._origin = Layout(folder / "origin") if hosts > 1 else self.hosts[0].layout
        worker = Layout(folder / WORKER)
        self._worker_context = worker.context("agent")
        agent = [*MUSTER, "agent", "--data", worker.root, "--local"]
        self.worker = Program(agent, folder / f"{WORKER}.log", FakeGpus(folder, 2).env)

    def connect(self, host, timeout_s):
        """Connect as the admin: to one host alone, or with None to any."""
        admin = Context.read(self.folder / "contexts" / "admin.json")
        return muster.connect(
            replace(admin, url=f"tls://{host.address}:{PORT}") if host else admin, timeout_s=timeout_s
        )

    def start(self):
        if len(self.hosts) == 1:
            self._muster("init", "--data", self._origin.root, "--listen", self.hosts[0].address)
        else:
            replicas = ",".join(f"{host.address}:{PORT}" for host in self.hosts)
            self._muster("init", "--data", self._origin.root, "--replicas", replicas)
            for number, host in enumerate(self.hosts, 1):
                sh(f"cp -a {self._origin.root}/{number} {host.layout.root}")
        sh(f"cp -a {self._origin.admin_context.parent} {self.folder}")
        for host in self.hosts:
            host.keep_running()
        for host in self.hosts:
            host.until_it_says("muster is ready")
        self._worker_context.parent.mkdir(parents=True)
        self._muster("user", "add", WORKER, "--role", "node", "--output", self._worker_context)
        self._muster("user", "map", "admin", "root")
        self.worker.keep_running()
        self.worker.until_it_says("INFO serving")

    def leader(self, service):
        """Return the host that has taken a service over at the highest revision."""
        said = f" {service} INFO serving at revision "

        def newest(host):
            return max((int(part.split()[0]) for part in host.log.read_text().split(said)[1:]), default=-1)

        return max(self.hosts, key=newest)

    async def short_of_copies(self):
        """Return the services whose streams are not on all three hosts. No write can tell, as two will do."""

        async def is_whole(bus, service):
            _headers, info = await bus.ask(f"$JS.API.STREAM.INFO.muster-{service}".encode(), timeout_s=3)
            followers = json.loads(info).get("cluster", {}).get("replicas", [])
            return sum(it["current"] and 0 < it["active"] < 2e9 for it in followers) == 2

        if len(self.hosts) == 1:
            return []
        host = self.hosts[0]
        context = replace(Context.read(host.layout.context("jobs")), url=f"tls://{host.address}:{PORT}")
        with suppress(Unavailable):
            async with Bus.open(context, "chaos") as bus:
                verdicts = await asyncio.gather(*(is_whole(bus, service) for service in SERVICES))
                return [service for service, is_so in zip(SERVICES, verdicts, strict=True) if not is_so]
        return list(SERVICES)

    def _muster(self, *words):
        env = os.environ | {"MUSTER_CONTEXT": str(self._origin.admin_context)}
        succeeded(subprocess.run([*MUSTER, *map(str, words)], env=env, capture_output=True, text=True))
