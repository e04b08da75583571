import asyncio
from typing import Annotated

from cyclopts import Parameter

from muster.cli.clock import Clock
from muster.cli.durations import parse_duration_ms
from muster.cli.output import Json, cluster_session, print_json, print_table
from muster.client import Cluster
from muster.errors import Unavailable
from muster.host.layout import SERVICES
from muster.proto.audit_pb2 import AuditEntry


async def command(
    target: str = "",
    /,
    *,
    user: str = "",
    last: str = "7d",
    refused: Annotated[bool, Parameter(negative="")] = False,
    json: Json = False,
) -> None:
    """For admins: show who changed what, and who was forbidden to, oldest first.

    ```
    muster audit --user ada --last 30d
    muster audit --refused
    muster audit 4k2d9x7mq1ab
    ```

    Args:
        target: Only what was about this booking, job, process, node or user.
        user: Only what this user asked.
        last: How far back to look.
        refused: Only refusals.
    """
    clock = Clock.local()
    filters = {"start_ms": clock.now_ms - parse_duration_ms(last), "user": user, "target": target, "refused": refused}
    async with cluster_session() as cluster:
        parts = await asyncio.gather(*(_read(cluster, service, filters) for service in SERVICES))
    entries = sorted((entry for part in parts for entry in part or ()), key=lambda entry: entry.at_ms)
    if json:
        print_json(entries)
    else:
        rows = (
            [clock.show(it.at_ms), it.user, it.call, it.target, f"REFUSED: {it.refusal}" if it.refusal else it.details]
            for it in entries
        )
        print_table(["when", "user", "call", "target", "details"], rows)
    if silent := [service for service, part in zip(SERVICES, parts, strict=True) if part is None]:
        raise Unavailable(f"this lacks the entries of {', '.join(silent)}", fix="`muster doctor` says what is wrong.")


async def _read(cluster: Cluster, service: str, filters: dict[str, object]) -> list[AuditEntry] | None:
    entries, token = list[AuditEntry](), ""
    while True:
        try:
            page = await getattr(cluster.audit, service)(page_token=token, **filters)
        except Unavailable:
            return None
        entries += page.entries
        if not (token := page.next_page_token):
            return entries
