"""Takes each request from the bus to its decision, and the answer back once it is saved."""

import asyncio
import logging
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter_ns
from typing import Any

from muster.errors import Busy, Forbidden, Internal, MusterError, Unavailable
from muster.kit import batches, limits, logs, schema
from muster.kit.call import Call, encode_failure
from muster.kit.callers import Caller
from muster.kit.clock import steady_ms
from muster.kit.discovery import Stats
from muster.kit.faults import refusal
from muster.kit.pacing import Pace
from muster.kit.rules import Check
from muster.kit.runtime import Runtime
from muster.kit.service import Decision
from muster.kit.state import Behind, Freshness

log = logging.getLogger(__name__)

Relay = Callable[[Runtime[Any], Any, Call], Awaitable[Any]]

# Made once, because a flood is shed only if this costs us less than a request costs NATS.
_FLOODING = encode_failure(Busy("too many of your requests are waiting", fix="Wait for some answers, and try again."))


@dataclass(slots=True)
class Route:
    endpoint: schema.Endpoint
    decision: Decision[Any] | None = None
    relay: Relay | None = None
    # Its replies hold only what is saved, so they need not wait for the next commit.
    settled: bool = False
    stats: Stats = field(default_factory=Stats)
    check: Check = field(init=False)

    def __post_init__(self) -> None:
        self.check = batches.checker(self.endpoint)
        if self.decision and self.endpoint.batch:
            self.decision = batches.for_each_item(self.endpoint, self.decision)


@dataclass(slots=True)
class _Load:
    """One caller's unanswered requests."""

    pace: Pace
    requests: int = 0
    bytes: int = 0
    # Those that were waiting at NATS when a tick of the clock was sent, and which tick that was.
    queued: int = 0
    tick_ms: int = 0

    def is_flooding(self, tick_ms: int) -> bool:
        """Count a request that came ahead of a tick. It is answered as it is read, so no other limit would see it."""
        self.queued = self.queued + 1 if tick_ms == self.tick_ms else 1
        self.tick_ms = tick_ms
        return self.queued > limits.LATE_REQUESTS and steady_ms() - tick_ms > limits.LATE_MS


@dataclass(slots=True)
class _Line:
    """One caller's requests to one endpoint, which are decided in the order that they came."""

    route: Route
    caller: Caller
    load: _Load
    # Calls that wait for the mirrors to catch up or for their caller's pace, or behind one that does.
    held: deque[Call] | None = None


class Dispatcher:
    def __init__(self, runtime: Runtime[Any], routes: list[Route], is_current: Callable[[], bool]) -> None:
        self._runtime = runtime
        self._is_current = is_current
        self._routes = routes
        self._lines: dict[bytes, _Line] = {}
        self._loads: dict[str, _Load] = {}
        self._unanswered_bytes = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._subscriptions: list[int] = []
        self._logs_all = log.isEnabledFor(logging.DEBUG)

    async def start(self) -> None:
        # Exact subjects, so that no caller's bytes reach the protocol parser in a subject.
        handlers = {f"rpc.*.{route.endpoint.name}": partial(self._receive, route) for route in self._routes}
        self._subscriptions = await self._runtime.bus.listen({**handlers})

    async def stop(self) -> None:
        """Take no more requests, and answer those taken."""
        await self._runtime.bus.ignore(self._subscriptions)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._runtime.saved()

    def _receive(self, route: Route, subject: bytes, reply_to: bytes, headers: bytes | None, body: bytes) -> None:
        started_ns = perf_counter_ns()
        line = self._lines.get(subject) or self._open_line(route, subject)
        if (tick_ms := self._runtime.clock.sent_ms) and line.load.is_flooding(tick_ms):
            route.stats.requests += 1
            route.stats.errors += 1
            if reply_to:
                self._runtime.bus.send(reply_to, *_FLOODING)
            return
        call = Call(route.endpoint, line.caller, reply_to, len(body))
        call.pace = line.load.pace
        line.load.requests += 1
        line.load.bytes += call.size
        self._unanswered_bytes += call.size
        try:
            self._admit(line)
            faults = call.read(subject, headers, body)
            if line.caller.role not in route.endpoint.roles:
                # After reading, so that the audit trail can say what it was about.
                raise Forbidden(f"the role {line.caller.role} may not call {route.endpoint.name}", fix="Ask an admin.")
            if faults and route.decision and (unread := batches.by_item(route.endpoint, call.request, faults)):
                call.unread, faults = unread, ()
            if (broken_rules := route.check(call.request)) or faults:
                raise refusal([*faults, *broken_rules])
        except Exception as error:
            # These refusals depend on no record, so they need not wait.
            self._send(line, call, *self._failure(route, call, error))
        else:
            if line.held is not None:
                line.held.append(call)
            elif call.pace.is_ahead or not self._answer(line, call, Freshness.UNCHECKED):
                line.held = deque([call])
                self._spawn(self._release(line, line.held))
        route.stats.requests += 1
        route.stats.busy_ns += perf_counter_ns() - started_ns

    def _open_line(self, route: Route, subject: bytes) -> _Line:
        account = subject.split(b".")[1].decode()
        load = self._loads.setdefault(account, _Load(Pace(self._runtime.drain)))
        line = self._lines[subject] = _Line(route, Caller.of_account(account), load)
        return line

    def _admit(self, line: _Line) -> None:
        endpoint, caller, load = line.route.endpoint, line.caller, line.load
        if not self._is_current():
            raise Unavailable("this host cannot reach a majority of the control hosts", fix="Try again.")
        if load.requests > limits.CALLER_REQUESTS or load.bytes > limits.CALLER_BYTES:
            raise Busy(f"{caller.user} has too many requests in flight", fix="Wait for some answers, and try again.")
        if endpoint.writes and (self._unanswered_bytes > limits.UNSAVED_BYTES or self._runtime.archive.overloaded):
            raise Busy("writes are coming faster than the disk takes them", fix="Try again shortly.")

    def _answer(self, line: _Line, call: Call, freshness: Freshness) -> bool:
        """Decide a call, or start its relay. Return False if the mirrors must catch up first."""
        runtime, route = self._runtime, line.route
        if route.decision is None or runtime.is_repeat(call):
            self._spawn(self._relay(line, call))
            return True
        try:
            body, headers = runtime.settle(call, route.decision, freshness)[1], b""
        except Behind:
            return False
        except Exception as error:
            body, headers = self._failure(route, call, error)
        runtime.ledger.when_saved(self._send, line, call, body, headers)
        return True

    async def _relay(self, line: _Line, call: Call) -> None:
        runtime, route = self._runtime, line.route
        try:
            if route.relay is None or runtime.is_repeat(call):
                reply = await runtime.recall(call)
            else:
                reply = await route.relay(runtime, call.request, call)
            body, headers = call.encode(reply), b""
            call.pace.made += len(body)
        except asyncio.CancelledError:
            body, headers = encode_failure(Unavailable("the service is stopping", fix="Try again."))
        except Exception as error:
            body, headers = self._failure(route, call, error)
        if route.settled:
            self._send(line, call, body, headers)
        else:
            runtime.ledger.when_saved(self._send, line, call, body, headers)

    async def _release(self, line: _Line, held: deque[Call]) -> None:
        # Catching up vouches only for the calls that came before it began.
        freshness, vouched = Freshness.UNCHECKED, 0
        while held:
            await line.load.pace.wait()
            if self._answer(line, held[0], freshness if vouched > 0 else Freshness.UNCHECKED):
                held.popleft()
                vouched -= 1
            else:
                vouched = len(held)
                freshness = await self._runtime.mirrors.catch_up()
        line.held = None

    def _failure(self, route: Route, call: Call, error: Exception) -> tuple[bytes, bytes]:
        if not isinstance(error, MusterError):
            # Without the exception's text, which may quote a private field.
            trace = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s failed with %s\n%s", route.endpoint.name, type(error).__name__, trace, extra=_about(call))
            error = Internal(f"{route.endpoint.name} failed because of a bug", fix="Report it with the service's log.")
        elif isinstance(error, Forbidden) and route.endpoint.writes:
            log.warning("refused", extra=_about(call, error.code))
            if not self._runtime.archive.overloaded:
                self._runtime.propose(partial(self._runtime.trail.note_refusal, call, error.message))
        elif route.endpoint.audited or self._logs_all:
            log.info("refused", extra=_about(call, error.code))
        route.stats.errors += 1
        route.stats.last_error = error.code
        return encode_failure(error)

    def _send(self, line: _Line, call: Call, body: bytes, headers: bytes) -> None:
        line.load.requests -= 1
        line.load.bytes -= call.size
        self._unanswered_bytes -= call.size
        if self._logs_all and not headers:
            log.debug("answered", extra=_about(call))
        if call.reply_to:
            self._runtime.bus.send(call.reply_to, body, headers)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


def _about(call: Call, code: str = "") -> dict[str, Any]:
    """The error's text is left out, since it may quote a private field."""
    return logs.fields(call=call.endpoint.name, user=call.caller.user, request_id=call.request_id, code=code)
