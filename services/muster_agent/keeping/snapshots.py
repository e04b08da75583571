"""Unpacks a `--sync` archive, with its owner's rights, and nowhere but in its own folder."""

import fcntl
import gzip
import os
import shutil
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from muster_agent.keeping.failures import NotStarted


def unpack_once(archive: BinaryIO, directory: Path) -> None:
    """Make the directory, whole or not at all, unless another of the job's trees has."""
    lock = os.open(directory.parent, os.O_RDONLY)
    draft = directory.with_name(".unpacking")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not directory.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            _unpack(archive, draft)
            draft.rename(directory)
    except (OSError, EOFError, ValueError, tarfile.TarError, zlib.error) as error:
        shutil.rmtree(draft, ignore_errors=True)
        message = f"cannot unpack the snapshot: {str(error).encode(errors='replace').decode()}"
        raise NotStarted("invalid", message, "Send it again with --sync, or tell an admin.") from None
    finally:
        os.close(lock)


def _unpack(archive: BinaryIO, folder: Path) -> None:
    links = []
    with tarfile.open(fileobj=gzip.GzipFile(fileobj=archive), mode="r|") as entries:
        for entry in entries:
            name = PurePosixPath(entry.name)
            if name.is_absolute() or ".." in name.parts:
                raise ValueError(f"{entry.name!r} lies outside its folder")
            path = folder / name
            (path if entry.isdir() else path.parent).mkdir(parents=True, exist_ok=True)
            if entry.issym():
                links.append((path, entry.linkname))
            elif entry.isfile() and (content := entries.extractfile(entry)):
                with path.open("xb") as file:
                    shutil.copyfileobj(content, file)
                path.chmod(0o755 if entry.mode & 0o100 else 0o644)
                os.utime(path, (entry.mtime, entry.mtime))
            elif not entry.isdir():
                raise ValueError(f"{entry.name!r} is neither a file, a folder nor a symbolic link")
    # Last, when every folder is there, so that nothing is written through a link.
    for path, target in links:
        path.symlink_to(target)
