"""Logs as JSON, also under `muster up`."""

import json

import muster
from tests.host.running import Up
from tests.support.lab import eventually


async def test_json_logs_carry_each_request_s_id(tmp_path):
    up = Up(tmp_path, env={"MUSTER_LOG_FORMAT": "json", "MUSTER_LOG_LEVEL": "debug"}).start("--no-agent")
    try:
        async with muster.connect(up.layout.admin_context) as cluster:
            await cluster.jobs.add(request_id='one "id"', payload=b"secret")
        await eventually(lambda: '"jobs.add"' in up.output)
    finally:
        up.stop()
    (line,) = [json.loads(line) for line in up.output.splitlines() if '"jobs.add"' in line]
    assert line.pop("time").endswith("Z")
    assert line == {
        "part": "jobs",
        "level": "DEBUG",
        "message": "answered",
        "call": "jobs.add",
        "user": "admin",
        "request_id": 'one "id"',
    }
