"""Every kind of source gives the same bytes as a file in memory."""

import gzip
import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from muster.reader import FileReader
from tests.reader.model import MIB, Recorded, agree, content
from tests.reader.servers import ignoring_ranges

DATA = content(3 * MIB + 17)
KINDS = ["path", "open file", "BytesIO", "source", "source of short reads", "http", "s3"]


@pytest.fixture(params=KINDS)
def store(request, tmp_path):
    """Returns a function that makes the source hold some bytes, and returns what to give a FileReader."""
    if request.param == "http":
        yield request.getfixturevalue("web").put
        return
    if request.param == "s3":
        yield request.getfixturevalue("s3")
        return
    path, memory = tmp_path / "file", io.BytesIO()
    source = Recorded(b"", most=5000 if "short" in request.param else None)
    path.touch()
    with path.open("rb") as file:

        def put(data):
            source.data = data
            path.write_bytes(data)
            memory.seek(0)
            memory.write(data)
            return {"path": path, "open file": file, "BytesIO": memory}.get(request.param, source)

        yield put


@pytest.mark.parametrize("size", [0, 1, 40_000, len(DATA)])
def test_random_operations(store, size):
    agree(FileReader(store(DATA[:size]), initial_pos=size // 3), DATA[:size], seed=size)


def test_random_operations_with_the_read_all_hint(store):
    agree(FileReader(store(DATA), read_all_hint=True), DATA, seed=1, steps=60)


def test_random_operations_on_a_growing_source(store):
    agree(FileReader(store(b""), growing=True), b"", seed=2, append=store)


def test_readers_in_threads_do_not_disturb_each_other(store):
    with FileReader(store(DATA)) as first, ThreadPoolExecutor(6) as pool:
        others = [pool.submit(lambda n: agree(first.new_reader(n), DATA, seed=n, steps=30), n) for n in range(6)]
        assert b"".join(first) == DATA
        for other in others:
            other.result()


def test_a_growing_source_is_read_past_its_old_end(store):
    with FileReader(store(b"one\ntw"), growing=True) as reader:
        assert (list(reader), reader.read(), reader.size()) == ([b"one\n", b"tw"], b"", 6)
        store(b"one\ntwo\n")
        assert (reader.size(), list(reader)) == (8, [b"o\n"])


@pytest.mark.parametrize("find_end", [FileReader.size, FileReader.read])
def test_any_other_source_keeps_its_end_until_sync(store, find_end):
    with FileReader(store(b"old")) as reader:
        find_end(reader)
        store(b"old and new")
        reader.seek(3)
        assert (reader.read(), reader.read(50_000), reader.read(1), reader.size()) == (b"", b"", b"", 3)
        reader.sync()
        assert (reader.read(), reader.size()) == (b" and new", 11)


def test_sync_drops_the_buffer(store):
    with FileReader(store(b"aaaa")) as reader:
        assert reader.read(1) == b"a"
        store(b"bbbb")
        assert reader.read(1) == b"a"
        reader.sync()
        assert reader.read() == b"bb"


def test_a_wrapper_is_read_through_and_not_by_its_descriptor(tmp_path):
    (path := tmp_path / "file.gz").write_bytes(gzip.compress(DATA[:100_000]))
    agree(FileReader(gzip.GzipFile(path), owned=True), DATA[:100_000], seed=3)


@pytest.mark.parametrize("buffering", [0, -1])
def test_a_pipe(buffering):
    ours, theirs = os.pipe()

    def write():
        with os.fdopen(theirs, "wb") as file:
            file.write(DATA)

    threading.Thread(target=write, daemon=True).start()
    agree(FileReader(os.fdopen(ours, "rb", buffering), initial_pos=70_000, owned=True), DATA, seed=4)


@pytest.mark.parametrize("initial_pos", [0, 70_000, len(DATA) + 1])
def test_a_server_that_ignores_ranges(web, initial_pos):
    web.twist = ignoring_ranges
    agree(FileReader(web.put(DATA), initial_pos), DATA, seed=5)
    assert len(web.requests) == 1
