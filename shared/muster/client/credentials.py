"""NATS takes a new account a moment after the registry has saved it."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from muster.client import connect
from muster.context import Context
from muster.errors import Forbidden, Invalid, Unavailable
from muster.kit.callers import INVITE

_TAKES_EFFECT_S = 30
_OTHER_HOSTS_S = 5
_POLL_S = 0.05


async def until_accepted(context: Context) -> None:
    """Return once a request made with a new context reaches a service."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_TAKES_EFFECT_S):
            while not await _is_accepted(context):
                pass
            # Each control host takes it in its own time, and one that is down or behind will when it has caught up.
            if len(context.servers) > 1:
                await asyncio.gather(*(_give_time(replace(context, url=url)) for url in context.servers))
            return
    raise Unavailable(
        f"{context.user} was added, but NATS still refuses them after {_TAKES_EFFECT_S} s",
        fix="Keep the context, and look for the cause in the log of the nodes service.",
    )


async def _give_time(context: Context) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_OTHER_HOSTS_S):
            while not await _is_accepted(context):
                pass


async def _is_accepted(context: Context) -> bool:
    # First, since an attempt that comes too early is an error in the log of NATS.
    await asyncio.sleep(_POLL_S)
    with suppress(Forbidden, Unavailable):
        async with connect(context, timeout_s=0) as cluster:
            # Each is a call that the account may make, and its refusal is the answer that we want.
            with suppress(Invalid):
                if context.user.startswith(f"{INVITE}:"):
                    await cluster.invites.redeem(node_id="", password_hash="")
                else:
                    await cluster.users.get(id="")
            return True
    return False
