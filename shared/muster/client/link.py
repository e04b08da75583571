"""Sends one request and reads its reply, retrying with the same request id until it is answered or time is up."""

import asyncio
import random
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from itertools import count
from typing import Any

import orjson

from muster.errors import Busy, Unavailable, from_code
from muster.kit import schema
from muster.kit.bus import FAILED, Answer, Bus, header_block

_PROTOBUF = {"Content-Type": "application/protobuf"}
_READ_HEADERS = header_block(_PROTOBUF)
_WRITE_HEADERS = header_block(_PROTOBUF | {"Muster-Request-Id": "%b-%d"})

_ATTEMPT_S = 5.0
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.01, 0.25


class Link:
    def __init__(self, bus: Bus, prefix: str, timeout_s: float) -> None:
        self.bus = bus
        self._prefix = prefix
        self._timeout_s = timeout_s
        self._id_prefix = secrets.token_urlsafe(12).encode()
        self._id_numbers = count()

    @classmethod
    async def over(cls, bus: Bus, prefix: str, timeout_s: float) -> "Link":
        link = cls(bus, prefix, timeout_s)
        await bus.listen({schema.STARTED: link._on_started})
        return link

    def with_timeout(self, timeout_s: float) -> "Link":
        return Link(self.bus, self._prefix, timeout_s)

    def call(
        self, endpoint: schema.Endpoint, body: bytes, *, wait_ms: int = 0, request_id: str = ""
    ) -> Coroutine[Any, Any, Any]:
        """Send a serialised request now; await the result for its reply. `wait_ms` is how long it waits on purpose."""
        if request_id:
            headers = header_block(_PROTOBUF | {"Muster-Request-Id": request_id})
        elif endpoint.writes:
            headers = _WRITE_HEADERS % (self._id_prefix, next(self._id_numbers))
        else:
            headers = _READ_HEADERS
        attempt_s = min(_ATTEMPT_S, self._timeout_s or _ATTEMPT_S) + wait_ms / 1000
        ask = partial(self.bus.ask, (self._prefix + endpoint.name).encode(), body, headers, timeout_s=attempt_s)
        return self._reply(endpoint, ask(), ask, wait_ms)

    async def _reply(
        self, endpoint: schema.Endpoint, answer: Awaitable[Answer], ask: Callable[..., Awaitable[Answer]], wait_ms: int
    ) -> Any:
        clock = asyncio.get_running_loop().time
        started, pause_s = clock(), _FIRST_PAUSE_S
        while True:
            try:
                headers, reply = await answer
                if headers and FAILED in headers:
                    raise from_code(**orjson.loads(reply)["error"])
                return endpoint.reply.FromString(reply)
            except (Busy, Unavailable) as error:
                if wait_ms and pause_s == _FIRST_PAUSE_S:
                    # Time spent waiting on purpose does not count against the retries.
                    started = min(clock(), started + wait_ms / 1000)
                if self.bus.is_closed or clock() - started >= self._timeout_s:
                    raise type(error)(f"{endpoint.name} failed: {error.message}", fix=error.fix) from None
            await asyncio.sleep(pause_s * random.uniform(0.5, 1))
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)
            # Attempts grow longer. A service whose queue is longer than each would only ever answer those given up.
            elapsed_s = clock() - started
            patience_s = min(2 * elapsed_s, self._timeout_s - elapsed_s)
            answer = ask(timeout_s=patience_s + wait_ms / 1000) if patience_s > _ATTEMPT_S else ask()

    def _on_started(self, _subject: bytes, _reply_to: bytes, _headers: bytes | None, service: bytes) -> None:
        subjects = {
            (self._prefix + endpoint.name).encode()
            for endpoint in schema.endpoints()
            if endpoint.service.encode() == service
        }
        self.bus.abandon(subjects.__contains__, "its service restarted")
