"""A command that runs once at a time, on one node or on several together.

Ranks are numbered as they are placed. The first starts at once, and the others when its agent has chosen their port.
"""

from functools import partial

from muster.proto.attempts_pb2 import Attempt
from muster.proto.claims_pb2 import Claim
from muster.proto.jobs_pb2 import Job
from muster.proto.runs_pb2 import Outcome, Run, Work
from muster.runs import CANCELLED, EVICTED, is_success
from muster_jobs.decisions import runs, work
from muster_jobs.decisions.courses import INTERRUPTIONS, Course

_MOST_REQUEUES = 100


class Ranks(Course):
    def _begin(self) -> None:
        job, progress = self.job, self.progress
        progress.first_attempt, progress.port, progress.interrupted = job.attempts + 1, 0, False
        progress.ClearField("result")
        self._add_slots(job.nodes or 1, gang=self._draft.new_id() if job.nodes > 1 else "")
        if job.beside:
            self._join_host()

    def _join_host(self) -> None:
        state, draft, work_id = self._state, self._draft, self.progress.slots[0].work_id
        hosting = state.progress[self.job.beside]
        slot = min((slot for slot in hosting.slots if slot.attempt), key=lambda slot: slot.attempt)
        slot.guests[:] = [*(id for id in slot.guests if id in state.work), work_id]
        draft.put(state.progress, hosting)
        host, guest = state.work[slot.work_id], draft.get(state.work, work_id)
        assert guest
        shared = Claim(
            node_id=host.node_id,
            incarnation=host.incarnation,
            devices=host.devices,
            resources=state.runs[host.run_id].resources,
            end_ms=host.end_ms,
            end_cause=host.end_cause,
        )
        self._afterwards.append(partial(runs.place, state, guest, shared, draft))

    def _place(self, attempt: Attempt, run: Run) -> None:
        job, progress = self.job, self.progress
        attempt.rank, run.shares_devices = attempt.number - progress.first_attempt, bool(job.beside)
        if not attempt.rank:
            job.node_id, job.run_id, job.devices[:] = run.node_id, run.id, run.devices
            node = self._state.nodes.table.get(run.node_id)
            progress.address, run.hosts_ranks = node.address if node and node.address else run.node_id, bool(job.nodes)
        if progress.port or not attempt.rank:
            self._give_rank(run, attempt.rank)

    def _give_rank(self, run: Run, rank: int) -> None:
        nodes, variables = self.job.nodes, dict[str, object]()
        for names, value in (
            (("MUSTER_RANK", "RANK", "NODE_RANK", "PET_NODE_RANK"), rank),
            (("MUSTER_NODES", "WORLD_SIZE", "PET_NNODES"), nodes),
            (("MASTER_ADDR", "PET_MASTER_ADDR"), self.progress.address),
            (("MASTER_PORT", "PET_MASTER_PORT"), self.progress.port),
        ):
            variables |= dict.fromkeys(names if nodes else (), value)
        self._give_process(run, variables)
        if nodes:
            run.process.environment.setdefault("PET_NPROC_PER_NODE", str(len(run.devices) or 1))

    def _hear(self, attempt: Attempt | None, its_work: Work) -> None:
        job, progress = self.job, self.progress
        if not self._is_stopping():
            job.reason, job.promised_ms = its_work.reason, its_work.promised_ms
            if its_work.stop_cause and its_work.state != Work.ENDED:
                job.state = Job.STOPPING
        if attempt and not attempt.rank:
            job.pid = attempt.pid
            if its_work.port and not progress.port:
                self._call_ranks(its_work.port)
        if its_work.state == Work.ENDED:
            self._after_end(attempt, its_work.outcome)
        elif attempt and (its_work.end_ms, its_work.end_cause) != (job.end_ms, job.end_cause):
            self._share_end()

    def _call_ranks(self, port: int) -> None:
        self.progress.port = port
        for rank, its_work in self._placed():
            if rank and (run := self._draft.get(self._state.runs, its_work.run_id)):
                self._give_rank(run, rank)
                self._draft.put(self._state.runs, run)

    def _share_end(self) -> None:
        """All ranks are warned of the first end that any of them has."""
        job, placed = self.job, [its_work for _rank, its_work in self._placed()]
        first = min(placed, key=lambda its_work: its_work.end_ms)
        if first.end_ms != job.end_ms:
            job.ending = False
            self._news = self._news or ("yielding" if first.end_cause == EVICTED else "")
        job.end_ms, job.end_cause = first.end_ms, first.end_cause
        for its_work in placed:
            its_work.end_ms, its_work.end_cause = job.end_ms, job.end_cause
            work.instruct(self._state, its_work, self._draft)

    def _after_end(self, attempt: Attempt | None, outcome: Outcome) -> None:
        job, progress = self.job, self.progress
        is_first_failure = is_success(progress.result) and not is_success(outcome)
        # The other ranks often notice first, and fail.
        is_the_cause = outcome.cause in INTERRUPTIONS and progress.result.cause not in INTERRUPTIONS
        if is_first_failure or is_the_cause or (attempt and not attempt.rank and is_success(progress.result)):
            progress.result.CopyFrom(outcome)
        progress.interrupted |= is_the_cause or (is_first_failure and any(slot.silent for slot in progress.slots))
        if is_first_failure and progress.slots and not progress.verdict.cause:
            self._stop_all(f"rank {attempt.rank} on node {attempt.node_id} failed" if attempt else job.reason)
        may_run_again = job.requeue and job.requeues < _MOST_REQUEUES and not progress.verdict.cause
        if may_run_again and progress.interrupted and not progress.slots:
            for name in "node_id", "devices", "run_id", "pid", "end_ms", "end_cause", "ending", "reason":
                job.ClearField(name)
            job.state, job.requeues, self._news = Job.WAITING, job.requeues + 1, "requeued"
            self._begin()

    def _placed(self) -> list[tuple[int, Work]]:
        """Return each rank that has been placed, and its work."""
        found = ((slot, self._draft.get(self._state.work, slot.work_id)) for slot in self.progress.slots)
        return [(slot.attempt - self.progress.first_attempt, its) for slot, its in found if its and slot.attempt]

    def _is_stopping(self) -> bool:
        return self.progress.verdict.cause == CANCELLED or not is_success(self.progress.result)

    def _present_state(self) -> Job.State:
        if any(slot.silent for slot in self.progress.slots):
            return Job.UNKNOWN
        if self._is_stopping() or self.job.state == Job.STOPPING:
            return Job.STOPPING
        return Job.RUNNING if self.job.pid else Job.WAITING

    def _outcome(self) -> Outcome:
        return self.progress.result if self.progress.result.cause else self.progress.verdict
