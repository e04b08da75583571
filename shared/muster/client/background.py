"""Work that goes on beside an `async with` block."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager


@asynccontextmanager
async def in_background(*duties: Callable[[], Awaitable[None]]) -> AsyncIterator[None]:
    """Run duties until the block ends. The first failure, theirs or the block's, ends all and is raised as it is."""

    async def do(duty: Callable[[], Awaitable[None]]) -> None:
        await duty()

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(do(duty)) for duty in duties]
            yield
            for task in tasks:
                task.cancel()
    except BaseExceptionGroup as failures:
        failure = failures.exceptions[0]
        raise failure from failure.__cause__
