"""The planner as a process on a real bus."""

import json

import pytest

from muster.errors import NoCapacity
from muster.proto.claims_pb2 import Claim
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
