from muster.cli.asking import planner_session
from muster.cli.clock import Clock
from muster.cli.durations import parse_duration_ms, show_duration
from muster.cli.showing import say
from muster.errors import Conflict


async def command(job: str, by: str, /) -> None:
    """Give a job more time, if its place is free for that long.

    ```
    muster extend wh5zmvabe189 2h
    ```

    Args:
        job: The job's id.
        by: How much more, such as 30m. For an array, each task gets that.
    """
    more_ms = parse_duration_ms(by)
    async with planner_session(Clock.local()) as cluster:
        found = (await cluster.jobs.get(id=job)).job
        if found.booking and not (found.duration_ms or found.finished_ms):
            raise Conflict(
                f"job {job!r} lasts as long as its booking", fix=f"Use `muster booking extend {found.booking} {by}`."
            )
        if found.attempts_prefix and not (found.duration_ms or found.finished_ms or found.beside):
            raise Conflict(f"job {job!r} has not been given a time limit yet", fix="Try again once it is in the queue.")
        found = (await cluster.jobs.extend(id=job, duration_ms=found.duration_ms + more_ms)).job
    say(f"Job {job} now has a time limit of {show_duration(found.duration_ms)}.")
