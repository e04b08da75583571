"""Servers that misbehave, and files that change, give errors and never wrong bytes."""

import base64
import gzip
import io

import pytest

from muster.reader import FileReader
from muster.reader.s3 import S3Object
from tests.reader.model import content
from tests.reader.servers import ignoring_ranges
from tests.support.lab import free_port

DATA = content(100_000)
CLOSE = {"Connection": "close"}

LIES = {
    "ignored the range": ignoring_ranges,
    "another range": lambda _status, headers, body, whole: (
        206,
        headers | {"Content-Range": f"bytes 0-{len(body) - 1}/{len(whole)}"},
        whole[: len(body)],
    ),
    "another range than": lambda _status, _headers, body, _whole: (206, {}, body),
    "fewer bytes": lambda status, headers, body, _whole: (status, headers, body[:-1]),
    "fewer bytes than it announced": lambda status, headers, body, _whole: (
        status,
        headers | CLOSE | {"Content-Length": len(body)},
        body[:9],
    ),
    "Content-Encoding": lambda status, headers, body, _whole: (
        status,
        headers | {"Content-Encoding": "gzip"},
        gzip.compress(body),
    ),
    "has changed": lambda *_: (416, {}, b""),
    "answered 204": lambda *_: (204, {}, b""),
}


@pytest.mark.parametrize("words", LIES)
def test_a_wrong_answer_is_an_error_and_the_next_read_is_right(web, words):
    with FileReader(url := web.put(DATA), 50_000) as reader:
        web.twist = LIES[words]
        with pytest.raises(OSError, match=f"cannot read '{url}' at position 50000: .*{words}"):
            reader.read(10)
        web.twist = None
        assert reader.read() == DATA[50_000:]


def test_a_server_that_ignores_ranges_has_no_random_access(web):
    web.twist = ignoring_ranges
    with FileReader(web.put(DATA)) as reader, pytest.raises(io.UnsupportedOperation, match="no random access"):
        reader.seek(5)
    with pytest.raises(io.UnsupportedOperation, match=r"cannot open .* a growing file cannot be followed"):
        FileReader(web.put(DATA), growing=True)


def test_a_download_that_is_cut_short_never_looks_finished(web):
    web.twist = lambda *_: (200, CLOSE | {"Content-Length": len(DATA)}, DATA[:500])
    with FileReader(web.put(DATA)) as reader:
        for _ in range(2):
            with pytest.raises(OSError, match="Connection broken"):
                reader.read()


def test_a_download_of_unknown_length(web):
    web.twist = lambda *_: (200, CLOSE | {"Content-Length": None}, DATA)
    assert FileReader(web.put(DATA), 9).read() == DATA[9:]


def test_a_server_that_sends_small_files_whole(web):
    web.twist = lambda *answer: ignoring_ranges(*answer) if len(answer[-1]) < 2 else answer[:3]
    with FileReader(web.put(b""), growing=True) as reader:
        assert (reader.read(), reader.size()) == (b"", 0)
        web.put(b"a")
        assert (reader.read(), reader.read(), reader.size()) == (b"a", b"", 1)
        web.put(b"abc")
        assert reader.read() == b"bc"


def test_a_server_that_does_not_tell_the_size(web):
    def twist(status, headers, body, _whole):
        return status, {"Content-Range": headers["Content-Range"].partition("/")[0] + "/*"}, body

    web.twist = twist
    with FileReader(web.put(DATA), 9) as reader:
        assert reader.read() == DATA[9:]
        with pytest.raises(io.UnsupportedOperation, match="does not tell"):
            reader.new_reader().size()


def test_a_busy_server_is_asked_again_and_a_redirect_is_followed(web):
    answers = [(503, {}, b"busy"), (302, {"Location": web.put(DATA, "/moved")}, b"")]
    web.twist = lambda *honest: answers.pop(0) if answers else honest[:3]
    assert FileReader(web.put(DATA)).read() == DATA
    assert not answers


def test_one_connection_serves_many_seeks(web):
    with FileReader(web.put(DATA)) as reader:
        for pos in (90_000, 0, 50_000, 200_000, 20_000):
            reader.seek(pos)
            assert reader.read(4) == DATA[pos : pos + 4]
    assert web.connections == 1


def test_credentials_reach_the_server_and_stay_out_of_errors(web):
    url = web.put(DATA, "/a%20b?signature=secret").replace("//", "//ada:secret%21@")
    assert FileReader(url).read(3) == DATA[:3]
    assert web.requests[0]["Authorization"] == f"Basic {base64.b64encode(b'ada:secret!').decode()}"
    web.files.clear()
    for broken in (url, url.replace(str(web.server_port), str(free_port())), url.replace("/a%20b", "x/a%20b")):
        with pytest.raises((OSError, ValueError), match=r"cannot open 'http://127\.0\.0\.1:\w+/a%20b'") as failure:
            FileReader(broken)
        assert "secret" not in str(failure.value)


def test_the_environment_names_a_proxy(web, monkeypatch):
    url = f"http://127.0.0.1:{free_port()}/file"
    web.files[url] = DATA
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{web.server_port}")
    assert FileReader(url).read() == DATA


@pytest.fixture(params=["web", "s3"])
def put(request):
    server = request.getfixturevalue(request.param)
    return getattr(server, "put", server)


def test_a_missing_file_is_not_found_on_opening(put):
    url = put(b"") + "-missing"
    with pytest.raises(FileNotFoundError, match=f"cannot open '{url}'"):
        FileReader(url)


def test_two_versions_of_a_file_are_not_joined(put):
    with FileReader(put(DATA)) as reader:
        reader.read(10)
        put(DATA[::-1])
        reader.seek(50_000)
        with pytest.raises(OSError, match="at position 50000: the file has changed"):
            reader.read(10)
        reader.sync()
        assert reader.read() == DATA[::-1][50_000:]


def test_an_s3_key_is_taken_as_it_is_written(s3):
    assert FileReader(s3(b"right", "a b/c?d#e%20é")).read() == b"right"


def test_s3_options_override_the_environment(s3, s3_endpoint, monkeypatch):
    url = s3(DATA)
    monkeypatch.setenv("AWS_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    assert FileReader(S3Object(url, endpoint=s3_endpoint)).read() == DATA
