"""A command that is an array of tasks.

Only a few claims wait at a time, and each is given its tasks when it is granted: one, or as many short ones as fit a
turn of about a second. So thousands cost the planner no more than a few, and others get their chance between turns.
"""

from itertools import islice

from muster import arrays
from muster.proto.attempts_pb2 import Attempt
from muster.proto.jobs_pb2 import Job
from muster.proto.runs_pb2 import Outcome, Run, Work
from muster.runs import CANCELLED, EXITED, FAILED_TO_START, NODE_LOST, is_success
from muster_jobs.decisions.courses import INTERRUPTIONS, Course

_MOST_WAITING = 16
_TURN_MS = 1000
_MOST_TURN_TASKS = 2000
# A task that begins late in a turn loses at most this share of its time limit.
_TURN_SHARE = 100
_REQUEUES_PER_TASK = 100


class Sweep(Course):
    def _begin(self) -> None:
        progress = self.progress
        waiting = sum(not slot.attempt for slot in progress.slots)
        room = progress.at_a_time - (len(progress.slots) - waiting)
        wanted = 0 if progress.verdict.cause else min(_MOST_WAITING, room, arrays.unpack(progress.pending).bit_count())
        if wanted > waiting:
            self._add_slots(wanted - waiting)
        elif wanted < waiting:
            self._drop_waiting(keep=wanted)

    def _place(self, attempt: Attempt, run: Run) -> None:
        progress, pending = self.progress, arrays.unpack(self.progress.pending)
        # Towards the end, what is left is shared out, so that all turns end together.
        share = max(pending.bit_count() // (self.job.tally.running + 1), progress.turn_tasks // 16)
        attempt.tasks.extend(islice(arrays.indices(pending), max(1, min(progress.turn_tasks, share))))
        progress.pending = arrays.pack(pending & ~arrays.of(attempt.tasks))
        run.tasks.extend(attempt.tasks)
        run.tasks_ms = min(_TURN_MS, (run.end_ms - run.start_ms) // _TURN_SHARE) if run.end_ms > run.start_ms else 0
        self._give_process(run, {})
        self.job.tally.running += 1

    def _hear(self, attempt: Attempt | None, its_work: Work) -> None:
        job, progress, has_ended = self.job, self.progress, its_work.state == Work.ENDED
        if not (progress.verdict.cause or its_work.pid):
            job.reason, job.promised_ms = its_work.reason, its_work.promised_ms
        if attempt:
            self._take_back(attempt, its_work)
        if attempt and has_ended:
            self._count(attempt)
        # Either would be the end of every other task too.
        is_hopeless = not attempt or (its_work.outcome.cause == FAILED_TO_START and not job.started_ms)
        if has_ended and is_hopeless and its_work.outcome.cause not in INTERRUPTIONS and not progress.verdict.cause:
            progress.verdict.CopyFrom(its_work.outcome)
        self._begin()

    def _take_back(self, attempt: Attempt, its_work: Work) -> None:
        """Free the tasks that a turn will not begin."""
        never_ran = attempt.finished_ms and not attempt.pid and attempt.outcome.cause != NODE_LOST
        if (its_work.HasField("tasks") or never_ran) and not attempt.HasField("task_ends"):
            attempt.task_ends.CopyFrom(its_work.tasks)
            begun = len(its_work.tasks.exit_codes) + 1
            if attempt.tasks[begun:]:
                self._put_back(attempt.tasks[begun:])
                self.progress.turn_tasks = begun
                del attempt.tasks[begun:]

    def _count(self, attempt: Attempt) -> None:
        job, progress, outcome = self.job, self.progress, attempt.outcome
        codes = dict(zip(attempt.tasks, attempt.task_ends.exit_codes, strict=False))
        # The last task, or all if nobody can say how far they came.
        rest = attempt.tasks[len(codes) :]
        if outcome.cause in INTERRUPTIONS and job.requeue and job.requeues < _REQUEUES_PER_TASK * job.tally.total:
            self._put_back(rest)
            job.requeues, self._news, rest = job.requeues + 1, "requeued", []
        succeeded = [task for task, code in codes.items() if not code] + (rest if is_success(outcome) else [])
        progress.succeeded = arrays.pack(arrays.unpack(progress.succeeded) | arrays.of(succeeded))
        job.tally.running -= 1
        job.tally.succeeded += len(succeeded)
        job.tally.failed += len(codes) + len(rest) - len(succeeded)
        if not progress.result.cause and (code := next(filter(None, codes.values()), 0)):
            progress.result.CopyFrom(Outcome(cause=EXITED, exit_code=code))
        elif not progress.result.cause and rest and not is_success(outcome):
            progress.result.CopyFrom(outcome)
        took_ms = max(1, attempt.finished_ms - attempt.placed_ms)
        progress.turn_tasks = min(_MOST_TURN_TASKS, len(attempt.tasks) * _TURN_MS // took_ms)

    def _put_back(self, tasks: list[int]) -> None:
        self.progress.pending = arrays.pack(arrays.unpack(self.progress.pending) | arrays.of(tasks))

    def _present_state(self) -> Job.State:
        job, placed = self.job, [slot for slot in self.progress.slots if slot.attempt]
        if placed and all(slot.silent for slot in placed):
            return Job.UNKNOWN
        if self.progress.verdict.cause == CANCELLED:
            return Job.STOPPING
        return Job.RUNNING if placed and job.started_ms else Job.WAITING

    def _outcome(self) -> Outcome:
        job, progress = self.job, self.progress
        if job.tally.succeeded == job.tally.total:
            job.reason = ""
            return Outcome(cause=EXITED, exit_code=0)
        if progress.verdict.cause:
            return progress.verdict
        job.reason = f"{job.tally.failed:,} of {job.tally.total:,} tasks failed"
        return progress.result
