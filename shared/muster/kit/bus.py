"""A NATS connection: nats-py's, with its message path replaced.

nats-py connects, authenticates, parses the protocol and reconnects. Delivery and sending are ours, because:
- one malformed header or subject ends its read loop and leaves the connection deaf, so we pass raw bytes on;
- it queues messages for a task per subscription and silently drops the overflow, so we call handlers at once;
- it counts a message without its headers, and the server closes for good on one that is too large;
- it sends, after a reconnect, requests whose callers gave up long ago, so we drop what cannot be sent now;
- it can swallow a cancellation, after which nothing would stop the task, so we raise it again;
- it waits 30 s for a silent server to end TLS before it tries another, so we cut the connection.
"""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from itertools import count

import nats.aio.client
import nats.errors
from nats.aio.client import Client

from muster.context import Context
from muster.errors import Forbidden, Invalid, MusterError, TooLarge, Unavailable
from muster.kit import limits

log = logging.getLogger(__name__)

# Subject, reply subject, raw header block and body.
Handler = Callable[[bytes, bytes, bytes | None, bytes], None]
Answer = tuple[bytes | None, bytes]

_NO_RESPONDERS = b"NATS/1.0 503"
# The server's limit of 4 KiB is on the whole control line.
_SUBJECT_BYTES = 3 * limits.KIB
# NATS adds a header to a request that crosses accounts.
_MOST_BYTES = limits.MESSAGE_BYTES - limits.KIB
# While NATS reloads its accounts it turns away whoever is logging in, so that is believed only after these.
_LOGIN_PAUSES_S = 0.05, 0.1, 0.2
FAILED = b"\r\nNats-Service-Error-Code:"
# With several servers: how long nothing may succeed before we look for a service, and how long one has to answer.
_QUIET_S, _PROBE_S = 2, 1.5
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")

# At its own 32 KiB, nats-py stops and restarts reading many times for each large message.
nats.aio.client.DEFAULT_BUFFER_SIZE = 512 * limits.KIB

# nats-py starts TLS in a way that makes asyncio say this, to no purpose, whenever a connection closes.
logging.getLogger("asyncio").addFilter(lambda record: "returning true from eof_received" not in str(record.msg))


def header_block(headers: dict[str, str]) -> bytes:
    """Return headers as NATS carries them. A value cannot break out of its line."""
    lines = "".join(f"{name}: {_CONTROL.sub(' ', value)}\r\n" for name, value in headers.items())
    return f"NATS/1.0\r\n{lines}\r\n".encode()


class Bus(Client):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.closed = asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._handlers: dict[int, Handler] = {}
        self._outbox: list[bytes] = []
        self._inbox = f"{self.new_inbox()}.".encode()
        self._numbers = count()
        # By reply subject: the request's subject, and where its answer goes.
        self._asked: dict[bytes, tuple[bytes, asyncio.Future[Answer]]] = {}
        self._last_error: Exception | None = None
        self._successes = self._refusals = 0

    @classmethod
    @asynccontextmanager
    async def open(cls, context: Context, name: str) -> AsyncIterator["Bus"]:
        """Connect, or fail at once. From then on it reconnects for as long as it takes."""
        bus = await cls._logged_in(context, name)
        roaming = asyncio.create_task(bus._stay_with_majority())
        try:
            yield bus
        finally:
            roaming.cancel()
            await bus._end()

    @classmethod
    async def _logged_in(cls, context: Context, name: str) -> "Bus":
        for pause_s in _LOGIN_PAUSES_S:
            bus = cls(context)
            try:
                return await bus._started(name)
            except (Forbidden, Unavailable):
                # Of several servers, the next attempt may meet another.
                if isinstance(bus._last_error, ConnectionRefusedError | TimeoutError) and len(context.servers) == 1:
                    raise
            await asyncio.sleep(pause_s)
        return await cls(context)._started(name)

    @property
    def server_id(self) -> str:
        return str(self._server_info["server_id"])

    async def listen(self, handlers: dict[str, Handler]) -> list[int]:
        """Subscribe, and return the subscriptions' ids once the server has them. Handlers must not block."""
        ids = []
        for subject, handler in handlers.items():
            ids.append(await self._subscribe(subject, handler))
        # If this fails, the reconnect subscribes again.
        with suppress(MusterError):
            await self.ask(None, timeout_s=10)
        return ids

    async def ignore(self, ids: list[int]) -> None:
        """End subscriptions that `listen` made."""
        for id in ids:
            del self._handlers[id]
            with _staying_cancelled(), suppress(KeyError, nats.errors.Error):
                await self._subs[id].unsubscribe()

    def send(self, subject: bytes, body: bytes, headers: bytes = b"", reply_to: bytes = b"") -> None:
        """Publish at the end of this turn of the event loop, or not at all if there is no connection then."""
        size = len(headers) + len(body)
        if size > _MOST_BYTES:
            raise TooLarge(f"a message of {size:,} bytes is over the limit of 1 MiB", fix="Send less at a time.")
        if len(subject) > _SUBJECT_BYTES:
            raise TooLarge(f"a subject of {len(subject):,} bytes is over the limit of 3 KiB", fix="Use a shorter id.")
        if reply_to:
            subject = b"%b %b" % (subject, reply_to)
        if headers:
            self._enqueue(b"HPUB %b %d %d\r\n%b%b\r\n" % (subject, len(headers), size, headers, body))
        else:
            self._enqueue(b"PUB %b %d\r\n%b\r\n" % (subject, size, body))

    def send_now(self) -> None:
        """Write out what `send` has collected."""
        outbox, self._outbox = self._outbox, []
        if outbox and self.is_connected and self._transport is not None:
            # A write to a socket that has just closed fails here; the read loop notices, and reconnects.
            with suppress(OSError, RuntimeError):
                self._transport.write(b"".join(outbox))

    def ask(
        self, subject: bytes | None, body: bytes = b"", headers: bytes = b"", *, timeout_s: float
    ) -> asyncio.Future[Answer]:
        """Send a request. If its answer fails with `Unavailable`, the request may or may not have been done.

        With no subject, the request goes to ourselves, behind everything that the server holds for us.
        """
        answer: asyncio.Future[Answer] = self._loop.create_future()
        if not self.is_connected:
            answer.set_exception(self._why_cut_off())
            return answer
        reply_to = b"%b%d" % (self._inbox, next(self._numbers))
        self.send(subject or reply_to, body, headers, reply_to)
        self._asked[reply_to] = subject or reply_to, answer
        timer = self._loop.call_later(timeout_s, _fail, answer, f"no answer came within {timeout_s:.3g} s")

        def forget(_answer: object) -> None:
            timer.cancel()
            del self._asked[reply_to]

        answer.add_done_callback(forget)
        return answer

    async def is_heard(self, subject: bytes, body: bytes) -> bool:
        """Publish a message, and return whether anyone was subscribed."""
        answer = self.ask(subject, body, timeout_s=10)
        try:
            # If nobody was, the server says so before it passes on this message to ourselves.
            await self.ask(None, timeout_s=5)
        finally:
            is_heard = answer.cancel() or answer.exception() is None
        return is_heard

    def abandon(self, lost: Callable[[bytes], bool], why: str) -> None:
        """Fail the unanswered requests whose subject passes `lost`, so that their callers need not wait."""
        for subject, answer in self._asked.values():
            if lost(subject):
                _fail(answer, why)

    async def _stay_with_majority(self) -> None:
        """Leave a server through which no service answers. One that is cut off from the others still takes clients."""
        while len(self.context.servers) > 1:
            before = self._successes
            await asyncio.sleep(_QUIET_S)
            if self._successes == before:
                try:
                    await self.ask(b"$SRV.PING", timeout_s=_PROBE_S)
                except MusterError:
                    await self.force_reconnect()

    async def _attempt_reconnect(self) -> None:
        if writer := getattr(self._transport, "_io_writer", None):
            writer.transport.abort()
        await super()._attempt_reconnect()

    async def _started(self, name: str) -> "Bus":
        try:
            with _staying_cancelled():
                await self._start(name)
        except BaseException:
            await self._end()
            raise
        return self

    async def _start(self, name: str) -> None:
        context = self.context
        # With another server to turn to, a silent one is given up well within a node's TTL.
        patience_s = 5 if len(context.servers) == 1 else 2
        try:
            tls = ssl.create_default_context(cafile=context.ca) if context.ca else None
        except OSError as error:
            raise Invalid(f"cannot read the authority {context.ca}: {error}", fix="Correct the context's ca.") from None
        try:
            await self.connect(
                context.servers,
                name=name,
                user=context.user,
                password=context.password,
                tls=tls,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                connect_timeout=patience_s,
                ping_interval=patience_s,
                max_outstanding_pings=3,
                error_cb=self._on_error,
                disconnected_cb=self._on_disconnect,
                reconnected_cb=self._on_reconnect,
                closed_cb=self._on_close,
            )
        except (OSError, TimeoutError, ValueError, nats.errors.Error) as error:
            self._last_error = self._last_error or error
            raise self._why_cut_off() from None
        # The servers have been shuffled once, and from now on the one that failed us is tried last.
        self.options.update(
            allow_reconnect=True, max_reconnect_attempts=-1, reconnect_time_wait=0.2, dont_randomize=True
        )
        self._last_error = None
        await self._subscribe(f"{self._inbox.decode()}*", self._on_answer)
        await self.ask(None, timeout_s=10)

    async def _subscribe(self, subject: str, handler: Handler) -> int:
        if self.is_closed:
            raise self._why_cut_off()
        with _staying_cancelled():
            id = (await self.subscribe(subject))._id
        self._handlers[id] = handler
        return id

    async def _send_command(self, cmd: bytes) -> None:
        # In one line with our messages, so that none overtakes the subscription to its answer.
        if self.is_connected:
            self._enqueue(cmd)
        else:
            await super()._send_command(cmd)

    def _enqueue(self, command: bytes) -> None:
        if not self._outbox:
            self._loop.call_soon(self.send_now)
        self._outbox.append(command)

    async def _end(self) -> None:
        self.send_now()
        if self._transport is not None:
            with _staying_cancelled(), suppress(OSError, RuntimeError, TimeoutError):
                async with asyncio.timeout(2):
                    await self.close()

    def _why_cut_off(self) -> MusterError:
        error = self._last_error or self.last_error
        if _is_refusal(error) and (self._refusals > len(_LOGIN_PAUSES_S) or not self.is_reconnecting):
            return Forbidden(
                f"{self.context.url} does not accept the password of {self.context.user}",
                fix="It may have been revoked. Ask an admin for a new context.",
            )
        cause = f" ({error})" if error and str(error) else ""
        return Unavailable(
            f"cannot reach the cluster at {self.context.url}{cause}",
            fix="Check that it runs (`muster up`), and that MUSTER_CONTEXT names the right one.",
        )

    async def _process_msg(self, sid: int, subject: bytes, reply: bytes, data: bytes, headers: bytes) -> None:
        try:
            if handler := self._handlers.get(sid):
                handler(subject, reply, headers, data)
            else:
                await super()._process_msg(sid, subject, reply, data, headers)
        except Exception as error:
            log.error("dropped a message on %r: %s", subject[:200], type(error).__name__)

    def _on_answer(self, subject: bytes, _reply_to: bytes, headers: bytes | None, body: bytes) -> None:
        if (asked := self._asked.get(subject)) and not asked[1].done():
            if headers and headers.startswith(_NO_RESPONDERS):
                _fail(asked[1], "its service is not running")
            else:
                self._successes += not (headers and FAILED in headers)
                asked[1].set_result((headers, body))

    async def _on_error(self, error: Exception) -> None:
        self._last_error = error
        self._refusals += _is_refusal(error)

    async def _on_disconnect(self) -> None:
        self.abandon(lambda _subject: True, "the connection to NATS was lost")

    async def _on_reconnect(self) -> None:
        self._last_error, self._refusals = None, 0

    async def _on_close(self) -> None:
        self.closed.set()


@contextmanager
def _staying_cancelled() -> Iterator[None]:
    task = asyncio.current_task()
    assert task
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError


def _is_refusal(error: Exception | None) -> bool:
    words = str(error).lower()
    return "auth" in words and "timeout" not in words and not isinstance(error, OSError)


def _fail(answer: asyncio.Future[Answer], why: str) -> None:
    if not answer.done():
        answer.set_exception(Unavailable(why, fix="Try again; a write may have been done, so use the same request id."))
