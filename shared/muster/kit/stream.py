"""A store's replicated log: a JetStream stream with a copy on each control host.

These few calls go through `Bus.ask` and not nats-py's JetStream client, for the reasons in `bus`.
"""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

import orjson

from muster.errors import Conflict, Unavailable
from muster.kit.bus import Bus, header_block

HOSTS = 3
_ASK_S = 0.5
_RETRY_S = 0.05
# An append is given up well before JetStream forgets its id.
_APPEND_S, _REMEMBER_IDS_S = 20, 60
_NO_SUCH_STREAM, _WRONG_LAST_SEQUENCE = 10059, 10071


class Overtaken(Conflict):
    """Another host appended first."""


class Stream:
    def __init__(self, bus: Bus, service: str) -> None:
        self._bus = bus
        self._name = f"muster-{service}"
        self._subject = f"log.{service}"
        # JetStream looks for a repeated id before it checks the sequence, so no two writers may share one.
        self._writer = secrets.token_hex(8)

    async def span(self) -> range | None:
        """Return the sequences that it holds, or None if there is no such stream. It takes a majority to say."""
        info = await self._call("STREAM.INFO", {}, harmless=_NO_SUCH_STREAM)
        if "error" in info:
            return None
        if not info.get("cluster", {}).get("leader"):
            raise Unavailable("its stream has no leader")
        return range(max(1, info["state"]["first_seq"]), info["state"]["last_seq"] + 1)

    async def create(self) -> None:
        config = {"name": self._name, "subjects": [self._subject], "storage": "file", "num_replicas": HOSTS}
        await self._call("STREAM.CREATE", config | {"allow_direct": True, "duplicate_window": _REMEMBER_IDS_S * 10**9})

    async def read(self, sequence: int) -> bytes:
        """Any copy may answer, and one that lags does not have the entry yet."""
        subject = f"$JS.API.DIRECT.GET.{self._name}".encode()
        headers, entry = await self._bus.ask(subject, orjson.dumps({"seq": sequence}), timeout_s=4 * _ASK_S)
        if b"\r\nNats-Sequence: %d\r\n" % sequence not in (headers or b""):
            raise Unavailable(f"entry {sequence} of its stream cannot be read")
        return entry

    async def append(self, entry: bytes, *, after: int) -> None:
        """Return once a majority has the entry on disk, right after the given one. After an error it may be there."""
        fence = {"Nats-Msg-Id": f"{self._writer}-{after}", "Nats-Expected-Last-Sequence": str(after)}
        clock = asyncio.get_running_loop().time
        deadline = clock() + _APPEND_S
        while clock() < deadline:
            with suppress(Unavailable):
                _, body = await self._bus.ask(self._subject.encode(), entry, header_block(fence), timeout_s=_ASK_S)
                answer = orjson.loads(body)
                if "error" not in answer and answer["seq"] == after + 1:
                    return
                if answer.get("error", {}).get("err_code") == _WRONG_LAST_SEQUENCE:
                    raise Overtaken(f"another host has taken over {self._name}", fix="Start again as its standby.")
            await asyncio.sleep(_RETRY_S)
        raise Unavailable(f"{self._name} has reached no majority for {_APPEND_S} s", fix="Bring a second host back.")

    async def trim(self, *, before: int) -> None:
        await self._call("STREAM.PURGE", {"seq": before})

    async def _call(self, verb: str, request: dict[str, Any], harmless: int = 0) -> Any:
        subject = f"$JS.API.{verb}.{self._name}".encode()
        answer = orjson.loads((await self._bus.ask(subject, orjson.dumps(request), timeout_s=_ASK_S))[1])
        if "error" in answer and answer["error"].get("err_code") != harmless:
            raise Unavailable(answer["error"]["description"])
        return answer
