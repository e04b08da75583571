"""Puts a `Service` together with its store and the bus, and runs it until it is told to stop."""

import asyncio
import gc
import logging
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from muster.client import Cluster, connect_when_up
from muster.client.background import in_background
from muster.context import Context
from muster.errors import Unavailable
from muster.kit import schema
from muster.kit.archive import Archive
from muster.kit.callers import SERVICE, Caller
from muster.kit.discovery import Discovery
from muster.kit.dispatch import Dispatcher, Route
from muster.kit.feed import Feed
from muster.kit.ledger import Ledger
from muster.kit.pages import list_page
from muster.kit.publisher import Publisher
from muster.kit.receipts import Receipts
from muster.kit.retention import Retention
from muster.kit.runtime import Runtime
from muster.kit.service import Chore, S, Service
from muster.kit.store import Store

log = logging.getLogger(__name__)


async def serve(service: Service[S], folder: Path, retention: Retention, stop: asyncio.Event) -> None:
    """Run a service from its folder, which holds its context and its store."""
    # SQLite's thread needs the GIL a few times for each commit, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.00002)
    # Requests make many short-lived objects and almost no cycles.
    gc.set_threshold(20_000, 20, 50)
    async with running(service, folder, retention):
        gc.freeze()
        await stop.wait()


@asynccontextmanager
async def running(service: Service[S], folder: Path, retention: Retention) -> AsyncIterator[Runtime[S]]:
    """Answer the service's endpoints for as long as the block runs."""
    context = Context.read(folder / "context.json")
    async with Store.open(folder / f"{service.name}.db") as store:
        receipts = Receipts(store)
        archive = Archive(service.state, store, receipts, retention)
        revision = await archive.recover()
        ledger = Ledger(service.state, store, receipts, revision)
        feed = Feed(store, archive, revision)
        async with connect_when_up(context, Caller(SERVICE, service.name)) as cluster:
            runtime = Runtime(service, folder, cluster, ledger, archive, receipts)
            collections = [found for found in schema.collections().values() if found.service == service.name]
            watched = (found for found in collections if "watch" in found.endpoints)
            publisher = Publisher(cluster.bus, watched, service.view)
            ledger.listeners += archive.note, feed.note, publisher.note
            ledger.flush = cluster.bus.send_now
            if service.on_start:
                runtime.propose(service.on_start)
            routes = [_route(service, feed, endpoint) for found in collections for endpoint in found.endpoints.values()]
            dispatcher = Dispatcher(runtime, routes)
            async with in_background(ledger.run, publisher.run):
                await _hear_what_was_missed(runtime)
                async with in_background(*_duties(service, runtime)):
                    await dispatcher.start()
                    await Discovery(cluster.bus, service.name, {r.endpoint.subject: r.stats for r in routes}).start()
                    cluster.bus.send(schema.STARTED.encode(), service.name.encode())
                    log.info("serving at revision %d", revision)
                    yield runtime
                    await dispatcher.stop()


async def _hear_what_was_missed(runtime: Runtime[Any]) -> None:
    """Before the first request, so that a node that ended meanwhile is fenced, and before any TTL starts to run."""

    def deliver(take: Callable[[bytes], None], _subject: bytes, _reply_to: bytes, _headers: Any, body: bytes) -> None:
        take(body)

    await runtime.bus.listen({subject: partial(deliver, take) for subject, take in runtime.state.hints.items()})
    await runtime.mirrors.catch_up()


def _route(service: Service[S], feed: Feed, endpoint: schema.Endpoint) -> Route:
    if endpoint.name in service.decisions:
        return Route(endpoint, decision=service.decisions[endpoint.name])
    if endpoint.name in service.relays:
        return Route(endpoint, relay=service.relays[endpoint.name])
    collection = endpoint.collection
    view = service.view(collection.name)
    if endpoint.verb == "list":
        return Route(endpoint, relay=partial(list_page, service.state.tables[collection.name], view))
    if endpoint.verb == "watch":
        return Route(endpoint, relay=partial(feed.watch, collection, view), settled=True)
    raise LookupError(f"the schema has {endpoint.name}, but the {service.name} service has no decision for it")


def _duties(service: Service[S], runtime: Runtime[S]) -> list[Callable[[], Awaitable[None]]]:
    return [
        runtime.archive.run,
        runtime.mirrors.run,
        partial(runtime.clock.run, runtime.bus),
        partial(_fail_when_closed, runtime.cluster),
        *(partial(_repeat, runtime, chore) for chore in service.chores),
        *(partial(task, runtime) for task in service.tasks),
    ]


async def _repeat(runtime: Runtime[Any], chore: Chore[Any]) -> None:
    while True:
        before = runtime.ledger.revision
        runtime.propose(chore)
        await (runtime.saved() if runtime.ledger.revision > before else runtime.clock.tick())


async def _fail_when_closed(cluster: Cluster) -> None:
    await cluster.bus.closed.wait()
    raise Unavailable(f"NATS closed the connection for good ({cluster.bus.last_error})", fix="Start the service again.")
