"""Prints what a long-running process's instances have printed, each line behind its instance's index."""

import asyncio
import sys
from typing import BinaryIO

from muster.cli.following import say
from muster.client import Cluster
from muster.client.collection import Listing
from muster.errors import Busy, Conflict, MusterError, NotFound, Unavailable
from muster.instances import id_prefix
from muster.proto.agent_pb2 import ReadOutputRequest
from muster.proto.instances_pb2 import Instance

_POLL_MS = 3000
_PAUSE_S = 0.2
# A line that is longer is printed in pieces.
_LINE_BYTES = 64 * 1024
# Each takes two of the requests that a service allows a caller.
_MOST_FOLLOWED = 100


async def print_logs(cluster: Cluster, name: str, *, follow: bool) -> bool:
    """`name` is a guid, or a guid, a slash and an index. Return False if there is no such process."""
    guid, slash, index = name.partition("/")
    if not guid or (slash and not index.isdecimal()):
        return False
    prefix = id_prefix(guid) + (f"{int(index):06}/" if slash else "")
    found = [it async for it in cluster.instances.all(prefix=prefix) if it.process_guid == guid]
    if not (found or (await cluster.lrps.list(prefix=guid, process_guids=[guid])).lrps):
        return False
    if not follow:
        if not found:
            raise NotFound(f"lrp {guid!r} has no instance {index}".strip(), fix=f"See `muster instances {guid}`.")
        for instance in found:
            await _Copier(cluster, instance, is_labelled=not slash, follow=False).run()
    elif len(found) > _MOST_FOLLOWED:
        message = f"lrp {guid!r} has {len(found):,} instances, and at most {_MOST_FOLLOWED} are followed"
        raise Conflict(message, fix=f"Name one, as {guid}/0.")
    else:
        await _follow(cluster, guid, prefix, is_labelled=not slash)
    return True


async def _follow(cluster: Cluster, guid: str, prefix: str, *, is_labelled: bool) -> None:
    """Go on through updates and moves, until interrupted."""
    begun: set[str] = set()
    try:
        async with asyncio.TaskGroup() as tasks:
            async for news in cluster.instances.follow(prefix=prefix):
                for instance in news.records.values() if isinstance(news, Listing) else [news.instance]:
                    if instance.process_guid == guid and instance.address and instance.id not in begun:
                        begun.add(instance.id)
                        tasks.create_task(_Copier(cluster, instance, is_labelled=is_labelled, follow=True).run())
    except* (MusterError, BrokenPipeError) as failures:
        raise failures.exceptions[0] from None


class _Copier:
    def __init__(self, cluster: Cluster, instance: Instance, *, is_labelled: bool, follow: bool) -> None:
        self._cluster = cluster
        self._instance = instance
        self._label = f"[{instance.index}] ".encode() if is_labelled else b""
        self._follow = follow

    async def run(self) -> None:
        streams = (ReadOutputRequest.STDOUT, sys.stdout.buffer), (ReadOutputRequest.STDERR, sys.stderr.buffer)
        try:
            if self._follow:
                await asyncio.gather(*(self._copy(stream, sink) for stream, sink in streams))
            else:
                for stream, sink in streams:
                    await self._copy(stream, sink)
        except (Conflict, NotFound, Unavailable) as error:
            # One that is followed has only been replaced.
            if not self._follow:
                say(f"instance {self._instance.index}: {self._instance.placement_error or error.message}")

    async def _copy(self, stream: ReadOutputRequest.Stream, sink: BinaryIO) -> None:
        offset, end, unfinished = 0, None, b""
        try:
            while end is None or offset < end:
                try:
                    found = await self._cluster.instances.read_output(
                        id=self._instance.id, stream=stream, offset=offset, wait_ms=_POLL_MS * self._follow
                    )
                except (Busy, Unavailable):
                    if not self._follow or self._cluster.bus.is_closed:
                        raise
                    await asyncio.sleep(_PAUSE_S)
                    continue
                if found.offset > offset:
                    say(f"{found.offset - offset:,} bytes are missing here: the node keeps only the newest")
                offset = found.offset + len(found.data)
                unfinished = self._write(sink, unfinished + found.data)
                if not self._follow:
                    end = found.size if end is None else end
                elif found.complete and not found.data:
                    # It may yet be started again.
                    await asyncio.sleep(_PAUSE_S)
        finally:
            self._write(sink, unfinished and unfinished + b"\n")

    def _write(self, sink: BinaryIO, data: bytes) -> bytes:
        """Return the start of a line, which must wait for its end if others write here too."""
        rest = b""
        if self._label:
            *lines, rest = data.split(b"\n")
            if len(rest) > _LINE_BYTES:
                lines, rest = [*lines, rest], b""
            data = b"".join(self._label + line + b"\n" for line in lines)
        sink.write(data)
        sink.flush()
        return rest
