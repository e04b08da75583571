"""Runs the dashboard: the cluster's own, or a personal one for a member who is not on the control host."""

import asyncio
import logging
import secrets
from collections.abc import Callable
from pathlib import Path
from socket import socket

import uvicorn
from starlette.applications import Starlette

from muster.client import connect_when_up
from muster.context import Context
from muster.host.network import LOOPBACK, listen_on
from muster.host.prepare import DASHBOARD
from muster.kit import limits
from muster.kit.bus import Bus
from muster_dashboard import app
from muster_dashboard.passes import Passes

log = logging.getLogger(__name__)


async def serve(context_file: Path, address: str, port: int, stop: asyncio.Event) -> None:
    context = Context.read(context_file)
    with listen_on(address, port, "--http-port") as listener:
        async with connect_when_up(context, DASHBOARD) as cluster:
            served = app.build(cluster.bus, Passes(context, context.password), is_personal=False)
            log.info("serving on port %d", port)
            # Should NATS close the connection for good, ending is what gets us a new one.
            await _run(served, listener, stop, cluster.bus.closed)


async def serve_personally(
    context: Context, port: int, on_ready: Callable[[str, str], None], stop: asyncio.Event
) -> None:
    """Serve on loopback, and call `on_ready` with the address and a ticket. Its sessions end with it."""
    with listen_on(LOOPBACK, port, "--port") as listener:
        async with Bus.open(context, "muster dashboard") as bus:
            passes = Passes(context, secrets.token_hex())
            on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}", passes.issue_ticket(context))
            await _run(app.build(bus, passes, is_personal=True), listener, stop)


async def _run(served: Starlette, listener: socket, *ends: asyncio.Event) -> None:
    logging.getLogger("uvicorn").setLevel(logging.WARNING)
    config = uvicorn.Config(
        served,
        lifespan="off",
        log_config=None,
        # A feed's address holds its key.
        access_log=False,
        server_header=False,
        ws="websockets-sansio",
        ws_max_size=limits.MESSAGE_BYTES,
        # On loopback, compressing costs more time than it saves.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    waits = [asyncio.create_task(end.wait()) for end in ends]
    await asyncio.wait([serving, *waits], return_when=asyncio.FIRST_COMPLETED)
    server.should_exit = True
    await serving
