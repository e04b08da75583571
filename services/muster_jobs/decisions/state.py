"""What the job store knows: jobs, and the records that a distributed runtime is built on."""

from muster.kit.indexes import Groups
from muster.kit.retention import Retention
from muster.kit.state import Draft
from muster.proto.keys_pb2 import Key
from muster.proto.leases_pb2 import Lease
from muster.proto.store_pb2 import Mark
from muster_jobs.decisions.countdowns import Countdowns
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

    def drop_key(self, key: Key, draft: Draft) -> None:
        if key.lease_token:
            draft.remove(self.key_ties, Mark(id=key.id))
        key.ClearField("value")
        draft.remove(self.keys, key)
