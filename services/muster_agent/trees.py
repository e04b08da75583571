"""Every process tree on this machine, whichever part of the agent it is for.

tree = trees.get("instances", id)            # new, or as an earlier agent left it
while not trees.may_start(launch):           # its devices are held, or it must not run while we are cut off
    await tree.news.wait()
trees.start(tree, launch, Deadline())        # again after an outcome, to restart it; its output goes on
outcome = await tree.ended()
trees.forget(tree)                           # once nobody could start it a second time by mistake
"""

import asyncio
import hashlib
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from google.protobuf.message import DecodeError

from muster.errors import NotFound
from muster.kit.clock import now_ms
from muster.proto.keeping_pb2 import Deadline, Launch, Order
from muster.runs import NODE_LOST
from muster_agent import decisions
from muster_agent.budget import Budget
from muster_agent.keeping import containers
from muster_agent.keeping.cgroups import Hierarchy
from muster_agent.keeping.folders import TreeFolder
from muster_agent.keeping.tasks import TASK_VARIABLE
from muster_agent.keeping.traces import STOP_VARIABLE
from muster_agent.nursery import Nursery
from muster_agent.tree import TREE_VARIABLE, Tree

_LAST_GRACE_MS = 2000


def key_of(id: str) -> str:
    """Return the name of a tree's folders. An id must be unique across kinds."""
    return hashlib.sha256(id.encode()).hexdigest()[:32]


class Trees:
    def __init__(self, folder: Path, node_id: str, budget: Budget, hierarchy: Hierarchy, engine: str) -> None:
        self.hierarchy = hierarchy
        # The path of `docker` or `podman`, if there is one.
        self.engine = engine
        self.is_closing = False
        self._folder = folder
        self._node_id = node_id
        self._budget = budget
        self._nursery = Nursery()
        self._lease = Deadline()
        self._by_key: dict[str, Tree] = {}
        self._kinds: dict[str, str] = {}
        folder.mkdir(mode=0o700, exist_ok=True)
        for path in folder.glob("*/*"):
            self._adopt(path)

    def __iter__(self) -> Iterator[Tree]:
        return iter([*self._by_key.values()])

    def __contains__(self, key: object) -> bool:
        return key in self._by_key

    def of_kind(self, kind: str) -> list[Tree]:
        return [tree for tree in self if self._kinds[tree.key] == kind]

    def find(self, id: str) -> Tree | None:
        return self._by_key.get(key_of(id))

    def get(self, kind: str, id: str) -> Tree:
        key = key_of(id)
        if key not in self._by_key:
            (self._folder / kind).mkdir(mode=0o700, exist_ok=True)
            self._by_key[key], self._kinds[key] = Tree(id, self._folder / kind / key, self.wake_the_waiting), kind
        return self._by_key[key]

    def output_folder(self, id: str) -> Path:
        """Return where a tree's output is, for as long as the budget lets it stay."""
        return self._budget.folder / key_of(id)

    def may_start(self, launch: Launch) -> bool:
        """When this may have changed, each tree that is not alive gets news."""
        if self.is_closing or (launch.at_most_one and self._lease.term_ms <= _boot_ms()):
            return False
        wanted = set() if launch.shares_devices else set(launch.devices)
        return not (wanted and any(tree.is_alive and wanted.intersection(tree.launch.devices) for tree in self))

    def start(self, tree: Tree, launch: Launch, deadline: Deadline) -> None:
        """Raises `MusterError` or `OSError` if no keeper can be started. Any later failure is the tree's outcome."""
        assert not tree.is_alive
        whole = Launch()
        whole.CopyFrom(launch)
        whole.id, whole.node_id = tree.id, self._node_id
        whole.output_folder, whole.output_allowance = str(self._budget.open(tree.key)), self._budget.allowance
        self._add_variables(whole, tree.key)
        if whole.HasField("container"):
            self._contain(whole, tree.key)
        else:
            whole.cgroups.extend(self.hierarchy.groups(f"muster-{tree.key}", whole.limits))
        tree.begin(whole, Order(deadline=deadline, lease=self._lease if whole.at_most_one else None), self._nursery)

    def forget(self, tree: Tree) -> None:
        """Its output stays, within the budget."""
        assert not tree.is_alive
        tree.erase()
        del self._by_key[tree.key], self._kinds[tree.key]

    def renew(self, confirmed_ago_s: float, ttl_ms: int) -> None:
        """Let at-most-one work go on, since a heartbeat that was sent this long ago has been acknowledged."""
        had_lapsed = self._lease.term_ms <= _boot_ms()
        self._lease = decisions.lease(_boot_ms() - round(confirmed_ago_s * 1000), ttl_ms)
        for tree in self:
            if tree.is_alive and tree.launch.at_most_one:
                tree.order(Order(lease=self._lease))
        if had_lapsed:
            self.wake_the_waiting()

    def wake_the_waiting(self) -> None:
        for tree in self:
            if not tree.is_alive:
                tree.announce()

    async def end_all(self) -> None:
        """End every tree, and start no more."""
        self.is_closing = True
        for tree in self:
            tree.end_by(Deadline(term_ms=now_ms(), kill_ms=now_ms() + _LAST_GRACE_MS, cause=NODE_LOST))
        self.wake_the_waiting()
        for tree in self:
            while tree.is_alive:
                await tree.news.wait()

    async def all_forgotten(self) -> None:
        while self._by_key:
            await asyncio.sleep(0.01)

    def close(self) -> None:
        self._nursery.close()

    def _adopt(self, path: Path) -> None:
        launch = Launch()
        with suppress(FileNotFoundError, DecodeError):
            launch.ParseFromString(TreeFolder(path).launch.read_bytes())
        if key_of(launch.id) == path.name:
            self.get(path.parent.name, launch.id).adopt(launch)
        else:
            # The last agent died before it asked for a keeper.
            shutil.rmtree(path)

    def _add_variables(self, launch: Launch, key: str) -> None:
        # Nothing of the agent's own environment is passed on, since it may hold credentials.
        account, variables = launch.account, launch.environment
        for name in "USER", "LOGNAME":
            variables.setdefault(name, account.name)
        devices = list(launch.devices)
        if launch.HasField("container"):
            # It has no others, so its own count from 0.
            devices = [str(index) for index in range(len(devices))]
        else:
            launch.directory = variables["PWD"] = launch.directory or account.home
            variables.setdefault("HOME", account.home)
            variables.setdefault("PATH", account.path)
        variables["CUDA_DEVICE_ORDER"], variables["CUDA_VISIBLE_DEVICES"] = "PCI_BUS_ID", ",".join(devices)
        variables["MUSTER_NODE_ID"], variables[TREE_VARIABLE] = self._node_id.replace("\0", ""), key
        if launch.tasks:
            variables[TASK_VARIABLE] = str(launch.tasks[0])
        if launch.work_folder:
            variables[STOP_VARIABLE] = f"{launch.work_folder}/{key}/stop"

    def _contain(self, launch: Launch, key: str) -> None:
        if not self.engine:
            raise NotFound(f"node {self._node_id!r} has neither Docker nor Podman", fix="An admin installs one.")
        container = launch.container
        container.engine, container.name = self.engine, f"muster-{key}"
        if launch.work_folder:
            folder = f"{launch.work_folder}/{key}"
            container.mounts.add(source=folder, target=folder, read_only=True)
        if unfit := containers.unfit_variables(launch):
            launch.notes.append(
                f"a container cannot be given such variables, so it lacks {', '.join(map(repr, unfit))}"
            )
        for name in unfit:
            del launch.environment[name]


def _boot_ms() -> int:
    return round(time.clock_gettime(time.CLOCK_BOOTTIME) * 1000)
