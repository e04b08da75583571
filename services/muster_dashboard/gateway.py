"""One page's WebSocket, joined to a NATS connection that is logged in as the page's user.

The page is then an ordinary client: the services check its rights and redact its replies, and nothing here does.
"""

import asyncio
import time
from contextlib import suppress
from functools import cache
from typing import Any

import orjson
from starlette.websockets import WebSocket, WebSocketDisconnect

from muster.client import Cluster, connect
from muster.client.background import in_background
from muster.errors import Busy, Forbidden, Invalid, MusterError, NotFound, Unavailable
from muster.kit import schema
from muster.kit.bus import header_block
from muster_dashboard import frames, outlines
from muster_dashboard.passes import Passes

MOST_CALLS = 256
_GREETING_S = 10
_ANSWER_S = 10
_LONGEST_WAIT_MS = 60_000


async def serve_page(socket: WebSocket, passes: Passes, *, is_personal: bool) -> None:
    """The page sends its session, and is greeted or refused. Then each of its calls gets one reply."""
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            async with asyncio.timeout(_GREETING_S):
                [session] = frames.read(await _receive(socket), session=str)
            login = passes.sessions.open(session)
            async with connect(login) as cluster:
                greeting = {"user": login.user, "now_ms": time.time_ns() // 10**6, "is_personal": is_personal}
                await _send(socket, orjson.dumps(greeting | {"feed": passes.feeds.make(login)}))
                await _Gateway(socket, cluster).run()
        except MusterError as error:
            await _send(socket, frames.failure(error))
        except TimeoutError:
            pass
        with suppress(RuntimeError):
            await socket.close()


class _Gateway:
    def __init__(self, socket: WebSocket, cluster: Cluster) -> None:
        self._socket = socket
        self._cluster = cluster.with_timeout(0)
        self._bus = cluster.bus
        self._calls: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        try:
            async with in_background(self._end_with_bus):
                while True:
                    text = await _receive(self._socket)
                    id, *call = frames.read(text, id=int, name=str, request=dict, request_id=str)
                    if len(self._calls) >= MOST_CALLS:
                        refusal = Busy(f"this page has {MOST_CALLS} calls under way", fix="Try again.")
                        await self._reply(id, False, frames.failure(refusal))
                        continue
                    self._calls.add(task := asyncio.create_task(self._relay(id, *call)))
                    task.add_done_callback(self._calls.discard)
        finally:
            for task in self._calls:
                task.cancel()

    async def _end_with_bus(self) -> None:
        await self._bus.closed.wait()
        # The page connects again, and so learns whether its login was revoked.
        raise Unavailable("NATS closed the connection")

    async def _relay(self, id: int, name: str, request: dict[str, Any], request_id: str) -> None:
        try:
            headers, reply = await self._ask(name, request, request_id)
            is_done = b"\r\nNats-Service-Error-Code:" not in (headers or b"")
        except MusterError as error:
            is_done, reply = False, frames.failure(error)
            if isinstance(error, Forbidden):
                # Not a service's refusal, but that of NATS.
                self._bus.closed.set()
        await self._reply(id, is_done, reply)

    async def _ask(self, name: str, request: dict[str, Any], request_id: str) -> tuple[bytes | None, bytes]:
        if name == outlines.CALL:
            return None, await outlines.outline(self._cluster, request.get("start_ms"), request.get("end_ms"))
        if not (endpoint := _endpoints().get(name)):
            raise NotFound(f"there is no call {name[:80]!r}", fix="`muster api` lists them.")
        try:
            body = orjson.dumps(request)
        except orjson.JSONEncodeError as error:
            raise Invalid(f"the request cannot be passed on: {error}", fix="Nest it less deeply.") from None
        wait_ms = request.get("wait_ms")
        wait_s = min(max(wait_ms, 0), _LONGEST_WAIT_MS) / 1000 if isinstance(wait_ms, int) else 0
        headers = header_block({"Muster-Request-Id": request_id}) if endpoint.writes and request_id else b""
        return await self._bus.ask(endpoint.subject.encode(), body, headers, timeout_s=_ANSWER_S + wait_s)

    async def _reply(self, id: int, is_done: bool, reply: bytes) -> None:
        # A reply can be a megabyte, so it is wrapped and not parsed.
        await _send(self._socket, b'{"id":%d,"ok":%b,"reply":%b}' % (id, orjson.dumps(is_done), reply))


@cache
def _endpoints() -> dict[str, schema.Endpoint]:
    return {endpoint.name: endpoint for endpoint in schema.endpoints()}


async def _receive(socket: WebSocket) -> str:
    message = await socket.receive()
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    return str(message.get("text") or "")


async def _send(socket: WebSocket, frame: bytes) -> None:
    # If the page has gone, the next receive says so.
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.send_text(frame.decode())
