"""Which jobs are running. What a job's end does to other records is derived from this, however the job ended."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from muster.errors import Conflict
from muster.kit.callers import Caller
from muster.kit.indexes import Groups
from muster.kit.retention import SLICE
from muster.kit.service import View
from muster.kit.state import Table
from muster.proto.jobs_pb2 import Job

JOB_FINISHED = "job_finished"


class RunningJobs:
    def __init__(self, jobs: Table[Job]) -> None:
        self._jobs = jobs
        self._owners: dict[str, str] = {}
        jobs.observe(self._observe)

    def __contains__(self, id: str) -> bool:
        return id in self._owners

    def require(self, id: str, caller: Caller) -> str:
        """Return the owner of a running job that the caller may add to."""
        owner = self._owners.get(id) or self._jobs.require(id).user
        caller.require_owner(owner, f"job {id!r}")
        if id not in self._owners:
            raise Conflict(f"job {id!r} has finished", fix="Add a new job.")
        return owner

    def finished_ms(self, id: str) -> int:
        """Return when a job that is not running finished, or a time long past if it has been forgotten."""
        job = self._jobs.get(id)
        return job.finished_ms if job else 1

    def left_behind(self, by_job: Groups[str]) -> list[str]:
        """Return a slice of the ids that `by_job` has under jobs that are not running."""
        return list(islice((id for job in by_job if job not in self._owners for id in by_job[job]), SLICE))

    def _observe(self, id: str, _old: Job | None, new: Job | None) -> None:
        if new and not new.finished_ms:
            self._owners[id] = new.user
        else:
            self._owners.pop(id, None)


class AheadOfSweep(View):
    """Lists records as their job's end will leave them, since the sweep that saves this takes time.

    `foresee` changes a record in place and returns it, or returns None for one that is to go.
    """

    def __init__(self, foresee: Callable[[Any], Any]) -> None:
        self._foresee = foresee

    def selector(self, request: Any, caller: Caller) -> Callable[[Any], bool] | None:
        selects = super().selector(request, caller)
        if hasattr(request, "after_revision"):
            return selects
        return lambda record: self._foresee(record) is not None and (selects is None or selects(record))
