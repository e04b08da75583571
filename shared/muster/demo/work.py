"""Small examples that really run on the demo's one real node, so that every page has something to show."""

import json
import sys
import time
from typing import Any

from muster.bbs import authored
from muster.client import Cluster
from muster.graph import Pipeline, step

_TRAINING = """
import itertools, time
for step in itertools.count(1):
    print(f"step {step:>5}  made-up loss {2 / step ** 0.3:.4f}", flush=True)
    time.sleep(1)
"""
_SERVICE = {"name": "demo-clock", "command": ["sh", "-c", "while date; do sleep 5; done"], "instances": 2}
_LITTLE = {"cpu": 0.01}
_HOUR_MS = 3_600_000


async def start(cluster: Cluster, node_id: str) -> None:
    async def submit(name: str, *argv: str, **fields: Any) -> str:
        reply = await cluster.jobs.submit(name=name, command={"argv": argv}, resources=_LITTLE, **fields)
        return reply.job.id

    training = await submit("demo training", sys.executable, "-c", _TRAINING)
    await submit("demo evaluation", "true", after=[training])
    await submit("demo sweep", "sleep", "4", array="1-30%2")
    await submit("demo mistake", "ls", "no such data")
    stage = {"resources": _LITTLE, "duration_ms": 8 * _HOUR_MS, "node_ids": [node_id]}
    tonight = await cluster.reservations.submit(
        name="demo report", arrival_ms=time.time_ns() // 10**6 + 6 * _HOUR_MS, slack_ms=0, stages=[stage]
    )
    await submit("demo report", "true", booking=tonight.reservation.id)
    await cluster.lrps.apply(desired_lrp=authored.understand(json.dumps(_SERVICE)).document)
    await cluster.graphs.submit(_pipeline(), workers=2)


def _pipeline() -> Pipeline:
    def pretend(name: str, seconds: float, *inputs: Any) -> Any:
        return step(lambda *_: time.sleep(seconds), name=name, cpus=0.01)(*inputs)

    data = pretend("load", 2)
    features = pretend("featurise", 5, pretend("clean", 3, data))
    models = [pretend(f"train {kind}", 15, features) for kind in ("linear", "forest", "network")]
    return Pipeline.of({"report": pretend("report", 3, pretend("compare", 5, *models), pretend("summarise", 4, data))})
