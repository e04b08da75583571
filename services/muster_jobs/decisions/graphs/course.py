"""Which of a run's steps can be handed out. It is derived from their tasks, in whatever order those are loaded."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from muster.proto.tasks_pb2 import Task

# The cause of a spare step, which is recorded as cancelled until it is wanted.
NOT_NEEDED = "not_needed"

PENDING, RUNNING, FINISHED, FAILED = Task.PENDING, Task.RUNNING, Task.FINISHED, Task.FAILED
SKIPPED, SPARE = Task.CANCELLED, Task.STATE_UNSPECIFIED

# Dicts, not sets, so that steps go out in the order that they became ready.
Numbers = dict[int, None]


@dataclass(slots=True)
class Entry:
    needs: list[int]
    pool: int
    object_id: str
    is_fused: bool
    is_output: bool
    # How many of its needs have not finished.
    missing: int
    state: int = SPARE
    claim_id: str = ""
    # Where its result was made, and the size of that if it is an object.
    node_id: str = ""
    size: int = 0
    # While it is ready: the node that made its largest input, if any is an object.
    home: str | None = None
    stored_bytes: int = 0


class Seat(NamedTuple):
    """What is asked most often of a slot."""

    claim_id: str
    pool: int
    # Empty while it waits.
    node_id: str


class Course:
    def __init__(self) -> None:
        self.steps: dict[int, Entry] = {}
        self.users: defaultdict[int, list[int]] = defaultdict(list)
        self.in_state: defaultdict[int, Numbers] = defaultdict(dict)
        # By pool, then by home.
        self.ready: dict[int, dict[str, Numbers]] = {}
        # By the id of a slot's claim.
        self.held: dict[str, Numbers] = {}
        # By the id of the slot.
        self.seats: dict[str, Seat] = {}
        # The size of each part of its code.
        self.parts: dict[int, int] = {}
        self.stored_bytes = 0

    def ready_counts(self) -> Counter[int]:
        return Counter({pool: sum(map(len, homes.values())) for pool, homes in self.ready.items()})

    def follower(self, number: int) -> int | None:
        """Return the step that is fused to this one and waits for it."""
        for user in self.users.get(number, ()):
            if self.steps[user].is_fused and self.steps[user].state == PENDING:
                return user
        return None

    def blocked_by(self, number: int) -> Iterator[int]:
        """Yield the steps that wait for this one, nearest first."""
        found, seen = [number], {number}
        for step in found:
            for user in self.users.get(step, ()):
                if user not in seen and self.steps[user].state in (PENDING, SKIPPED):
                    seen.add(user)
                    found.append(user)
                    yield user

    def note(self, number: int, task: Task) -> None:
        entry, progress = self.steps.get(number) or self._add(number, task), task.step_state
        was_finished = entry.state == FINISHED
        self._lift(number, entry)
        entry.state = SPARE if task.cause == NOT_NEEDED else task.state
        entry.claim_id, entry.node_id, entry.size = progress.claim_id, task.node_id, progress.size
        entry.stored_bytes = task.ByteSize()
        self.stored_bytes += entry.stored_bytes
        self.in_state[entry.state][number] = None
        if entry.state == RUNNING:
            self.held.setdefault(entry.claim_id, {})[number] = None
        self._sort(number, entry)
        if change := was_finished - (entry.state == FINISHED):
            for user in self.users.get(number, ()):
                self.steps[user].missing += change
                self._sort(user, self.steps[user])

    def forget(self, number: int) -> None:
        """Only a run that is being removed loses steps, so nothing asks what is ready afterwards."""
        self._lift(number, self.steps.pop(number))

    def _add(self, number: int, task: Task) -> Entry:
        step, finished = task.step, self.in_state[FINISHED]
        needs = [*dict.fromkeys(step.needs)]
        missing = sum(need not in finished for need in needs) if needs else 0
        entry = self.steps[number] = Entry(needs, step.pool, task.outputs[0], step.fused, bool(step.outputs), missing)
        for need in needs:
            self.users[need].append(number)
        return entry

    def _lift(self, number: int, entry: Entry) -> None:
        self.stored_bytes -= entry.stored_bytes
        self.in_state[entry.state].pop(number, None)
        if entry.state == RUNNING:
            del self.held[entry.claim_id][number]
            if not self.held[entry.claim_id]:
                del self.held[entry.claim_id]

    def _sort(self, number: int, entry: Entry) -> None:
        is_ready = entry.state == PENDING and not entry.missing
        if is_ready and entry.home is None:
            largest = max(map(self.steps.__getitem__, entry.needs), key=lambda need: need.size) if entry.needs else None
            entry.home = largest.node_id if largest and largest.size else ""
            self.ready.setdefault(entry.pool, {}).setdefault(entry.home, {})[number] = None
        elif entry.home is not None and not is_ready:
            homes = self.ready[entry.pool]
            del homes[entry.home][number]
            if not homes[entry.home]:
                del homes[entry.home]
            if not homes:
                del self.ready[entry.pool]
            entry.home = None
