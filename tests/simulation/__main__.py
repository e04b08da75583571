"""`make simulate`: all five services in one process, on a network that misbehaves. A seed replays a run exactly."""

import argparse
import asyncio
import logging
import os
import random
import secrets
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from muster.client.background import in_background
from muster.errors import AlreadyExists
from muster.host.accounts import new_password
from muster.host.layout import SERVICES
from muster.kit.callers import ADMIN, NODE, SERVICE, Caller
from muster.kit.clock import now_ms
from muster.kit.retention import Retention
from muster.kit.runtime import Runtime
from muster.kit.server import answering
from muster_nodes.access import keep_accounts_current
from tests.chaos.checker import violations
from tests.chaos.history import WORKER
from tests.chaos.load import Load
from tests.simulation import invariants
from tests.simulation.actors import FLAKY_NODES, Machine, Member
from tests.simulation.world import Disk, Network, seeded

_ADMIN = Caller(ADMIN, "admin")
_, _PASSWORD_HASH = new_password()
_SETTLING_S = 30


class Simulation:
    def __init__(self, folder):
        self.network, self.counts = Network(), Counter()
        self._folder = folder
        self._runtimes, self._checked = {}, {}
        # Setting one crashes that service or machine.
        self._plugs = {name: asyncio.Event() for name in (*SERVICES, *FLAKY_NODES)}

    def check_step(self):
        for name, runtime in self._runtimes.items():
            if self._checked.get(name) != (position := (runtime, runtime.ledger.revision)):
                self._checked[name] = position
                self.counts["steps checked"] += 1
                invariants.AFTER_EACH_STEP[name](runtime.state, now_ms())

    async def run(self, seconds):
        load = Load(random.Random(random.random()), self._connect, [None], self._folder)
        starts = []
        machines = [Machine(id, await self.network.connect(Caller(NODE, id)), [], 3000) for id in FLAKY_NODES]
        worker = Machine(WORKER, await self.network.connect(Caller(NODE, WORKER)), starts, 15_000)
        services = (partial(self._restarting, name, partial(self._serve, name, Disk()), 3) for name in SERVICES)
        agents = (partial(self._restarting, machine.id, machine.run, 8) for machine in machines)
        async with in_background(*services, *agents, worker.run):
            admin = await self.network.connect(_ADMIN)
            for name in "admin", "ada":
                # A sabotaged service that starts meanwhile answers the repeat so, and must be caught by the checks.
                with suppress(AlreadyExists):
                    await admin.users.add(name=name, password_hash=_PASSWORD_HASH, unix_account=name)
            await asyncio.sleep(2)
            async with load.running():
                self.network.unreliability = random.choice([0.002, 0.01, 0.04])
                member = Member(await self.network.connect(Caller("member", "ada")), machines)
                async with member.at_work(), in_background(self._crash_things):
                    await asyncio.sleep(seconds)
                self.network.unreliability = 0
                await asyncio.sleep(_SETTLING_S)
            await self._until_settled()
        load.history.starts = starts
        assert not (found := violations(load.history)), "\n".join(found)
        self.counts["operations"] = len(load.history.operations)

    def _connect(self, _host, timeout_s):
        return self.network.connected(_ADMIN, timeout_s)

    async def _until_settled(self):
        def check():
            invariants.check_settled({name: runtime.state for name, runtime in self._runtimes.items()}, now_ms())

        # Waiting work goes on starting and ending, and the services hear of each other's changes a moment apart.
        for _ in range(_SETTLING_S):
            with suppress(AssertionError):
                return check()
            await asyncio.sleep(1)
        return check()

    async def _crash_things(self):
        while True:
            await asyncio.sleep(random.expovariate(1 / 3))
            random.choice(list(self._plugs.values())).set()

    async def _restarting(self, name, life, longest_down_s):
        while True:
            self._plugs[name].clear()
            async with in_background(life):
                await self._plugs[name].wait()
                if runtime := self._runtimes.pop(name, None):
                    runtime.bus.cut()
            self.counts["crashes"] += 1
            await asyncio.sleep(random.uniform(0, longest_down_s))

    async def _serve(self, name, disk):
        service = import_module(f"muster_{name}.service").build(Retention())
        # There is no NATS server to give accounts to.
        service = replace(service, tasks=[task for task in service.tasks if task is not keep_accounts_current])
        async with (
            self.network.connected(Caller(SERVICE, name)) as cluster,
            answering(service, disk.open(self._folder), None, cluster, Retention()) as self._runtimes[name],
        ):
            await asyncio.Future()


def simulate(seed, seconds):
    with seeded(seed) as loop, TemporaryDirectory() as folder, asyncio.Runner(loop_factory=lambda: loop) as runner:
        simulation = Simulation(Path(folder))
        loop.after_step = simulation.check_step
        try:
            runner.run(simulation.run(seconds))
        except BaseException as error:
            error.add_note(f"At {loop.now_s:.3f} s. Replay it: make simulate ARGS='--seed {seed} --seconds {seconds}'")
            raise
        finally:
            loop.after_step = lambda: None
    counts = ", ".join(f"{number:,} {what}" for what, number in sorted(simulation.counts.items()))
    print(
        f"seed {seed}: {simulation.network.messages:,} messages, {counts}; {simulation.network.trace.hexdigest()[:12]}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser("make simulate ARGS=...")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9))
    parser.add_argument("--runs", type=int, default=1, help="with this seed and those after it")
    parser.add_argument("--seconds", type=int, default=120, help="of faults in each run, on the simulated clock")
    parser.add_argument("--sabotage", action="store_true", help="have keys.put ignore request ids")
    options = parser.parse_args()
    if os.environ.get("PYTHONHASHSEED") != "0":
        # Sets of text must go in the same order each time.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONHASHSEED": "0"})
    if options.sabotage:
        is_repeat = Runtime.is_repeat
        Runtime.is_repeat = lambda runtime, call: call.endpoint.name != "keys.put" and is_repeat(runtime, call)
    logging.basicConfig(level=logging.ERROR)
    for seed in range(options.seed, options.seed + options.runs):
        simulate(seed, options.seconds)


main()
