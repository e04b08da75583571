import sys

from cyclopts import App

from muster.cli import asking, attending, ports
from muster.cli.following import following
from muster.cli.output import cluster_session
from muster.cli.submitting import Ports
from muster.errors import Forbidden, Invalid

command = App(default_parameter=asking.PLAIN)

_RECENT_BYTES = 16 * 1024


@command.default
async def attach(job: str, /, *, port: Ports = ()) -> None:
    """Return to a job: its latest output and all that follows, its terminal and its ports. Exit with its code.

    Ctrl-C leaves it running; in a terminal, Enter, ~ and . do.

    ```
    muster attach wh5zmvabe189
    ```

    Args:
        job: The job's id.
    """
    forwards = ports.read_forwards(port)
    async with cluster_session() as cluster, following(cluster, await cluster.jobs.get(id=job)) as follower:
        found = follower.job
        if found.redacted:
            raise Forbidden(f"job {job!r} belongs to {found.user}", fix="Attach to a job of your own.")
        if not found.attempts_prefix:
            raise Invalid(f"job {job!r} is not a command", fix="`muster wait` waits for any job.")
        forwards = forwards or [ports.Forward(its, its) for its in found.ports]
        code = await attending.attend(follower, forwards, offset=-_RECENT_BYTES if found.started_ms else 0)
    sys.exit(code)
