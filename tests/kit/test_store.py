"""The store, the archive and the receipts, on real SQLite files."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muster.errors import Internal
from muster.kit import archive, backlog, limits
from muster.kit.archive import Archive
from muster.kit.ledger import Ledger
from muster.kit.receipts import Receipt, Receipts
from muster.kit.retention import Retention
from muster.kit.state import Draft, State
from muster.kit.store import Commit, Store
from muster.proto.store_pb2 import Mark
from tests.support.desk import THE_ADMIN


class Opened:
    """A recovered store, in which the test itself decides when to commit, fold and trim."""

    @classmethod
    async def recover(cls, store):
        self = cls()
        self.state, self.receipts = State(), Receipts(store)
        self.archive = Archive(self.state, store, self.receipts, Retention(events_count=3))
        await self.archive.recover()
        self.ledger = Ledger(self.state, store, self.receipts, await store.place())
        self.ledger.listeners.append(self.archive.note)
        return self

    async def write(self, values, receipt=None):
        draft = Draft(THE_ADMIN, 0, 0, self.ledger.revision, str)
        for id, value in values.items():
            (draft.put if value else draft.remove)(self.state.marks, Mark(id=id, value=value))
        self.ledger.record(draft, receipt)
        committing = asyncio.create_task(self.ledger.run())
        await self.ledger.saved()
        committing.cancel()


ids = st.sampled_from(["a", "a\0", "a\0b", "b", "é", "\U0001f600", "\uffff", "'; --", "z" * 256])
writes = st.dictionaries(ids, st.integers(0, 3), min_size=1)
# A number: a fold that dies after so many turns of the event loop.
steps = st.lists(writes | st.sampled_from(["fold", "trim"]) | st.integers(0, 200), max_size=8)


@settings(max_examples=40)
@given(runs=st.lists(steps, min_size=1, max_size=3))
def test_records_come_back_and_are_listed_in_order_after_any_writes_folds_trims_and_crashes(tmp_path_factory, runs):
    path, expected = tmp_path_factory.mktemp("store") / "test.db", {}

    async def run(steps, revision):
        async with Store.open(path) as store:
            opened = await Opened.recover(store)
            assert {mark.id: mark.value for mark in opened.state.marks.values()} == expected
            assert opened.ledger.revision == revision
            for step in steps:
                if isinstance(step, dict):
                    await opened.write(step)
                    expected.update(step)
                    for id in [id for id, value in step.items() if not value]:
                        del expected[id]
                elif isinstance(step, str):
                    await getattr(opened.archive, step)()
                else:
                    folding = asyncio.create_task(opened.archive.fold())
                    for _ in range(step):
                        await asyncio.sleep(0)
                    folding.cancel()
                    break
                listed = await opened.archive.ids_from("marks", "a", 100)
                assert [id for id in listed if id in expected] == sorted(id for id in expected if id >= "a")
            return opened.ledger.revision

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(archive, "_SLICE_ROWS", 2)
        patch.setattr(backlog, "_RUN", 2)
        revision = 0
        for steps_of_run in [*runs, []]:
            revision = asyncio.run(run(steps_of_run, revision))


async def test_commits_are_synced_to_a_write_ahead_log_and_only_one_connection_can_write(tmp_path):
    async with Store.open(tmp_path / "test.db") as store:
        settings = await store._writer.execute_fetchall("SELECT * FROM pragma_journal_mode, pragma_synchronous")
        assert settings == [("wal", 2)]
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            await store._read("DELETE FROM log")
    assert (tmp_path / "test.db").stat().st_mode & 0o077 == 0


async def test_a_reader_that_stops_halfway_does_not_make_the_wal_grow(tmp_path):
    async with Store.open(tmp_path / "test.db") as store:
        await store.put_records("marks", ["a", b"1", "b", b"2"])
        unfinished = store.records("marks")
        await anext(unfinished)
        for revision in range(1, 60):
            await store.append(Commit(revision, revision, 0, bytes(limits.MIB // 2), b""))
        assert (tmp_path / "test.db-wal").stat().st_size < 8 * limits.MIB


async def test_a_commit_is_whole_or_absent_when_the_database_is_full_and_its_threads_end(tmp_path):
    threads = set(threading.enumerate())

    async def overfill():
        async with Store.open(tmp_path / "test.db") as store:
            await store._write("PRAGMA max_page_count = 20")
            await store.append(Commit(1, 1, 0, b"fits", bytes(limits.MIB)))

    with pytest.raises(Internal, match="disk is full"):
        await overfill()
    for thread in set(threading.enumerate()) - threads:
        thread.join(10)
        assert not thread.is_alive()
    async with Store.open(tmp_path / "test.db") as store:
        assert await store.oldest_log(1) == []


async def test_a_cancelled_commit_is_still_whole(tmp_path):
    async with Store.open(tmp_path / "test.db") as store:
        commit = asyncio.create_task(store.append(Commit(1, 1, 0, b"changes", b"receipts")))
        await asyncio.sleep(0)
        commit.cancel()
    async with Store.open(tmp_path / "test.db") as store:
        assert len(await store.oldest_log(1)) == len(await store.receipts_after(0, 1)) == 1


async def test_the_newest_receipts_outlive_the_log_and_a_restart_and_the_rest_expire(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RECEIPT_COUNT", 6)
    async with Store.open(tmp_path / "test.db") as store:
        opened = await Opened.recover(store)
        for number in range(10):
            await opened.write({"a": number + 1}, Receipt(b"key%d" % number, b"request", b"reply%d" % number))
        await opened.archive.fold()
        await opened.archive.trim()
        assert (len(await store.oldest_log(99)), len(await store.receipts_after(0, 99))) == (3, 6)
    # Neither a restart nor a clock that jumps makes them older.
    monkeypatch.setattr("time.time_ns", lambda: 2**62)
    monkeypatch.setattr("muster.kit.receipts.steady_ms", lambda: 0)
    async with Store.open(tmp_path / "test.db") as store:
        receipts = (await Opened.recover(store)).receipts
        assert sorted(receipts.serials) == [b"key%d" % number for number in range(4, 10)]
        assert await receipts.recall(b"key4", b"request") == b"reply4"
        monkeypatch.setattr("muster.kit.receipts.steady_ms", lambda: limits.RECEIPT_MS)
        receipts.expire()
        assert b"key9" in receipts.serials
        monkeypatch.setattr("muster.kit.receipts.steady_ms", lambda: limits.RECEIPT_MS + 1)
        receipts.expire()
        assert not receipts.serials


async def test_an_index_that_fails_ends_the_service_before_anything_is_saved(tmp_path):
    async with Store.open(tmp_path / "test.db") as store:
        opened = await Opened.recover(store)
        opened.state.marks.observe(lambda *_change: 1 / 0)
        draft = Draft(THE_ADMIN, 0, 0, 0, str)
        draft.put(opened.state.marks, Mark(id="a"))
        opened.ledger.record(draft)
        with pytest.raises(ZeroDivisionError):
            await opened.ledger.run()
        assert await store.oldest_log(1) == []


async def test_a_migration_keeps_a_copy_and_is_whole_or_absent(tmp_path, monkeypatch):
    def contents(name):
        with closing(sqlite3.connect(tmp_path / name)) as file:
            return file.execute("SELECT user_version, id FROM pragma_user_version, records").fetchall()

    async with Store.open(tmp_path / "test.db") as store:
        await store.put_records("marks", ["a", b""])
    rename = "UPDATE records SET id = id || '+';"
    monkeypatch.setattr("muster.kit.store.MIGRATIONS", [rename, "nonsense;"])
    with pytest.raises(Internal):
        await Store.open(tmp_path / "test.db").__aenter__()
    assert contents("test.db") == [(1, "a")]
    monkeypatch.setattr("muster.kit.store.MIGRATIONS", [rename, rename])
    for _ in range(2):
        async with Store.open(tmp_path / "test.db"):
            assert (contents("test.db"), contents("test.format-1.db")) == ([(3, "a++")], [(1, "a")])
