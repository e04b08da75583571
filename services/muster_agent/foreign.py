"""Stops the processes that are in somebody's way, on an agent whose admin has chosen that."""

import asyncio
import logging
from contextlib import suppress

import psutil

from muster.client.collection import Listing
from muster.proto.uses_pb2 import GpuProcess, NodeUse
from muster.runs import STOP_GRACE_MS
from muster_agent.host import Host

log = logging.getLogger(__name__)

# It stands on the GPU for all its clients, who may be the rightful ones.
_SPARED = "nvidia-cuda-mps"


async def stop_those_in_the_way(host: Host) -> None:
    if not host.policy.stop_foreign:
        return
    cluster, _me = await host.online()
    stopping: set[tuple[int, int]] = set()
    async with asyncio.TaskGroup() as tasks:
        async for news in cluster.node_uses.follow(ids=[host.node_id]):
            use = news.records.get(host.node_id, NodeUse()) if isinstance(news, Listing) else news.node_use
            # The job store's word may be old, so we must have seen the process on that GPU just now too.
            in_the_way = {
                (found.pid, found.started_ms): found
                for gpu in use.gpus
                for found in gpu.processes
                if found.in_way_of and any(seen.pid == found.pid for seen in host.foreign.get(gpu.id, ()))
            }
            for key in in_the_way.keys() - stopping:
                tasks.create_task(_stop(in_the_way[key]))
            stopping = set(in_the_way)


async def _stop(found: GpuProcess) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(found.pid)
        if round(process.create_time() * 1000) == found.started_ms and not process.name().startswith(_SPARED):
            log.warning("stopping process %d of %s, on a GPU of %s's", found.pid, found.account, found.in_way_of)
            process.terminate()
            await asyncio.sleep(STOP_GRACE_MS / 1000)
            # psutil refuses if the id is another process's by now.
            process.kill()
