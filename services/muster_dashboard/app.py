"""The dashboard's addresses."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from muster.client import connect
from muster.errors import Forbidden, MusterError, TooLarge
from muster.host import health
from muster.host.layout import SERVICES
from muster.host.network import LOOPBACK
from muster.kit import limits
from muster.kit.bus import Bus
from muster.kit.callers import USER_NAME
from muster_dashboard import frames
from muster_dashboard.gateway import serve_page
from muster_dashboard.guard import Guard
from muster_dashboard.metrics import Scrape
from muster_dashboard.passes import Passes

_BODY_BYTES = 4 * limits.KIB


def build(bus: Bus, passes: Passes, *, is_personal: bool) -> Starlette:
    """`bus` serves the metrics alone. All else is done on a connection of the user's own."""

    async def ticket(request: Request) -> Response:
        user, password = await _fields(request, user=str, password=str)
        if not USER_NAME.fullmatch(user):
            raise Forbidden(f"{user!r} is not a person", fix="Use a context from `muster user add`.")
        async with Bus.open(login := replace(bus.context, user=user, password=password), "muster dashboard"):
            return JSONResponse({"ticket": passes.issue_ticket(login)})

    async def session(request: Request) -> Response:
        [ticket] = await _fields(request, ticket=str)
        return JSONResponse({"session": passes.redeem(ticket)})

    async def feed(request: Request) -> Response:
        # icalendar is slow to import, and most clusters never need it.
        from muster.cli import ical

        query = request.query_params
        async with connect(passes.feeds.open(query.get("key", "")), timeout_s=10) as cluster:
            calendar = await ical.export(cluster, user=query.get("user", ""), node=query.get("node", ""))
        return Response(calendar, media_type="text/calendar")

    async def metrics(_request: Request) -> Response:
        answers = await asyncio.gather(*(health.ask(bus, "STATS", service) for service in SERVICES))
        scrape = Scrape(dict(zip(SERVICES, answers, strict=True)))
        return Response(generate_latest(scrape), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    # Metrics ask for no credentials. A web page can point a name of its own at loopback, but then sends that name.
    only_local = Middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    routes = [
        Route("/api/tickets", ticket, methods=["POST"]),
        Route("/api/sessions", session, methods=["POST"]),
        WebSocketRoute("/api/socket", partial(serve_page, passes=passes, is_personal=is_personal)),
        Route("/calendar.ics", feed),
        *([] if is_personal else [Route("/metrics", metrics, middleware=[only_local])]),
        Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)], exception_handlers={MusterError: _refuse})


async def _fields(request: Request, **types: type) -> list[Any]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _BODY_BYTES:
            raise TooLarge("the request is over the limit of 4 KiB", fix="Send only a user and a password.")
    return frames.read(body, **types)


async def _refuse(_request: Request, error: Exception) -> Response:
    assert isinstance(error, MusterError)
    return Response(frames.failure(error), error.status, media_type="application/json")
