"""Republishes heartbeats, ten batches a second at most, however many nodes there are."""

from muster.kit import json_out, schema
from muster.kit.runtime import Runtime
from muster.proto.nodes_pb2 import Heartbeat, Pulse
from muster_nodes.decisions.state import Registry


async def republish(runtime: Runtime[Registry]) -> None:
    heard: dict[str, Heartbeat] = {}

    def observe(id: str, old: Pulse | None, new: Pulse | None) -> None:
        if old and new and new.HasField("heartbeat") and (new.heard_ms, new.heartbeat) != (old.heard_ms, old.heartbeat):
            heard[id] = new.heartbeat

    runtime.state.pulses.observe(observe)
    while True:
        await runtime.clock.tick()
        if heard:
            batch = [json_out.to_dict(beat) for beat in heard.values()]
            heard.clear()
            await runtime.saved()
            for body in json_out.encode_batches("heartbeats", batch):
                runtime.bus.send(schema.HEARTBEATS.encode(), body)
