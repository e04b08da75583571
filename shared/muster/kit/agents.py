"""How a service asks an agent, once it has decided that its caller may have the answer."""

from typing import Any

from google.protobuf.message import Message

from muster.client.link import Link
from muster.errors import Unavailable
from muster.kit import schema
from muster.kit.bus import Bus
from muster.kit.callers import NODE, Caller

# How long an agent may take to answer, beyond the wait that was asked for.
_ANSWER_S = 2


def endpoint(name: str, module: str = "agent_pb2") -> schema.Endpoint:
    """Return one of the calls that agents answer, such as `output.read`."""
    collection, verb = name.split(".")
    return schema.declared_in(module)[collection].endpoints[verb]


async def ask(bus: Bus, node_id: str, call: schema.Endpoint, request: Message) -> Any:
    agent = Link(bus, f"agent.{Caller(NODE, node_id).account}.", _ANSWER_S)
    try:
        return await agent.call(call, request.SerializeToString(), wait_ms=getattr(request, "wait_ms", 0))
    except Unavailable:
        raise Unavailable(f"the agent on node {node_id!r} does not answer", fix="Try again when it is back.") from None
