"""An instance's actions in a container. It is held open by `sleep`, and each program is executed into it."""

import asyncio
import base64
import json
import os
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import psutil

from muster.bbs.actions import runs_of
from muster.proto.bbs_pb2 import DownloadAction, RunAction, UploadAction
from muster.proto.keeping_pb2 import Launch
from muster_agent.instances.conductor.children import Streams
from muster_agent.instances.conductor.failures import Failed
from muster_agent.instances.conductor.stages import Stage
from muster_agent.instances.folders import PUBLISH_AT
from muster_agent.keeping import containers
from muster_agent.keeping.traces import STOP_VARIABLE

_LOOK_S = 0.01


class ContainerStage(Stage):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._name = self._owner.container.name
        # Once it is open: the host's id of its init, its PID namespace, its address and its working directory.
        self._init, self._namespace, self._address, self._home = 0, "", "", PurePosixPath("/")
        # Programs start one at a time, since a new process is known only by being new.
        self._starting = asyncio.Lock()
        # The engine's clients through which they print.
        self._carriers: set[int] = set()

    async def open(self) -> None:
        await super().open()
        image = self._owner.container.image
        try:
            if self._lrp.image_username:
                await self._pull(image)
            await self._engine("run", "--detach", *self._options(), "--", image, "infinity")
            (found,) = json.loads(await self._engine("inspect", self._name))
        except Failed as failure:
            raise Failed(f"rootfs: cannot start a container of {image}: {failure}") from None
        self._init, self._home = found["State"]["Pid"], PurePosixPath(found["Config"]["WorkingDir"] or "/")
        networks = (found["NetworkSettings"].get("Networks") or {}).values()
        self._address = next((network["IPAddress"] for network in networks if network.get("IPAddress")), "")
        if not (namespace := _namespace_of(self._init)):
            raise Failed(f"rootfs: {image} must have `sleep`, and the agent must see the engine's processes")
        self._namespace = namespace

    async def close(self) -> None:
        await self._children.end_all()
        with suppress(Failed):
            await self._engine("rm", "--force", "--volumes", self._name)
        self._namespace = ""
        await super().close()

    def pass_on_sigterm(self) -> None:
        """The clients that carry the programs' output end with them."""
        for pid in self._programs() | {child.pid for child in psutil.Process().children()} - self._carriers:
            _signal_tree(pid, signal.SIGTERM)

    def is_empty(self) -> bool:
        return super().is_empty() and not self._programs()

    def reach(self, port: int) -> tuple[str, int]:
        # The engine's proxy accepts a connection to a published port even if nothing listens behind it.
        return (self._address, port) if self._address else super().reach(port)

    async def run(self, run: RunAction, streams: Streams, on_start: Callable[[int], None] | None) -> None:
        variables = self._variables(run, {port: port for port in self._lrp.ports})
        # It has no other GPUs, so its own count from 0.
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(map(str, range(len(self._owner.devices))))
        del variables[STOP_VARIABLE]
        words = "exec", "--env-file=/dev/stdin", f"--workdir={self._home / run.dir}", self._name, run.path, *run.args
        pid = 0
        with self._spool("".join(f"{name}={value}\n" for name, value in variables.items()).encode()) as file:
            await self._starting.acquire()
            known = self._programs()
            self._carriers.intersection_update(psutil.pids())
            streams = file.fileno(), *streams[1:]
            client = asyncio.ensure_future(
                self._children.run(run.path, self._client(*words), streams, on_start=self._carriers.add)
            )
            try:
                try:
                    while not (client.done() or (pid := min(self._programs() - known, default=0))):
                        await asyncio.sleep(_LOOK_S)
                finally:
                    self._starting.release()
                if pid and on_start:
                    on_start(pid)
                await asyncio.shield(client)
            except asyncio.CancelledError:
                # Ending the engine's client would leave the program running.
                await self._children.end(partial(_signal_tree, pid), lambda: bool(pid) and not client.done())
                client.cancel()
                await asyncio.gather(client, return_exceptions=True)
                raise

    async def download(self, download: DownloadAction) -> None:
        place = PurePosixPath(os.path.normpath(self._home / download.to))
        is_there = Path(f"/proc/{self._init}/root{place}").is_dir()
        with self._spool() as archive:
            streams = 0, archive.fileno(), self._quiet[2]
            await self._transfer("download_as_tar", self._cache(download), download, place, is_there, streams=streams)
            archive.seek(0)
            await self._engine("cp", "-", f"{self._name}:/", stdin=archive)

    async def upload(self, upload: UploadAction) -> None:
        with self._spool() as archive:
            source = f"{self._name}:{self._home / getattr(upload, 'from')}"
            await self._engine("cp", source, "-", stdout=archive)
            archive.seek(0)
            await self._transfer("upload_from_tar", upload.to, streams=(archive.fileno(), *self._quiet[1:]))

    async def check_disk(self) -> None:
        try:
            used = int(await self._engine("inspect", "--size", "--format={{.SizeRw}}", self._name))
        except (Failed, ValueError):
            # An engine that is busy or restarting is no fault of the instance's.
            return
        self._require_within_disk(used)

    def _options(self) -> list[str]:
        launch = Launch(argv=["sleep"])
        launch.MergeFrom(self._owner)
        launch.container.ports.update({outer: inner for inner, outer in self.ports.of.items()})
        publish = f"--publish={self._owner.environment[PUBLISH_AT]}"
        words = [word.replace("--publish=", publish, 1) for word in containers.options(launch)]
        # An engine sets these for a whole container.
        for name in "nofile", "nproc":
            if most := max((getattr(run.resource_limits, name) for run in runs_of(self._lrp)), default=0):
                words.append(f"--ulimit={name}={most}")
        return words

    async def _pull(self, image: str) -> None:
        first, slash, _rest = image.partition("/")
        has_registry = slash and first != "docker.io" and (first == "localhost" or "." in first or ":" in first)
        login = base64.b64encode(f"{self._lrp.image_username}:{self._lrp.image_password}".encode()).decode()
        with tempfile.TemporaryDirectory(dir=self._scratch.parent) as folder:
            config = Path(folder, "config.json")
            config.write_text(
                json.dumps({"auths": {first if has_registry else "https://index.docker.io/v1/": {"auth": login}}})
            )
            await self._engine("pull", "--quiet", "--", image, DOCKER_CONFIG=folder, REGISTRY_AUTH_FILE=str(config))

    def _programs(self) -> set[int]:
        """Return the host's ids of what was executed into the container: those whose parents are outside it."""
        inside = {pid for pid in psutil.pids() if _namespace_of(pid) == self._namespace} if self._namespace else set()
        programs = set()
        for pid in inside - {self._init}:
            with suppress(psutil.Error):
                if psutil.Process(pid).ppid() not in inside:
                    programs.add(pid)
        return programs

    def _client(self, *words: str, **variables: str) -> Launch:
        """The engine's client has our rights, so nothing of the owner's reaches it but arguments and a file."""
        argv = [self._owner.container.engine, *words]
        return Launch(argv=argv, directory="/", environment={**os.environ, **variables}, account={"uid": os.geteuid()})

    async def _engine(
        self, *words: str, stdin: IO[bytes] | None = None, stdout: IO[bytes] | None = None, **variables: str
    ) -> bytes:
        with self._spool() as said, self._spool() as complained:
            streams = stdin.fileno() if stdin else 0, (stdout or said).fileno(), complained.fileno()
            try:
                await self._children.run(words[0], self._client(*words, **variables), streams)
            except Failed as failure:
                complained.seek(0)
                raise Failed(" ".join(complained.read().decode(errors="replace").split())[-500:] or failure) from None
            said.seek(0)
            return said.read()

    def _spool(self, content: bytes = b"") -> IO[bytes]:
        file = tempfile.TemporaryFile(dir=self._scratch.parent, buffering=0)  # noqa: SIM115
        file.write(content)
        file.seek(0)
        return file


def _namespace_of(pid: int) -> str:
    try:
        return str(Path(f"/proc/{pid}/ns/pid").readlink())
    except OSError:
        return ""


def _signal_tree(pid: int, number: signal.Signals) -> None:
    with suppress(psutil.Error):
        first = psutil.Process(pid)
        for process in first, *first.children(recursive=True):
            with suppress(psutil.Error):
                process.send_signal(number)
