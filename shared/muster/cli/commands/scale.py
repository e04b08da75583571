from muster.cli import rollout
from muster.cli.output import cluster_session


async def command(process: str, instances: int, /, *, wait: rollout.Wait = None) -> None:
    """Change how many instances a long-running process has.

    ```
    muster scale web 5
    ```

    Args:
        process: Its guid.
        instances: How many. The highest indexes are the ones to stop.
    """
    async with cluster_session() as cluster:
        await cluster.lrps.update(process_guid=process, update={"instances": instances})
        await rollout.follow(cluster, process, wait)
