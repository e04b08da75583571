"""BBS's nine kinds of action. Each returns, or raises `Failed`."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from muster.bbs.actions import kind_of
from muster.proto import bbs_pb2 as bbs
from muster_agent.instances.conductor.failures import Failed
from muster_agent.instances.conductor.logs import Logs, say
from muster_agent.instances.conductor.stages import Stage


@dataclass(frozen=True)
class Performer:
    stage: Stage
    logs: Logs
    is_quiet: bool = False
    # Hears the host's id of each program that starts.
    on_start: Callable[[int], None] | None = None

    async def perform(self, action: bbs.Action) -> None:
        kind, body = kind_of(action)
        await getattr(self, f"_{kind}")(body)

    async def _download(self, download: bbs.DownloadAction) -> None:
        await self.stage.download(download)

    async def _upload(self, upload: bbs.UploadAction) -> None:
        await self.stage.upload(upload)

    async def _run(self, run: bbs.RunAction) -> None:
        is_quiet = self.is_quiet or run.suppress_log_output
        await self.stage.run(run, self.logs.quiet if is_quiet else self.logs.loud, self.on_start)

    async def _timeout(self, timeout: bbs.TimeoutAction) -> None:
        await within(timeout.timeout_ms, self.perform(timeout.action), "an action")

    async def _emit_progress(self, emit: bbs.EmitProgressAction) -> None:
        tell = (lambda _line: None) if self.is_quiet else self.logs.progress
        tell(emit.start_message)
        try:
            await self.perform(emit.action)
        except Failed as failure:
            tell(emit.failure_message_prefix and f"{emit.failure_message_prefix}: {failure}")
            raise
        tell(emit.success_message)

    async def _try(self, attempt: bbs.TryAction) -> None:
        try:
            await self.perform(attempt.action)
        except Failed as failure:
            if not self.is_quiet:
                say(f"going on, though {failure}")

    async def _serial(self, serial: bbs.SerialAction) -> None:
        for action in serial.actions:
            await self.perform(action)

    async def _parallel(self, parallel: bbs.ParallelAction) -> None:
        await all_of(map(self.perform, parallel.actions))

    async def _codependent(self, codependent: bbs.CodependentAction) -> None:
        await first_of(map(self.perform, codependent.actions))


async def within(timeout_ms: int, step: Awaitable[None], what: str) -> None:
    try:
        async with asyncio.timeout(timeout_ms / 1000):
            await step
    except TimeoutError:
        raise Failed(f"{what} timed out after {timeout_ms:,} ms") from None


async def all_of(steps: Iterable[Awaitable[None]]) -> None:
    """Let every step end, and then fail if any did."""
    async with _side_by_side(steps) as tasks:
        for task in tasks:
            with suppress(Failed):
                await asyncio.shield(task)
    if failures := [str(task.exception()) for task in tasks if task.exception()]:
        raise Failed("; ".join(dict.fromkeys(failures)))


async def first_of(steps: Iterable[Awaitable[None]]) -> None:
    """End as the first step does, and cut the others short."""
    async with _side_by_side(steps) as tasks:
        done, _running = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    next(task for task in tasks if task in done).result()


@asynccontextmanager
async def _side_by_side(steps: Iterable[Awaitable[None]]) -> AsyncIterator[list[asyncio.Task[None]]]:
    tasks = [asyncio.ensure_future(step) for step in steps]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
