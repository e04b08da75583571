"""A tree in a container, through the command line that Docker and Podman share.

The engine's client runs with the agent's rights and environment, so nothing of the user's reaches it but arguments
after the image's name, and variables in a file.
"""

import csv
import io
import json
import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from muster.files import write_private
from muster.proto.keeping_pb2 import Container, Launch
from muster_agent.keeping import cgroups
from muster_agent.keeping.failures import NotStarted

_ANSWER_S = 20
# The engines read a line at a time, of at most 64 KiB.
_FITS_THE_FILE = re.compile(r"[^\s#*=]+=[^\r\n]{0,16000}")


def unfit_variables(launch: Launch) -> list[str]:
    """Return the names of the variables that an engine cannot be given in private."""
    return sorted(name for name, value in launch.environment.items() if not _FITS_THE_FILE.fullmatch(f"{name}={value}"))


def run(launch: Launch, variables: Path) -> NoReturn:
    """Make the container, pulling its image if need be, and become the client that starts it and copies its streams."""
    container = launch.container
    write_private(variables, "".join(f"{name}={value}\n" for name, value in launch.environment.items()))
    words = [container.engine, "create", f"--env-file={variables}", *options(launch), container.image, *launch.argv[1:]]
    made = subprocess.run([word.encode() for word in words], stdin=subprocess.DEVNULL, capture_output=True)
    if made.returncode:
        said = " ".join(made.stderr.decode(errors="replace").split())[-500:]
        message = f"cannot make a container of the image {container.image!r} on node {launch.node_id!r}: {said}"
        raise NotStarted("unavailable", message, "Check the image's name, and that the node can pull it.")
    typing = ["--interactive", "--detach-keys=ctrl-^,ctrl-_"] if launch.HasField("terminal") else []
    os.execv(container.engine, [container.engine, "start", "--attach", *typing, container.name])


def options(launch: Launch) -> list[str]:
    container, account, limits = launch.container, launch.account, launch.limits
    is_podman = Path(container.engine).name == "podman"
    words = [
        f"--name={container.name}",
        "--init",
        # The keeper has the output, within the node's budget.
        "--log-driver=none",
        f"--user={account.uid}:{account.gid}",
        *(f"--group-add={group}" for group in account.groups),
        f"--entrypoint={launch.argv[0]}",
        *(["--privileged"] if container.privileged else ["--cap-drop=ALL", "--security-opt=no-new-privileges"]),
        *([f"--publish={outer}:{inner}" for outer, inner in container.ports.items()] or ["--network=host"]),
        *map(_mount, container.mounts),
        # Data loaders pass their batches through it, and the engines' 64 MB is too little.
        f"--shm-size={limits.memory_mb or 8192}m",
    ]
    if launch.directory:
        words.append(f"--workdir={launch.directory}")
    if launch.HasField("terminal"):
        words += "--interactive", "--tty"
    if limits.cpus:
        words.append(f"--cpu-shares={cgroups.cpu_shares(limits)}")
    if limits.memory_mb:
        words += f"--memory={limits.memory_mb}m", f"--memory-swap={limits.memory_mb}m"
    if limits.processes:
        words.append(f"--pids-limit={limits.processes}")
    if is_podman:
        words += (f"--device=nvidia.com/gpu={device}" for device in launch.devices)
    elif launch.devices:
        words.append(f'--gpus="device={",".join(launch.devices)}"')
    return words


def state_of(container: Container) -> dict[str, Any]:
    """Return such fields as `Pid`, `OOMKilled` and `Error`, or none if the engine does not know it."""
    with suppress(ValueError):
        return dict(json.loads(_ask(container, "inspect", "--format={{json .State}}")))
    return {}


def terminate(container: Container) -> None:
    _ask(container, "kill", "--signal=TERM")


def kill(container: Container) -> None:
    _ask(container, "kill")


def remove(container: Container) -> None:
    _ask(container, "rm", "--force", "--volumes")


def _ask(container: Container, *words: str) -> bytes:
    with suppress(OSError, subprocess.TimeoutExpired):
        return subprocess.run([container.engine, *words, container.name], capture_output=True, timeout=_ANSWER_S).stdout
    return b""


def _mount(mount: Container.Mount) -> str:
    # As CSV, so that a comma in a path cannot add an option.
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}", *["readonly"] * mount.read_only]
    csv.writer(line := io.StringIO()).writerow(fields)
    return f"--mount={line.getvalue().removesuffix(csv.excel.lineterminator)}"
