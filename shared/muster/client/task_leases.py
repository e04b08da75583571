"""Following one task's lease."""

from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial

from muster.client.calls.task_leases import TaskLeasesCalls
from muster.client.results import only_result
from muster.errors import TooOld
from muster.proto.task_leases_pb2 import TaskLease


class TaskLeases(TaskLeasesCalls):
    async def track(self, id: str) -> AsyncIterator[TaskLease | None]:
        """Yield a task's present lease, or None if it has none, and then the same after each change."""
        while True:
            reply = await self._patiently(partial(self.get, ids=[id]))
            result = only_result(reply)
            yield result.task_lease if result.HasField("task_lease") else None
            with suppress(TooOld):
                async for event in self.events(reply.revision, ids=[id]):
                    yield self.outcome(event)[1]
