"""An object in S3, or in a store that speaks its protocol."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from muster.reader.versions import Pin

try:
    import obstore
    from obstore import exceptions
    from obstore.store import S3Store
except ImportError:
    raise ImportError("reading s3:// URLs needs obstore. Run `pip install 'muster-cluster[s3]'`.") from None

_RETRIES: Any = {"max_retries": 3, "retry_timeout": timedelta(seconds=60)}
_ERRNOS: dict[type[Exception], int] = {
    FileNotFoundError: errno.ENOENT,
    exceptions.NotFoundError: errno.ENOENT,
    exceptions.PermissionDeniedError: errno.EACCES,
    exceptions.UnauthenticatedError: errno.EACCES,
}


class S3Object:
    """`s3://bucket/key`. `options` are obstore's S3Store's, and override the `AWS_*` variables."""

    def __init__(self, url: str, *, growing: bool = False, **options: Any) -> None:
        self.name = url
        parts = re.fullmatch(r"(?is)s3://([^/]+)/(.*[^/])", url)
        if not parts:
            raise ValueError("the URL names no object. Write s3://bucket/key")
        bucket, self._key = parts.groups()
        self._pin = Pin(growing=growing)
        self.sync = self._pin.release
        with _as_os_errors():
            self._store = S3Store(bucket, **{"retry_config": _RETRIES} | options)
        self.size()

    def size(self) -> int:
        if (size := self._pin.size) is not None:
            return size
        with _as_os_errors():
            found = obstore.head(self._store, self._key)
        self._pin.check(found["size"], found["e_tag"])
        return found["size"]

    def read_at(self, pos: int, size: int) -> bytes:
        # obstore's error for a range past the end cannot be told from others.
        end = min(pos + size, self.size())
        if end <= pos:
            return b""
        with _as_os_errors():
            found = obstore.get(self._store, self._key, options={"range": (pos, end)})
            version = found.meta
            data = found.bytes().to_bytes()
        self._pin.check(version["size"], version["e_tag"])
        return data


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except (exceptions.BaseError, FileNotFoundError) as error:
        # After its first line, the message is a dump of Rust values.
        raise OSError(_ERRNOS.get(type(error), errno.EIO), str(error).partition("\n")[0]) from error
