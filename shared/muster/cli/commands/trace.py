from muster.cli.output import cluster_session, print_json


async def command(job: str, /) -> None:
    """Print a job's profiles as a Chrome trace, for Perfetto or chrome://tracing.

    ```
    muster trace wh5zmvabe189 > trace.json
    ```

    Args:
        job: The job's id.
    """
    async with cluster_session() as cluster:
        await cluster.jobs.get(id=job)
        print_json(await cluster.profiles.chrome_trace(job))
