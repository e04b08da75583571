import sys
from functools import partial

from cyclopts import App

from muster.cli import asking, attending
from muster.cli.asking import For
from muster.cli.durations import parse_duration_ms
from muster.cli.output import cluster_session
from muster.cli.submitting import Detach

command = App(default_parameter=asking.PLAIN)


@command.default
async def retry(
    job: str, /, *, failed: bool = False, duration: For = "", booking: str | None = None, detach: Detach = False
) -> None:
    """Run a job that did not succeed again, as a new job with the same command, directory and environment.

    ```
    muster retry wh5zmvabe189 --failed
    ```

    Args:
        job: The job's id.
        failed: Of an array, only the tasks that failed or never ran.
        duration: Another time limit.
        booking: Another booking, or '' for none.
    """
    changes = asking.given(booking=booking, duration_ms=parse_duration_ms(duration) if duration else None)
    async with cluster_session() as cluster:
        code = await attending.start(
            cluster, partial(cluster.jobs.retry, id=job, failed=failed, **changes), detach=detach
        )
    sys.exit(code)
