"""Output on disk: ranges, the allowance of one stream, and the budget of all."""

import errno
import os
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from muster_agent.budget import Budget
from muster_agent.keeping.segments import Stream, Writer

MIB = 1024 * 1024


def on_disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@given(st.lists(st.binary(max_size=40), max_size=10), st.integers(32, 300), st.integers(0, 400), st.integers(1, 50))
def test_a_stream_keeps_its_newest_bytes_at_their_offsets(chunks, allowance, offset, limit):
    with tempfile.TemporaryDirectory() as name:
        stream, whole = Stream(Path(name), "stdout"), b"".join(chunks)
        writer = Writer(stream, allowance)
        for chunk in chunks:
            writer.write(chunk)
        data, start, size = stream.read(offset, limit)
        assert size == len(whole)
        assert data == whole[start : start + len(data)]
        assert bool(data) == (offset < size)
        assert len(data) <= limit
        assert offset <= start <= max(offset, size - allowance * 7 // 8)
        assert on_disk(Path(name)) <= allowance


def test_a_full_disk_leaves_a_gap_that_readers_can_see_and_costs_no_older_output(tmp_path, monkeypatch):
    def full(_file, _data):
        raise OSError(errno.ENOSPC, "No space left on device")

    def write_on_a_full_disk(times):
        with monkeypatch.context() as patch:
            patch.setattr(os, "write", full)
            for _ in range(times):
                writer.write(b"x")

    stream = Stream(tmp_path, "stdout")
    writer = Writer(stream, MIB)
    writer.write(b"old")
    write_on_a_full_disk(100)
    writer.write(b"new")
    write_on_a_full_disk(4)
    writer.finish()
    assert [stream.read(offset, 9) for offset in (0, 3, 106)] == [(b"old", 0, 110), (b"new", 103, 110), (b"", 110, 110)]


def print_into(budget, key, size):
    Writer(Stream(budget.open(key), "stdout"), budget.allowance).write(b"x" * size)


def test_the_oldest_finished_runs_output_goes_first(tmp_path):
    budget = Budget(tmp_path, 8 * MIB)
    for key in "abcde":
        print_into(budget, key, 3 * MIB // 2)
    budget.trim(dict.fromkeys("abcde", False))
    print_into(budget, "f", 3 * MIB // 2)
    budget.trim({"f": True})
    assert [key for key in "abcdef" if (tmp_path / key).exists()] == list("bcdef")


def test_runs_that_print_without_end_lose_their_own_oldest_output_and_nobody_elses(tmp_path):
    budget = Budget(tmp_path, 8 * MIB)
    print_into(budget, "quiet", MIB // 4)
    for key in "abcde":
        print_into(budget, key, 3 * MIB)
    budget.trim(dict.fromkeys(["quiet", *"abcde"], True))
    assert on_disk(tmp_path) <= 4 * MIB
    assert on_disk(tmp_path / "quiet") == MIB // 4
    assert Stream(tmp_path / "a", "stdout").read(3 * MIB - 1, 9) == (b"x", 3 * MIB - 1, 3 * MIB)


def test_a_new_agent_counts_what_the_last_one_kept(tmp_path):
    print_into(Budget(tmp_path, 8 * MIB), "old", 2 * MIB)
    Budget(tmp_path, MIB).trim({"old": False})
    assert not (tmp_path / "old").exists()
