"""Ownership, errors, and use where the standard library expects a file."""

import errno
import io
import os
import pickle
import tarfile
import zipfile
from pathlib import Path

import numpy
import pytest

from muster.reader import FileReader
from tests.reader.model import KIB, Recorded, content


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "data").write_bytes(b"0123456789")
    return path


def test_the_standard_library_and_numpy_read_through_it():
    def through(write):
        write(memory := io.BytesIO())
        return FileReader(Recorded(memory.getvalue()))

    def archive(file):
        with zipfile.ZipFile(file, "w") as zipped:
            zipped.writestr("a", "text")

    def bundle(file):
        with tarfile.open(fileobj=file, mode="w:gz") as tar:
            tar.addfile(tarfile.TarInfo("b"))

    assert isinstance(through(archive), io.BufferedIOBase)
    assert zipfile.ZipFile(through(archive)).read("a") == b"text"
    with tarfile.open(fileobj=through(bundle)) as tar:
        assert tar.getnames() == ["b"]
    assert list(io.TextIOWrapper(through(lambda file: file.write("é\r\nb".encode())), "utf-8")) == ["é\n", "b"]
    assert pickle.load(through(lambda file: pickle.dump(list(range(99_999)), file))) == list(range(99_999))
    assert numpy.load(through(lambda file: numpy.save(file, numpy.arange(99_999)))).tolist() == list(range(99_999))


def test_a_borrowed_file_stays_open_and_where_it_was(path):
    with path.open("rb") as file:
        file.seek(4)
        with FileReader(file) as reader:
            assert (reader.name, reader.read()) == (str(path), b"0123456789")
        assert file.read() == b"456789"


def test_a_borrowed_file_that_was_closed_is_not_mistaken_for_the_next_one(path):
    with path.open("rb") as file:
        reader = FileReader(file)
    with Path(__file__).open("rb"), pytest.raises(ValueError, match=r"cannot read .*data' at position 0: .*closed"):
        reader.read(1)


def test_bytes_that_a_file_has_not_flushed_are_read(path):
    with path.open("r+b") as file:
        file.write(b"new")
        assert FileReader(file).read(4) == b"new3"


@pytest.mark.parametrize("owned", [True, False])
def test_an_owned_source_closes_once_with_its_last_reader(owned):
    first = FileReader(source := Recorded(b"abc"), 1, owned=owned)
    second = first.new_reader()
    first.close()
    first.close()
    assert (second.read(), source.closings) == (b"bc", 0)
    del second
    assert source.closings == owned


def test_an_owned_file_is_closed(path):
    FileReader(file := path.open("rb"), owned=True).close()
    assert file.closed


@pytest.mark.parametrize(
    ("use", "operation"),
    [
        (lambda it: it.read(), "read"),
        (lambda it: it.readline(), "read"),
        (lambda it: it.peek(1), "read"),
        (lambda it: it.read_some(), "read"),
        (list, "read"),
        (lambda it: it.seek(0), "seek in"),
        (lambda it: it.size(), "find the size of"),
        (lambda it: it.sync(), "sync"),
        (lambda it: it.new_reader(0), "make a reader of"),
    ],
)
def test_a_closed_reader_keeps_its_name_and_refuses(path, use, operation):
    with FileReader(path) as reader:
        reader.read(3)
    assert (reader.closed, reader.name) == (True, str(path))
    with pytest.raises(ValueError, match=f"cannot {operation} '{path}' at position 3: the reader is closed"):
        use(reader)


@pytest.mark.parametrize("use", [lambda it: it.seek(0), FileReader.size, FileReader.new_reader])
def test_a_named_pipe_has_no_random_access(tmp_path, use):
    os.mkfifo(path := tmp_path / "pipe")
    with path.open("r+b", buffering=0) as writer, FileReader(path) as reader:
        writer.write(b"abc")
        assert (reader.read(1), reader.seekable()) == (b"a", False)
        with pytest.raises(io.UnsupportedOperation, match="pipe' at position 1: the source has no random access"):
            use(reader)
        reader.sync()
        assert reader.read(2) == b"bc"


def test_a_file_that_claims_to_be_empty_is_read():
    if not os.access("/proc/version", os.R_OK):
        pytest.skip("needs /proc")
    assert FileReader("/proc/version").read() == Path("/proc/version").read_bytes() != b""


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (["/no/such/file", 5], FileNotFoundError, "cannot open '/no/such/file' at position 5"),
        (["/"], IsADirectoryError, "cannot open '/'"),
        (["gopher://127.0.0.1/a"], ValueError, "scheme 'gopher' is unknown"),
        (["s3://bucket"], ValueError, "Write s3://bucket/key"),
        ([__file__, -1], ValueError, "initial_pos must be"),
        ([io.StringIO()], TypeError, "open as text"),
        ([3.5], TypeError, "cannot read a float"),
    ],
)
def test_what_cannot_be_opened(arguments, error, words):
    with pytest.raises(error, match=words):
        FileReader(*arguments)


@pytest.mark.parametrize("arguments", [(-1,), (-5, 1), (-11, 2), (1 << 63,), (0, 7)])
def test_an_impossible_seek_does_not_move(path, arguments):
    with FileReader(path, 4) as reader:
        with pytest.raises(ValueError, match=f"cannot seek in '{path}' at position 4"):
            reader.seek(*arguments)
        assert reader.read(1) == b"4"


def test_a_failed_read_keeps_its_class_says_where_and_can_be_tried_again():
    class Flaky(Recorded):
        def read_at(self, pos, size):
            if len(self.reads) == 1:
                self.reads.append(None)
                raise TimeoutError(errno.ETIMEDOUT, "too slow")
            return super().read_at(pos, size)

    reader = FileReader(Flaky(data := content(64 * KIB)))
    head = reader.read_some(16 * KIB)
    with pytest.raises(TimeoutError, match="cannot read 'recorded' at position 16384: too slow"):
        reader.read_some()
    assert head + reader.read() == data


def test_a_source_that_gives_too_much_is_caught():
    source = Recorded(b"")
    source.read_at = lambda _pos, size: bytes(size + 1)
    with pytest.raises(ValueError, match="the source gave 16385 bytes"):
        FileReader(source).read(1)


def test_copying_to_a_raw_file_that_takes_a_little_at_a_time():
    class Slow(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:3]
            return len(data[:3])

    assert FileReader(Recorded(b"0123456789")).copy_to(slow := Slow()) == 10
    assert slow.taken == b"0123456789"
