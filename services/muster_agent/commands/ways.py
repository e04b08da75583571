"""The ways into a running command: its terminal, and its ports. Each call is safe to repeat."""

import asyncio
from contextlib import suppress
from weakref import WeakKeyDictionary

import psutil

from muster.errors import Busy, Conflict, NotFound
from muster.kit import agents, limits
from muster.proto.agent_pb2 import (
    InputTaken,
    OutputRange,
    PortWritten,
    ReadPortRequest,
    WriteInputRequest,
    WritePortRequest,
)
from muster.proto.keeping_pb2 import Order
from muster_agent.host import Host
from muster_agent.tree import Tree
from muster_agent.trees import Trees

_MOST_CONNECTIONS = 128
_ABANDONED_S = 120
_READ_BYTES = 256 * limits.KIB
# Less than the job store waits for us.
_WRITE_S = 1
_LOOPBACKS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


async def run(host: Host) -> None:
    ways = _Ways(host.trees)
    await host.answer(agents.endpoint("ways.write_input"), ways.write_input)
    await host.answer(agents.endpoint("ways.write_port"), ways.write_port)
    await host.answer(agents.endpoint("ways.read_port"), ways.read_port)


class _Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.writer = writer
        self.expiry: asyncio.TimerHandle | None = None
        self._reader = reader
        self._written = 0
        # What was read last, and its offset. It stays until a later offset is asked for.
        self._unconfirmed, self._offset = b"", 0
        self._reading = asyncio.Lock()

    async def write(self, request: WritePortRequest) -> None:
        try:
            async with asyncio.timeout(_WRITE_S):
                await self.writer.drain()
            if request.data and request.offset == self._written:
                self.writer.write(request.data)
                self._written += len(request.data)
            if request.last:
                self.writer.write_eof()
        except TimeoutError:
            raise Busy("the command is not reading from the connection", fix="Try again.") from None
        except (OSError, RuntimeError):
            raise Conflict("the command has closed the connection", fix="Open another.") from None

    async def read(self, request: ReadPortRequest) -> OutputRange:
        is_over = False
        with suppress(TimeoutError):
            async with asyncio.timeout(request.wait_ms / 1000), self._reading:
                if request.offset == self._offset + len(self._unconfirmed):
                    self._unconfirmed, self._offset = b"", request.offset
                    with suppress(ConnectionError):
                        self._unconfirmed = await self._reader.read(_READ_BYTES)
                    is_over = not self._unconfirmed
        size = self._offset + len(self._unconfirmed)
        return OutputRange(data=self._unconfirmed, offset=self._offset, size=size, complete=is_over)


class _Ways:
    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._typed: WeakKeyDictionary[Tree, tuple[str, InputTaken]] = WeakKeyDictionary()
        self._connections: dict[tuple[str, str], _Connection] = {}

    async def write_input(self, request: WriteInputRequest) -> InputTaken:
        tree = self._running(request.id)
        if not tree.launch.HasField("terminal"):
            raise Conflict("the command has no terminal", fix="Start it with `muster shell`.")
        if request.HasField("terminal"):
            tree.order(Order(terminal=request.terminal))
        if not (request.token and tree in self._typed and self._typed[tree][0] == request.token):
            self._typed[tree] = request.token, InputTaken(count=tree.type(request.keys))
        return self._typed[tree][1]

    async def write_port(self, request: WritePortRequest) -> PortWritten:
        key = request.id, request.connection
        if request.close:
            self._close(key)
            return PortWritten()
        if request.port and key not in self._connections:
            await self._open(key, request.port)
        await self._use(key).write(request)
        return PortWritten()

    async def read_port(self, request: ReadPortRequest) -> OutputRange:
        return await self._use((request.id, request.connection)).read(request)

    async def _open(self, key: tuple[str, str], port: int) -> None:
        tree = self._running(key[0])
        # We have more rights than its owner, so we connect only to what the command itself listens on.
        address = await asyncio.to_thread(_listening_address, tree, port)
        if sum(id == tree.id for id, _name in self._connections) >= _MOST_CONNECTIONS:
            raise Conflict(f"the command has {_MOST_CONNECTIONS} connections, which is the limit", fix="Close some.")
        with suppress(OSError):
            if address:
                opened = _Connection(*await asyncio.open_connection(address, port, limit=_READ_BYTES))
                if self._connections.setdefault(key, opened) is not opened:
                    opened.writer.close()
                return
        raise NotFound(f"the command does not listen on port {port}", fix="Wait for it to start, or check its port.")

    def _use(self, key: tuple[str, str]) -> _Connection:
        if not (connection := self._connections.get(key)):
            raise NotFound("the connection is not open", fix="Open another.")
        if connection.expiry:
            connection.expiry.cancel()
        connection.expiry = asyncio.get_running_loop().call_later(_ABANDONED_S, self._close, key)
        return connection

    def _close(self, key: tuple[str, str]) -> None:
        if connection := self._connections.pop(key, None):
            if connection.expiry:
                connection.expiry.cancel()
            connection.writer.close()

    def _running(self, id: str) -> Tree:
        if not ((tree := self._trees.find(id)) and tree.is_alive):
            raise Conflict("the command is not running", fix="See `muster why`.")
        return tree


def _listening_address(tree: Tree, port: int) -> str:
    for process in tree.processes():
        with suppress(psutil.Error):
            for socket in process.net_connections("tcp"):
                if socket.status == psutil.CONN_LISTEN and socket.laddr and socket.laddr.port == port:
                    return _LOOPBACKS.get(socket.laddr.ip, socket.laddr.ip)
    return ""
