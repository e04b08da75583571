"""Heartbeats and silence. Silence is measured on the awake clock, so our own stalls never count against a node."""

from muster.kit.membership import fence, is_living
from muster.kit.retention import SLICE
from muster.kit.room import has_room
from muster.kit.state import Draft
from muster.proto.common_pb2 import Ack
from muster.proto.nodes_pb2 import Heartbeat, Node, Pulse
from muster_nodes.decisions.state import Registry


def heartbeat(state: Registry, beat: Heartbeat, draft: Draft) -> Ack:
    take_heartbeat(state, beat, draft)
    return Ack()


def take_heartbeat(state: Registry, beat: Heartbeat, draft: Draft) -> None:
    node = require_living(state, beat.id, beat.incarnation, draft)
    if node.state == Node.SUSPECT:
        node.state, node.cause = Node.ALIVE, "heartbeat"
        draft.put(state.nodes, node, "recovered")
    hear(state, node, draft, beat)


def judge_silence(state: Registry, draft: Draft) -> None:
    """Suspect the nodes that were silent for half their TTL, and end those silent for all of it."""
    for id in state.overdue.due(draft.awake_ms, SLICE):
        node, pulse = state.nodes[id], state.pulses[id]
        if draft.awake_ms - pulse.heard_ms >= node.ttl_ms:
            end(state, node, Node.DEAD, "silent", draft)
            continue
        if node.state == Node.ALIVE:
            node.state, node.cause = Node.SUSPECT, "silent"
            draft.put(state.nodes, node, "suspect")
        pulse.due_ms = pulse.heard_ms + node.ttl_ms
        draft.put(state.pulses, pulse)


def grant_fresh_ttls(state: Registry, draft: Draft) -> None:
    for node in filter(is_living, state.nodes.values()):
        hear(state, node, draft)


def require_living(state: Registry, node_id: str, incarnation: int, draft: Draft) -> Node:
    draft.caller.require_node(node_id)
    node = draft.get(state.nodes, node_id)
    if node is None or node.incarnation != incarnation or not is_living(node):
        raise fence(node, node_id, incarnation)
    return node


def hear(state: Registry, node: Node, draft: Draft, beat: Heartbeat | None = None) -> None:
    due_ms = draft.awake_ms + node.ttl_ms // 2
    draft.put(state.pulses, Pulse(id=node.id, heartbeat=beat, heard_ms=draft.awake_ms, due_ms=due_ms))


def end(state: Registry, node: Node, how: Node.State, cause: str, draft: Draft) -> None:
    node.state, node.cause, node.ended_ms = how, cause, draft.now_ms
    draft.put(state.nodes, node, Node.State.Name(how).lower())
    draft.remove(state.pulses, Pulse(id=node.id))


def add_latest_heartbeat(state: Registry, node: Node) -> None:
    if pulse := state.pulses.get(node.id):
        node.load = pulse.heartbeat.load
        node.free_resources.update(pulse.heartbeat.free_resources)
        # A record that fits no page, or no other service's copy, would stop everyone who lists the nodes.
        if not has_room(node):
            node.ClearField("free_resources")
