"""Tells the job store who uses this machine, whether Muster started their processes or not."""

import asyncio
import pwd
import time
from collections import Counter
from contextlib import suppress

import psutil

from muster.errors import MusterError
from muster.proto.uses_pb2 import GpuUse, ReportNodeUseRequest
from muster_agent import accounts, nvml
from muster_agent.host import Host
from muster_agent.tree import TREE_VARIABLE, Tree

_LOOK_S = 2
# Reading all of /proc costs more than asking the driver.
_CPU_LOOK_S = 20
_BUSY_CPUS = 0.1
# A change of processes is reported at once, other changes after the first of these, and none after the second.
_CHANGED_S, _UNCHANGED_S = 15, 60


async def run(host: Host) -> None:
    cluster, me = await host.online()
    meter, cpus = nvml.Meter([device.id for device in me.node.devices]), CpuMeter()
    admin_account = _name_of(accounts.own_account().uid) if host.policy.local else ""
    told, told_s = ReportNodeUseRequest(), 0.0
    while True:
        gpus, busy = await asyncio.to_thread(_look, meter, cpus, [tree for tree in host.trees if tree.launch.id])
        _note_foreign(host, gpus)
        seen = ReportNodeUseRequest(
            id=me.id, incarnation=me.incarnation, gpus=gpus, busy_accounts=busy, admin_account=admin_account
        )
        if _essence(seen) != _essence(told) or time.monotonic() - told_s >= (_UNCHANGED_S, _CHANGED_S)[seen != told]:
            with suppress(MusterError):
                fields = {field.name: value for field, value in seen.ListFields()}
                await cluster.with_timeout(0).node_uses.report(**fields)
                told, told_s = seen, time.monotonic()
        await asyncio.sleep(_LOOK_S)


class Owners:
    """Tells which tree a process is part of."""

    def __init__(self, trees: list[Tree]) -> None:
        self._by_key = {tree.key: tree for tree in trees}
        self._by_keeper = {keeper: tree for tree in trees if (keeper := tree.keeper_pid())}

    def tree_of(self, process: psutil.Process) -> Tree | None:
        if tree := next((self._by_keeper[up.pid] for up in process.parents() if up.pid in self._by_keeper), None):
            return tree
        # Such as in a container that the tree has made. Anyone can set a variable, so its account must fit too.
        with suppress(psutil.AccessDenied):
            tree = self._by_key.get(process.environ().get(TREE_VARIABLE, ""))
        return tree if tree and process.uids().real in (0, tree.launch.account.uid) else None


class CpuMeter:
    def __init__(self) -> None:
        self.busy_accounts: list[str] = []
        self._spent_s: dict[psutil.Process, float] = {}
        self._read_s = time.monotonic()

    def is_due(self) -> bool:
        return not self._spent_s or time.monotonic() - self._read_s >= _CPU_LOOK_S

    def read(self, owners: Owners) -> None:
        """Find the accounts whose processes outside Muster have been busy since the last reading."""
        before, elapsed_s = self._spent_s, time.monotonic() - self._read_s
        self._spent_s, self._read_s, cpus = {}, time.monotonic(), Counter[int]()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                spent_s = self._spent_s[process] = sum(process.cpu_times()[:2])
                share = (spent_s - before.get(process, 0)) / elapsed_s if before else 0
                if share >= _BUSY_CPUS / 10 and not owners.tree_of(process):
                    cpus[process.uids().real] += round(share * 100)
        self.busy_accounts = sorted(_name_of(uid) for uid, used in cpus.most_common(256) if used >= _BUSY_CPUS * 100)


def _look(meter: nvml.Meter, cpus: CpuMeter, trees: list[Tree]) -> tuple[list[GpuUse], list[str]]:
    gpus = meter.read()
    if cpus.is_due() or any(gpu.processes for gpu in gpus):
        owners = Owners(trees)
        if cpus.is_due():
            cpus.read(owners)
        for gpu in gpus:
            _identify(gpu, owners)
    return gpus, cpus.busy_accounts


def _identify(gpu: GpuUse, owners: Owners) -> None:
    """A process that we cannot see, as from inside a container, keeps only its id."""
    for found in gpu.processes:
        with suppress(psutil.Error):
            process = psutil.Process(found.pid)
            tree = owners.tree_of(process)
            found.tree_id = tree.id if tree else ""
            found.account, found.started_ms = _name_of(process.uids().real), round(process.create_time() * 1000)


def _note_foreign(host: Host, gpus: list[GpuUse]) -> None:
    before = host.foreign
    host.foreign = {gpu.id: found for gpu in gpus if (found := [one for one in gpu.processes if not one.tree_id])}
    if before.keys() - host.foreign.keys():
        host.trees.wake_the_waiting()


def _essence(seen: ReportNodeUseRequest) -> object:
    gpus = [(gpu.fault, [(process.pid, process.tree_id) for process in gpu.processes]) for gpu in seen.gpus]
    return seen.incarnation, list(seen.busy_accounts), gpus


def _name_of(uid: int) -> str:
    with suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return str(uid)
