"""What each part of the agent is given. A part starts before the cluster is reached, so that it can work without."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from muster.client import Cluster
from muster.client.nodes import Membership
from muster.context import Context
from muster.errors import Internal, MusterError, Unavailable
from muster.kit import schema
from muster.kit.call import Call, encode_failure
from muster.kit.callers import SERVICE, Caller
from muster.proto.keeping_pb2 import Account
from muster.proto.uses_pb2 import GpuProcess
from muster_agent import accounts
from muster_agent.decisions import Policy
from muster_agent.trees import Trees

Handler = Callable[[Any], Awaitable[Any]]

# NATS lets nobody but the services reach an agent.
_CALLER = Caller(SERVICE, "jobs")


@dataclass(frozen=True)
class Settings:
    # Private to the agent.
    folder: Path
    work_folder: Path
    context: Context
    policy: Policy
    output_bytes: int | None = None
    result_bytes: int | None = None
    ttl_ms: int = 15_000
    address: str = ""
    labels: dict[str, str] = field(default_factory=dict)
    # `docker`, `podman` or a path. By default the first of them that is installed.
    engine: str = ""


class Host:
    def __init__(self, settings: Settings, node_id: str, trees: Trees) -> None:
        self.settings = settings
        self.folder = settings.folder
        self.policy = settings.policy
        self.node_id = node_id
        self.trees = trees
        # Called when the registry had given us up for dead, and we are a new incarnation.
        self.on_rejoin: list[Callable[[], None]] = []
        # By device: the processes on it that Muster did not start.
        self.foreign: dict[str, list[GpuProcess]] = {}
        self._online: asyncio.Future[tuple[Cluster, Membership]] = asyncio.get_running_loop().create_future()
        self._answering: set[asyncio.Task[None]] = set()

    async def online(self) -> tuple[Cluster, Membership]:
        """Wait until we have joined the cluster. From then on, the connection mends itself."""
        return await asyncio.shield(self._online)

    async def account(self, user: str, unix_account: str) -> Account:
        """Return the account that runs a user's work here, or refuse."""
        if self.policy.runs_as_agent(user):
            return accounts.own_account()
        return await asyncio.to_thread(accounts.account_for, user, unix_account, self.policy, self.node_id)

    def work_folder(self, account: Account) -> Path:
        """Return a folder of ours in which the account can reach what we make for it."""
        return accounts.work_folder(self.settings.work_folder, account)

    async def answer(self, endpoint: schema.Endpoint, handler: Handler) -> None:
        """From now on, answer a call that is `served_by` the agent with `await handler(request)`."""
        cluster, _me = await self.online()
        await cluster.bus.listen({f"agent.{endpoint.name}": partial(self._receive, cluster, endpoint, handler)})

    def go_online(self, cluster: Cluster, me: Membership) -> None:
        self._online.set_result((cluster, me))

    async def stop_answering(self) -> None:
        """Tell those who wait to ask again."""
        for task in self._answering:
            task.cancel()
        await asyncio.gather(*self._answering, return_exceptions=True)

    def _receive(self, cluster: Cluster, endpoint: schema.Endpoint, handler: Handler, *message: Any) -> None:
        subject, reply_to, headers, body = message
        call = Call(endpoint, _CALLER, reply_to, len(body))
        call.read(subject, headers, body)
        task = asyncio.create_task(_reply(cluster, call, handler))
        self._answering.add(task)
        task.add_done_callback(self._answering.discard)


async def _reply(cluster: Cluster, call: Call, handler: Handler) -> None:
    try:
        answer = call.encode(await handler(call.request)), b""
    except MusterError as error:
        answer = encode_failure(error)
    except OSError as error:
        answer = encode_failure(Internal(f"the agent failed: {error.strerror}", fix="Tell an admin."))
    except asyncio.CancelledError:
        answer = encode_failure(Unavailable("the agent is stopping", fix="Try again."))
    cluster.bus.send(call.reply_to, *answer)
