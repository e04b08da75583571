from typing import Annotated

from cyclopts import Parameter

from muster.cli.durations import parse_duration_ms, show_duration
from muster.cli.output import cluster_session, printable


async def command(domain: str, /, *, duration: Annotated[str, Parameter(name="--for")] = "2m") -> None:
    """Say that all of a domain's processes are desired, so that its orphaned instances are stopped. For admins.

    ```
    muster fresh web --for 10m
    ```

    Args:
        domain: The `domain` of their documents.
        duration: How long that holds.
    """
    ttl_ms = parse_duration_ms(duration)
    async with cluster_session() as cluster:
        await cluster.domains.upsert(name=domain, ttl_ms=ttl_ms)
    print(f"{printable(domain)} is fresh for {show_duration(ttl_ms)}")
