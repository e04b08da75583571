"""A service that is slower than one attempt is still heard."""

import asyncio

from muster.client import link
from muster.kit import schema
from muster.kit.bus import Bus
from muster.proto.nodes_pb2 import NodeReply

PARTS = ("nats",)


async def test_attempts_grow_until_one_outlasts_the_queue(shared_lab, monkeypatch):
    monkeypatch.setattr(link, "_ATTEMPT_S", 0.02)
    async with Bus.open(shared_lab.admin, "test") as bus:

        def answer_late(_subject, reply_to, _headers, _body):
            asyncio.get_running_loop().call_later(0.2, bus.send, reply_to, NodeReply(revision=7).SerializeToString())

        await bus.listen({"slow.nodes.get": answer_late})
        reply = await link.Link(bus, "slow.", 10).call(schema.collections()["nodes"].endpoints["get"], b"")
    assert reply.revision == 7
