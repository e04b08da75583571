"""How much a reader asks of its source."""

import io
import os

from muster.reader import FileReader
from tests.reader.model import KIB, MIB, Recorded, content

DATA = content(6 * MIB)


def read_in_bits(reader, size):
    for _ in range(size // KIB):
        reader.read(KIB)


def test_the_buffer_doubles_up_to_a_mebibyte_and_shrinks_after_a_seek():
    reader = FileReader(source := Recorded(DATA))
    read_in_bits(reader, 4 * MIB)
    assert [size // KIB for size in source.sizes] == [16, 16, 32, 64, 128, 256, 512, 1024, 1024, 1024]
    reader.seek(100)
    reader.read(1)
    assert source.reads[-1] == (100, 16 * KIB)


def test_a_seek_within_the_buffer_reads_nothing():
    reader = FileReader(source := Recorded(DATA))
    read_in_bits(reader, 2 * MIB)
    source.reads.clear()
    reader.seek(MIB + 5)
    assert (reader.read(10), source.reads) == (DATA[MIB + 5 : MIB + 15], [])


def test_the_read_all_hint_starts_with_the_largest_buffer():
    read_in_bits(FileReader(source := Recorded(DATA), read_all_hint=True), 2 * MIB)
    assert source.sizes == [MIB, MIB]


def test_a_large_read_bypasses_the_buffer():
    assert FileReader(source := Recorded(DATA), 7).read(3 * MIB) == DATA[7 : 7 + 3 * MIB]
    assert source.reads == [(7, 3 * MIB)]


def test_reading_all_asks_for_all_at_once():
    assert FileReader(source := Recorded(DATA), 7).read() == DATA[7:]
    assert source.reads[0] == (7, len(DATA) - 7)


def test_peeked_bytes_are_read_once():
    reader = FileReader(source := Recorded(DATA))
    assert reader.peek(2 * MIB) == reader.read(2 * MIB) == DATA[: 2 * MIB]
    assert sum(source.sizes) == 2 * MIB


def test_copying_takes_bounded_pieces():
    assert FileReader(source := Recorded(DATA)).copy_to(copy := io.BytesIO()) == len(DATA)
    assert copy.getvalue() == DATA
    assert max(source.sizes) == MIB


def test_read_some_and_peek_do_not_wait_for_more_than_has_come():
    ours, theirs = os.pipe()
    with FileReader(os.fdopen(ours, "rb"), owned=True) as reader, os.fdopen(theirs, "wb", 0) as writer:
        writer.write(b"one")
        assert reader.read_some() == b"one"
        writer.write(b"two")
        assert (reader.peek(), reader.peek(2), reader.read_some(100)) == (b"two", b"tw", b"two")
