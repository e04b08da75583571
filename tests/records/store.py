"""The job store's decisions, called by their endpoints' names, with no bus, disk or clock."""

from muster.kit import schema
from muster.kit.callers import MEMBER, NODE, Caller
from muster.kit.retention import Retention
from muster.proto.nodes_pb2 import Node
from muster.proto.users_pb2 import User
from muster_jobs import service
from muster_jobs.decisions import leases
from tests.support.desk import Desk

ADA, BOB = Caller(MEMBER, "ada"), Caller(MEMBER, "bob")
NODE_A, NODE_B = Caller(NODE, "a"), Caller(NODE, "b")
ON_A, ON_B = {"node_id": "a", "incarnation": 1}, {"node_id": "b", "incarnation": 1}

_ENDPOINTS = {endpoint.name: endpoint for endpoint in schema.endpoints()}


class Store(Desk):
    """It starts with the users Ada and Bob, the nodes `a` and `b`, and Ada's job `j`. Ada calls unless told."""

    def __init__(self, **retention):
        self._retention = Retention(**retention)
        self.service = service.build(self._retention)
        super().__init__(self.service.state)
        for user in ADA, BOB:
            self.put(self.state.users, User(id=user.name, role=MEMBER, unix_account=user.name))
        for id in "ab":
            self.put(self.state.nodes.table, Node(id=id, incarnation=1, state=Node.ALIVE))
        self.call("jobs.add", id="j")

    def call(self, endpoint_name, item=None, /, *, caller=ADA, **fields):
        """For a batch endpoint, the fields or `item` are those of one item."""
        endpoint = _ENDPOINTS[endpoint_name]
        if item is None and endpoint.batch:
            name = schema.first_field(endpoint.request).name
            [item] = getattr(endpoint.request(**{name: [fields]}), name)
        decisions = {"leases.acquire": leases.acquire, **self.service.decisions}
        return self.ask(decisions[endpoint_name], endpoint.request(**fields) if item is None else item, caller=caller)

    def listed(self, collection, /, *, caller=ADA, **filters):
        request = _ENDPOINTS[f"{collection}.list"].request(**filters)
        selects = self.service.views[collection].selector(request, caller)
        return [record.id for record in self.state.tables[collection].values() if selects(record)]

    def wait(self, ms=0):
        self.advance(ms)
        self.settle(*self.service.chores)

    def end_node(self, id):
        self.put(self.state.nodes.table, Node(id=id, incarnation=1, state=Node.DEAD))

    def restart(self, down_ms=0):
        tables, self.service = self.state.tables, service.build(self._retention)
        self.state = self.service.state
        for name, table in tables.items():
            for id, row in table.rows.items() if table.saved else ():
                self.state.tables[name].apply(id, row)
        self.now_ms, self.awake_ms = self.now_ms + down_ms, 0
        self.ask(self.service.on_start)
