import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from muster.cli.durations import parse_duration_ms
from muster.cli.output import cluster_session, printable
from muster.client import connect
from muster.client.credentials import until_accepted
from muster.context import Context, default_data_dir
from muster.errors import AlreadyExists
from muster.host import accounts
from muster.host.context_files import issuing
from muster.host.invites import InviteCode
from muster.host.layout import Layout
from muster.kit.callers import INVITE, NODE, Caller

command = App(help="Invite, join and drain machines.")


@command.command
async def invite(
    *, uses: int = 1, prefix: str = "", lasts: Annotated[str, Parameter(name="--for")] = "1d", url: str | None = None
) -> None:
    """Print the line that joins a machine to this cluster. Treat it as a password.

    ```
    muster node invite --uses 3 --prefix gpu- --for 2h
    ```

    Args:
        uses: How many machines may join with it.
        prefix: What their ids must start with.
        lasts: How long it is good for.
        url: Where they reach the cluster, if not where you do.
    """
    password, password_hash = accounts.new_password()
    async with cluster_session() as cluster:
        made = await cluster.invites.create(
            name_prefix=prefix, uses=uses, ttl_ms=parse_duration_ms(lasts), password_hash=password_hash
        )
        context = replace(cluster.bus.context, user=Caller(INVITE, made.invite.id).login, password=password)
    await until_accepted(context)
    code = InviteCode(url or context.url, context.user, password, Path(context.ca).read_text() if context.ca else "")
    print(f"Run this on each machine. To end it early: muster node uninvite {made.invite.id}", file=sys.stderr)
    print(f"muster node join {code.encode()} && muster agent")


@command.command
async def uninvite(id: str) -> None:
    """End an invite. Machines that have joined stay; `muster user revoke node:ID` removes one.

    ```
    muster node uninvite wh5zmvabe189
    ```
    """
    async with cluster_session() as cluster:
        await cluster.invites.revoke(id=id)
    print(f"Revoked invite {printable(id)}.")


@command.command
async def join(code: str, *, id: str | None = None, data: Path | None = None) -> None:
    """Trade an invite for this machine's own credentials, which `muster agent` then uses.

    ```
    muster node join CODE --id gpu-1
    ```

    Args:
        code: From `muster node invite`.
        id: The node's id. By default, the host name.
        data: The folder that `muster agent --data` will be given.
    """
    invited, node_id = InviteCode.decode(code), id or socket.gethostname()
    path = Layout(data or default_data_dir()).context("agent")
    if path.exists():
        raise AlreadyExists(f"this machine has joined already, as {path} shows", fix="Run `muster agent`.")
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    password, password_hash = accounts.new_password()
    own = Context(invited.url, Caller(NODE, node_id).login, password)
    with tempfile.NamedTemporaryFile("w") as authority:
        print(invited.authority, file=authority, flush=True)
        context = Context(invited.url, invited.user, invited.password, authority.name if invited.authority else "")
        async with connect(context) as cluster:
            with issuing(path, own, invited.authority.encode(), force=False):
                await cluster.invites.redeem(node_id=node_id, password_hash=password_hash)
    await until_accepted(Context.read(path))
    print(f"Joined as {printable(node_id)}.")


@command.command
async def drain(id: str, *, device: str = "", undo: Annotated[bool, Parameter(negative="")] = False) -> None:
    """Keep new bookings and work off a node.

    ```
    muster node drain gpu-1
    muster node drain gpu-1 --device 2
    muster node drain gpu-1 --undo
    ```

    Args:
        id: The node.
        device: Only this device of it.
        undo: Let them back.
    """
    async with cluster_session() as cluster:
        await cluster.nodes.drain(id=id, device_id=device, undo=undo)
    what = f"Device {device} of {id}" if device else f"Node {id}"
    print(printable(f"{what} takes work again." if undo else f"{what} is draining."))
