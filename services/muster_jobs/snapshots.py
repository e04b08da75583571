"""The archives that `--sync` sends. They lie beside the store, each user's apart, and are never opened here."""

import asyncio
import hashlib
import os
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from muster.errors import Invalid, NotFound, OverQuota, Unavailable
from muster.kit import limits
from muster.kit.call import Call
from muster.kit.callers import subject_token
from muster.kit.indexes import Groups
from muster.kit.runtime import Runtime
from muster.proto.jobs_pb2 import SnapshotUpload, UploadSnapshotRequest
from muster.proto.runs_pb2 import ReadSnapshotRequest, SnapshotPart
from muster_jobs.decisions.job_state import Jobs

_USER_BYTES = 4096 * limits.MIB
_USER_FILES = 1000
_PART_BYTES = 512 * limits.KIB
# One that no job needs stays this long for a retry, and at least for the time between its upload and its job.
_KEEP_S, _FRESH_S = 7 * 24 * 3600, 600
_SWEEP_S = 3600


class Snapshots:
    def __init__(self) -> None:
        self._writing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def upload(self, runtime: Runtime[Jobs], request: UploadSnapshotRequest, call: Call) -> SnapshotUpload:
        async with self._writing[call.caller.user]:
            path = _folder(runtime, call.caller.user) / request.id
            try:
                return SnapshotUpload(
                    received=await asyncio.to_thread(_receive, path, request, runtime.state.needing_snapshot)
                )
            except OSError as error:
                raise Unavailable(f"the snapshot cannot be kept: {error.strerror}", fix="Tell an admin.") from None

    async def read(self, runtime: Runtime[Jobs], request: ReadSnapshotRequest, call: Call) -> SnapshotPart:
        run = runtime.state.runs.require(request.id)
        call.caller.require_node(run.node_id)
        try:
            path = _folder(runtime, run.user) / (run.process.snapshot or "none")
            return SnapshotPart(data=await asyncio.to_thread(_read, path, request.offset))
        except FileNotFoundError:
            raise NotFound("its snapshot is not in the job store", fix="Send it again with --sync.") from None

    async def sweep(self, runtime: Runtime[Jobs]) -> None:
        while True:
            for path in (runtime.folder / "snapshots").glob("*/*"):
                with suppress(FileNotFoundError):
                    if path.name in runtime.state.needing_snapshot:
                        os.utime(path)
                    elif path.stat().st_mtime < time.time() - _KEEP_S:
                        path.unlink()
            await asyncio.sleep(_SWEEP_S)


def _folder(runtime: Runtime[Jobs], user: str) -> Path:
    return runtime.folder / "snapshots" / subject_token(user)


def _receive(path: Path, request: UploadSnapshotRequest, needed: Groups[str]) -> int:
    """Return how much of the archive is here."""
    if path.exists():
        os.utime(path)
        return path.stat().st_size
    # Its name has the whole size, which is set aside from the first part on.
    draft = path.with_suffix(f".{request.size}")
    if not draft.exists():
        for folder in path.parent.parent, path.parent:
            folder.mkdir(mode=0o700, exist_ok=True)
        _make_room(path.parent, request.size, needed)
    with draft.open("a+b") as file:
        if request.offset == file.tell():
            file.write(request.data[: request.size - request.offset])
        if file.tell() < request.size:
            return file.tell()
        file.seek(0)
        if hashlib.file_digest(file, "sha256").hexdigest() != request.id:
            draft.unlink()
            raise Invalid("the archive does not have that SHA-256", fix="Send it again.", fields=["id"])
        os.fsync(file.fileno())
    draft.rename(path)
    return request.size


def _make_room(folder: Path, size: int, needed: Groups[str]) -> None:
    found = sorted(
        (path.stat().st_mtime, int(path.suffix[1:] or path.stat().st_size), path) for path in folder.iterdir()
    )
    total, count = size + sum(its_size for _, its_size, _ in found), len(found) + 1
    for used_s, its_size, path in found:
        is_full = total > _USER_BYTES or count > _USER_FILES
        if is_full and path.name not in needed and used_s < time.time() - _FRESH_S:
            path.unlink()
            total, count = total - its_size, count - 1
    if total > _USER_BYTES or count > _USER_FILES:
        raise OverQuota(
            "your snapshots would pass the limit of 4 GiB, or of 1,000, with those that are new or that jobs need",
            fix="Wait for some jobs to finish, or leave large files out with .gitignore.",
        )


def _read(path: Path, offset: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        return os.pread(file.fileno(), _PART_BYTES, offset)
