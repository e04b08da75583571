"""Puts the agent together, and runs it until it is told to stop."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path

from google.protobuf.message import DecodeError

from muster.client import Cluster, connect_when_up
from muster.client.background import in_background
from muster.client.nodes import Membership
from muster.errors import Busy, Invalid, Unavailable
from muster.files import exclusive, write_private
from muster.kit.callers import NODE, Caller
from muster.proto.nodes_pb2 import Node, RegisterNodeRequest
from muster_agent import foreign, machine, output, watching
from muster_agent.budget import Budget
from muster_agent.commands import copies, runner, ways
from muster_agent.host import Host, Settings
from muster_agent.instances import part as instances
from muster_agent.keeping.cgroups import Hierarchy
from muster_agent.trees import Trees
from muster_agent.workers import foreman

log = logging.getLogger(__name__)

# Each runs beside the others. If one fails the agent exits, and its successor adopts the work.
PARTS: list[Callable[[Host], Awaitable[None]]] = [
    output.run,
    runner.run,
    instances.run,
    ways.run,
    copies.sweep,
    watching.run,
    foreign.stop_those_in_the_way,
    foreman.run,
]

# When all work is ended: how long the services get to hear of it. Otherwise they hear at the next start.
_LAST_REPORT_S = 1.5
_LOOKS_PER_TTL = 24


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
    folder, engine = settings.folder, machine.find_engine(settings.engine)
    with exclusive(folder / "agent.lock", f"the agent's folder {folder}"):
        budget = Budget(folder / "output", settings.output_bytes)
        with closing(Trees(folder / "trees", caller.name, budget, Hierarchy.find(), engine)) as trees:
            host = Host(settings, caller.name, trees)
            duties = partial(budget.keep, trees), partial(_take_part, host, caller)
            async with in_background(*duties, *(partial(part, host) for part in PARTS)):
                await stop.wait()
                if ending.is_set():
                    await trees.end_all()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(trees.all_forgotten(), _LAST_REPORT_S)


async def _take_part(host: Host, caller: Caller) -> None:
    async with connect_when_up(host.settings.context, caller) as cluster:
        description = await asyncio.to_thread(machine.describe, host)
        async with _as_node(cluster, description, host) as me:
            host.go_online(cluster, me)
            log.info("serving as node %r, in incarnation %d", me.id, me.incarnation)
            try:
                await _follow_heartbeats(me, host.trees)
            finally:
                await host.stop_answering()


@asynccontextmanager
async def _as_node(cluster: Cluster, description: RegisterNodeRequest, host: Host) -> AsyncIterator[Membership]:
    """Resume the saved incarnation, or register. We never unregister, since the node's bookings would go."""
    saved = host.folder / "node.pb"

    def save(node: Node) -> None:
        # Without the file, the next start only registers anew.
        with suppress(OSError):
            write_private(saved, node.SerializeToString())

    def on_rejoin(node: Node) -> None:
        log.warning("the registry gave us up for dead, so we are now incarnation %d", node.incarnation)
        save(node)
        for listener in host.on_rejoin:
            listener()

    fields = {field.name: value for field, value in description.ListFields()}
    resume = _saved_incarnation(saved, description)
    async with AsyncExitStack() as stack:
        while True:
            try:
                asked_at = asyncio.get_running_loop().time()
                joining = cluster.nodes.register_self(resume=resume, leave=False, on_rejoin=on_rejoin, **fields)
                me = await stack.enter_async_context(joining)
                break
            except (Busy, Unavailable) as error:
                if cluster.bus.is_closed:
                    raise
                log.warning("%s; still trying", error.message)
        # The registry may have heard us as early as that.
        me.confirmed_at = asked_at
        save(me.node)
        yield me


def _saved_incarnation(saved: Path, description: RegisterNodeRequest) -> int:
    """Return 0 if there is none, or if the machine has changed since, which only a registration can tell."""
    try:
        node = Node.FromString(saved.read_bytes())
    except (FileNotFoundError, DecodeError):
        return 0

    def essence(it: Node | RegisterNodeRequest) -> object:
        devices = [(device.id, device.model) for device in it.devices]
        return it.id, it.ttl_ms, it.address, dict(it.labels), dict(it.resources), devices

    return node.incarnation if essence(node) == essence(description) else 0


async def _follow_heartbeats(me: Membership, trees: Trees) -> None:
    """Give each heartbeat the load, and pass each acknowledgement on to the work that must not run without."""
    passed_on = None
    while True:
        me.load = os.getloadavg()[0]
        if me.confirmed_at != passed_on:
            passed_on = me.confirmed_at
            trees.renew(asyncio.get_running_loop().time() - passed_on, me.node.ttl_ms)
        await asyncio.sleep(min(1, me.node.ttl_ms / 1000 / _LOOKS_PER_TTL))
