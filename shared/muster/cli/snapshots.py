"""What `--sync` sends: a folder as one archive, less `.git` and whatever `.gitignore` files leave out."""

import asyncio
import gzip
import hashlib
import os
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from pathspec import GitIgnoreSpec

from muster.cli.following import say
from muster.client import Cluster
from muster.errors import Invalid, TooLarge
from muster.kit.limits import KIB, MIB

_MOST_BYTES = 1024 * MIB
_MOST_FILES = 200_000
_PART_BYTES = 512 * KIB
# The folder of each `.gitignore` that applies, outermost first, and what it says.
_Rules = list[tuple[Path, GitIgnoreSpec]]


async def upload(cluster: Cluster, folder: Path) -> str:
    """Return the id for `Process.snapshot`. An unchanged folder is not sent again."""
    with tempfile.TemporaryFile() as archive:
        try:
            count = await asyncio.to_thread(pack, folder, archive)
        except OSError as error:
            fix = "Leave it out with .gitignore, or name another folder with --dir."
            raise Invalid(f"cannot send {error.filename or folder}: {error.strerror or error}", fix=fix) from None
        size = archive.tell()
        archive.seek(0)
        id = hashlib.file_digest(archive, "sha256").hexdigest()
        sent = (await cluster.jobs.upload_snapshot(id=id, size=size)).received
        if sent < size and (size > 10 * MIB or sys.stderr.isatty()):
            say(f"sending {count:,} files, {size / MIB:,.1f} MiB")
        while sent < size:
            data = os.pread(archive.fileno(), _PART_BYTES, sent)
            sent = (await cluster.jobs.upload_snapshot(id=id, size=size, offset=sent, data=data)).received
    return id


def pack(folder: Path, archive: IO[bytes]) -> int:
    """Return how many entries it has. The same files give the same bytes."""
    paths = _choose(folder := folder.resolve(strict=True))
    with (
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=archive, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w|") as entries,
    ):
        for path in paths:
            # Or a second name of one file would become a hard link.
            entries.inodes.clear()  # type: ignore[attr-defined]
            entries.add(path, path.relative_to(folder), recursive=False)
    return len(paths)


def _choose(folder: Path) -> list[Path]:
    above = [*folder.parents]
    # Inside a repository, the rules from its top down apply.
    top = next((depth for depth, path in enumerate([folder, *above]) if (path / ".git").exists()), 0)
    paths, size = [], 0
    for path in _walk(folder, [rule for parent in reversed(above[:top]) for rule in _rules_in(parent)]):
        paths.append(path)
        size += path.lstat().st_size
        if size > _MOST_BYTES - 8 * MIB or len(paths) > _MOST_FILES:
            raise TooLarge(
                f"{folder} passes the limit of 1 GiB or {_MOST_FILES:,} files at {path.relative_to(folder)}",
                fix="Leave data and environments out with .gitignore.",
            )
    return paths


def _walk(top: Path, outer: _Rules) -> Iterator[Path]:
    folders = [(top, outer)]
    while folders:
        folder, rules = folders.pop()
        rules = rules + _rules_in(folder)
        for path in sorted(folder.iterdir()):
            is_folder = path.is_dir() and not path.is_symlink()
            is_ordinary = is_folder or path.is_file() or path.is_symlink()
            if is_ordinary and path.name != ".git" and not _is_ignored(path, is_folder, rules):
                yield path
                if is_folder:
                    folders.append((path, rules))


def _rules_in(folder: Path) -> _Rules:
    if not (file := folder / ".gitignore").is_file():
        return []
    raw = file.read_bytes()
    # PowerShell's `>` writes UTF-16. Sending what it was meant to leave out would be worse than reading it.
    text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="surrogateescape")
    try:
        return [(folder, GitIgnoreSpec.from_lines(text.splitlines()))]
    except ValueError as error:
        raise Invalid(f"{file} has a faulty line: {error}", fix="Mend or remove that line.") from None


def _is_ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        if (verdict := spec.check_file(f"{path.relative_to(folder)}{'/' * is_folder}").include) is not None:
            return verdict
    return False
