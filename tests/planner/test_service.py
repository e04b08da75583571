"""The planner as a process on a real bus."""

import json
import time

import pytest

from muster.errors import NoCapacity
from muster.proto.claims_pb2 import Claim
from tests.planner.absurd import absurd_requests
from tests.planner.support import HOUR
from tests.support.lab import eventually

PARTS = ["nodes", "planner"]


async def test_a_new_node_is_booked_and_runs_one_claim_after_another(shared_lab, cluster):
    await cluster.nodes.register(id="n1", resources={"cpu": 1}, runs_work=True, ttl_ms=600_000)
    booking = json.loads(shared_lab.run("book", "--cpus", 1, "--for", "10m", "--json").stdout)
    (place,) = booking["allocations"]
    assert (place["node_id"], place["end_ms"] - place["start_ms"]) == ("n1", 600_000)
    with pytest.raises(NoCapacity):
        await cluster.reservations.submit(stages=[{"resources": {"cpu": 1}, "duration_ms": 1000}], slack_ms=0)

    reply = await cluster.claims.request(claims=[{"id": id, "user": "admin", "booking": booking["id"]} for id in "ab"])
    assert [result.claim.state for result in reply.results] == [Claim.GRANTED, Claim.WAITING]

    async def b_is(state):
        return [claim.state async for claim in cluster.claims.all(prefix="b")] == [state]

    await cluster.claims.release(ids=["a"])
    await eventually(lambda: b_is(Claim.GRANTED))
    await cluster.reservations.delete(id=booking["id"])
    await eventually(lambda: b_is(Claim.REVOKED))


@pytest.mark.parametrize("name", absurd_requests(0))
async def test_an_absurd_request_is_refused(raw, name):
    request, code = absurd_requests(int(time.time() * 1000))[name]
    await raw.call("plans.create", {"name": "absurd", "capacity": {"cpu": 1024}})
    assert (await raw.call("reservations.submit", request | {"plan": "absurd"}))["error"]["code"] == code


async def test_bookings_by_plain_json_move_list_by_their_allocations_and_outlive_a_crash(shared_lab, raw):
    start = (int(time.time() * 1000) // HOUR + 2) * HOUR
    await raw.call("plans.create", {"name": "pool", "step_ms": HOUR, "capacity": {"cpu": 2}})

    async def submit(id, hours):
        window = {"arrival_ms": start, "deadline_ms": start + hours * HOUR}
        stages = [{"resources": {"cpu": 2}, "duration_ms": HOUR}]
        return await raw.call("reservations.submit", {"id": id, "plan": "pool", "stages": stages, **window})

    async def listed(**filters):
        page = await raw.call("reservations.list", {"plan": "pool", **filters})
        return {r["id"]: [(a["start_ms"] - start) // HOUR for a in r["allocations"]] for r in page["reservations"]}

    revision = (await submit("loose", 2))["revision"]
    await submit("tight", 1)
    shared_lab.restart("planner")
    assert await listed() == {"loose": [1], "tight": [0]}
    assert await listed(end_ms=start + HOUR) == {"tight": [0]}
    assert await listed(start_ms=start + HOUR, user="admin") == {"loose": [1]}
    assert await listed(user="ada") == {}
    events = (await raw.call("reservations.watch", {"after_revision": revision}))["events"]
    assert [(event["id"], event["kind"], event["cause"]) for event in events] == [
        ("loose", "moved", "made_room"),
        ("tight", "added", ""),
    ]
    assert (await submit("third", 2))["error"]["code"] == "no_capacity"
    assert (await submit("tight", 2))["error"]["message"].endswith("already exists")
    assert (await raw.call("plans.usage", {"name": "pool", "at_ms": start}))["resources"] == {"cpu": 2}
