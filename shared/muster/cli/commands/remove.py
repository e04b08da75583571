from muster.cli import rollout
from muster.cli.output import cluster_session


async def command(process: str, /, *, wait: rollout.Wait = None) -> None:
    """Remove a long-running process, and stop its instances.

    ```
    muster remove web --wait
    ```

    Args:
        process: Its guid.
    """
    async with cluster_session() as cluster:
        await cluster.lrps.remove(process_guid=process)
        print(f"{process}: removed", flush=True)
        await rollout.follow(cluster, process, wait)
