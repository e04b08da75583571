"""Puts the agent together, and runs it until it is told to stop."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from google.protobuf.message import DecodeError

from muster.client import Cluster, connect_when_up
from muster.client.background import in_background
from muster.client.nodes import Membership
from muster.context import Context
from muster.errors import Busy, Invalid, Unavailable
from muster.files import exclusive, write_private
from muster.kit.callers import NODE, Caller
from muster.proto.nodes_pb2 import Node, RegisterNodeRequest
from muster_agent import machine
from muster_agent.budget import Budget
from muster_agent.decisions import Policy
from muster_agent.output import OutputServer
from muster_agent.runner import Runner

log = logging.getLogger(__name__)

# When all work is ended: how long the job store gets to hear of it. Otherwise it hears at the next start.
_LAST_REPORT_S = 1.5


@dataclass(frozen=True)
class Settings:
    folder: Path
    context: Context
    local: bool = False
    allow_root: bool = False
    output_bytes: int | None = None
    ttl_ms: int = 15_000


async def serve(settings: Settings, stop: asyncio.Event) -> None:
    """Run until `stop`, which leaves the work running, or SIGUSR1, which ends it."""
    caller = Caller.of_account(settings.context.user)
    if caller.role != NODE:
        raise Invalid(
            f"the context is {settings.context.user}'s, and an agent needs a node's",
            fix="Make one with `muster user add NODE_ID --role node --output FILE`.",
        )
    ending = asyncio.Event()

    def end_everything() -> None:
        ending.set()
        stop.set()

    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, end_everything)
    folder = settings.folder
    with exclusive(folder / "agent.lock", f"the agent's folder {folder}"):
        budget = Budget(folder / "output", settings.output_bytes)
        runner = Runner(folder / "runs", Policy(os.geteuid(), settings.local, settings.allow_root), budget)
        async with in_background(partial(budget.keep, runner.kept), partial(_take_part, settings, caller, runner)):
            await stop.wait()
            if ending.is_set():
                await runner.end_all()
                with suppress(TimeoutError):
                    await asyncio.wait_for(runner.reported(), _LAST_REPORT_S)


async def _take_part(settings: Settings, caller: Caller, runner: Runner) -> None:
    description = machine.describe(caller.name)
    description.ttl_ms = settings.ttl_ms
    async with connect_when_up(settings.context, caller) as cluster:
        output = OutputServer(cluster.bus, settings.folder / "output", runner.kept)
        await output.start()
        try:
            async with _as_node(cluster, description, settings.folder / "node.pb", runner) as me:
                log.info("serving as node %r, in incarnation %d", me.id, me.incarnation)
                async with in_background(partial(_measure_load, me)):
                    await runner.follow(cluster, me)
        finally:
            await output.stop()


@asynccontextmanager
async def _as_node(
    cluster: Cluster, description: RegisterNodeRequest, saved: Path, runner: Runner
) -> AsyncIterator[Membership]:
    """Resume the saved incarnation, or register. We never unregister, since the node's bookings would go."""

    def save(node: Node) -> None:
        # Without the file, the next start only registers anew.
        with suppress(OSError):
            write_private(saved, node.SerializeToString())

    def on_rejoin(node: Node) -> None:
        log.warning("the registry gave us up for dead, so we are now incarnation %d", node.incarnation)
        save(node)
        runner.look_again()

    fields = {field.name: value for field, value in description.ListFields()}
    resume = _saved_incarnation(saved, description)
    async with AsyncExitStack() as stack:
        while True:
            try:
                joining = cluster.nodes.register_self(resume=resume, leave=False, on_rejoin=on_rejoin, **fields)
                me = await stack.enter_async_context(joining)
                break
            except (Busy, Unavailable) as error:
                if cluster.bus.is_closed:
                    raise
                log.warning("%s; still trying", error.message)
        save(me.node)
        yield me


def _saved_incarnation(saved: Path, description: RegisterNodeRequest) -> int:
    """Return 0 if there is none, or if the machine has changed since, which only a registration can tell."""
    try:
        node = Node.FromString(saved.read_bytes())
    except (FileNotFoundError, DecodeError):
        return 0

    def essence(described: Node | RegisterNodeRequest) -> object:
        devices = [(device.id, device.model) for device in described.devices]
        return described.id, described.ttl_ms, dict(described.resources), devices

    return node.incarnation if essence(node) == essence(description) else 0


async def _measure_load(me: Membership) -> None:
    while True:
        me.load = os.getloadavg()[0]
        await asyncio.sleep(5)
