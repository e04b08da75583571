"""One member floods a service, while a node sends heartbeats and another member works."""

import asyncio
import base64
import json
import subprocess
import sys
import time

import psutil

from bench.report import Row
from bench.timing import scratch, started
from muster.client.background import in_background
from tests.support import flood

SECONDS = 10
SMALL, LARGE = ({"keys": [{"name": "k", "value": base64.b64encode(bytes(size)).decode()}]} for size in (100, 90_000))
# What is sent, to which service, and whether the replies are read.
FLOODS = {
    "small writes": ("jobs", "keys.put", SMALL, "reading"),
    "reads of the registry": ("nodes", "nodes.get", {"id": "steady"}, "reading"),
    "large writes": ("jobs", "keys.put", LARGE, "reading"),
    "large reads whose replies are never read": ("jobs", "keys.get", {"keys": [{"name": "k"}]}, "deaf"),
}


async def under_flood(lab, service, name, body, mode):
    """Return the bystander's slowest round in seconds, the service's and NATS's peak MB, and what the flooder saw."""
    eve = await lab.add_user("eve")
    eve.write(context := lab.layout.root / "eve.json")
    async with lab.connect(eve) as cluster:
        await cluster.keys.put_one("k", bytes(400_000))
    processes, peaks = [psutil.Process(lab.processes[part].pid) for part in (service, "nats")], [0, 0]

    async def weigh():
        while True:
            peaks[:] = (max(peak, it.memory_info().rss / 1e6) for peak, it in zip(peaks, processes, strict=True))
            await asyncio.sleep(0.1)

    async with (
        lab.connect() as admin,
        admin.nodes.register_self(id="steady", ttl_ms=3000),
        lab.connect(await lab.add_user("ada")) as ada,
        in_background(weigh),
    ):
        command = [sys.executable, flood.__file__, context, name, json.dumps(body), mode]
        flooder, slowest_s, ends = subprocess.Popen(command, stdout=subprocess.PIPE), 0, time.perf_counter() + SECONDS
        try:
            while (began := time.perf_counter()) < ends:
                await asyncio.gather(ada.keys.put_one("k", b"mine"), ada.nodes.get(id="steady"))
                slowest_s = max(slowest_s, time.perf_counter() - began)
                await asyncio.sleep(0.05)
        finally:
            flooder.kill()
        assert "dead" not in [event.kind for event in (await admin.nodes.watch(after_revision=0)).events]
    return slowest_s, *peaks, b"busy" in flooder.communicate()[0]


def run():
    for title, (service, *request) in FLOODS.items():
        with scratch() as folder, started(folder, "nodes", "jobs") as lab:
            slowest_s, service_mb, nats_mb, saw_busy = asyncio.run(under_flood(lab, service, *request))
            cuts = lab.log("nats").count("Slow Consumer Detected")
        yield Row(f"A flood of {title}: another member's slowest call", "s", slowest_s, goal=5, less_is_better=True)
        yield Row(f"The service's memory; the flooder got {'' if saw_busy else 'no '}`busy`", "MB", service_mb)
        yield Row(f"NATS's memory; it cut off {cuts} slow readers", "MB", nats_mb)
