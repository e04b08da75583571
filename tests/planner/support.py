"""The planner's decisions on a desk, with short ways to say what tests say often."""

from muster.kit import schema
from muster.kit.batches import for_each_item
from muster.kit.callers import MEMBER, Caller
from muster.kit.retention import Retention
from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from muster.proto.users_pb2 import User
from muster_planner import service
from tests.support.desk import THE_ADMIN, Desk

SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000
# A Monday, at midnight UTC.
T0 = 1_799_020_800_000
ENDPOINTS = {endpoint.name: endpoint for endpoint in schema.endpoints()}


def stage(duration_ms=HOUR, count=1, gang=None, **fields):
    """Return a stage of one gang. Keywords that are not a stage's fields are its resources."""
    names = "labels", "node_ids", "distinct_nodes", "device_models", "device_memory_mb", "device_ids"
    conditions = {name: fields.pop(name) for name in names if name in fields}
    return {"resources": fields, "duration_ms": duration_ms, "count": count, "gang": gang or count, **conditions}


def places(reservation):
    """Return each allocation's hours from T0, node and GPUs."""
    return [
        ((a.start_ms - T0) / HOUR, (a.end_ms - T0) / HOUR, a.node_id, "".join(a.devices))
        for a in reservation.allocations
    ]


class Planning(Desk):
    def __init__(self, now_ms=T0):
        self.service = service.build(Retention())
        super().__init__(self.service.state, now_ms)
        self.ask(self.service.on_start)

    def call(self, name, by=None, /, *, settles=True, **fields):
        """Make a request as the admin or as a member, and then let the chores finish."""
        endpoint, decision = ENDPOINTS[name], self.service.decisions[name]
        if endpoint.batch:
            decision = for_each_item(endpoint, decision)
        reply = self.ask(decision, endpoint.request(**fields), caller=Caller(MEMBER, by) if by else THE_ADMIN)
        if settles:
            self.rest()
        return reply

    def rest(self):
        for _ in range(1000):
            before = len(self.changes)
            for chore in self.service.chores:
                self.ask(chore)
            if before == len(self.changes):
                return
        raise AssertionError(f"the chores never end: {self.changes[-4:]}")

    def wait(self, ms):
        self.advance(ms)
        self.rest()

    def restart(self):
        """Go on with a planner that has nothing but the saved records."""
        old, self.service = self.state, service.build(Retention())
        self.state = self.service.state
        for name in sorted(old.tables):
            for id, row in sorted(old.tables[name].rows.items()):
                self.state.tables[name].apply(id, row)
        self.rest()

    def node(self, id, gpus=0, model="NVIDIA A100-SXM4", memory_mb=40_000, labels=None, draining=False, **resources):
        """Register a node. One that is living keeps its incarnation."""
        old = self.state.nodes.table.get(id)
        devices = [{"id": str(n), "kind": "gpu", "model": model, "memory_mb": memory_mb} for n in range(gpus)]
        node = Node(id=id, state=Node.ALIVE, resources=resources, devices=devices, labels=labels, runs_work=True)
        node.incarnation, node.draining = old.incarnation + (old.state != Node.ALIVE) if old else 1, draining
        self.put(self.state.nodes.table, node)
        self.rest()

    def lose(self, id):
        node = self.state.nodes.table[id]
        node.state = Node.DEAD
        self.put(self.state.nodes.table, node)
        self.rest()

    def team(self, team, *users):
        for user in users:
            self.put(self.state.users, User(id=user, team=team))

    def book(self, id, *stages, at=0, slack=0, by="ada", verb="submit", **fields):
        """Book from `at` after T0, in a window that is `slack` longer than the stages."""
        fields |= {"id": id, "stages": stages, "arrival_ms": T0 + at, "slack_ms": slack}
        return self.call(f"reservations.{verb}", by, **fields).reservation

    def booking(self, id):
        return self.state.reservations[id]

    def request(self, *ids, user="ada", **fields):
        """Ask for equal claims in one batch, and return their results."""
        resources = {name: fields.pop(name) for name in ("cpu", "gpu", "memory_mb") if name in fields}
        claims = [{"id": id, "user": user, "resources": resources, **fields} for id in ids]
        return self.call("claims.request", claims=claims).results

    def release(self, *ids):
        self.call("claims.release", ids=ids)

    def claim(self, id):
        return self.state.claims[id]

    def granted(self):
        return sorted(claim.id for claim in self.state.claims.values() if claim.state == Claim.GRANTED)
