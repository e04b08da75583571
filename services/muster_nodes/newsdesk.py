"""Follows the other services' watches for what people should be told."""

import asyncio
import logging
from functools import partial

from muster.errors import Busy, TooOld, Unavailable
from muster.kit.clock import now_ms
from muster.kit.runtime import Runtime
from muster.proto.store_pb2 import Mark
from muster_nodes.decisions import news
from muster_nodes.decisions.state import Registry

log = logging.getLogger(__name__)

_POLL_MS = 60_000
# Events are fetched together, which spares a busy service a request for each.
_GATHER_S = 0.25
_RETRY_S = 1
# With no news, the place in a watch is saved seldom, yet long before it could expire.
_UNSAVED_REVISIONS, _UNSAVED_MS = 20_000, 3_600_000


async def follow_news(runtime: Runtime[Registry]) -> None:
    await asyncio.gather(*(_follow(runtime, source) for source in news.SOURCES))


async def _follow(runtime: Runtime[Registry], source: news.Source) -> None:
    watch = partial(getattr(runtime.cluster.with_timeout(0), source.collection).watch, kinds=source.kinds)
    saved, saved_ms = (runtime.state.marks.get(source.mark) or Mark()).value, now_ms()
    revision: int | None = saved
    while True:
        try:
            reply = await watch(after_revision=revision, wait_ms=0 if revision is None else _POLL_MS)
        except TooOld:
            # Old news is of little use, and a list would not tell what happened.
            log.info("no notices are made of the %s' events that have expired", source.collection)
            revision = None
        except (Busy, Unavailable):
            await asyncio.sleep(_RETRY_S)
        else:
            runtime.propose(partial(news.hear, source, reply.events, reply.revision))
            if revision is None or reply.revision > saved + _UNSAVED_REVISIONS or now_ms() > saved_ms + _UNSAVED_MS:
                runtime.propose(partial(news.remember, source, reply.revision))
                saved, saved_ms = reply.revision, now_ms()
            revision = reply.revision
            await asyncio.sleep(_GATHER_S)
