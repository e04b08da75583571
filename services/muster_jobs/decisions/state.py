"""What the job store knows: jobs, and the records that a distributed runtime is built on."""

from collections import Counter

from muster.kit.indexes import Groups, Timetable
from muster.kit.retention import Finished, Retention
from muster.kit.state import Draft
from muster.proto.actors_pb2 import Actor, ActorSpec
from muster.proto.checkpoints_pb2 import Checkpoint, CheckpointPart, CheckpointUpload
from muster.proto.errors_pb2 import ErrorReport
from muster.proto.keys_pb2 import Key
from muster.proto.leases_pb2 import Lease
from muster.proto.profiles_pb2 import Profile
from muster.proto.store_pb2 import Mark
from muster.proto.task_leases_pb2 import TaskLease
from muster.proto.tasks_pb2 import Task
from muster.proto.workers_pb2 import Worker
from muster_jobs.decisions.countdowns import Countdowns
from muster_jobs.decisions.graphs.state import Graphs
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.namespace_state import Namespaces
from muster_jobs.decisions.placement import place_of


class JobStore(Jobs):
    def __init__(self, retention: Retention) -> None:
        super().__init__(retention)
        self.namespaces = Namespaces(self, self.users)

        self.leases = self.table("leases", Lease)
        self.lease_ttls = Countdowns(self, self.leases)
        self.leases_by_token = Groups(self.leases, lambda lease: [lease.token])
        self.leases_by_node = Groups(self.leases, place_of)

        # Keys have no index, which would cost each put and each key loaded. The few with a lease are listed apart.
        self.keys = self.table("keys", Key)
        self.key_ties = self.table("key_ties", Mark)
        self.keys_by_token = Groups(self.key_ties, lambda tie: [tie.value])

        # From here on, an index by job, node or name holds only the records that have not ended.
        self.tasks = self.table("tasks", Task)
        self.tasks_by_job = Groups(self.tasks, lambda task: [task.job_id] if _is_open(task) else [])
        self.tasks_by_node = Groups(self.tasks, lambda task: place_of(task) if _is_open(task) else [])
        self.finished_tasks = Finished(
            self.tasks, lambda task: 0 if task.HasField("step") else task.finished_ms, retention
        )
        self.graphs = Graphs(self, self.tasks, retention)
        self.task_leases = self.table("task_leases", TaskLease)
        self.task_lease_ttls = Countdowns(self, self.task_leases)

        self.actors = self.table("actors", Actor)
        self.actors_by_job = Groups(self.actors, _job_that_ends)
        self.actors_by_name = Groups(self.actors, _name_held)
        # A managed actor hears of its node's end from its work.
        self.actors_by_node = Groups(self.actors, lambda one: [] if one.ended_ms or one.managed else place_of(one))
        self.dead_actors = Finished(self.actors, lambda actor: actor.ended_ms, retention)
        self.actor_specs = self.table("actor_specs", ActorSpec)
        self.actor_restarts = Timetable(self.actor_specs, lambda spec: spec.due_ms)

        self.checkpoints = self.table("checkpoints", Checkpoint)
        self.checkpoints_by_actor = Groups(self.checkpoints, lambda checkpoint: [checkpoint.actor_id])
        self.checkpoint_uploads = self.table("checkpoint_uploads", CheckpointUpload)
        self.checkpoint_upload_ends = Timetable(self.checkpoint_uploads, lambda upload: upload.due_ms)
        self.checkpoint_parts = self.table("checkpoint_parts", CheckpointPart)
        # By user.
        self.checkpoint_bytes: Counter[str] = Counter()
        self.checkpoint_parts.observe(self._count_part)

        self.workers = self.table("workers", Worker)
        self.workers_by_node = Groups(self.workers, lambda worker: [] if worker.ended_ms else place_of(worker))
        self.ended_workers = Finished(self.workers, lambda worker: worker.ended_ms, retention)
        self.errors = self.table("errors", ErrorReport)
        self.old_errors = Finished(self.errors, lambda error: error.added_ms, retention)
        self.profiles = self.table("profiles", Profile)
        self.old_profiles = Finished(self.profiles, lambda profile: profile.added_ms, retention)

    def forget_old(self, draft: Draft) -> None:
        for finished in self.finished_tasks, self.ended_workers, self.old_errors, self.old_profiles:
            finished.expire(draft)

    def drop_key(self, key: Key, draft: Draft) -> None:
        if key.lease_token:
            draft.remove(self.key_ties, Mark(id=key.id))
        key.ClearField("value")
        draft.remove(self.keys, key)

    def _count_part(self, _id: str, old: CheckpointPart | None, new: CheckpointPart | None) -> None:
        if old:
            self.checkpoint_bytes[old.user] -= len(old.data)
        if new:
            self.checkpoint_bytes[new.user] += len(new.data)


def _is_open(task: Task) -> bool:
    """A graph's steps are moved on, and forgotten, by their run alone."""
    return not (task.finished_ms or task.HasField("step"))


def _job_that_ends(actor: Actor) -> list[str]:
    return [actor.job_id] if actor.job_id and not (actor.detached or actor.ended_ms) else []


def _name_held(actor: Actor) -> list[tuple[str, str]]:
    return [(actor.namespace, actor.name)] if actor.name and not actor.ended_ms else []
