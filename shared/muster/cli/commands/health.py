import asyncio
from pathlib import Path
from typing import Literal

from muster.client import Cluster, connect
from muster.errors import Invalid, Unavailable
from muster.host import health
from muster.host.layout import SERVICES, Layout
from muster.kit.callers import NODE, Caller


async def command(
    part: Literal["nodes", "objects", "jobs", "planner", "lrp", "agent"] | None = None, *, data: Path | None = None
) -> None:
    """Ask every service, or one part, whether it answers. Exits with 69 if not.

    ```
    muster health
    muster health agent --data /var/lib/muster-agent
    ```

    Args:
        part: One service; or `agent`, which is well while the registry hears its heartbeats.
        data: A data folder, to ask with the part's own credentials instead of MUSTER_CONTEXT.
    """
    parts = [part] if part else list(SERVICES)
    async with connect(data and Layout(data).context(part or "dashboard")) as cluster:
        answers = await asyncio.gather(*(_answers(cluster, name) for name in parts))
    if silent := [name for name, answered in zip(parts, answers, strict=True) if not answered]:
        raise Unavailable(f"no answer from {', '.join(silent)}", fix="Look for the cause in the log.")
    print(f"healthy: {', '.join(parts)}")


async def _answers(cluster: Cluster, part: str) -> bool:
    if part != "agent":
        return await health.ask(cluster.bus, "PING", part) is not None
    caller = Caller.of_account(cluster.bus.context.user)
    if caller.role != NODE:
        raise Invalid("this context is not an agent's", fix="Give the agent's --data folder, or see `muster nodes`.")
    return await health.is_alive(cluster, caller.name)
