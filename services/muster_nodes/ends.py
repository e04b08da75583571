"""Tells the other services of each incarnation's end, ahead of the reply that reports it."""

from muster.kit.membership import ENDED, has_ended
from muster.kit.runtime import Runtime
from muster.proto.nodes_pb2 import Node
from muster.proto.store_pb2 import Mark
from muster_nodes.decisions.state import Registry


async def hint_at_ends(runtime: Runtime[Registry]) -> None:
    def observe(id: str, old: Node | None, new: Node | None) -> None:
        if old and has_ended(old, new):
            hint = Mark(id=id, value=old.incarnation).SerializeToString()
            runtime.ledger.before_replies(runtime.bus.send, ENDED.encode(), hint)

    runtime.state.nodes.observe(observe)
