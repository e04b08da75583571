"""A service's SQLite file. All of the kit's SQL is here and in store.sql.

One connection writes and checkpoints, and a read-only one serves lists and watches. Every call is one whole
statement, so no transaction is shared between coroutines, and no cursor holds the WAL back.
"""

import sqlite3
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import aiosqlite

from muster.errors import Conflict, Internal
from muster.files import exclusive
from muster.kit import limits
from muster.kit.state import Change
from muster.proto.store_pb2 import Changes

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"Mstr")
_QUICK_S = 0.005
_LOAD_ROWS = 20_000
_LOG_READ_BYTES = limits.MIB


class Commit(NamedTuple):
    """All that one commit saves. It stands alone, so a second log can carry it to another host's store."""

    revision: int
    serial: int
    at_ms: int
    changes: bytes
    receipts: bytes


class LogRow(NamedTuple):
    # The last change's revision; the others come just before it.
    revision: int
    changes: list[Change]

    @property
    def start(self) -> int:
        """The revision before this row's first."""
        return self.revision - len(self.changes)


def pack_changes(changes: list[Change]) -> bytes:
    if not changes:
        return b""
    tables, ids, kinds, records, details, removals = zip(*changes, strict=True)
    packed = Changes(tables=tables, ids=ids, kinds=kinds, records=records, details=details, removals=removals)
    return packed.SerializeToString()


def _unpack_changes(blob: bytes) -> list[Change]:
    c = Changes.FromString(blob)
    return list(zip(c.tables[:], c.ids[:], c.kinds[:], c.records[:], c.details[:], c.removals[:], strict=True))


class Store:
    def __init__(self, direct: sqlite3.Connection, writer: aiosqlite.Connection, reader: aiosqlite.Connection) -> None:
        # The writer's own connection, for use while its thread has nothing to do.
        self._direct = direct
        self._writer = writer
        self._reader = reader
        self._writes_under_way = 0
        self._is_disk_quick = False

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator["Store"]:
        async with AsyncExitStack() as stack:
            stack.enter_context(exclusive(path.with_suffix(".lock"), f"the store {path}"))
            path.touch(0o600)
            try:
                direct = sqlite3.connect(path, isolation_level=None, timeout=1, check_same_thread=False)
                writer = await stack.enter_async_context(aiosqlite.Connection(lambda: direct, iter_chunk_size=64))
                await _prepare(writer, path)
                read_only = f"{path.resolve().as_uri()}?mode=ro"
                reader = await stack.enter_async_context(aiosqlite.connect(read_only, uri=True))
                yield cls(direct, writer, reader)
            except sqlite3.Error as error:
                raise Internal(
                    f"the store {path} failed: {error}",
                    fix="Check the disk, and that no other program has it open. Nothing unsaved was acknowledged.",
                ) from None

    async def append(self, commit: Commit, *, is_lone: bool = False) -> None:
        """Return once the commit is on disk. After an error nothing is known, and the service must exit.

        On a quick disk the trip to SQLite's thread and back takes as long as the fsync. A lone commit has no other
        work to overlap with, so it is spared the trip.
        """
        sql, began = "INSERT INTO commits VALUES (?, ?, ?, ?, ?)", time.monotonic()
        if is_lone and self._is_disk_quick and not self._writes_under_way:
            self._direct.execute(sql, commit)
        else:
            await self._write(sql, *commit)
        self._is_disk_quick = time.monotonic() - began < _QUICK_S

    async def log_after(self, revision: int) -> list[LogRow]:
        """Return the next few rows with changes after a revision."""
        sql = "SELECT revision, length(changes) FROM log WHERE revision > ? ORDER BY revision LIMIT 1000"
        last, size = revision, 0
        for last, length in await self._read(sql, revision):  # noqa: B007
            if (size := size + length) > _LOG_READ_BYTES:
                break
        sql = "SELECT revision, changes FROM log WHERE revision > ? AND revision <= ? ORDER BY revision"
        return [LogRow(end, _unpack_changes(blob)) for end, blob in await self._read(sql, revision, last)]

    async def log_bytes(self) -> int:
        return int((await self._read("SELECT total(length(changes)) FROM log"))[0][0])

    async def oldest_log(self, most: int) -> list[tuple[int, int, int]]:
        """Return the revision, time and size of the oldest rows."""
        return await self._read("SELECT revision, at_ms, length(changes) FROM log ORDER BY revision LIMIT ?", most)

    async def trim_log(self, revision: int) -> None:
        await self._write("DELETE FROM log WHERE revision <= ?", revision)

    async def receipts_from(self, serial: int, most: int) -> list[tuple[int, int, bytes]]:
        """Return the serial, time and blob of receipt rows."""
        return await self._read("SELECT * FROM receipts WHERE serial >= ? ORDER BY serial LIMIT ?", serial, most)

    async def trim_receipts(self, serial: int) -> None:
        await self._write("DELETE FROM receipts WHERE serial <= ?", serial)

    async def folded(self) -> int:
        return int((await self._read("SELECT revision FROM folded"))[0][0])

    async def set_folded(self, revision: int) -> None:
        await self._write("UPDATE folded SET revision = ?", revision)

    async def records(self, table: str) -> AsyncIterator[list[tuple[str, bytes]]]:
        sql = "SELECT id, record FROM records WHERE collection = ? AND id > ? ORDER BY id LIMIT ?"
        after = ""
        while rows := await self._read(sql, table, after, _LOAD_ROWS):
            yield rows
            after = rows[-1][0]

    async def ids_from(self, table: str, first: str, most: int) -> list[str]:
        sql = "SELECT id FROM records WHERE collection = ? AND id >= ? ORDER BY id LIMIT ?"
        return [id for (id,) in await self._read(sql, table, first, most)]

    async def put_records(self, table: str, ids_and_records: Sequence[str | bytes]) -> None:
        """Save records, given as id, record, id, record and so on."""
        # One long statement, because executemany waits for the GIL after each row.
        values = ", ".join(["(?1, ?, ?)"] * (len(ids_and_records) // 2))
        await self._write(f"INSERT OR REPLACE INTO records VALUES {values}", table, *ids_and_records)

    async def delete_records(self, table: str, ids: Sequence[str]) -> None:
        await self._write(
            f"DELETE FROM records WHERE collection = ? AND id IN ({', '.join('?' * len(ids))})", table, *ids
        )

    async def _write(self, sql: str, *parameters: object) -> None:
        self._writes_under_way += 1
        await self._writer.execute_fetchall(sql, parameters)
        # Not after a cancellation, which leaves the statement running.
        self._writes_under_way -= 1

    async def _read(self, sql: str, *parameters: object) -> list[Any]:
        return list(await self._reader.execute_fetchall(sql, parameters))


async def _prepare(connection: aiosqlite.Connection, path: Path) -> None:
    sql = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    [(found, application, tables)] = await connection.execute_fetchall(sql)
    if found > FORMAT:
        raise Conflict(
            f"the store {path} has format {found}, newer than the {FORMAT} that this Muster reads",
            fix="Upgrade Muster.",
        )
    if tables and application != _APPLICATION_ID:
        raise Conflict(f"{path} is another program's database", fix="Move it away, or use another --data folder.")
    await connection.executescript(
        f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {16 * limits.MIB};"
    )
    if not tables:
        schema = files(__package__).joinpath("store.sql").read_text()
        versions = f"PRAGMA user_version = {FORMAT}; PRAGMA application_id = {_APPLICATION_ID};"
        await connection.executescript(f"BEGIN; {schema} {versions} COMMIT;")
    # A commit whose fsync failed or never ran can still be read from the page cache. Copying the WAL makes it
    # durable before anyone sees it.
    await connection.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
