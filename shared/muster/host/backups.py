"""A backup is a tar file: each service's store, the data folder's credentials, and a manifest with their digests."""

import hashlib
import io
import json
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from muster.client import Cluster
from muster.client.downloads import download_store
from muster.errors import AlreadyExists, Conflict, Invalid, MusterError
from muster.files import sync_folder
from muster.host.layout import SERVICES, Layout
from muster.host.settings import Settings, explaining
from muster.kit.archive import Archive
from muster.kit.receipts import Receipts
from muster.kit.restoring import restore_mark
from muster.kit.retention import Retention
from muster.kit.state import State
from muster.kit.store import Store

FORMAT = 1
_MANIFEST = "manifest.json"
_ANYWHERE = Layout(Path())
_STORES = {str(_ANYWHERE.store(service)): service for service in SERVICES}
_HOST_FILES = [str(path) for path in (*_ANYWHERE.credentials, _ANYWHERE.settings)]


async def back_up(cluster: Cluster, target: Path, home: Layout | None) -> None:
    """Write a backup, whole or not at all, with the credentials of the data folder `home` if there is one."""
    if os.path.lexists(target) and not (target.is_file() and target.stat().st_size == 0):
        raise AlreadyExists(f"{target} already exists", fix="Choose another name, or remove it first.")
    digests: dict[str, str] = {}
    with _writing(target) as file, tarfile.open(fileobj=file, mode="w") as archive:
        # The registry comes last, so that it knows each node and user that the others mention.
        for name, service in reversed(_STORES.items()):
            with tempfile.TemporaryFile(dir=target.parent) as store:
                digests[name] = await download_store(cluster, service, store)
                _add(archive, name, store)
        for name in _HOST_FILES:
            if home and (home.root / name).exists():
                content = (home.root / name).read_bytes()
                digests[name] = hashlib.sha256(content).hexdigest()
                _add(archive, name, io.BytesIO(content))
        _add(archive, _MANIFEST, io.BytesIO(json.dumps({"format": FORMAT, "sha256": digests}, indent=2).encode()))


async def restore(source: Path, layout: Layout) -> None:
    """Fill an empty folder from a backup that has been checked whole, or leave it empty."""
    with explaining(layout):
        if layout.root.exists() and any(layout.root.iterdir()):
            raise AlreadyExists(f"{layout.root} is not empty", fix="Give --data a new or empty folder.")
        layout.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=layout.root, prefix=".restoring-") as scratch:
            draft = Layout(Path(scratch))
            _unpack(source, draft)
            for service in SERVICES:
                await _renew(draft.store(service), f"the store of {service} in {source}")
            if draft.settings.exists():
                replace(Settings.of(draft), trio=None).save(draft)
            for folder in draft.root.iterdir():
                sync_folder(folder)
                folder.rename(layout.root / folder.name)
        sync_folder(layout.root)


@contextmanager
def _writing(target: Path) -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
            draft = Path(scratch, "backup")
            draft.touch(0o600)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        sync_folder(target.parent)
    except OSError as error:
        raise Invalid(f"cannot write {target}: {error.strerror}", fix="Check its folder and the free space.") from None


def _add(archive: tarfile.TarFile, name: str, file: IO[bytes]) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = file.seek(0, os.SEEK_END), 0o600, int(time.time())
    file.seek(0)
    archive.addfile(member, file)


def _unpack(source: Path, draft: Layout) -> None:
    """Only names of our own are written, whatever the archive holds."""
    fix = "Nothing was restored. Use another backup."
    try:
        packed = source.open("rb")
    except OSError as error:
        raise Invalid(f"cannot read {source}: {error.strerror}", fix="Check the path.") from None
    try:
        with packed, tarfile.open(fileobj=packed) as archive:
            manifest = json.load(_member(archive, _MANIFEST))
            if manifest["format"] > FORMAT:
                raise Conflict(f"{source} was made by a newer Muster", fix="Upgrade Muster.")
            for name in *_STORES, *(name for name in _HOST_FILES if name in manifest["sha256"]):
                if _extract(_member(archive, name), draft.root / name) != manifest["sha256"][name]:
                    raise Invalid(f"{name} in {source} does not match its checksum", fix=fix)
    except (tarfile.TarError, EOFError, LookupError, TypeError, ValueError):
        raise Invalid(f"{source} is cut short, damaged or not a Muster backup", fix=fix) from None


def _member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    if (file := archive.extractfile(name)) is None:
        raise KeyError(name)
    return file


def _extract(member: IO[bytes], path: Path) -> str:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(0o600)
    with path.open("r+b") as file:
        shutil.copyfileobj(member, file)
        file.seek(0)
        os.fsync(file.fileno())
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _renew(path: Path, what: str) -> None:
    """Jump the store's revision past any that the original can have reached, and drop the events before it."""
    try:
        async with Store.open(path) as store:
            if damage := await store.damage():
                raise Invalid(damage)
            archive = Archive(State(), store, Receipts(store), Retention())
            await archive.recover()
            await archive.fold()
            # No store makes a million changes a second.
            mark = restore_mark(max(time.time_ns() // 1000, (await store.place()).revision + 1))
            await store.put_records("marks", [mark.id, mark.SerializeToString()])
            await store.start_afresh(mark.value)
    except MusterError as error:
        raise Invalid(f"{what} cannot be used: {error.message}", fix="Nothing was restored.") from None
