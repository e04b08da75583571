"""Three control hosts on this machine, each a `muster up` of its own."""

import os
import random
import signal
import socket
from contextlib import suppress

import psutil

from muster.host.layout import Layout
from tests.host.running import Up, succeeded


def free_port_pair():
    """Return a port that is free, as its route port is, below those that the kernel hands out."""
    while True:
        port = random.SystemRandom().randrange(21_000, 23_000)
        with suppress(OSError), socket.create_server(("", port)), socket.create_server(("", port + 2000)):
            return port


class Trio:
    def __init__(self, folder, origin=None, name="127.0.0.1"):
        self.origin = origin or Layout(folder / "trio")
        self.hosts = []
        for number in "123":
            (folder / number).mkdir()
            host = Up(folder / number, env={"MUSTER_CONTEXT": str(self.origin.admin_context)})
            host.layout, host.port = Layout(self.origin.root / number), free_port_pair()
            self.hosts.append(host)
        self.muster = self.hosts[0].muster
        self._replicas = ",".join(f"{name}:{host.port}" for host in self.hosts)

    def init(self):
        succeeded(self.muster("init", "--data", self.origin.root, "--replicas", self._replicas))
        return self

    def start(self, *hosts, options=()):
        for host in [host.launch(*options) for host in hosts or self.hosts]:
            host.until_ready()
        return self

    def leader(self, service):
        """Return the host whose process of a service has said last that it leads."""
        leads = [
            (line.split(f" {service} ")[0], number)
            for number, host in enumerate(self.hosts)
            for line in host.output.splitlines()
            if f" {service} INFO serving at" in line
        ]
        return self.hosts[max(leads)[1]]

    def signal(self, host, how):
        for process in [psutil.Process(host.process.pid), *host.parts().values()]:
            with suppress(ProcessLookupError):
                os.kill(process.pid, how)

    def kill(self, *hosts):
        for host in hosts:
            self.signal(host, signal.SIGKILL)
            host.process.wait()

    def close(self):
        for host in self.hosts:
            if host.process and host.process.poll() is None:
                self.signal(host, signal.SIGCONT)
            host.close()
