"""Serves copies of a running service's store, a part at a time."""

import asyncio
import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from muster.errors import Busy, NotFound
from muster.kit import limits
from muster.kit.call import Call
from muster.kit.runtime import Runtime
from muster.kit.store import Store
from muster.proto.stores_pb2 import ReadStoreRequest, StorePart

_PART_BYTES = 512 * limits.KIB
_IDLE_S = 60
# Each takes as much disk as the store.
_MOST = 3


class _Copy(NamedTuple):
    # Unlinked, so closing it frees its space.
    file: BinaryIO
    size: int
    sha256: str


class StoreCopies:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._copies: dict[str, asyncio.Task[_Copy]] = {}
        self._expiries: dict[str, asyncio.TimerHandle] = {}
        self._read_whole: list[str] = []

    async def read(self, _runtime: Runtime[Any], request: ReadStoreRequest, _call: Call) -> StorePart:
        id = request.id or self._start()
        if id not in self._copies:
            raise NotFound(f"copy {id!r} does not exist, or has expired", fix="Leave id out to take a new one.")
        making = self._copies[id]
        self._keep(id, _IDLE_S + request.wait_ms / 1000)
        await asyncio.wait([making], timeout=request.wait_ms / 1000)
        if not making.done():
            return StorePart(id=id)
        file, size, sha256 = making.result()
        data = os.pread(file.fileno(), _PART_BYTES, min(request.offset, size))
        if request.offset + len(data) >= size:
            self._read_whole.append(id)
        return StorePart(id=id, sha256=sha256, size=size, data=data)

    def _start(self) -> str:
        # These are kept only in case their last part is asked for again.
        while self._read_whole and len(self._copies) >= _MOST:
            self._drop(self._read_whole.pop(0))
        if len(self._copies) >= _MOST:
            raise Busy(f"{_MOST} copies of this store are being read", fix="Try again in a minute.")
        id = secrets.token_hex(8)
        self._copies[id] = asyncio.create_task(asyncio.to_thread(self._copy))
        return id

    def _copy(self) -> _Copy:
        with self._store.scratch_file() as named:
            self._store.copy_to(Path(named.name))
            file = Path(named.name).open("rb")  # noqa: SIM115
        return _Copy(file, os.fstat(file.fileno()).st_size, hashlib.file_digest(file, "sha256").hexdigest())

    def _keep(self, id: str, seconds: float) -> None:
        if expiry := self._expiries.get(id):
            expiry.cancel()
        self._expiries[id] = asyncio.get_running_loop().call_later(seconds, self._drop, id)

    def _drop(self, id: str) -> None:
        with suppress(KeyError):
            self._expiries.pop(id).cancel()
            self._copies.pop(id).add_done_callback(_close)


def _close(making: "asyncio.Future[_Copy]") -> None:
    if not (making.cancelled() or making.exception()):
        making.result().file.close()
