from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote

from cyclopts import App, Parameter

from muster.cli.leaving import steps_for
from muster.cli.output import Json, cluster_session, print_json, print_table, printable
from muster.client import Cluster
from muster.client.credentials import until_accepted
from muster.context import Context
from muster.errors import Conflict, Invalid, NotFound
from muster.host import accounts
from muster.host.context_files import authority_beside, issuing
from muster.kit.callers import Caller

command = App(help="Add, list, change and revoke the people and nodes that may connect.")


@command.command
async def add(
    name: str,
    *,
    output: Path,
    role: Literal["admin", "member", "viewer", "node"] = "member",
    unix_account: str | None = None,
    team: str | None = None,
    url: str | None = None,
    force: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Add a user, and write the context with which they connect.

    ```
    muster user add ada --unix-account ada --team vision --output ada.json
    ```

    Args:
        name: A person's name; for the role `node`, the node's id.
        output: The file for their context. With TLS, the authority is written beside it.
        role: What they may do.
        unix_account: The account that runs their work. Without one, nothing of theirs is placed.
        team: The team whose quota they share.
        url: Where they reach the cluster, if not where you do.
        force: Replace the file if it exists.
    """
    password, password_hash = accounts.new_password()
    async with cluster_session() as cluster:
        ours = cluster.bus.context
        theirs = replace(ours, user=Caller(role, name).login, password=password)
        authority = Path(ours.ca).read_bytes() if ours.ca else b""
        with issuing(output.expanduser(), replace(theirs, url=url or ours.url), authority, force=force):
            await cluster.users.add(
                name=name, role=role, password_hash=password_hash, unix_account=unix_account, team=team
            )
    await until_accepted(theirs)
    files = f"{output} and {authority_beside(output).name}" if authority else output
    print(f"Added {printable(name)} as {role}. Give them {files}, for MUSTER_CONTEXT to name.")
    if role in ("admin", "member") and not unix_account:
        print(f"Their work runs once they have a Unix account: muster user map {name} ACCOUNT")


@command.command(name="list")
async def list_users(*, json: Json = False) -> None:
    """List the users by id.

    ```
    muster user list
    ```
    """
    async with cluster_session() as cluster:
        found = [user async for user in cluster.users.all()]
    if json:
        print_json(found)
    else:
        rows = (
            [user.id, user.role, user.team, user.unix_account, "revoked" if user.revoked else "active"]
            for user in found
        )
        print_table(["id", "role", "team", "unix account", "state"], rows)


@command.command(name="map")
async def map_user(name: str, unix_account: str) -> None:
    """Choose the Unix account that runs a user's work.

    ```
    muster user map ada alovelace
    ```

    Args:
        name: The user.
        unix_account: The account, which must exist on the nodes. "" removes the mapping.
    """
    async with cluster_session() as cluster:
        await cluster.users.update(id=name, unix_account=unix_account)
    print(f"The work of {printable(name)} runs as {unix_account}." if unix_account else f"Unmapped {printable(name)}.")


@command.command(name="team")
async def set_team(name: str, team: str) -> None:
    """Move a user to another team.

    ```
    muster user team ada speech
    ```

    Args:
        name: The user.
        team: The team whose quota they share. "" takes them out of theirs.
    """
    async with cluster_session() as cluster:
        await cluster.users.update(id=name, team=team)
    print(f"{printable(name)} is in {f'team {team}' if team else 'no team'}.")


@command.command
async def revoke(name: str) -> None:
    """Disconnect a user, and refuse their password from now on. Their records stay.

    ```
    muster user revoke ada
    muster user revoke node:gpu-1
    ```

    Args:
        name: The user, or `node:` and a node's id.
    """
    async with cluster_session() as cluster:
        await cluster.users.revoke(id=name)
    print(f"Revoked {printable(name)}.")


@command.command
async def rotate(
    name: str = "",
    /,
    *,
    output: Path | None = None,
    url: str = "",
    force: Annotated[bool, Parameter(negative="")] = False,
) -> None:
    """Replace a password. The old one stops working, and its connections are closed.

    ```
    muster user rotate
    muster user rotate ada --output ada.json
    ```

    Args:
        name: For admins: another user, or `node:` and a node's id. By default yourself.
        output: The file for the new context. For yourself, by default the one in use.
        url: Where they reach the cluster, if not where you do.
        force: Replace the file if it exists.
    """
    password, password_hash = accounts.new_password()
    async with cluster_session() as cluster:
        ours = cluster.bus.context
        user = (await cluster.users.get(id=name or unquote(ours.user))).user
        theirs = replace(ours, user=Caller.of_user(user.id, user.role).login, password=password)
        if not output and theirs.user != ours.user:
            raise Invalid(f"the new context of {user.id} needs a file", fix="Name one with --output.")
        path = output.expanduser() if output else Context.path().expanduser().resolve()
        authority = Path(ours.ca).read_bytes() if ours.ca else b""
        with issuing(path, replace(theirs, url=url or ours.url), authority, force=force or not output):
            await cluster.users.rotate(id=user.id, password_hash=password_hash)
    await until_accepted(theirs)
    print(f"The new context of {printable(user.id)} is {path}. The old password no longer works.")


@command.command
async def remove(
    name: str, /, *, to: str = "", dry_run: Annotated[bool, Parameter(negative="")] = False, json: Json = False
) -> None:
    """See a member off: disconnect them, end their work, and cancel or hand over their bookings.

    Their history stays. If it is interrupted, run it again.

    ```
    muster user remove ada --to bo --dry-run
    ```

    Args:
        name: Who is leaving.
        to: Give their bookings to this user, instead of cancelling them.
        dry_run: Say what would be done, and change nothing.
    """
    async with cluster_session() as cluster:
        await _check_leaving(cluster, name, to)
        if not dry_run:
            # First, so that they add nothing meanwhile.
            await cluster.users.revoke(id=name)
        steps = [step async for step in steps_for(cluster, name, to)]
        for step in () if dry_run else steps:
            with suppress(NotFound):
                await step.take()
    rows = [("revoke", "user", name), *(step[:3] for step in steps)]
    if json:
        print_json([{"action": action, "kind": kind, "id": id} for action, kind, id in rows])
    else:
        print_table(["action", "kind", "id"], rows)
        print("This was a dry run: nothing has changed." if dry_run else f"{name} has left. Their history stays.")


async def _check_leaving(cluster: Cluster, name: str, heir: str) -> None:
    user = (await cluster.users.get(id=name)).user
    if user.builtin or user.role == "node" or user.id == cluster.bus.context.user:
        fix = "Another admin can remove you, and `muster user revoke node:ID` shuts a node out."
        raise Conflict(f"{name!r} is built in, a node or yourself, and cannot be removed", fix=fix)
    if heir:
        other = (await cluster.users.get(id=heir)).user
        if other.revoked or heir == name or other.role not in ("admin", "member"):
            raise Invalid(f"{heir!r} cannot take the bookings over", fix="Name a member or an admin who stays.")
