"""Limits through control groups, in either version, where the machine lets us make them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from muster.proto.keeping_pb2 import Cgroup, Limits

_CONTROLLERS = "cpu", "memory", "pids"
_MIB = 1024 * 1024


@dataclass(frozen=True)
class Hierarchy:
    version: int
    # By controller: the group in which ours are made.
    parents: dict[str, Path]

    @classmethod
    def find(cls, root: Path = Path("/sys/fs/cgroup"), memberships: Path = Path("/proc/self/cgroup")) -> "Hierarchy":
        own: dict[str, str] = {}
        with suppress(FileNotFoundError):
            for line in memberships.read_text().splitlines():
                _number, controllers, path = line.split(":", 2)
                own |= dict.fromkeys(controllers.split(","), path.lstrip("/"))
        if (root / "cgroup.controllers").exists():
            # A group that has processes cannot limit its children, so ours are the siblings of the agent's own.
            parent = root / Path(own.get("", "")).parent
            return cls(2, {name: parent for name in _CONTROLLERS if _enable(name, parent)})
        parents = {name: root / name / own[name] for name in _CONTROLLERS if name in own}
        return cls(1, {name: parent for name, parent in parents.items() if os.access(parent, os.W_OK)})

    @property
    def isolation(self) -> str:
        return f"cgroup{self.version}" if "memory" in self.parents else "none"

    def groups(self, name: str, limits: Limits) -> list[Cgroup]:
        by_parent: dict[Path, Cgroup] = {}
        for controller, settings in self._settings(limits).items():
            if parent := self.parents.get(controller):
                group = by_parent.setdefault(parent, Cgroup(path=str(parent / name)))
                group.settings.extend(Cgroup.Setting(file=file, value=str(value)) for file, value in settings.items())
        return [*by_parent.values()]

    def _settings(self, limits: Limits) -> dict[str, dict[str, int]]:
        settings, size, is_new = {}, limits.memory_mb * _MIB, self.version == 2
        if limits.cpus:
            shares = cpu_shares(limits)
            settings["cpu"] = {"cpu.weight": min(10_000, shares * 100 // 1024)} if is_new else {"cpu.shares": shares}
        if size and is_new:
            settings["memory"] = {"memory.max": size, "memory.swap.max": 0}
        elif size:
            settings["memory"] = {"memory.limit_in_bytes": size, "memory.memsw.limit_in_bytes": size}
        if limits.processes:
            settings["pids"] = {"pids.max": limits.processes}
        return settings


def cpu_shares(limits: Limits) -> int:
    """Never less than one ordinary process has, so that work outside Muster cannot starve a small job."""
    return min(262_144, round(1024 * max(1, limits.cpus)))


def make(groups: Iterable[Cgroup]) -> None:
    for group in groups:
        Path(group.path).mkdir(exist_ok=True)
        for setting in group.settings:
            if (file := Path(group.path, setting.file)).exists():
                file.write_text(setting.value)


def join(groups: Iterable[Cgroup]) -> None:
    """Move this process, which has one thread."""
    for group in groups:
        # Moving a thread, where that is possible, spares a wait of some milliseconds for a lock on all forks.
        threads = Path(group.path, "tasks")
        (threads if threads.exists() else Path(group.path, "cgroup.procs")).write_text("0")


def members(groups: Iterable[Cgroup]) -> set[int]:
    return {int(pid) for group in groups for pid in _read(Path(group.path, "cgroup.procs")).split()}


def ran_out_of_memory(groups: Iterable[Cgroup]) -> bool:
    counts = (_read(Path(group.path, file)) for group in groups for file in ("memory.events", "memory.oom_control"))
    return any(re.search(r"^oom_kill [1-9]", text, re.MULTILINE) for text in counts)


def remove(groups: Iterable[Cgroup]) -> None:
    for group in groups:
        with suppress(OSError):
            Path(group.path).rmdir()


def _enable(controller: str, parent: Path) -> bool:
    control = parent / "cgroup.subtree_control"
    if controller not in _read(control).split():
        with suppress(OSError), control.open("a") as file:
            file.write(f"+{controller}\n")
    return controller in _read(control).split() and os.access(parent / "cgroup.procs", os.W_OK)


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
