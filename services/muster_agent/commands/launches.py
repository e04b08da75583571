"""Turns a run into what its keeper executes on this machine."""

import random
import re
import socket
from contextlib import suppress
from pathlib import Path

from muster.errors import Unavailable
from muster.proto.keeping_pb2 import Launch, Limits
from muster.proto.nodes_pb2 import Node
from muster.proto.runs_pb2 import Run
from muster_agent import machine
from muster_agent.commands import copies
from muster_agent.host import Host

PORT_VARIABLE = "MASTER_PORT"
# Below the ports that Linux gives to outgoing connections, one of which could take it before the first rank does.
_MEETING_PORTS = range(20_000, 30_000)
# These describe the submitter's machine, and would break an image that has its own.
_OF_THE_HOST = re.compile(
    r"PATH|HOME|SHELL|(OLD)?PWD|TMPDIR|PYTHON(HOME|PATH)|VIRTUAL_ENV|(LD|_?CONDA|XDG|BASH_FUNC)_.*"
)


async def prepare(run: Run, host: Host, node: Node) -> Launch:
    process, account = run.process, await host.account(run.user, run.unix_account)
    launch = Launch(
        argv=process.argv,
        directory=process.directory,
        environment=process.environment,
        account=account,
        devices=run.devices,
        shares_devices=run.shares_devices,
        limits=limits_of(run, node),
        at_most_one=run.at_most_one,
        terminal=process.terminal if process.HasField("terminal") else None,
        work_folder=str(host.work_folder(account)),
        tasks=run.tasks,
        tasks_ms=run.tasks_ms,
    )
    variables = launch.environment
    for name, amount in ("MUSTER_CPUS", launch.limits.cpus), ("MUSTER_MEMORY_MB", launch.limits.memory_mb):
        variables[name] = f"{amount:.15g}" if amount else ""
    if run.hosts_ranks:
        variables[PORT_VARIABLE] = variables["PET_MASTER_PORT"] = str(_free_port(host))
    if "PET_NNODES" in variables and (interface := machine.interface_of(node.address)):
        # Gloo would go by the host's name, which many systems give to the loopback.
        variables.setdefault("GLOO_SOCKET_IFNAME", interface)
    if process.snapshot:
        await copies.provide(run, launch, host)
    for device in run.devices:
        launch.notes.extend(
            f"GPU {device} is also used by process {other.pid} of {other.account or 'an unknown account'}, "
            "which Muster did not start"
            for other in host.foreign.get(device, ())
        )
    if process.image:
        _contain(launch, run, host)
    return launch


def limits_of(run: Run, node: Node) -> Limits:
    """Unless told otherwise, a GPU brings its share of the node's CPUs and memory."""
    held, whole = dict(run.resources), dict(node.resources)
    share = len(run.devices) / whole["gpu"] if whole.get("gpu") else 0
    cpus, memory_mb = (held.get(name) or whole.get(name, 0) * share for name in ("cpu", "memory_mb"))
    return Limits(cpus=round(cpus, 3), memory_mb=int(memory_mb))


def _contain(launch: Launch, run: Run, host: Host) -> None:
    launch.container.image = run.process.image
    for name in [name for name in launch.environment if _OF_THE_HOST.fullmatch(name)]:
        del launch.environment[name]
    if run.process.snapshot:
        # The parent, which its owner cannot swap for a link.
        folder = str(Path(launch.directory).parent)
    elif launch.directory in ("", "/"):
        return
    elif host.policy.may_mount(run.user):
        folder = launch.directory
    else:
        launch.directory = ""
        launch.notes.append(
            f"node {host.node_id!r} gives containers none of its directories, so this starts in the image's own; "
            "--sync brings your files"
        )
        return
    launch.container.mounts.add(source=folder, target=folder)


def _free_port(host: Host) -> int:
    promised = {tree.launch.environment.get(PORT_VARIABLE) for tree in host.trees if tree.is_alive}
    for port in random.sample(_MEETING_PORTS, 100):
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("", port))
            if str(port) not in promised:
                return port
    raise Unavailable(f"node {host.node_id!r} has no free port for the ranks to meet at", fix="Tell an admin.")
