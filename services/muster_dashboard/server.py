"""Serves `/metrics`. It asks for no credentials, so it listens on loopback alone."""

import asyncio
import logging
from pathlib import Path

import uvicorn
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from muster.client import connect_when_up
from muster.context import Context
from muster.host import health
from muster.host.layout import SERVICES
from muster.host.network import LOOPBACK, listen_on
from muster.host.prepare import DASHBOARD
from muster.kit.bus import Bus
from muster_dashboard.metrics import Scrape

log = logging.getLogger(__name__)


async def serve(context_file: Path, port: int, stop: asyncio.Event) -> None:
    context = Context.read(context_file)
    with listen_on(LOOPBACK, port, "--http-port") as listener:
        async with connect_when_up(context, DASHBOARD) as cluster:
            config = uvicorn.Config(_app(cluster.bus), lifespan="off", ws="none", log_config=None, access_log=False)
            server = uvicorn.Server(config)
            serving = asyncio.create_task(server.serve([listener]))
            log.info("serving on port %d", port)
            # Should NATS close the connection for good, ending is what gets us a new one.
            ends = [asyncio.create_task(event.wait()) for event in (stop, cluster.bus.closed)]
            await asyncio.wait([serving, *ends], return_when=asyncio.FIRST_COMPLETED)
            server.should_exit = True
            await serving


def _app(bus: Bus) -> Starlette:
    async def metrics(_request: Request) -> Response:
        answers = await asyncio.gather(*(health.ask(bus, "STATS", service) for service in SERVICES))
        scrape = Scrape(dict(zip(SERVICES, answers, strict=True)))
        return Response(generate_latest(scrape), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    # A web page can point a name of its own at loopback; its requests then carry that name.
    only_local = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    return Starlette(routes=[Route("/metrics", metrics)], middleware=[only_local])
