"""Turns an assignment into its conductor's launch, or refuses it, naming the field that this node cannot honour."""

import os
import re
import shutil
import sys
from pathlib import Path

from muster.bbs import roots
from muster.bbs.actions import runs_of
from muster.errors import Forbidden, Invalid, MusterError, NoCapacity, NotFound
from muster.files import write_private
from muster.proto.bbs_pb2 import DesiredLRP
from muster.proto.instances_pb2 import Assignment
from muster.proto.keeping_pb2 import Account, Container, Launch, Limits
from muster_agent import accounts
from muster_agent.host import Host
from muster_agent.instances.folders import PUBLISH_AT, InstanceFolder
from muster_agent.keeping import containers

LOOPBACK = "127.0.0.1"
# What the conductor needs beside the instance's own limits, a download included.
_CONDUCTOR_MB, _CONDUCTOR_PROCESSES = 48, 4
# An engine's init, and the program that holds the container open.
_HOLDER_PROCESSES = 2
# What the conductor and an engine's client need of the agent's environment. None of it reaches the instance.
_OF_THE_AGENT = re.compile(r"PYTHON(PATH|HOME)|LD_LIBRARY_PATH|(DOCKER|CONTAINERS?|XDG)_.*")


def is_alone(host: Host) -> bool:
    """Return whether the cluster is this machine only. One that listens on a network has TLS."""
    return not host.settings.context.ca


async def prepare(assignment: Assignment, host: Host, folder: InstanceFolder) -> Launch:
    lrp, instance, options = assignment.desired_lrp, assignment.instance, assignment.version.muster
    try:
        account = await host.account(instance.user, assignment.unix_account)
    except MusterError as error:
        raise Forbidden(f"user: {error.message}", fix=error.fix) from None
    work_folder = host.work_folder(account)
    if (free_mb := shutil.disk_usage(work_folder).free // 2**20) < lrp.disk_mb:
        raise NoCapacity(f"disk_mb: node {host.node_id!r} has only {free_mb:,} MB free", fix="Ask for less.")
    weight = (options.cpus or 1) * (1 + lrp.cpu_weight / 100) if options.cpus or lrp.cpu_weight else 0
    owner = Launch(
        account=account,
        node_id=host.node_id,
        devices=instance.devices,
        limits=Limits(cpus=weight, memory_mb=lrp.memory_mb, processes=lrp.max_pids),
        work_folder=str(_cache(work_folder, account)),
    )
    conductor = Launch(
        argv=[sys.executable, "-P", "-m", "muster_agent.instances.conductor", str(folder.path)],
        directory="/",
        environment={name: value for name, value in os.environ.items() if _OF_THE_AGENT.fullmatch(name)},
        account=accounts.own_account(),
        devices=instance.devices,
        at_most_one=options.at_most_one,
        work_folder=str(work_folder),
    )
    if (image := roots.image_of(lrp.root_fs)) is None:
        conductor.limits.CopyFrom(_widened(owner.limits, _CONDUCTOR_MB, _CONDUCTOR_PROCESSES))
    else:
        _check_container(lrp, instance.user, host)
        container = Container(image=image, privileged=lrp.privileged, engine=host.trees.engine)
        container.name = f"muster-{folder.path.name}"
        owner.container.CopyFrom(container)
        owner.environment[PUBLISH_AT] = f"{LOOPBACK}:" if is_alone(host) else ""
        owner.limits.CopyFrom(_widened(owner.limits, 0, _HOLDER_PROCESSES))
        conductor.own_container.CopyFrom(container)
    write_private(folder.owner, owner.SerializeToString())
    return conductor


def _widened(limits: Limits, memory_mb: int, processes: int) -> Limits:
    return Limits(
        cpus=limits.cpus,
        memory_mb=limits.memory_mb and limits.memory_mb + memory_mb,
        processes=limits.processes and limits.processes + processes,
    )


def _cache(work_folder: Path, account: Account) -> Path:
    """Each account has its own, so that nobody can put a file where another's instance would find it."""
    caches = work_folder / "caches"
    caches.mkdir(exist_ok=True)
    caches.chmod(0o711)
    cache = caches / str(account.uid)
    cache.mkdir(mode=0o700, exist_ok=True)
    os.chown(cache, account.uid, account.gid)
    return cache


def _check_container(lrp: DesiredLRP, user: str, host: Host) -> None:
    node = f"node {host.node_id!r}"
    if not host.trees.engine:
        raise NotFound(f"rootfs: {node} has neither Docker nor Podman", fix="An admin installs one.")
    if lrp.privileged and not host.policy.may_be_privileged(user):
        fix = "An admin starts its agent with --allow-privileged."
        raise Forbidden(f"privileged: {node} runs no privileged containers", fix=fix)
    variables = [*lrp.environment_variables, *(variable for run in runs_of(lrp) for variable in run.env)]
    if any(containers.unfit_variables(Launch(environment={it.name: it.value})) for it in variables):
        message = "env: a container cannot be given a value with a line break or over 16,000 letters, or an odd name"
        raise Invalid(message, fix="Encode the value, or download it as a file.")
