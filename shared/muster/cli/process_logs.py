"""Prints what a long-running process's instances have printed, each line behind its instance's index."""

import asyncio
import sys
import threading
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from muster.cli.following import say
from muster.cli.job_output import Selection, Sink, copy_log
from muster.cli.threads import in_own_thread
from muster.client import Cluster
from muster.client.collection import Listing
from muster.errors import Busy, Conflict, Invalid, MusterError, NotFound, Unavailable
from muster.instances import id_prefix
from muster.proto.agent_pb2 import OutputRange
from muster.proto.instances_pb2 import Instance
from muster.reader.bus import BusSource

_POLL_MS = 3000
_PAUSE_S = 0.2
# Each takes two of the requests that a service allows a caller.
_MOST_FOLLOWED = 100


async def print_logs(cluster: Cluster, name: str, selection: Selection) -> bool:
    """`name` is a guid, or a guid, a slash and an index. Return False if there is no such process."""
    guid, slash, index = name.partition("/")
    if not guid or (slash and not index.isdecimal()):
        return False
    prefix = id_prefix(guid) + (f"{int(index):06}/" if slash else "")
    found = [it async for it in cluster.instances.all(prefix=prefix) if it.process_guid == guid]
    if not (found or (await cluster.lrps.list(prefix=guid, process_guids=[guid])).lrps):
        return False
    if (selection.task, selection.rank) != (None, None):
        raise Invalid(f"{guid!r} is a process, and has no tasks or ranks", fix=f"Name an instance, as {guid}/0.")
    printer = _Printer(cluster, selection, is_labelled=not slash)
    if not selection.follow:
        if not found:
            raise NotFound(f"lrp {guid!r} has no instance {index}".strip(), fix=f"See `muster instances {guid}`.")
        for instance in found:
            await printer.print_instance(instance)
    elif len(found) > _MOST_FOLLOWED:
        message = f"lrp {guid!r} has {len(found):,} instances, and at most {_MOST_FOLLOWED} are followed"
        raise Invalid(message, fix=f"Name one, as {guid}/0.")
    else:
        await printer.follow(guid, prefix)
    return True


@dataclass
class _Printer:
    cluster: Cluster
    selection: Selection
    is_labelled: bool
    _writing: threading.Lock = field(default_factory=threading.Lock)

    async def follow(self, guid: str, prefix: str) -> None:
        """Go on through updates and moves, until interrupted."""
        begun: set[str] = set()
        try:
            async with asyncio.TaskGroup() as tasks:
                async for news in self.cluster.instances.follow(prefix=prefix):
                    for instance in news.records.values() if isinstance(news, Listing) else [news.instance]:
                        if instance.process_guid == guid and instance.address and instance.id not in begun:
                            begun.add(instance.id)
                            for stream in self.selection.streams:
                                tasks.create_task(self._print_stream(instance, stream))
        except* (MusterError, OSError) as failures:
            raise failures.exceptions[0] from None

    async def print_instance(self, instance: Instance) -> None:
        try:
            for stream in self.selection.streams:
                await self._print_stream(instance, stream)
        except (Conflict, NotFound, Unavailable) as error:
            say(f"instance {instance.index}: {instance.placement_error or error.message}")

    async def _print_stream(self, instance: Instance, stream: str) -> None:
        follow, start = self.selection.follow, self.selection.offset
        read = partial(
            self._read_patiently if follow else self.cluster.instances.read_output, id=instance.id, stream=stream
        )
        size = (await read(offset=0, limit=1)).size
        log = BusSource(f"{stream.lower()} of instance {instance.id}", read, wait_ms=_POLL_MS * follow)
        label = b"[%d] " % instance.index if self.is_labelled else None
        sink = Sink((sys.stdout if stream == "STDOUT" else sys.stderr).fileno(), label, self._writing)
        await in_own_thread(
            partial(copy_log, log, max(0, size + start) if start < 0 else start, None if follow else size, sink)
        )

    async def _read_patiently(self, **fields: Any) -> OutputRange:
        """Its output is complete only once the instance has gone, since it is started again until then."""
        while True:
            try:
                found = await self.cluster.instances.read_output(**fields)
            except (Conflict, NotFound):
                return OutputRange(offset=fields["offset"], size=fields["offset"], complete=True)
            except (Busy, Unavailable):
                if self.cluster.bus.is_closed:
                    raise
            else:
                if found.data or not found.complete:
                    found.complete = False
                    return found
            await asyncio.sleep(_PAUSE_S)
