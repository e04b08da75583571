"""Keeps NATS's accounts in step with the users."""

import asyncio
import logging
from functools import partial

import orjson

from muster.context import Context
from muster.errors import Unavailable
from muster.host import accounts
from muster.host.layout import Layout
from muster.kit.bus import Bus
from muster.kit.runtime import Runtime
from muster_nodes.decisions import users
from muster_nodes.decisions.state import Registry

log = logging.getLogger(__name__)

_RETRY_S = 0.5


async def keep_accounts_current(runtime: Runtime[Registry]) -> None:
    layout = Layout(runtime.folder.parent)
    builtins = accounts.read_logins(layout.builtin_logins)
    had_run = len(runtime.state.users) > 0
    runtime.propose(partial(users.record_builtins, builtins))
    changed = runtime.changes_to(runtime.state.logins)
    # An earlier run may have written the file, and died before NATS read it.
    must_reload = had_run
    while True:
        changed.clear()
        logins = [*runtime.state.logins.values(), *builtins]
        await runtime.saved()
        must_reload |= await asyncio.to_thread(accounts.write, layout.accounts, logins)
        try:
            if must_reload:
                await _reload(Context.read(layout.system_context))
        except Unavailable as error:
            log.warning("NATS has not taken the new accounts yet: %s", error.message)
            await asyncio.sleep(_RETRY_S)
        else:
            must_reload = False
            await changed.wait()


async def _reload(system: Context) -> None:
    async with Bus.open(system, "muster reload") as bus:
        # Twice, because a new account's imports find no responders after the first.
        for _ in range(2):
            _headers, answer = await bus.ask(f"$SYS.REQ.SERVER.{bus.server_id}.RELOAD".encode(), timeout_s=10)
            if error := orjson.loads(answer).get("error"):
                raise Unavailable(str(error.get("description")))
