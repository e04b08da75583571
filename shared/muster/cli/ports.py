"""Forwards ports on our loopback to a command's, through the cluster, so that its node needs no way in."""

import asyncio
import os
import re
import secrets
import socket
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from muster.cli.following import Follower, say
from muster.client.background import in_background
from muster.errors import Busy, Conflict, Invalid, MusterError, NotFound

_WRITE_BYTES = 256 * 1024
_POLL_MS = 10_000
# How long a connection waits for the command to listen.
_TRIES, _PAUSE_S = 20, 0.25


@dataclass(frozen=True)
class Forward:
    ours: int
    theirs: int

    def listen(self) -> socket.socket:
        try:
            return socket.create_server(("127.0.0.1", self.ours))
        except OSError as error:
            fix = f"Choose another for this end, as in `--port 0:{self.theirs}`."
            raise Conflict(f"cannot listen on port {self.ours}: {os.strerror(error.errno or 0)}", fix=fix) from None


def read_forwards(texts: Sequence[str]) -> list[Forward]:
    """Read `8888` or `OURS:THEIRS`, in which 0 for ours means any."""
    forwards = []
    for text in texts:
        match = re.fullmatch(r"(?:([0-9]{1,5}):)?([0-9]{1,5})", text)
        ours, theirs = (int(match[1] or match[2]), int(match[2])) if match else (0, 0)
        if not (ours < 65536 and 0 < theirs < 65536):
            raise Invalid(
                f"{text!r} is not a port", fix="Write 8888, or 9999:8888 for our 9999 and the command's 8888."
            )
        forwards.append(Forward(ours, theirs))
    return forwards


async def serve(follower: Follower, forward: Forward) -> None:
    job = await follower.until(lambda job: job.pid)
    if job.finished_ms:
        return
    if forward.ours == forward.theirs and _is_ours((await follower.cluster.nodes.get(id=job.node_id)).node.address):
        # We would take the port from the command itself.
        say(f"job {job.id} runs on this machine, so its port is at 127.0.0.1:{forward.ours} already")
        return
    try:
        listener = forward.listen()
    except Conflict as error:
        say(f"{error.message}. `muster attach {job.id} --port 0:{forward.theirs}` takes a free one.")
        return
    with closing(await asyncio.start_server(partial(_connect, follower, forward.theirs), sock=listener)):
        say(f"forwarding 127.0.0.1:{listener.getsockname()[1]} to port {forward.theirs} of job {job.id}")
        await follower.finished()


def _is_ours(address: str) -> bool:
    with suppress(OSError), socket.create_server((address, 0)):
        return True
    return False


async def _connect(follower: Follower, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    connection = _Connection(follower)
    try:
        await connection.open(port)
        async with in_background(partial(connection.send, reader)):
            await connection.receive(writer)
    except MusterError as error:
        say(f"port {port}: {error.message}")
    except ConnectionError:
        pass
    finally:
        writer.close()
    with suppress(MusterError):
        await connection.write(close=True)


class _Connection:
    def __init__(self, follower: Follower) -> None:
        jobs, id, name = follower.cluster.jobs, follower.job.id, secrets.token_hex(8)
        self.write = partial(jobs.write_port, id=id, connection=name)
        self._read = partial(jobs.read_port, id=id, connection=name)

    async def open(self, port: int) -> None:
        for _ in range(_TRIES):
            with suppress(NotFound):
                await self.write(port=port)
                return
            await asyncio.sleep(_PAUSE_S)
        await self.write(port=port)

    async def send(self, reader: asyncio.StreamReader) -> None:
        offset = 0
        # The command may answer, and close, before it has read all.
        with suppress(Conflict):
            while data := await reader.read(_WRITE_BYTES):
                while True:
                    with suppress(Busy):
                        await self.write(offset=offset, data=data)
                        break
                offset += len(data)
            await self.write(offset=offset, last=True)

    async def receive(self, writer: asyncio.StreamWriter) -> None:
        offset = 0
        while not (found := await self._read(offset=offset, wait_ms=_POLL_MS)).complete:
            writer.write(found.data)
            await writer.drain()
            offset += len(found.data)
