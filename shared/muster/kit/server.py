"""Puts a `Service` together with its store and the bus, and runs it until it is told to stop."""

import asyncio
import gc
import logging
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from muster.client import Cluster, connect_when_up
from muster.client.background import in_background
from muster.context import Context
from muster.errors import Unavailable
from muster.host.layout import REPLICATED, store_path
from muster.kit import schema
from muster.kit.archive import Archive
from muster.kit.audit import Trail
from muster.kit.callers import SERVICE, Caller
from muster.kit.discovery import Discovery
from muster.kit.dispatch import Dispatcher, Route
from muster.kit.feed import Feed
from muster.kit.gauges import read_gauges
from muster.kit.leader import Leader
from muster.kit.ledger import Ledger
from muster.kit.pages import list_page
from muster.kit.publisher import Publisher
from muster.kit.receipts import Receipts
from muster.kit.restoring import settle_restore
from muster.kit.retention import Retention
from muster.kit.runtime import Runtime
from muster.kit.service import Chore, S, Service
from muster.kit.standby import wait_to_lead
from muster.kit.store import Store
from muster.kit.store_copies import StoreCopies

log = logging.getLogger(__name__)


async def serve(service: Service[S], folder: Path, retention: Retention, stop: asyncio.Event) -> None:
    """Run a service from its folder, which holds its context and its store."""
    # SQLite's thread needs the GIL a few times for each commit, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.00002)
    # Requests make many short-lived objects and almost no cycles.
    gc.set_threshold(20_000, 20, 50)
    # Until it answers, as while it is a standby, it has nothing to finish.
    giving_up, serving = asyncio.create_task(stop.wait()), asyncio.current_task()
    assert serving
    giving_up.add_done_callback(lambda done: done.cancelled() or serving.cancel())
    async with running(service, folder, retention):
        giving_up.cancel()
        gc.freeze()
        await stop.wait()


@asynccontextmanager
async def running(service: Service[S], folder: Path, retention: Retention) -> AsyncIterator[Runtime[S]]:
    """Answer the service's endpoints for as long as the block runs. On one of three hosts, first wait to lead."""
    context = Context.read(folder / "context.json")
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        store = await enter(Store.open(store_path(folder, service.name)))
        cluster = await enter(connect_when_up(context, Caller(SERVICE, service.name)))
        await enter(in_background(partial(_fail_when_closed, cluster)))
        leader = None
        if (folder / REPLICATED).exists():
            leader = await wait_to_lead(service, store, cluster, retention)
            await enter(in_background(leader.run))
        yield await enter(answering(service, store, leader, cluster, retention))


@asynccontextmanager
async def answering(
    service: Service[S], store: Store, leader: Leader | None, cluster: Cluster, retention: Retention
) -> AsyncIterator[Runtime[S]]:
    receipts = Receipts(store)
    archive = Archive(service.state, store, receipts, retention)
    trail = Trail(service.state)
    await archive.recover()
    ledger = Ledger(service.state, leader or store, receipts, await store.place())
    runtime = Runtime(service, store.path.parent, cluster, ledger, archive, receipts, trail)

    feed = Feed(store, archive, ledger.revision)
    endpoints = [endpoint for endpoint in schema.endpoints() if endpoint.service == service.name]
    publisher = Publisher(cluster.bus, (it.collection for it in endpoints if it.verb == "watch"), service.view)
    ledger.listeners += archive.note, feed.note, publisher.note
    ledger.flush = cluster.bus.send_now
    for chore in partial(settle_restore, service.on_restore), service.on_start:
        if chore:
            runtime.propose(chore)

    routes = [_route(service, feed, store, trail, endpoint) for endpoint in endpoints]
    is_current = leader.is_current if leader else lambda: True
    dispatcher = Dispatcher(runtime, routes, is_current)
    clock = partial(runtime.clock.run, cluster.bus, is_current)
    chores = (partial(_repeat, runtime, chore) for chore in (*service.chores, trail.forget_old))
    tasks = (partial(task, runtime) for task in service.tasks)
    stats = {route.endpoint.subject: route.stats for route in routes}
    discovery = Discovery(cluster.bus, service.name, stats, is_current, partial(read_gauges, runtime, store, feed))
    async with in_background(ledger.run, publisher.run):
        await _hear_what_was_missed(runtime)
        async with in_background(archive.run, runtime.mirrors.run, clock, *chores, *tasks):
            await dispatcher.start()
            await discovery.start()
            cluster.bus.send(schema.STARTED.encode(), service.name.encode())
            log.info("serving at revision %d", ledger.saved_revision)
            yield runtime
            await dispatcher.stop()


async def _hear_what_was_missed(runtime: Runtime[Any]) -> None:
    """Before the first request, so that a node that ended meanwhile is fenced, and before any TTL starts to run."""

    def deliver(take: Callable[[bytes], None], _subject: bytes, _reply_to: bytes, _headers: Any, body: bytes) -> None:
        take(body)

    await runtime.bus.listen({subject: partial(deliver, take) for subject, take in runtime.state.hints.items()})
    await runtime.mirrors.catch_up()


def _route(service: Service[S], feed: Feed, store: Store, trail: Trail, endpoint: schema.Endpoint) -> Route:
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
    if collection.name == "audit":
        return Route(endpoint, relay=partial(list_page, trail.entries, trail))
    if collection.name == "stores":
        return Route(endpoint, relay=StoreCopies(store).read, settled=True)
    raise LookupError(f"the schema has {endpoint.name}, but the {service.name} service has no decision for it")


async def _repeat(runtime: Runtime[Any], chore: Chore[Any]) -> None:
    while True:
        before = runtime.ledger.revision
        runtime.propose(chore)
        await (runtime.saved() if runtime.ledger.revision > before else runtime.clock.tick())


async def _fail_when_closed(cluster: Cluster) -> None:
    await cluster.bus.closed.wait()
    raise Unavailable(f"NATS closed the connection for good ({cluster.bus.last_error})", fix="Start the service again.")
