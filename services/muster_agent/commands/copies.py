"""The copies of `--sync` snapshots that commands run in. We fetch the archive, and its owner's process unpacks it."""

import asyncio
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from muster.errors import Busy, Unavailable
from muster.proto.keeping_pb2 import Launch
from muster.proto.runs_pb2 import Run
from muster_agent import accounts
from muster_agent.host import Host
from muster_agent.keeping.folders import private
from muster_agent.trees import key_of

# A command may have left its results in its copy.
_COPY_S = 7 * 24 * 3600
_ARCHIVE_S = _SWEEP_S = 600
_RETRY_S = 0.5

_fetching: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()


async def provide(run: Run, launch: Launch, host: Host) -> None:
    """Have the launch start in its job's copy, which the first tree here makes."""
    key = key_of(run.workspace)
    folder = Path(launch.work_folder, "copies", key)
    folder.parent.mkdir(exist_ok=True)
    folder.parent.chmod(0o711)
    folder.mkdir(mode=0o700, exist_ok=True)
    os.chown(folder, launch.account.uid, launch.account.gid)
    os.utime(folder)
    launch.directory = str(folder / "files")
    if not os.path.lexists(launch.directory):
        archive = host.folder / "snapshots" / key
        async with _fetching.setdefault(archive, asyncio.Lock()):
            if not archive.exists():
                await _fetch(run, archive, host)
        os.utime(archive)
        launch.snapshot_file = str(archive)


def place_of(launch: Launch) -> str:
    """Return the copy that a launch runs in, if it runs in one."""
    return launch.directory if Path(launch.directory).parent.parent == Path(launch.work_folder, "copies") else ""


async def sweep(host: Host) -> None:
    while True:
        for tree in host.trees:
            if place := place_of(tree.launch):
                with suppress(OSError):
                    os.utime(Path(place).parent)
        await asyncio.to_thread(_remove_unused, host)
        await asyncio.sleep(_SWEEP_S)


async def _fetch(run: Run, archive: Path, host: Host) -> None:
    cluster, _me = await host.online()
    archive.parent.mkdir(mode=0o700, exist_ok=True)
    with open(draft := archive.with_suffix(".part"), "wb", opener=private) as file:
        while True:
            try:
                part = await cluster.runs.read_snapshot(id=run.id, offset=file.tell())
            except (Busy, Unavailable):
                await asyncio.sleep(_RETRY_S)
                continue
            if not part.data:
                break
            await asyncio.to_thread(file.write, part.data)
    draft.rename(archive)


def _remove_unused(host: Host) -> None:
    for archive in (host.folder / "snapshots").glob("*"):
        if archive.with_suffix("") not in _fetching and _is_older(archive, _ARCHIVE_S):
            archive.unlink(missing_ok=True)
    for work_folder in accounts.work_folders(host.settings.work_folder):
        for copy in work_folder.glob("copies/*"):
            if _is_older(copy, _COPY_S):
                # It follows no link, whatever the copy's owner does meanwhile.
                shutil.rmtree(copy, ignore_errors=True)


def _is_older(path: Path, age_s: float) -> bool:
    with suppress(FileNotFoundError):
        return path.lstat().st_mtime < time.time() - age_s
    return False
