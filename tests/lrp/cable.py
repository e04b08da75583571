"""A node's link to NATS, which can be pulled out."""

import asyncio
from contextlib import asynccontextmanager, suppress


class Cable:
    def __init__(self, port):
        self._port = port
        self._is_plugged = True
        self._writers = []

    @classmethod
    @asynccontextmanager
    async def to(cls, port):
        cable = cls(port)
        async with await asyncio.start_server(cable._carry, "127.0.0.1") as server:
            cable.url = f"nats://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            try:
                yield cable
            finally:
                cable.pull()

    def pull(self):
        self._is_plugged = False
        while self._writers:
            self._writers.pop().close()

    def plug(self):
        self._is_plugged = True

    async def _carry(self, reader, writer):
        their_reader, their_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += writer, their_writer
        if not self._is_plugged:
            self.pull()
        await asyncio.gather(_copy(reader, their_writer), _copy(their_reader, writer))


async def _copy(reader, writer):
    with suppress(OSError):
        while data := await reader.read(64 * 1024):
            writer.write(data)
    writer.close()
