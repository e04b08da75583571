"""How commands follow a process until its instances are what it desires."""

import asyncio
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from cyclopts import Parameter

from muster.cli.output import printable
from muster.client import Cluster
from muster.client.background import in_background
from muster.client.collection import Listing, WatchedCalls
from muster.instances import id_prefix
from muster.proto.instances_pb2 import Instance
from muster.proto.lrps_pb2 import Lrp

Wait = Annotated[
    bool | None,
    Parameter(
        name="--wait",
        negative=["--no-wait", "-d"],
        help="Wait however long it takes, and fail if the instances do; or, with --no-wait, show no progress.",
    ),
]

_LOOK_S = 0.05
# How long each state of affairs must last to be believed. A first crash, or a refusal, is often over at once.
_DONE_S, _TROUBLE_S, _PATIENCE_S = 0.2, 1, 10


@dataclass(frozen=True)
class Progress:
    words: str
    is_done: bool
    # Why it is not getting on, and whether waiting is no use.
    trouble: str = ""
    has_failed: bool = False


def progress(lrp: Lrp | None, instances: Collection[Instance]) -> Progress:
    desired, version = (lrp.desired_lrp.instances, lrp.version) if lrp else (0, "")
    present = [it for it in instances if not (it.orphan or it.stopping)]
    current = [it for it in present if it.version == version and it.index < desired]
    ready = len({it.index for it in current if it.ready and not it.on_trial})
    others, stopping = len(present) - len(current), sum(it.stopping for it in instances)
    counts = {f"{ready} of {desired} ready": lrp, f"{others} to go": others, f"{stopping} stopping": stopping}
    words = ", ".join(text for text, applies in counts.items() if applies) or "all gone"
    is_done = ready == desired and not (others or stopping)
    for it in current:
        if it.state == Instance.CRASHED or (it.crash_count and it.state != Instance.RUNNING):
            trouble = f"instance {it.index} crashed: {it.crash_reason}. See `muster logs {it.process_guid}`."
            if others:
                trouble += " The update has stopped there; apply a corrected document, or the previous one."
            if moved := next((port for port in it.ports if port.host_port != port.container_port), None):
                trouble += f" Port {moved.container_port} was taken, so it must listen on $PORT_{moved.container_port}"
                trouble += ", or set muster.stop_first." if others else "."
            return Progress(words, is_done, trouble, has_failed=it.state == Instance.CRASHED)
    for it in current:
        if it.placement_error:
            trouble = f"instance {it.index} has no place: {it.placement_error}"
            if it.on_trial and it.claim_id:
                trouble += ". If it needs the place of the one that it replaces, set muster.stop_first"
            return Progress(words, is_done, trouble, has_failed=not it.claim_id)
    return Progress(words, is_done)


async def follow(cluster: Cluster, guid: str, wait: bool | None) -> None:
    """Print how the process gets on. Unless told to wait, leave it to the cluster when nothing more happens."""
    if wait is False:
        return
    lrps, instances = _Copy(cluster.lrps, ids=[guid]), _Copy(cluster.instances, prefix=id_prefix(guid))
    async with in_background(lrps.keep, instances.keep):
        await lrps.listed.wait()
        await instances.listed.wait()
        say = partial(_say, guid)
        last, since, told = Progress("", False), time.monotonic(), ""
        while True:
            now = progress(lrps.records.get(guid), [it for it in instances.records.values() if it.process_guid == guid])
            if now != last:
                if now.words != last.words:
                    say(now.words)
                last, since = now, time.monotonic()
            lasted_s = time.monotonic() - since
            if now.is_done and lasted_s >= _DONE_S:
                return
            if now.trouble and lasted_s >= _TROUBLE_S:
                if now.trouble != told:
                    print(f"muster: {printable(told := now.trouble)}", file=sys.stderr)
                if now.has_failed or not wait:
                    break
            if not wait and lasted_s >= _PATIENCE_S:
                say(f"still under way; follow it with `muster instances {guid}`")
                return
            await asyncio.sleep(_LOOK_S * (1 + len(instances.records) // 5000))
    if wait:
        sys.exit(1)


def _say(guid: str, words: str) -> None:
    print(f"{guid}: {words}", flush=True)


class _Copy:
    def __init__(self, collection: WatchedCalls[Any, Any], **filters: Any) -> None:
        self.records: dict[str, Any] = {}
        self.listed = asyncio.Event()
        self._collection = collection
        self._filters = filters

    async def keep(self) -> None:
        async for news in self._collection.follow(**self._filters):
            if isinstance(news, Listing):
                self.records = news.records
                self.listed.set()
            elif (outcome := self._collection.outcome(news))[1] is None:
                self.records.pop(outcome[0], None)
            else:
                self.records[outcome[0]] = outcome[1]
