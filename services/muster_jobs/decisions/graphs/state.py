"""What the job store knows of graph runs."""

from collections import Counter, defaultdict

from muster.kit.indexes import Groups, Timetable
from muster.kit.retention import Retention
from muster.kit.state import Table
from muster.proto.claims_pb2 import Claim
from muster.proto.graph_slots_pb2 import GraphSlot
from muster.proto.graphs_pb2 import GraphPart, GraphRun, GraphSetting
from muster.proto.store_pb2 import Mark
from muster.proto.tasks_pb2 import Task
from muster_jobs.decisions.graphs.course import Course, Seat
from muster_jobs.decisions.job_state import Jobs

# Starts the id of a result that may be reused. Any other result has its task's id.
REUSABLE = "result-"


class Graphs:
    def __init__(self, state: Jobs, tasks: Table[Task], retention: Retention) -> None:
        self.retention = retention
        self.runs = state.table("graphs", GraphRun)
        self.by_state = Groups(self.runs, lambda run: [run.state])
        self.ended = Timetable(self.runs, lambda run: run.finished_ms)
        self.ended_steps = self.ended_bytes = 0
        self.settings = state.table("graph_settings", GraphSetting)
        # When each run that is still being sent is given up.
        self.uploads = state.table("graph_uploads", Mark)
        self.upload_ends = Timetable(self.uploads, lambda upload: upload.value)
        self.parts = state.table("graph_parts", GraphPart)
        # By user.
        self.part_bytes: Counter[str] = Counter()
        self.slots = state.table("graph_slots", GraphSlot)
        self.slots_by_claim = Groups(self.slots, lambda slot: [slot.claim_id])
        self.waiting_users = Groups(state.claims, _waiting_user)
        self.courses: defaultdict[str, Course] = defaultdict(Course)
        # The tasks that make each reusable result.
        self.makers: dict[str, dict[str, None]] = {}
        # The runs that may have steps to skip or to remove.
        self.to_sweep: dict[str, None] = {}
        self.runs.observe(self._observe_run)
        self.parts.observe(self._observe_part)
        self.slots.observe(self._observe_slot)
        tasks.observe(self._observe_task)

    def _observe_run(self, id: str, old: GraphRun | None, new: GraphRun | None) -> None:
        for sign, run in (-1, old), (1, new):
            if run and run.finished_ms:
                self.ended_steps += sign * run.steps
                self.ended_bytes += sign * run.stored_bytes
        self.to_sweep[id] = None

    def _observe_part(self, id: str, old: GraphPart | None, new: GraphPart | None) -> None:
        course, number = self._course_of(id)
        if old:
            self.part_bytes[old.user] -= course.parts.pop(number)
        if new:
            course.parts[number] = len(new.data)
            self.part_bytes[new.user] += course.parts[number]

    def _observe_slot(self, id: str, old: GraphSlot | None, new: GraphSlot | None) -> None:
        if new:
            self.courses[new.graph_id].seats[id] = Seat(new.claim_id, new.pool, new.run.node_id)
        elif old:
            del self.courses[old.graph_id].seats[id]

    def _observe_task(self, id: str, old: Task | None, new: Task | None) -> None:
        if not ((task := new or old) and task.HasField("step")):
            return
        course, number = self._course_of(id)
        if new is None:
            if (makers := self.makers.get(object_id := task.outputs[0])) is not None:
                del makers[id]
                if not makers:
                    del self.makers[object_id]
            course.forget(number)
            return
        course.note(number, new)
        if old is None and new.step.key:
            self.makers.setdefault(new.outputs[0], {})[id] = None

    def _course_of(self, id: str) -> tuple[Course, int]:
        run_id, number = split_id(id)
        if run_id not in self.courses:
            # After a restart, this may be the rest of a run that was half removed.
            self.to_sweep[run_id] = None
        return self.courses[run_id], number


def split_id(id: str) -> tuple[str, int]:
    """Return the run and the number in the id of a step's task, or of a part."""
    run_id, _, number = id.rpartition("/")
    return run_id, int(number)


def _waiting_user(claim: Claim) -> list[str]:
    return [claim.user] if claim.state == Claim.WAITING and not claim.booking else []
