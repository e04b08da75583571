import asyncio
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import App, Parameter, validators

from muster.cli.durations import parse_duration_ms
from muster.cli.output import Json, cluster_session, print_json, print_table, printable

if TYPE_CHECKING:
    from muster.client import Cluster

command = App(help="Run, follow and draw dataflow graphs.")

Flag = Annotated[bool, Parameter(negative="")]
Limit = Annotated[str, Parameter(name="--for")]
Detach = Annotated[bool, Parameter(name=["--detach", "-d"], negative="")]


@command.command
async def run(
    file: str,
    /,
    *,
    input: Annotated[list[str] | None, Parameter(name=["--input", "-i"], negative="")] = None,
    output: Path | None = None,
    explain: Flag = False,
    dry_run: Flag = False,
    reuse: bool = True,
    workers: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    duration: Limit = "",
    booking: str = "",
    python: str = "",
    directory: Annotated[str, Parameter(name="--dir")] = "",
    detach: Detach = False,
) -> None:
    """Run a pipeline on the cluster, and print its outputs. Ctrl-C cancels it.

    ```
    muster graph run pipeline.py --explain
    muster graph run pipeline.yaml --for 2h --detach
    ```

    Args:
        file: A pipeline in YAML, or a Python file whose variable `pipeline` holds one. FILE.py:NAME takes another.
        input: NAME=TEXT, or NAME=@FILE for the bytes of a file. Repeat it for more.
        output: Write each output to a file in this folder instead.
        explain: Say what the optimiser pruned, merged, reused and fused.
        dry_run: Explain, and run nothing.
        reuse: Let pure steps take the results of your earlier runs.
        workers: The most workers for each set of resources. By default as many as it can use.
        duration: Its time limit, such as `2h`.
        booking: Run inside this booking of yours, waiting for its start.
        python: The interpreter on the nodes, if not this one.
        directory: Where it runs on the nodes. By default the present directory.
        detach: Print the run's id, and leave it running.
    """
    from muster.cli import pipelines
    from muster.graph.submission import Options

    pipeline, inputs = pipelines.load(file), dict(map(pipelines.read_input, input or ()))
    options = Options(
        reuse=reuse, workers=workers, time_limit=duration or None, booking=booking, python=python, directory=directory
    )
    pipelines.make_folder(output)
    async with cluster_session() as cluster:
        if dry_run:
            print(pipelines.safe(await cluster.graphs.explain(pipeline, inputs, **options)))
            return
        submission = await cluster.graphs.submit(pipeline, inputs, **options)
        if explain:
            print(pipelines.safe(submission.explain()), file=sys.stderr)
        await _stay_or_leave(cluster, submission.id, output, detach)


@command.command
async def attach(id: str, /, *, output: Path | None = None) -> None:
    """Follow a run to its end, and print its outputs. Ctrl-C leaves it running.

    ```
    muster graph attach wh5zmvabe189
    ```

    Args:
        id: The run's id.
        output: Write each output to a file in this folder instead.
    """
    from muster.cli import pipelines

    pipelines.make_folder(output)
    async with cluster_session() as cluster:
        await pipelines.follow(cluster, id, output)


@command.command
async def retry(
    id: str, /, *, output: Path | None = None, duration: Limit = "", booking: str | None = None, detach: Detach = False
) -> None:
    """Go on with a run that failed or was cancelled. Only the steps without a result are run.

    ```
    muster graph retry wh5zmvabe189 --for 4h
    ```

    Args:
        id: The run's id.
        output: Write each output to a file in this folder instead.
        duration: A time limit in place of the one that it had.
        booking: A booking in place of the one that it had, or "" for none.
        detach: Print the run's id, and leave it running.
    """
    from muster.cli import pipelines

    pipelines.make_folder(output)
    async with cluster_session() as cluster:
        await cluster.graphs.retry(id=id, booking=booking, duration_ms=parse_duration_ms(duration) if duration else 0)
        await _stay_or_leave(cluster, id, output, detach)


@command.command
async def cancel(id: str, /) -> None:
    """Stop a run. The results that it has are kept for a retry.

    ```
    muster graph cancel wh5zmvabe189
    ```
    """
    async with cluster_session() as cluster:
        ended = (await cluster.graphs.cancel(id=id)).graph
    print(f"Graph run {ended.id} {'is cancelled' if ended.state == ended.CANCELLED else 'had ended already'}.")


@command.command(name="list")
async def list_runs(*, json: Json = False) -> None:
    """List the runs that are kept, oldest first.

    ```
    muster graph list
    ```
    """
    async with cluster_session() as cluster:
        runs = sorted([run async for run in cluster.graphs.all()], key=lambda run: run.added_ms)
    if json:
        print_json({"graphs": runs})
        return
    print_table(
        ["id", "user", "state", "finished", "workers", "reason"],
        (
            [run.id, run.user, run.State.Name(run.state), it.finished, it.workers, run.cause or it.reason]
            for run, it in ((run, run.progress) for run in runs)
        ),
    )


@command.command
async def steps(id: str, /, *, json: Json = False) -> None:
    """List a run's steps, and then the last 4 KiB that each has printed.

    ```
    muster graph steps wh5zmvabe189
    ```
    """
    from muster.cli import pipelines

    async with cluster_session() as cluster:
        found = (await cluster.graphs.get(id=id)).graph
        tasks = [task async for task in cluster.tasks.all(prefix=f"{found.id}/") if task.user == found.user]
    tasks.sort(key=lambda task: (len(task.id), task.id))
    if json:
        print_json({"tasks": tasks})
        return
    print_table(
        ["task", "step", "state", "attempt", "node", "cause"],
        ([it.id, it.step.name, it.State.Name(it.state), it.attempt, it.node_id, it.cause] for it in tasks),
    )
    for task in tasks:
        if printed := task.step_state.printed.rstrip():
            print(f"\n==> {printable(task.step.name)} <==\n{pipelines.safe(printed)}")


@command.command
def draw(file: str, /, *, format: Literal["mermaid", "dot"] = "mermaid") -> None:
    """Print a pipeline as a picture. It needs no cluster.

    ```
    muster graph draw pipeline.py
    ```

    Args:
        file: As for `run`.
        format: The picture's language.
    """
    from muster.cli import pipelines

    pipeline = pipelines.load(file)
    print(pipeline.to_dot() if format == "dot" else pipeline.to_mermaid(), end="")


async def _stay_or_leave(cluster: "Cluster", id: str, output: Path | None, detach: bool) -> None:
    from muster.cli import pipelines

    if detach:
        print(id)
        return
    try:
        await pipelines.follow(cluster, id, output)
    except asyncio.CancelledError:
        await cluster.graphs.cancel(id=id)
        print(f"muster: graph run {id} is cancelled", file=sys.stderr)
        raise
