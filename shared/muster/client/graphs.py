"""Running graphs. `muster.graph` is imported when first wanted, since agents and most programs never need it."""

import asyncio
import logging
import pickle
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from muster.client import Cluster
from muster.client.calls.graphs import GraphsCalls
from muster.errors import MusterError, NotFound
from muster.proto.graphs_pb2 import GraphRun
from muster.proto.steps_pb2 import StepResult, StepTry

if TYPE_CHECKING:
    from muster.graph.submission import Options, Runnable, Submission

log = logging.getLogger(__name__)

_PROGRESS_MS, _POLL_MS = 250, 20_000
_CANCEL_S = 3
_DOWNLOADS = 4


class Graphs(GraphsCalls):
    async def run(
        self,
        graph: "Runnable",
        inputs: Mapping[Any, Any] | None = None,
        *,
        on_progress: Callable[[GraphRun], None] | None = None,
        **options: "Unpack[Options]",
    ) -> dict[Any, Any]:
        """Run a graph, and return each sink's value. Cancelling this call cancels the run; losing the client does not.

        Raises `GraphError` before anything runs, or `GraphFailed`.
        """
        id = (await self.submit(graph, inputs, **options)).id
        try:
            await self.wait(id, on_progress=on_progress)
            return await self.results(id)
        except asyncio.CancelledError:
            await self._give_up(id)
            raise

    async def submit(
        self, graph: "Runnable", inputs: Mapping[Any, Any] | None = None, **options: "Unpack[Options]"
    ) -> "Submission":
        """Start a run, and return its `id` and what the optimiser did. It goes on without this client."""
        from muster.graph import submission

        planned = await submission.plan(self, graph, inputs or {}, options)
        planned.id = (await self.create(**planned.creation)).graph.id
        try:
            for parts, steps in planned.requests():
                await self.add(id=planned.id, parts=parts, steps=steps)
        except (MusterError, asyncio.CancelledError):
            await self._give_up(planned.id)
            raise
        return planned

    async def explain(
        self, graph: "Runnable", inputs: Mapping[Any, Any] | None = None, **options: "Unpack[Options]"
    ) -> str:
        """Say what each rule of the optimiser would do now, and run nothing."""
        from muster.graph import submission

        return (await submission.plan(self, graph, inputs or {}, options)).explain()

    async def wait(self, id: str, *, on_progress: Callable[[GraphRun], None] | None = None) -> GraphRun:
        """Return a run once it has succeeded, through any outage. Raises `GraphFailed` if it ends otherwise."""
        from muster.graph.failures import GraphFailed

        told = ""
        while True:
            run = (
                await self._patiently(partial(self.get, id=id, wait_ms=_PROGRESS_MS if on_progress else _POLL_MS))
            ).graph
            if on_progress:
                on_progress(run)
            elif not run.progress.workers and run.progress.reason not in ("", told):
                log.warning("graph run %s is waiting: %s", id, told := run.progress.reason)
            if run.state == GraphRun.SUCCEEDED:
                return run
            if run.finished_ms:
                raise GraphFailed(run)

    async def results(self, id: str) -> dict[Any, Any]:
        """Return the outputs that a run has so far. If it has succeeded, any that are lost are rebuilt first."""
        from muster.graph.ids import SinkId, oldest_first

        values: dict[str, Any] = {}
        while True:
            run = (await self._patiently(partial(self.get, id=id))).graph
            wanted = [result async for result in self._outputs(id) if result.outputs[0] not in values]
            lost = await self._load(id, wanted, values)
            if run.state != GraphRun.SUCCEEDED:
                break
            if lost:
                await self._patiently(partial(self.retry, id=id, lost=lost))
            # Another client may have had something rebuilt while we read.
            if (await self.wait(id)).job_id == run.job_id:
                break
        return values if run.named else {SinkId(sink): values[sink] for sink in oldest_first(values)}

    async def _outputs(self, id: str) -> AsyncIterator[StepResult]:
        first = 0
        while True:
            page = await self._patiently(partial(self.get_outputs, id=id, first=first))
            for result in page.results:
                yield result
            if not page.more:
                return
            first = page.results[-1].number + 1

    async def _load(self, id: str, results: list[StepResult], values: dict[str, Any]) -> list[StepTry]:
        """Add results to `values` by name, and return those that are lost."""
        for result in results:
            if data := result.value:
                values.update(dict.fromkeys(result.outputs, pickle.loads(data)))
        large, lost = [result for result in results if result.object_id], []

        async def download() -> None:
            from muster.client.graph_results import read_result
            from muster.graph import stored

            while large:
                result = large.pop()
                try:
                    value = await read_result(Cluster(self._link), id, result, stored.read_from)
                except NotFound:
                    lost.append(StepTry(number=result.number, attempt=result.attempt))
                else:
                    values.update(dict.fromkeys(result.outputs, value))

        await asyncio.gather(*(download() for _ in large[:_DOWNLOADS]))
        return lost[:4096]

    async def _give_up(self, id: str) -> None:
        with suppress(MusterError, TimeoutError):
            async with asyncio.timeout(_CANCEL_S):
                await self.cancel(id=id)
