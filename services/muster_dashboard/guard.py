"""What keeps other sites out, beyond there being no cookie for them to ride on."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from muster.errors import Forbidden
from muster_dashboard import frames

_HEADERS = {
    # The page runs only its own files, is never framed, and cannot turn text into markup.
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # After an upgrade, the page must not mix old files with new.
    "Cache-Control": "private, no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._app if _is_own(Headers(scope=scope)) else _refusal(scope))(scope, receive, send_with_headers)


def _is_own(headers: Headers) -> bool:
    """Browsers say which site a request comes from. Programs say nothing, and have no session to abuse."""
    origin = headers.get("origin")
    return origin is None or origin.partition("://")[2] == headers.get("host")


def _refusal(scope: Scope) -> ASGIApp:
    if scope["type"] == "websocket":
        return WebSocketClose()
    error = Forbidden("the request comes from another site", fix="A proxy must pass the Host header on unchanged.")
    return Response(frames.failure(error), error.status, media_type="application/json")
