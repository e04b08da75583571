"""Merges the calls to a batch endpoint made in one turn of the event loop, and splits those that are too large.

A message costs several times what an item in it does, so this is where the client's speed comes from.
"""

import asyncio
from collections.abc import Awaitable
from typing import Any

from muster.client.link import Link
from muster.errors import Invalid, TooLarge
from muster.kit import limits
from muster.kit.schema import Endpoint, first_field

# Far below the limit for a batch, so that the service works on one request while we build the next.
_MERGED_ITEMS = 128

# An empty result, serialised as an item of a reply's first field.
_PLAIN_SUCCESS = b"\n\0"

# A serialised request, its number of items, and where its reply goes.
_Part = tuple[bytes, int, asyncio.Future[Any]]


class Merger:
    def __init__(self, link: Link, endpoint: Endpoint, *, is_bare: bool = False) -> None:
        """A bare merger takes requests of one item, and answers each with that item's result instead of a reply."""
        self._is_bare = is_bare
        self._link = link
        self._endpoint = endpoint
        self._items = first_field(endpoint.request).name
        self._results = first_field(endpoint.reply).name
        self._loop = asyncio.get_running_loop()
        self._parts: list[_Part] = []
        self._count = self._size = 0
        self._sending: set[asyncio.Future[Any]] = set()

    def submit(self, request: Any) -> asyncio.Future[Any]:
        body, count = request.SerializeToString(), len(getattr(request, self._items))
        if self._count + count > _MERGED_ITEMS or self._size + len(body) > limits.BODY_BYTES:
            self._flush()
            if count > limits.BATCH_ITEMS or len(body) > limits.BODY_BYTES:
                return self._loop.create_task(self._in_pieces(getattr(request, self._items)[:]))
        if not self._parts:
            self._loop.call_soon(self._flush)
        reply = self._loop.create_future()
        self._parts.append((body, count, reply))
        self._count += count
        self._size += len(body)
        return reply

    def _flush(self) -> None:
        if self._parts:
            parts, self._parts, self._count, self._size = self._parts, [], 0, 0
            sent = self._send(parts)
            self._link.bus.send_now()
            task = self._loop.create_task(self._deliver(sent, parts))
            self._sending.add(task)
            task.add_done_callback(self._sending.discard)

    def _send(self, parts: list[_Part]) -> Awaitable[Any]:
        # Serialised messages, joined, are one message with their lists joined.
        return self._link.call(self._endpoint, b"".join([part[0] for part in parts]))

    async def _deliver(self, sent: Awaitable[Any], parts: list[_Part]) -> None:
        try:
            self._share_out(await sent, parts)
        except Exception as error:
            if len(parts) > 1 and isinstance(error, Invalid | TooLarge):
                # Nothing was done, and perhaps only one caller is at fault.
                await asyncio.gather(*(self._deliver(self._send([part]), [part]) for part in parts))
            elif parts[0][1] > 1 and _is_overfull(error):
                items = getattr(self._endpoint.request.FromString(parts[0][0]), self._items)
                await self._deliver(self._in_halves(items[:]), [(b"", 0, parts[0][2])])
            else:
                for _body, _count, reply in parts:
                    if not reply.done():
                        reply.set_exception(error)

    def _share_out(self, merged: Any, parts: list[_Part]) -> None:
        if self._is_bare:
            for (_body, _count, reply), result in zip(parts, getattr(merged, self._results)[:], strict=True):
                if not reply.done():
                    reply.set_result(result)
            return
        if len(parts) == 1:
            if not parts[0][2].done():
                parts[0][2].set_result(merged)
            return
        # Parsing is several times faster than a constructor.
        parse, ending = (
            self._endpoint.reply.FromString,
            self._endpoint.reply(revision=merged.revision).SerializeToString(),
        )
        results, start = getattr(merged, self._results), 0
        if merged.ByteSize() == len(results) * len(_PLAIN_SUCCESS) + len(ending):
            for _body, count, reply in parts:
                if not reply.done():
                    reply.set_result(parse(_PLAIN_SUCCESS * count + ending))
            return
        for _body, count, reply in parts:
            if not reply.done():
                own = parse(ending)
                getattr(own, self._results).extend(results[start : start + count])
                reply.set_result(own)
            start += count

    async def _in_pieces(self, items: list[Any]) -> Any:
        """Send items in as many requests as it takes, one after another, and join the replies."""
        if len(items) <= limits.BATCH_ITEMS:
            try:
                body = self._endpoint.request(**{self._items: items}).SerializeToString()
                return await self._link.call(self._endpoint, body)
            except TooLarge as error:
                if len(items) == 1 or not _is_overfull(error):
                    raise
        return await self._in_halves(items)

    async def _in_halves(self, items: list[Any]) -> Any:
        whole = await self._in_pieces(items[: len(items) // 2])
        whole.MergeFrom(await self._in_pieces(items[len(items) // 2 :]))
        return whole


def _is_overfull(error: Exception) -> bool:
    """Return whether it was the request or its reply as a whole that did not fit a message."""
    return isinstance(error, TooLarge) and not error.fields
