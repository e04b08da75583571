"""What a tree has on its machine apart from processes and output, all of which goes when the tree does."""

import shutil
from contextlib import suppress
from pathlib import Path

from muster.proto.keeping_pb2 import Launch
from muster_agent.keeping import cgroups, containers

STOP_VARIABLE = "MUSTER_STOP_FILE"


def make(launch: Launch) -> None:
    cgroups.make(launch.cgroups)
    if stop_file := _stop_file(launch):
        stop_file.parent.mkdir(exist_ok=True)
        stop_file.parent.chmod(0o755)


def show_warning(launch: Launch, *, is_due: bool) -> None:
    """An end that is put off, as when a booking is extended, takes its warning back."""
    if stop_file := _stop_file(launch):
        with suppress(OSError):
            stop_file.touch(0o644) if is_due else stop_file.unlink()


def remove(launch: Launch) -> None:
    for container in launch.container, launch.own_container:
        if container.name:
            containers.remove(container)
    cgroups.remove(launch.cgroups)
    if stop_file := _stop_file(launch):
        shutil.rmtree(stop_file.parent, ignore_errors=True)


def _stop_file(launch: Launch) -> Path | None:
    return Path(launch.environment[STOP_VARIABLE]) if launch.work_folder else None
