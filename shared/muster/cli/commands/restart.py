from muster.cli import rollout
from muster.cli.output import cluster_session


async def command(process: str, /, *, index: int | None = None, wait: rollout.Wait = None) -> None:
    """Replace a long-running process's instances, each new one first, as an update would.

    ```
    muster restart web --wait
    muster restart web --index 0
    ```

    Args:
        process: Its guid.
        index: Stop only this instance, at once. It is replaced if it is still desired.
    """
    async with cluster_session() as cluster:
        if index is None:
            await cluster.lrps.restart(process_guid=process)
        else:
            await cluster.instances.retire(process_guid=process, index=index)
        await rollout.follow(cluster, process, wait)
