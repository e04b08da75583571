"""Where an instance's actions take place. This is the host; `containers` has the other."""

import os
import resource
import shutil
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from muster.proto.bbs_pb2 import DownloadAction, ResourceLimits, RunAction, UploadAction
from muster.proto.instances_pb2 import Assignment
from muster.proto.keeping_pb2 import Launch
from muster_agent.instances.conductor.children import Children, Streams
from muster_agent.instances.conductor.failures import Failed
from muster_agent.instances.conductor.ports import Ports
from muster_agent.keeping.spawn import Files, execute
from muster_agent.keeping.traces import STOP_VARIABLE

# What the keeper told the conductor, and the instance is to hear.
_FROM_THE_KEEPER = "MUSTER_", "CUDA_"


class Stage:
    def __init__(self, assignment: Assignment, owner: Launch, children: Children, quiet: Streams) -> None:
        self.ports = Ports(may_be_low=owner.account.uid == 0 or owner.HasField("container"))
        self._assignment = assignment
        self._lrp = assignment.desired_lrp
        self._owner = owner
        self._children = children
        self._quiet = quiet
        # The owner's, and empty at each start. The keeper removes its parent.
        self._scratch = Path(os.environ[STOP_VARIABLE]).with_name("files")

    async def open(self) -> None:
        self._scratch.mkdir(mode=0o700, exist_ok=True)
        os.chown(self._scratch, self._owner.account.uid, self._owner.account.gid)
        self.ports.choose(self._lrp.ports)

    async def close(self) -> None:
        await self._children.end_all()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def pass_on_sigterm(self) -> None:
        """The keeper has sent it to every process on the host."""

    def is_empty(self) -> bool:
        return not self._children.are_left()

    def reach(self, port: int) -> tuple[str, int]:
        """Return where a check finds one of the document's ports."""
        return "127.0.0.1", self.ports.of.get(port, port)

    async def run(self, run: RunAction, streams: Streams, on_start: Callable[[int], None] | None) -> None:
        launch = self._as_owner(run.dir)
        launch.argv.extend([run.path, *run.args])
        launch.environment.update(self._variables(run, self.ports.of))
        await self._children.run(run.path, launch, streams, partial(_execute_within, run.resource_limits), on_start)

    async def download(self, download: DownloadAction) -> None:
        await self._transfer("download", self._cache(download), download, self._scratch / download.to)

    async def upload(self, upload: UploadAction) -> None:
        await self._transfer("upload", self._scratch / getattr(upload, "from"), upload.to)

    async def check_disk(self) -> None:
        await self._children.run("measuring its folder", self._as_owner(), self._quiet, self._check_scratch)

    def _check_scratch(self, _launch: Launch, _files: Files) -> None:
        used = 0
        for _path, folders, files, parent in os.fwalk(self._scratch):
            for name in *folders, *files:
                try:
                    used += os.lstat(name, dir_fd=parent).st_blocks * 512
                except FileNotFoundError:
                    continue
        self._require_within_disk(used)

    def _require_within_disk(self, used_bytes: int) -> None:
        if (used_mb := used_bytes // 2**20) > self._lrp.disk_mb:
            raise Failed(f"its files take {used_mb:,} MB, and disk_mb is {self._lrp.disk_mb:,}")

    def _as_owner(self, directory: str = "") -> Launch:
        account, place = self._owner.account, str(self._scratch / directory)
        variables = {"HOME": account.home, "USER": account.name, "LOGNAME": account.name, "PATH": account.path}
        return Launch(
            account=account, node_id=self._owner.node_id, directory=place, environment=variables | {"PWD": place}
        )

    def _variables(self, run: RunAction, ports: dict[int, int]) -> dict[str, str]:
        """`ports` has the number at which the instance is to listen, for each of the document's."""
        instance = self._assignment.instance
        variables = {it.name: it.value for it in (*self._lrp.environment_variables, *run.env)}
        variables |= {f"PORT_{port}": str(number) for port, number in ports.items()}
        if ports:
            asked = variables.get("PORT", self._lrp.ports[0])
            variables["PORT"] = variables.get(f"PORT_{asked}", str(asked))
        variables |= {"INSTANCE_INDEX": str(instance.index), "INSTANCE_GUID": instance.instance_guid}
        variables |= {name: value for name, value in os.environ.items() if name.startswith(_FROM_THE_KEEPER)}
        return variables | {"MUSTER_PROCESS": instance.process_guid}

    def _cache(self, download: DownloadAction) -> tuple[Path, str]:
        """Return the cache's folder, and what tells this download from others there, if it may be kept."""
        if download.checksum_value:
            key = f"{download.checksum_algorithm}:{download.checksum_value}".lower()
        else:
            # Nothing tells whether it is still the same, so each version fetches its own.
            key = (
                download.cache_key and f"{self._assignment.version.id} {download.cache_key} {getattr(download, 'from')}"
            )
        return Path(self._owner.work_folder), key

    async def _transfer(self, name: str, *arguments: Any, streams: Streams | None = None) -> None:
        """Call one of `transfers`' functions as the owner, with the instance's variables, such as a proxy's."""
        # Most instances never pay for this import. The child could not make it, if our files are out of its reach.
        transfer = getattr(import_module("muster_agent.instances.conductor.transfers"), name)

        def work(launch: Launch, _files: Files) -> None:
            variables = {**launch.environment, **self._variables(RunAction(), {})}
            os.environ.clear()
            os.environ.update(variables)
            transfer(*arguments)

        await self._children.run(f"the {name}", self._as_owner(), streams or self._quiet, work)


def _execute_within(limits: ResourceLimits, launch: Launch, files: Files) -> None:
    for name, kind in ("nofile", resource.RLIMIT_NOFILE), ("nproc", resource.RLIMIT_NPROC):
        if most := getattr(limits, name):
            try:
                resource.setrlimit(kind, (most, most))
            except (ValueError, OverflowError):
                raise Failed(f"resource_limits.{name} is over this node's {resource.getrlimit(kind)[1]:,}") from None
    execute(launch, files)
