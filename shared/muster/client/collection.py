"""What the generated methods stand on, and what every collection can do beyond single calls."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from os.path import commonprefix
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from muster.client import requests
from muster.client.link import Link
from muster.client.merging import Merger
from muster.errors import Busy, TooOld, Unavailable
from muster.kit import schema

T = TypeVar("T")
Record = TypeVar("Record", bound=Message)
Event = TypeVar("Event", bound=Message)
Reply = TypeVar("Reply", bound=Message)

_Send = Callable[[dict[str, Any], str], Awaitable[Any]]

_POLL_MS = 20_000
_PAUSE_S = 0.2


class Listing(NamedTuple, Generic[Record]):
    """A collection's records by id, exactly as they stood at one revision."""

    records: dict[str, Record]
    revision: int


class Calls:
    # The generated module that declares the collection, and its name there.
    _declared: ClassVar[tuple[str, str]]

    def __init__(self, link: Link) -> None:
        module, name = self._declared
        self._link = link
        self._collection = schema.declared_in(module)[name]
        self._senders: dict[str, _Send] = {}

    def _call(self, verb: str, _reply: type[Reply], fields: dict[str, Any], request_id: str = "") -> Awaitable[Reply]:
        if verb not in self._senders:
            self._senders[verb] = self._sender(self._collection.endpoints[verb])
        return self._senders[verb](fields, request_id)

    def _sender(self, endpoint: schema.Endpoint) -> _Send:
        build, link = requests.builder(endpoint.request), self._link
        merger = Merger(link, endpoint) if endpoint.batch else None

        def send(fields: dict[str, Any], request_id: str) -> Awaitable[Any]:
            request = build(fields)
            if merger and not request_id:
                return merger.submit(request)
            wait_ms = getattr(request, "wait_ms", 0)
            return link.call(endpoint, request.SerializeToString(), wait_ms=wait_ms, request_id=request_id)

        return send


class WatchedCalls(Calls, Generic[Record, Event]):
    """A collection that has `list` and `watch`. `filters` are the fields of their requests."""

    async def all(self, **filters: Any) -> AsyncIterator[Record]:
        """Yield every record, a page at a time."""
        async for page in self._pages(filters):
            for record in _records(page):
                yield record

    async def snapshot(self, **filters: Any) -> Listing[Record]:
        """Return all records as of one revision."""
        while True:
            records: dict[str, Record] = {}
            async for page in self._pages(filters):
                records.update((self.id_of(record), record) for record in _records(page))
            # Later pages can be newer than the first page's revision, so bring all of them up to a later one.
            revision, newest = page.revision, (await self._watch(filters)).revision
            with suppress(TooOld):
                while revision < newest:
                    reply = await self._watch(filters, after_revision=revision)
                    for id, record in map(self.outcome, reply.events):
                        if record is None:
                            records.pop(id, None)
                        else:
                            records[id] = record
                    revision = reply.revision
                return Listing(records, revision)

    async def events(self, after_revision: int | None = None, **filters: Any) -> AsyncIterator[Event]:
        """Yield each event after a revision (by default, from now), through any outage. Raises `TooOld`."""
        while True:
            # Without a revision to resume from, a long poll that is sent again would skip events.
            wait_ms = 0 if after_revision is None else _POLL_MS
            reply = await self._patiently(partial(self._watch, filters, after_revision=after_revision, wait_ms=wait_ms))
            for event in reply.events:
                yield event
            after_revision = reply.revision

    async def follow(self, **filters: Any) -> AsyncIterator[Listing[Record] | Event]:
        """Yield a `Listing`, then each later event. If events were lost to retention, a new `Listing` replaces all."""
        about_records = {name: value for name, value in filters.items() if name not in ("ids", "kinds")}
        if ids := filters.get("ids"):
            about_records["prefix"] = commonprefix(list(ids))  # noqa: RUF071 (ids are not paths)
        while True:
            listing = await self._patiently(partial(self.snapshot, **about_records))
            if ids:
                listing = Listing({id: listing.records[id] for id in ids if id in listing.records}, listing.revision)
            yield listing
            with suppress(TooOld):
                async for event in self.events(listing.revision, **filters):
                    yield event

    def id_of(self, record: Record) -> str:
        """Return the id by which events name a record: its first field."""
        return str(getattr(record, record.DESCRIPTOR.fields[0].name))

    def outcome(self, event: Any) -> tuple[str, Record | None]:
        """Return an event's id, and the record that it leaves there, if any."""
        return event.id, None if event.kind == "removed" else getattr(event, self._collection.singular)

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        while True:
            try:
                return await call()
            except (Busy, Unavailable):
                if self._link.bus.is_closed:
                    raise
                await asyncio.sleep(_PAUSE_S)

    async def _pages(self, filters: dict[str, Any]) -> AsyncIterator[Any]:
        token = ""
        while True:
            page: Any = await self._call("list", Message, {**filters, "page_token": token})
            yield page
            if not (token := page.next_page_token):
                return

    def _watch(self, filters: dict[str, Any], **fields: Any) -> Awaitable[Any]:
        return self._call("watch", Message, filters | fields)


def _records(page: Any) -> Any:
    return getattr(page, schema.first_field(type(page)).name)
