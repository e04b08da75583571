"""Gives an instance's ports their places on the host."""

import random
import socket
from collections.abc import Iterable

from muster_agent.instances.conductor.failures import Failed

# Above the ports that Linux gives to outgoing connections.
_SPARE = range(61_000, 65_000)


class Ports:
    def __init__(self, *, may_be_low: bool) -> None:
        # The host's port for each of the document's.
        self.of: dict[int, int] = {}
        self._least = 1 if may_be_low else 1024
        self._locks: list[socket.socket] = []

    def choose(self, wanted: Iterable[int]) -> None:
        """Each gets its own number if that is free, else the one that it had, else a spare one."""
        while self._locks:
            self._locks.pop().close()
        for port in dict.fromkeys(wanted):
            choices = port, self.of.get(port, port), *random.sample(_SPARE, 200)
            if not (chosen := next(filter(self._take, choices), None)):
                raise Failed(f"ports: this node has no free port for {port}")
            self.of[port] = chosen

    def _take(self, port: int) -> bool:
        # The lock covers the time until the instance listens. Like the port, it is one for the whole machine.
        lock = socket.socket(socket.AF_UNIX)
        try:
            lock.bind(f"\0muster-port-{port}")
            with socket.socket() as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind(("", port))
        except OSError:
            lock.close()
            return False
        self._locks.append(lock)
        return port >= self._least
