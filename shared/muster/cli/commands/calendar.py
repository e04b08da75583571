import sys
from typing import Annotated

from cyclopts import App, Parameter

from muster.cli.asking import PLAIN
from muster.cli.output import cluster_session
from muster.errors import Invalid

command = App(default_parameter=PLAIN)


@command.default
async def calendar(
    *, ics: Annotated[bool, Parameter(name="--ics")] = False, mine: bool = False, user: str = "", node: str = ""
) -> None:
    """Print the bookings, from 30 days ago on, for a calendar program to import.

    ```
    muster calendar --ics --mine >bookings.ics
    ```

    For a calendar that keeps itself current, choose Subscribe in `muster dashboard`.

    Args:
        ics: Print an iCalendar file.
        mine: Only your bookings, and maintenance.
        user: Only this user's bookings, and maintenance.
        node: Only what is on this node.
    """
    if not ics:
        raise Invalid("no format is given", fix="Add --ics; or look with `muster bookings` or `muster dashboard`.")
    if mine and user:
        raise Invalid("both --mine and --user are given", fix="Give one.")
    # Help imports every command, and icalendar is slow to import.
    from muster.cli import ical

    async with cluster_session() as cluster:
        sys.stdout.buffer.write(await ical.export(cluster, user=cluster.bus.context.user if mine else user, node=node))
