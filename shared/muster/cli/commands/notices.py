import asyncio
import os
from contextlib import suppress
from typing import Annotated, Literal

from cyclopts import App, Parameter

from muster.cli.output import Json, cluster_session, print_json, print_table, printable
from muster.client import Cluster
from muster.errors import Invalid, NotFound, Unavailable
from muster.proto.notices_pb2 import MailServer, Subscription

command = App(help="Have notices sent by mail or to a webhook. `muster inbox` shows them here.")

Kind = Literal["started", "failed", "ending", "moved", "evicted", "idle", "intruded"]

_FIRST_ATTEMPT_S = 30


@command.command
async def subscribe(address: str, /, *, kind: Annotated[list[Kind] | None, Parameter(negative="")] = None) -> None:
    """Have your notices sent to a mail address or a webhook, and send a first one now.

    ```
    muster notices subscribe ada@example.org --kind failed --kind moved
    ```

    Args:
        address: It must be within a destination that an admin has allowed.
        kind: Only notices of this kind. Repeat it for more.
    """
    async with cluster_session() as cluster:
        added = await cluster.subscriptions.add(address=address, kinds=kind)
        with suppress(TimeoutError):
            async with asyncio.timeout(_FIRST_ATTEMPT_S):
                event = await anext(cluster.subscriptions.events(added.revision, ids=[added.subscription.id]))
            if error := event.subscription.last_error:
                fix = "Muster keeps trying. `muster notices unsubscribe` ends that."
                raise Unavailable(f"you are subscribed, but sending failed: {error}", fix=fix)
    print(f"Your notices go to {address}.")


@command.command
async def unsubscribe(address: str, /) -> None:
    """Stop sending your notices to an address.

    ```
    muster notices unsubscribe ada@example.org
    ```
    """
    async with cluster_session() as cluster:
        found = [subscription for subscription in await _own(cluster) if subscription.address == address]
        if not found:
            raise NotFound(f"your notices do not go to {address!r}", fix="`muster notices list` shows where they go.")
        await cluster.subscriptions.remove(id=found[0].id)
    print(f"Your notices no longer go to {address}.")


@command.command(name="list")
async def list_subscriptions(*, json: Json = False) -> None:
    """List where your notices go, and whether they arrive.

    ```
    muster notices list --json
    ```
    """
    async with cluster_session() as cluster:
        found = await _own(cluster)
    if json:
        print_json(found)
    else:
        rows = ([it.address, ",".join(it.kinds) or "all", it.last_error or "working"] for it in found)
        print_table(["address", "kinds", "state"], rows)


@command.command
async def allow(destination: str, /, *, server: str = "", sender: str = "", login: str = "") -> None:
    """For admins: let users have notices sent to a destination.

    ```
    muster notices allow https://hooks.example.org/services
    muster notices allow @example.org --server starttls://mail.example.org --sender muster@example.org
    ```

    Args:
        destination: A URL, which covers those below it; a mail address; or @ and a domain. Every user can read it.
        server: For mail: smtps://HOST, starttls://HOST or smtp://HOST, with a port if need be.
        sender: The address that mail comes from.
        login: The name at the mail server. Its password is read from MUSTER_MAIL_PASSWORD.
    """
    password = os.environ.get("MUSTER_MAIL_PASSWORD", "") if login else ""
    if login and not password:
        raise Invalid("--login needs a password", fix="Put it in the variable MUSTER_MAIL_PASSWORD.")
    mail = MailServer(url=server, sender=sender, login=login, password=password)
    async with cluster_session() as cluster:
        await cluster.destinations.allow(id=destination, mail_server=mail if mail.ByteSize() else None)
    print(f"Notices may go to {destination}. Each user chooses with `muster notices subscribe`.")


@command.command
async def disallow(destination: str, /) -> None:
    """For admins: stop allowing a destination, and end the subscriptions that needed it.

    ```
    muster notices disallow @example.org
    ```
    """
    async with cluster_session() as cluster:
        await cluster.destinations.remove(id=destination)
    print(f"Notices no longer go to {printable(destination)}.")


@command.command
async def destinations(*, json: Json = False) -> None:
    """List where notices may go.

    ```
    muster notices destinations
    ```
    """
    async with cluster_session() as cluster:
        found = [destination async for destination in cluster.destinations.all()]
    if json:
        print_json(found)
    else:
        print_table(["destination", "mail server"], ([it.id, it.mail_server.url] for it in found))


async def _own(cluster: Cluster) -> list[Subscription]:
    return [subscription async for subscription in cluster.subscriptions.all(prefix=f"{cluster.bus.context.user}/")]
