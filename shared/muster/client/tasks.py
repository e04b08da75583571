"""Waiting for a task that another program adds."""

from contextlib import suppress
from functools import partial

from muster.client.calls.tasks import TasksCalls
from muster.client.results import only_result
from muster.errors import NotFound, TooOld
from muster.proto.tasks_pb2 import Task


class Tasks(TasksCalls):
    async def wait_for(self, id: str) -> Task:
        """Return a task as soon as it exists."""
        while True:
            reply = await self._patiently(partial(self.get, ids=[id]))
            with suppress(NotFound):
                task: Task = only_result(reply).task
                return task
            with suppress(TooOld):
                return (await anext(self.events(reply.revision, ids=[id]))).task
