"""Puts a download in its place. An archive is unpacked apart first, so a bad one leaves nothing."""

import bz2  # noqa: F401  # These are imported on first use otherwise, when our files may be out of reach.
import encodings.cp437  # noqa: F401
import gzip  # noqa: F401
import lzma  # noqa: F401
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from muster_agent.instances.conductor.failures import Failed


def is_archive(file: IO[bytes]) -> bool:
    file.seek(0)
    if _is_zip(file):
        return True
    try:
        with tarfile.open(fileobj=file) as tar:
            # Any file that starts with zeros reads as an empty archive.
            return tar.next() is not None
    except (tarfile.TarError, EOFError):
        return False


def unpack(file: IO[bytes], folder: Path, name: str) -> None:
    with _apart(folder) as apart:
        try:
            (_unzip if _is_zip(file) else _untar)(file, apart)
        except (tarfile.FilterError, Failed) as error:
            raise Failed(
                f"{name} is refused, as it would unpack outside its folder or make a device: {error}"
            ) from None
        except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
            raise Failed(f"{name} is a damaged archive: {error}") from None
        _move_into(apart, folder)


def save(file: IO[bytes], path: Path) -> None:
    file.seek(0)
    with _apart(path.parent) as apart:
        with (apart / path.name).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        # It may be the program.
        (apart / path.name).chmod(0o755)
        _move_into(apart, path.parent)


@contextmanager
def _apart(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".muster-", dir=folder) as name:
        yield Path(name)


def _is_zip(file: IO[bytes]) -> bool:
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    return start == b"PK\x03\x04"


def _require_inside(name: str) -> None:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        raise Failed(repr(name))


def _untar(file: IO[bytes], folder: Path) -> None:
    def checked(member: tarfile.TarInfo, path: str) -> tarfile.TarInfo | None:
        _require_inside(member.name)
        return tarfile.data_filter(member, path)

    with tarfile.open(fileobj=file) as tar:
        tar.extractall(folder, filter=checked)


def _unzip(file: IO[bytes], folder: Path) -> None:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            _require_inside(member.filename)
            path = Path(archive.extract(member, folder))
            if member.external_attr >> 16 & 0o100:
                path.chmod(0o755)


def _move_into(source: Path, folder: Path) -> None:
    """File by file, each at once, since other instances on this host may be using the folder, or filling it too."""
    for path in list(source.iterdir()):
        target = folder / path.name
        if path.is_dir() and not path.is_symlink():
            # What went through a link would land outside.
            if target.is_symlink():
                target.unlink(missing_ok=True)
            target.mkdir(exist_ok=True)
            _move_into(path, target)
        else:
            path.replace(target)
