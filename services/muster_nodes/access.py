"""Keeps NATS's accounts in step with the users."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import orjson

from muster.context import Context
from muster.errors import Unavailable
from muster.host import accounts
from muster.host.layout import Layout
from muster.kit.bus import Bus
from muster.kit.runtime import Runtime
from muster.kit.state import Table
from muster.proto.users_pb2 import Login
from muster_nodes.decisions import users
from muster_nodes.decisions.state import Logins, Registry

log = logging.getLogger(__name__)

_RETRY_S = 0.5


async def keep_accounts_current(runtime: Runtime[Registry]) -> None:
    builtins = accounts.read_logins(Layout(runtime.folder.parent).builtin_logins)
    runtime.propose(partial(users.record_builtins, builtins))
    await _follow(runtime.folder, runtime.state.logins, runtime.saved)


async def keep_own_accounts_current(folder: Path, state: Logins) -> None:
    """A standby's duty, since each host's NATS reads a file of its own."""
    await _follow(folder, state.logins, partial(asyncio.sleep, 0))


async def _follow(folder: Path, table: Table[Login], saved: Callable[[], Awaitable[None]]) -> None:
    layout = Layout(folder.parent)
    builtins = accounts.read_logins(layout.builtin_logins)
    changed = asyncio.Event()
    table.observe(lambda _id, _old, _new: changed.set())
    # Requests can go astray during a reload, so a start makes one only if an earlier run died before its own.
    unfinished = folder / "reloading"
    must_reload = unfinished.exists()
    while True:
        changed.clear()
        logins = [*table.values(), *builtins]
        await saved()
        unfinished.touch(0o600)
        must_reload |= await asyncio.to_thread(accounts.write, layout.accounts, logins)
        try:
            if must_reload:
                await _reload(Context.read(layout.system_context))
        except Unavailable as error:
            log.warning("NATS has not taken the new accounts yet: %s", error.message)
            await asyncio.sleep(_RETRY_S)
        else:
            must_reload = False
            unfinished.unlink()
            await changed.wait()


async def _reload(system: Context) -> None:
    async with Bus.open(system, "muster reload") as bus:
        # Twice, because a new account's imports find no responders after the first.
        for _ in range(2):
            _headers, answer = await bus.ask(f"$SYS.REQ.SERVER.{bus.server_id}.RELOAD".encode(), timeout_s=10)
            if error := orjson.loads(answer).get("error"):
                raise Unavailable(str(error.get("description")))
