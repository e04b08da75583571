"""The cluster behind the dashboard's tests."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.lab import LOCAL_NODE

HOUR = 3_600_000
DAY = 24 * HOUR
USERS = {"ada": "member", "bob": "member", "vic": "viewer"}
HOSTILE = '<img src=x onerror="window.hacked=1"><b>&amp;\r\nEND:VEVENT\n=1+1;,\x1b[2J'


def tomorrow(hour):
    """Return a time of tomorrow, in UTC."""
    return int((time.time() * 1000 // DAY + 1) * DAY + hour * HOUR)


def finish(coroutine):
    """Playwright keeps an event loop running in this thread."""
    with ThreadPoolExecutor() as threads:
        return threads.submit(asyncio.run, coroutine).result()


class Site:
    def __init__(self, lab, url, cluster):
        self.lab, self.url, self.cluster = lab, url, cluster
        self.contexts = {"admin": lab.admin}

    def furnished(self):
        for name, role in USERS.items():
            self.add_user(name, role)
        for id in "n1", "n2":
            self.add_node(id)
        return self

    def add_user(self, name, role="member"):
        self.contexts[name] = finish(self.lab.add_user(name, role))
        return self.contexts[name]

    def add_node(self, id, model="NVIDIA A100", **fields):
        devices = [{"id": str(index), "kind": "gpu", "model": model, "memory_mb": 40960} for index in range(4)]
        resources = {"cpu": 16, "gpu": 4}
        return self.cluster.nodes.register(id=id, resources=resources, devices=devices, ttl_ms=HOUR, **fields).node

    def book(self, user, start_ms, hours, node="n1", devices="01", **fields):
        """Book some GPUs. A start of 0 is now."""
        where = {"node_ids": [node], "device_ids": list(devices)}
        stage = {"resources": {"gpu": len(devices)}, "duration_ms": hours * HOUR, **where}
        reply = self.cluster.reservations.submit(user=user, arrival_ms=start_ms, slack_ms=0, stages=[stage], **fields)
        return reply.reservation

    def held(self):
        """Return the owner, node, devices, start and end of each allocation."""
        return sorted(
            (booking.user, part.node_id, "".join(part.devices), part.start_ms, part.end_ms)
            for booking in self.cluster.reservations.all()
            for part in booking.allocations
        )

    def clear(self):
        for booking in list(self.cluster.reservations.all()):
            self.cluster.reservations.delete(id=booking.id)
        for node in list(self.cluster.nodes.all()):
            if node.id not in ("n1", "n2", LOCAL_NODE) and not node.ended_ms:
                self.cluster.nodes.unregister(id=node.id, incarnation=node.incarnation)
