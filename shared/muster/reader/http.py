"""An http or https URL, read by ranges where the server honours them, and otherwise once from its start."""

import errno
import io
import re
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import unquote

import urllib3

from muster.reader.sources import Source, Stream
from muster.reader.versions import Pin

_TIMEOUT = urllib3.Timeout(connect=10, read=60)
_RETRIES = urllib3.Retry(
    total=None,
    connect=2,
    read=2,
    status=3,
    other=0,
    redirect=10,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.1,
    raise_on_status=False,
    # A server could otherwise park the reader for hours.
    respect_retry_after_header=False,
)
_IDLE_CONNECTIONS = 16
_CONTENT_RANGE = re.compile(r"bytes (\d+)-(\d+)/(\d+|\*)", re.IGNORECASE)
_ERRNOS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}


def open_url(url: str, *, growing: bool) -> Source:
    """Ask for the first byte, which shows whether the file is there and whether the server honours ranges."""
    source = HttpFile(url, growing=growing)
    response = source.request(0, 1)
    if response.status != HTTPStatus.OK or response.length_remaining == 0:
        source.take(response, 0, 1)
        return source
    if growing:
        response.close()
        raise io.UnsupportedOperation("the server ignores ranges, so a growing file cannot be followed")
    return Stream(url, _Body(response))


class _Range(NamedTuple):
    data: bytes
    # Of the whole file, if the server says.
    size: int | None


class HttpFile:
    def __init__(self, url: str, *, growing: bool) -> None:
        self.name = url
        self._pin = Pin(growing=growing)
        self.sync = self._pin.release
        address = urllib3.util.parse_url(url)
        self._url = address._replace(auth=None).url
        # A range of a compressed answer would count the compressed bytes.
        self._headers = urllib3.make_headers(accept_encoding="identity", basic_auth=unquote(address.auth or ""))
        self._pool = _pool_for(address)
        self.close = self._pool.clear

    def size(self) -> int:
        size = self._pin.size
        if size is None:
            size = self.take(self.request(0, 1), 0, 1).size
        if size is None:
            raise io.UnsupportedOperation("the server does not tell the file's size")
        return size

    def read_at(self, pos: int, size: int) -> bytes:
        return b"" if self._pin.ends_by(pos) else self.take(self.request(pos, size), pos, size).data

    def request(self, pos: int, size: int) -> urllib3.BaseHTTPResponse:
        headers = self._headers | {"Range": f"bytes={pos}-{pos + size - 1}"}
        with _as_os_errors():
            return self._pool.request("GET", self._url, headers=headers, preload_content=False, decode_content=False)

    def take(self, response: urllib3.BaseHTTPResponse, pos: int, size: int) -> _Range:
        """Return the range that a response holds, if it is the one that was asked for."""
        try:
            with _as_os_errors():
                return self._take(response, pos, size)
        finally:
            # A body that was read to its end has given its connection back already.
            response.close()

    def _take(self, response: urllib3.BaseHTTPResponse, pos: int, size: int) -> _Range:
        if response.status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            response.drain_conn()
            self._pin.check_end(pos)
            return _Range(b"", None if pos else 0)
        if response.status == HTTPStatus.OK:
            # Servers that honour ranges answer so too, if the file is empty or the range covers it.
            total = response.length_remaining
            if total is None or (0 < pos < total):
                raise OSError(errno.EPROTO, "the server ignored the range")
            count = 0 if pos else min(size, total)
        elif response.status == HTTPStatus.PARTIAL_CONTENT:
            sent = _CONTENT_RANGE.fullmatch(response.headers.get("Content-Range", ""))
            if not sent or int(sent[1]) != pos or int(sent[2]) < pos:
                raise OSError(errno.EPROTO, "the server sent another range than was asked for")
            count = min(size, int(sent[2]) + 1 - pos)
            total = None if sent[3] == "*" else int(sent[3])
        else:
            raise OSError(_ERRNOS.get(response.status, errno.EIO), f"the server answered {response.status}")
        _require_identity(response)
        self._pin.check(total, response.headers.get("ETag") or response.headers.get("Last-Modified"))
        data = response.read(count, decode_content=False)
        if len(data) < count:
            raise OSError(errno.EPROTO, "the server sent fewer bytes than it announced")
        return _Range(data, total)


class _Body(io.BufferedIOBase):
    """A whole file as it arrives. Its end is an error if it comes before the announced length."""

    def __init__(self, response: urllib3.BaseHTTPResponse) -> None:
        self._response = response
        self._failure: OSError | None = None
        _require_identity(response)

    def read1(self, size: int = -1, /) -> bytes:
        # A broken response is closed, and would look finished to the next read.
        if self._failure:
            raise OSError(*self._failure.args)
        try:
            with _as_os_errors():
                return self._response.read1(size, decode_content=False)
        except OSError as failure:
            self._failure = OSError(*failure.args)
            raise

    def close(self) -> None:
        self._response.close()
        super().close()


def _require_identity(response: urllib3.BaseHTTPResponse) -> None:
    if response.headers.get("Content-Encoding", "identity").lower() != "identity":
        raise OSError(errno.EPROTO, "the server sent a Content-Encoding, though it was asked for the plain bytes")


def _pool_for(address: urllib3.util.Url) -> urllib3.PoolManager:
    proxy = urllib.request.getproxies().get(address.scheme or "")
    if not proxy or urllib.request.proxy_bypass(address.host or ""):
        return urllib3.PoolManager(timeout=_TIMEOUT, retries=_RETRIES, maxsize=_IDLE_CONNECTIONS)
    login = urllib3.make_headers(proxy_basic_auth=unquote(urllib3.util.parse_url(proxy).auth or ""))
    return urllib3.ProxyManager(
        proxy, proxy_headers=login, timeout=_TIMEOUT, retries=_RETRIES, maxsize=_IDLE_CONNECTIONS
    )


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except urllib3.exceptions.HTTPError as error:
        # The outer error repeats the URL, whose query may be a signature.
        cause = error.reason if isinstance(error, urllib3.exceptions.MaxRetryError) else error
        raise OSError(errno.EIO, str(cause)) from None
