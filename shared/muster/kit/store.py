"""A service's SQLite file. All of the kit's SQL is here and in store.sql.

One connection writes and checkpoints, and a read-only one serves lists and watches. Every call is one whole
statement, so no transaction is shared between coroutines, and no cursor holds the WAL back.
"""

import sqlite3
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from importlib.resources import files
from operator import itemgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

import aiosqlite

from muster.errors import Conflict, Internal
from muster.files import exclusive
from muster.kit import limits
from muster.kit.state import Change
from muster.proto.store_pb2 import Changes

# The SQL that takes a store from format 1 to 2, from 2 to 3, and so on. store.sql is always the newest format.
MIGRATIONS: list[str] = []
_APPLICATION_ID = int.from_bytes(b"Mstr")
_PLACE = """SELECT sequence,
    max((SELECT revision FROM folded), coalesce((SELECT max(revision) FROM log), 0)),
    max(serial, coalesce((SELECT max(serial) FROM receipts), 0)),
    checksum FROM place"""
_COMMIT = "(?, ?, ?, ?, ?, ?, ?)"
_SCRATCH = ".copy-"
_QUICK_S, _SMALL_BYTES = 0.005, 256 * limits.KIB
_LOAD_ROWS = 20_000
_ROWS_AT_A_TIME, _BYTES_AT_A_TIME = 1000, limits.MIB


class Commit(NamedTuple):
    """All that one commit saves. It stands alone, so a second log can carry it to another host's store."""

    revision: int
    serial: int
    at_ms: int
    changes: bytes
    receipts: bytes


class Place(NamedTuple):
    """Where a replicated store stands: its last commit's place in the stream, revision, serial and digest."""

    sequence: int = 0
    revision: int = 0
    serial: int = 0
    checksum: bytes = b""


_UNREPLICATED = Place()


class LogRow(NamedTuple):
    # The last change's revision; the others come just before it.
    revision: int
    changes: list[Change]

    @property
    def start(self) -> int:
        """The revision before this row's first."""
        return self.revision - len(self.changes)

    def tables(self) -> set[str]:
        return set(map(itemgetter(0), self.changes))


def pack_changes(changes: list[Change]) -> bytes:
    if not changes:
        return b""
    tables, ids, kinds, records, details, removals = zip(*changes, strict=True)
    packed = Changes(tables=tables, ids=ids, kinds=kinds, records=records, details=details, removals=removals)
    return packed.SerializeToString()


def unpack_changes(blob: bytes) -> list[Change]:
    c = Changes.FromString(blob)
    return list(zip(c.tables[:], c.ids[:], c.kinds[:], c.records[:], c.details[:], c.removals[:], strict=True))


class Store:
    def __init__(
        self, path: Path, direct: sqlite3.Connection, writer: aiosqlite.Connection, reader: aiosqlite.Connection
    ) -> None:
        self.path = path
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
            for abandoned in path.parent.glob(f"{_SCRATCH}*"):
                abandoned.unlink()
            try:
                direct = sqlite3.connect(path, isolation_level=None, timeout=1, check_same_thread=False)
                writer = await stack.enter_async_context(aiosqlite.Connection(lambda: direct, iter_chunk_size=64))
                await _prepare(writer, path)
                reader = await stack.enter_async_context(aiosqlite.connect(_read_only(path), uri=True))
                yield cls(path, direct, writer, reader)
            except sqlite3.Error as error:
                raise Internal(
                    f"the store {path} failed: {error}",
                    fix="Check the disk, and that no other program has it open. Nothing unsaved was acknowledged.",
                ) from None

    async def append(self, commit: Commit, place: Place = _UNREPLICATED) -> None:
        """Return once the commit is on disk. After an error nothing is known, and the service must exit.

        On a quick disk a small commit is done sooner than its trip to SQLite's thread and back, which also has the two
        threads contend for the GIL. So it is made right here, while the next requests gather in the socket.
        """
        sql, row = f"INSERT INTO commits VALUES {_COMMIT}", (*commit, place.sequence, place.checksum)
        began = time.monotonic()
        if self._is_disk_quick and len(commit.changes) < _SMALL_BYTES and not self._writes_under_way:
            self._direct.execute(sql, row)
        else:
            await self._write(sql, *row)
        self._is_disk_quick = time.monotonic() - began < _QUICK_S

    async def append_many(self, commits: Sequence[Commit], place: Place) -> None:
        """Save another host's commits, all or none."""
        values = (value for commit in commits for value in (*commit, place.sequence, place.checksum))
        await self._write(f"INSERT INTO commits VALUES {', '.join([_COMMIT] * len(commits))}", *values)

    async def place(self) -> Place:
        return Place(*(await self._read(_PLACE))[0])

    def scratch_file(self) -> IO[bytes]:
        """Return a temporary file beside the store, for a copy of it. The next start removes what a crash leaves."""
        return tempfile.NamedTemporaryFile(dir=self.path.parent, prefix=_SCRATCH)

    def copy_to(self, target: Path) -> None:
        """Copy all that is saved to an empty file. It blocks, and holds up no commit."""
        try:
            with closing(sqlite3.connect(_read_only(self.path), uri=True)) as source:
                source.execute("VACUUM INTO ?", [str(target)])
        except sqlite3.Error as error:
            raise Internal(f"cannot copy {self.path}: {error}", fix="Check the free space beside it.") from None

    async def replace_with(self, copy: Path) -> None:
        """Become a copy of another host's store, in one transaction."""
        async with aiosqlite.connect(_read_only(copy), uri=True) as source:
            [theirs] = await source.execute_fetchall(_PLACE)
            if Place(*theirs).revision < (await self.place()).revision:
                raise Conflict(
                    f"{self.path} is newer than the leader's store, yet cannot follow its log",
                    fix="If two hosts were lost, restore a backup; otherwise move this store away.",
                )
            await source.backup(self._writer)

    async def start_afresh(self, revision: int) -> None:
        """Forget the log, which must be folded, and the receipts and the stream, and go on from a later revision."""
        await self._writer.executescript(
            f"""BEGIN; DELETE FROM log; DELETE FROM receipts; UPDATE folded SET revision = {revision:d};
            UPDATE place SET (sequence, serial, checksum) = (0, 0, x''); COMMIT;"""
        )

    async def damage(self) -> str:
        """Read the whole file, and return the first thing that is wrong with it, if any."""
        [(verdict,)] = await self._read("PRAGMA integrity_check(1)")
        return "" if verdict == "ok" else str(verdict).splitlines()[-1]

    async def log_after(self, revision: int) -> list[LogRow]:
        """Return the next few rows with changes after a revision."""
        rows = await self._rows_after("log", "revision", "changes", revision)
        return [LogRow(end, unpack_changes(blob)) for end, _at_ms, blob in rows]

    async def log_bytes(self) -> int:
        return int((await self._read("SELECT total(length(changes)) FROM log"))[0][0])

    async def oldest_log(self, most: int) -> list[tuple[int, int, int]]:
        """Return the revision, time and size of the oldest rows."""
        return await self._read("SELECT revision, at_ms, length(changes) FROM log ORDER BY revision LIMIT ?", most)

    async def trim_log(self, revision: int) -> None:
        await self._write("DELETE FROM log WHERE revision <= ?", revision)

    async def receipts_after(self, serial: int, most: int = _ROWS_AT_A_TIME) -> list[tuple[int, int, bytes]]:
        """Return the serial, time and blob of the next few receipt rows."""
        return await self._rows_after("receipts", "serial", "receipts", serial, most)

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

    async def _rows_after(self, table: str, key: str, blob: str, after: int, most: int = _ROWS_AT_A_TIME) -> list[Any]:
        """A row can take anything from bytes to megabytes, so their sizes decide how many are read."""
        sql = f"SELECT {key}, length({blob}) FROM {table} WHERE {key} > ? ORDER BY {key} LIMIT ?"
        last, size = after, 0
        for last, length in await self._read(sql, after, most):  # noqa: B007
            if (size := size + length) > _BYTES_AT_A_TIME:
                break
        return await self._read(f"SELECT * FROM {table} WHERE {key} > ? AND {key} <= ? ORDER BY {key}", after, last)

    async def _write(self, sql: str, *parameters: object) -> None:
        self._writes_under_way += 1
        await self._writer.execute_fetchall(sql, parameters)
        # Not after a cancellation, which leaves the statement running.
        self._writes_under_way -= 1

    async def _read(self, sql: str, *parameters: object) -> list[Any]:
        return list(await self._reader.execute_fetchall(sql, parameters))


def _read_only(path: Path) -> str:
    return f"{path.resolve().as_uri()}?mode=ro"


async def _prepare(connection: aiosqlite.Connection, path: Path) -> None:
    sql = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    [(found, application, tables)] = await connection.execute_fetchall(sql)
    newest = len(MIGRATIONS) + 1
    if found > newest:
        raise Conflict(
            f"the store {path} has format {found}, newer than the {newest} that this Muster reads",
            fix="Upgrade Muster.",
        )
    if tables and application != _APPLICATION_ID:
        raise Conflict(f"{path} is another program's database", fix="Move it away, or use another --data folder.")
    await connection.executescript(
        f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = {16 * limits.MIB};"
    )
    if not tables:
        schema = files(__package__).joinpath("store.sql").read_text()
        versions = f"PRAGMA user_version = {newest}; PRAGMA application_id = {_APPLICATION_ID};"
        await connection.executescript(f"BEGIN; {schema} {versions} COMMIT;")
    elif found < newest:
        await _migrate(connection, path, found)
    # A commit whose fsync failed or never ran can still be read from the page cache. Copying the WAL makes it
    # durable before anyone sees it.
    await connection.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")


async def _migrate(connection: aiosqlite.Connection, path: Path, found: int) -> None:
    """Keep a copy that the older Muster can open, and then take every step or none."""
    copy = path.with_suffix(f".format-{found}.db")
    # A copy that is there already was left by an attempt that failed, so it is no newer than the store.
    copy.unlink(missing_ok=True)
    copy.touch(0o600)
    async with aiosqlite.connect(copy) as target:
        await connection.backup(target)
    steps = "".join(MIGRATIONS[found - 1 :])
    await connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {len(MIGRATIONS) + 1}; COMMIT;")
