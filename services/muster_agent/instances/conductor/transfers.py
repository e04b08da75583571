"""Downloads and uploads. They run in a child with the owner's rights, and may block."""

import base64
import encodings.idna  # noqa: F401  # Imported on first use otherwise, when our files may be out of reach.
import fcntl
import hashlib
import os
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path, PurePosixPath
from typing import IO, cast
from urllib.parse import unquote, urlsplit

import urllib3

import muster.reader.http  # noqa: F401  # Likewise.
from muster.proto.bbs_pb2 import DownloadAction
from muster.reader import FileReader
from muster_agent.instances.conductor import archives
from muster_agent.instances.conductor.failures import Failed

_CACHE_BYTES = 10 * 2**30
_CACHE_S = 7 * 24 * 3600
_UPLOAD_TIMEOUT_S = 60


def download(cache: tuple[Path, str], action: DownloadAction, place: Path) -> None:
    """Unpack an archive into a folder. Any other file is saved as `place`, or in it if that is a folder."""
    with _fetched(*cache, action) as file:
        if archives.is_archive(file):
            archives.unpack(file, place, _shown(getattr(action, "from")))
        else:
            archives.save(file, place / _file_name(action) if place.is_dir() or action.to.endswith("/") else place)


def download_as_tar(cache: tuple[Path, str], action: DownloadAction, place: PurePosixPath, is_there: bool) -> None:
    """Write to standard output what `download` would leave at a place in a container, which may be a folder there."""
    with tempfile.TemporaryDirectory(dir=".") as name, open(1, "wb", closefd=False) as output:
        copy = Path(name, "copy")
        if is_there:
            copy.mkdir()
        download(cache, action, copy)
        with tarfile.open(fileobj=output, mode="w|") as tar:
            # A folder that is there keeps its owner and its mode.
            for path in copy.iterdir() if is_there else [copy]:
                tar.add(path, place / path.relative_to(copy), filter=_without_names)


def upload(path: Path, url: str) -> None:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Failed(f"cannot upload {path}: {error.strerror}") from None
    with file:
        _post(file, url)


def upload_from_tar(url: str) -> None:
    """Upload the one file of the archive on standard input."""
    with open(0, "rb", closefd=False) as archive, tarfile.open(fileobj=archive) as tar:
        first = tar.next()
        if not (first and first.isfile() and (file := tar.extractfile(first))):
            raise Failed("only a plain file can be uploaded")
        _post(file, url)


def _post(file: IO[bytes], url: str) -> None:
    digest = _digest(file, "md5")
    headers = {"Content-Length": str(file.tell()), "Content-MD5": base64.b64encode(digest).decode()}
    headers["Content-Type"] = "application/octet-stream"
    if login := urllib3.util.parse_url(url).auth:
        headers |= urllib3.make_headers(basic_auth=unquote(login))
    file.seek(0)
    try:
        status = urllib3.request("POST", url, body=file, headers=headers, timeout=_UPLOAD_TIMEOUT_S).status
    except urllib3.exceptions.HTTPError as error:
        raise Failed(f"cannot upload to {_shown(url)}: {getattr(error, 'reason', type(error).__name__)}") from None
    if not 200 <= status < 300:
        raise Failed(f"the upload to {_shown(url)} got the status {status}")


@contextmanager
def _fetched(cache: Path, key: str, action: DownloadAction) -> Iterator[IO[bytes]]:
    """Yield the download, checked, from the cache if it is there. Instances that want the same one take turns."""
    if not key:
        with tempfile.TemporaryFile(dir=cache) as file:
            _fetch(action, file)
            yield file
        return
    entry = cache / hashlib.sha256(key.encode()).hexdigest()
    with entry.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_sound(entry, action):
            with entry.with_suffix(".part").open("w+b") as part:
                _fetch(action, part)
                os.fsync(part.fileno())
            entry.with_suffix(".part").replace(entry)
        entry.touch()
        with entry.open("rb") as kept:
            fcntl.flock(lock, fcntl.LOCK_UN)
            _trim(cache, entry)
            yield kept


def _fetch(action: DownloadAction, file: IO[bytes]) -> None:
    with FileReader(getattr(action, "from"), read_all_hint=True) as reader:
        reader.copy_to(file)
    file.flush()
    if (found := _checksum(file, action)) != _expected(action):
        file.truncate(0)
        what = f"{_shown(getattr(action, 'from'))} fails its checksum"
        raise Failed(f"{what}: its {action.checksum_algorithm.lower()} is {found}, not {_expected(action)}")


def _is_sound(entry: Path, action: DownloadAction) -> bool:
    with suppress(FileNotFoundError), entry.open("rb") as file:
        return _checksum(file, action) == _expected(action)
    return False


def _expected(action: DownloadAction) -> str:
    # BBS's users often give an ETag, quotes and all.
    return action.checksum_value.strip('"').lower()


def _checksum(file: IO[bytes], action: DownloadAction) -> str:
    return _digest(file, action.checksum_algorithm.lower()).hex() if action.checksum_value else ""


def _digest(file: IO[bytes], algorithm: str) -> bytes:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, file), algorithm).digest()


def _trim(cache: Path, newest: Path) -> None:
    """Remove what has long been unused, and the least recently used past the cache's size."""
    room = _CACHE_BYTES
    with suppress(FileNotFoundError):
        for used_s, size, path in sorted(
            ((it.stat().st_mtime, it.stat().st_size, it) for it in cache.iterdir()), reverse=True
        ):
            room -= size
            if path.stem != newest.name and (used_s < time.time() - _CACHE_S or (room < 0 and not path.suffix)):
                path.unlink()


def _file_name(action: DownloadAction) -> str:
    name = PurePosixPath(unquote(urlsplit(getattr(action, "from")).path)).name
    return "download" if name in ("", "..") else name


def _shown(url: str) -> str:
    """Return a URL without its login and its query, which may be secret."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()


def _without_names(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uname = member.gname = ""
    return member
