"""The course of a command, from the jobs that it awaits to its outcome. Its kind says what work it has meanwhile.

Each piece of that work has a slot, and from its placing an attempt. A course is made for one event, which ends with
`_save`. Other work is told only after that, since its listener makes a course of its own from what was saved.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial

from muster.kit.state import Draft
from muster.proto.attempts_pb2 import Attempt
from muster.proto.claims_pb2 import ClaimRequest
from muster.proto.commands_pb2 import Progress, Submission
from muster.proto.jobs_pb2 import Job
from muster.proto.runs_pb2 import Outcome, Process, Run, Work
from muster.runs import CANCELLED, CONTAINERS_LABEL, EVICTED, NODE_LOST, is_success
from muster_jobs.decisions import work
from muster_jobs.decisions.job_state import Jobs

# A switch's reboot must not cost a three-day run.
PATIENCE_MS = 10 * 60 * 1000
# The ends that are no fault of the command's.
INTERRUPTIONS = EVICTED, NODE_LOST

Slot = Progress.Slot


def attempt_id(job: Job, number: int) -> str:
    return f"{job.attempts_prefix}{number:07}"


class Course(ABC):
    def __init__(self, state: Jobs, job: Job, progress: Progress, draft: Draft) -> None:
        self.job = job
        self.progress = progress
        self._state = state
        self._draft = draft
        # What watchers of the job are to hear of this event as.
        self._news = ""
        self._afterwards: list[Callable[[], None]] = []

    def await_jobs(self, ids: list[str]) -> None:
        """Wait for these jobs, or with none begin."""
        self.progress.awaited[:] = ids
        more = f" and {len(ids) - 1} more" if len(ids) > 1 else ""
        self.job.reason = f"it runs after job {ids[0]}{more}" if ids else ""
        if not ids:
            self._begin()
        self._save()

    def halt(self, verdict: Outcome, reason: str) -> None:
        """Stop all its work, and start no more."""
        if self.progress.verdict.cause != verdict.cause:
            self.progress.verdict.CopyFrom(verdict)
            self.progress.ClearField("awaited")
            self._stop_all(reason)
            self._save()

    def hear(self, its_work: Work) -> None:
        slots, job = self.progress.slots, self.job
        slot = next((slot for slot in slots if slot.work_id == its_work.id), None)
        if slot is None:
            return
        slot.silent = its_work.state == Work.SILENT
        self._tell_guests(slot, its_work)
        attempt = self._attempt(slot, its_work) if its_work.run_id else None
        if its_work.state == Work.WAITING or (attempt and its_work.state == Work.PLACED):
            job.duration_ms = self._submission.request.duration_ms or its_work.claim.duration_ms
        if its_work.state == Work.ENDED:
            slots.remove(slot)
        if attempt:
            self._follow(attempt, its_work)
        self._hear(attempt, its_work)
        if attempt and attempt != self._draft.get(self._state.attempts, attempt.id):
            self._draft.put(self._state.attempts, attempt, "finished" if attempt.finished_ms else "")
        self._save()

    @abstractmethod
    def _begin(self) -> None: ...

    @abstractmethod
    def _place(self, attempt: Attempt, run: Run) -> None:
        """Complete a new attempt, and its run."""

    @abstractmethod
    def _hear(self, attempt: Attempt | None, its_work: Work) -> None:
        """Work without an attempt was never placed."""

    @abstractmethod
    def _present_state(self) -> Job.State: ...

    @abstractmethod
    def _outcome(self) -> Outcome: ...

    @cached_property
    def _submission(self) -> Submission:
        submission = self._draft.get(self._state.submissions, self.job.id)
        assert submission, "it is kept until its job has finished"
        return submission

    def _add_slots(self, count: int, gang: str = "") -> None:
        request = self._submission.request
        claim = ClaimRequest(
            user=self.job.user,
            booking=request.booking,
            resources=request.resources,
            duration_ms=request.duration_ms,
            node_ids=request.node_ids,
            plan=request.plan,
            borrow=request.evictable,
            labels={**request.labels, **({CONTAINERS_LABEL: "true"} if request.command.image else {})},
            device_models=request.device_models,
            device_memory_mb=request.device_memory_mb,
            device_ids=request.device_ids,
            gang=gang,
            gang_size=count if gang else 0,
            gpu_share=True,
        )
        start = partial(work.start, self._state, self._state.jobs, self.job.id, Process(), claim, self._draft)
        for _ in range(count):
            self.progress.slots.add(work_id=start(patience_ms=PATIENCE_MS, at_most_one=request.at_most_one))

    def _give_process(self, run: Run, variables: dict[str, object]) -> None:
        run.process.CopyFrom(self._submission.request.command)
        variables |= {"MUSTER_JOB_ID": self.job.id, "MUSTER_RESTARTS": self.job.requeues}
        # An id can be any text, and a variable cannot.
        run.process.environment.update({name: str(value).replace("\0", "") for name, value in variables.items()})

    def _stop_all(self, reason: str) -> None:
        self.job.reason = reason
        self._drop_waiting(keep=0)
        for slot in self.progress.slots:
            self._stop_later(slot.work_id, CANCELLED, reason)

    def _drop_waiting(self, keep: int) -> None:
        slots = self.progress.slots
        for index in reversed([index for index, slot in enumerate(slots) if not slot.attempt][keep:]):
            self._stop_later(slots.pop(index).work_id, CANCELLED, "")

    def _stop_later(self, work_id: str, cause: str, reason: str) -> None:
        self._afterwards.append(partial(work.stop, self._state, work_id, cause, self._draft, reason))

    def _attempt(self, slot: Slot, its_work: Work) -> Attempt:
        state, draft, job = self._state, self._draft, self.job
        if slot.attempt:
            attempt = draft.get(state.attempts, attempt_id(job, slot.attempt))
            assert attempt, "only finished attempts expire"
            return attempt
        slot.attempt = job.attempts = job.attempts + 1
        attempt = Attempt(
            id=attempt_id(job, slot.attempt),
            job_id=job.id,
            user=job.user,
            number=slot.attempt,
            node_id=its_work.node_id,
            devices=its_work.devices,
            run_id=its_work.run_id,
            placed_ms=draft.now_ms,
        )
        run = draft.get(state.runs, its_work.run_id)
        assert run, "work is heard of as it is placed"
        run.workspace = job.attempts_prefix
        self._place(attempt, run)
        draft.put(state.runs, run)
        return attempt

    def _follow(self, attempt: Attempt, its_work: Work) -> None:
        attempt.pid, attempt.copy = its_work.pid, its_work.copy
        if attempt.pid and not self.job.started_ms:
            self.job.started_ms, self._news = self._draft.now_ms, "started"
        if its_work.state == Work.ENDED:
            attempt.finished_ms = self._draft.now_ms
            attempt.outcome.CopyFrom(its_work.outcome)

    def _tell_guests(self, slot: Slot, host: Work) -> None:
        for id in slot.guests:
            if host.state == Work.ENDED or host.stop_cause:
                self._stop_later(id, CANCELLED, f"job {self.job.id}, which it ran beside, ended")
            elif guest := self._draft.get(self._state.work, id):
                guest.end_ms, guest.end_cause = host.end_ms, host.end_cause
                self._afterwards.append(partial(work.save, self._state, guest, self._draft))

    def _save(self) -> None:
        state, draft, job, progress = self._state, self._draft, self.job, self.progress
        if not (progress.slots or progress.awaited):
            self._finish()
        else:
            job.state = self._present_state()
            if progress != draft.get(state.progress, job.id):
                draft.put(state.progress, progress)
            if job != draft.get(state.jobs, job.id):
                draft.put(state.jobs, job, self._news)
        for tell in self._afterwards:
            tell()

    def _finish(self) -> None:
        state, draft, job = self._state, self._draft, self.job
        job.outcome.CopyFrom(self._outcome())
        job.state, job.finished_ms, job.promised_ms = Job.FINISHED, draft.now_ms, 0
        draft.put(state.jobs, job, "finished")
        draft.remove(state.progress, Progress(id=job.id))
        if is_success(job.outcome):
            draft.remove(state.submissions, Submission(id=job.id))
        else:
            self._submission.finished_ms, self._submission.succeeded = draft.now_ms, self.progress.succeeded
            draft.put(state.submissions, self._submission)
