from typing import Annotated

from cyclopts import Parameter

from muster.cli.clock import Clock
from muster.cli.output import Json, cluster_session, print_json, print_table, printable
from muster.proto.notices_pb2 import Notice


async def command(
    *,
    all: Annotated[bool, Parameter(negative="")] = False,
    follow: Annotated[bool, Parameter(name=["--follow", "-f"], negative="")] = False,
    user: str | None = None,
    json: Json = False,
) -> None:
    """Show your new notices, and mark them as read.

    ```
    muster inbox
    muster inbox --all --json
    muster inbox -f
    ```

    Args:
        all: Also those that you have read.
        follow: Go on printing notices as they come.
        user: For admins: another's inbox, which stays unread.
    """
    clock = Clock.local()
    async with cluster_session() as cluster:
        inbox, revision = await cluster.notices.snapshot(user=user)
        shown = [inbox[id] for id in sorted(inbox) if all or not inbox[id].read]
        if json:
            print_json(shown)
        elif shown:
            print_table(["when", "kind", "notice"], (_row(notice, clock) for notice in shown))
        elif not follow:
            print("No notices." if all or not inbox else "No new notices. --all shows the earlier ones.")
        if shown and not user:
            await cluster.notices.mark_read(through_id=shown[-1].id)
        if follow:
            async for event in cluster.notices.events(revision, user=user, kinds=["added"]):
                if json:
                    print_json(event.notice)
                else:
                    print(printable("  ".join(_row(event.notice, clock))), flush=True)
                if not user:
                    await cluster.notices.mark_read(through_id=event.id)


def _row(notice: Notice, clock: Clock) -> list[str]:
    return [clock.show(notice.at_ms), notice.kind, clock.localize(notice.text)]
