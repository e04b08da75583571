import sys
from dataclasses import replace
from functools import partial

from cyclopts import App

from muster.cli import asking, attending, ports, terminals
from muster.cli.following import say
from muster.cli.output import cluster_session
from muster.cli.submitting import HOW, Place, Ports, Setting
from muster.client import Cluster
from muster.proto.jobs_pb2 import Job

command = App(default_parameter=asking.PLAIN, group_parameters=HOW)

_ANYWHERE, _AS_HERE = Place(), Setting()
# The user's own may not be on the node, or in the image.
_FIRST_SHELL = 'for shell in "$SHELL" bash sh; do command -v "$shell" >/dev/null && exec "$shell"; done'


@command.default
async def shell(*, place: Place = _ANYWHERE, setting: Setting = _AS_HERE, job: str = "", port: Ports = ()) -> None:
    """Open a shell on the cluster, with a real terminal. Enter, ~ and . leave it running for `muster attach`.

    In a booking where a job is running, it shares that job's node and GPUs, unless you name resources.

    ```
    muster shell --gpus 1 --for 2h
    muster shell --booking 4k2d9x7mq1ab
    muster shell --job wh5zmvabe189
    ```

    Args:
        job: Share the node and the GPUs of this running job of yours, and end with it.
    """
    forwards = ports.read_forwards(port)
    async with cluster_session() as cluster:
        if not job and place.booking and place == Place(booking=place.booking):
            job = await _running_in(cluster, place.booking)
            place = replace(place, booking="") if job else place
        fields = place.fields()
        process = await setting.process(cluster, ["sh", "-c", _FIRST_SHELL])
        process.terminal.CopyFrom(terminals.present_size())
        theirs = [forward.theirs for forward in forwards]
        submit = partial(cluster.jobs.submit, command=process, name="shell", beside=job, ports=theirs, **fields)
        code = await attending.start(cluster, submit, detach=False, forwards=forwards)
    sys.exit(code)


async def _running_in(cluster: Cluster, booking: str) -> str:
    owner = (await cluster.reservations.get(id=booking)).reservation.user
    running = [job async for job in cluster.jobs.all(user=owner, state=Job.RUNNING) if job.booking == booking]
    if not running or running[0].redacted:
        return ""
    id = min(running, key=lambda job: job.started_ms).id
    say(f"the booking is in use, so this shell runs beside job {id} and ends with it")
    return id
