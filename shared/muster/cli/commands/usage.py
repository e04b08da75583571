import csv as tables
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal

from cyclopts import App, Parameter

from muster.cli import asking
from muster.cli.output import Json, cluster_session, print_json, print_table, printable
from muster.errors import Invalid
from muster.proto.uses_pb2 import DailyUse

command = App(default_parameter=asking.PLAIN)

_COLUMNS = "booked_hours", "used_hours", "unbooked_hours"


@command.default
async def usage(
    *,
    by: Literal["user", "team"] = "user",
    first: Annotated[str, Parameter(name="--from", metavar="DAY")] = "",
    last: Annotated[str, Parameter(name="--until", metavar="DAY")] = "",
    csv: bool = False,
    json: Json = False,
) -> None:
    """Show the hours of each resource that were booked, how many of those were used, and those used without a booking.

    ```
    muster usage --by team --csv
    muster usage --from 2027-01-01 --until 2027-01-31
    ```

    Args:
        by: A row for each user, which is the default, or for each team.
        first: The first day, in UTC, such as 2027-01-01. By default all that is kept.
        last: The last day. By default today.
        csv: Print CSV, for a spreadsheet.
    """
    start_ms, end_ms = _day_ms(first), last and _day_ms(last) + 1
    if last and _day_ms(last) < start_ms:
        raise Invalid("--until is before --from", fix="Swap them.")
    async with cluster_session() as cluster:
        sums = (await cluster.daily_uses.sum(by=by.upper(), start_ms=start_ms, end_ms=end_ms or 0)).sums
    names = ("user", "team") if by == "user" else ("team",)
    headings, rows = [*names, "resource", *_COLUMNS], [row for one in sums for row in _rows(one, names)]
    if json:
        print_json(list(sums))
    elif csv:
        tables.writer(sys.stdout, lineterminator="\n").writerows([headings, *([*map(_as_text, row)] for row in rows)])
    else:
        print_table([heading.replace("_", " ") for heading in headings], rows)


def _day_ms(text: str) -> int:
    try:
        day = date.fromisoformat(text or "1970-01-01")
    except ValueError:
        raise Invalid(f"{text!r} is not a day", fix="Write it as 2027-01-31.") from None
    return max(0, round(datetime.combine(day, time(), UTC).timestamp() * 1000))


def _rows(use: DailyUse, names: tuple[str, ...]) -> Iterator[list[str]]:
    columns = [getattr(use, column) for column in _COLUMNS]
    for resource in sorted({name for hours in columns for name in hours}):
        yield [
            *(getattr(use, name) for name in names),
            resource,
            *(f"{hours.get(resource, 0):.3f}" for hours in columns),
        ]


def _as_text(cell: str) -> str:
    """A resource's name is anyone's text, which a spreadsheet must not take for a formula."""
    cell = printable(cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
