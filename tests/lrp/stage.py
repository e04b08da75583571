"""The service's decisions with no bus. The test plays the planner and the agents."""

from muster.instances import placement_id
from muster.proto.claims_pb2 import Claim
from muster.proto.instances_pb2 import Instance, PlacementReport
from muster.proto.lrps_pb2 import ApplyLrpRequest
from muster.proto.nodes_pb2 import Node
from muster.proto.users_pb2 import User
from muster_lrp.decisions import claims, desires, reports
from muster_lrp.decisions.state import Processes
from muster_lrp.service import CHORES
from tests.lrp.samples import as_message, web
from tests.support.desk import Desk

TTL_MS = 15_000


class Stage(Desk):
    def __init__(self, *node_ids):
        super().__init__(Processes())
        self.put(self.state.users.table, User(id="admin", role="admin", unix_account="app"))
        for id in node_ids:
            self.node(id)

    def node(self, id, **fields):
        """Add a node, or change it."""
        old = self.state.nodes.table.get(id)
        new = self.state.nodes.table.get(id) or Node(id=id, incarnation=1, state="ALIVE", ttl_ms=TTL_MS, runs_work=True)
        for name, value in fields.items():
            setattr(new, name, value)
        self.put(self.state.nodes.table, new)
        self.ask(reports.follow_node, old, new)
        self.converge()

    def apply(self, muster=None, **fields):
        request = ApplyLrpRequest(desired_lrp=as_message(web(**{"instances": 1} | fields)), muster=muster)
        reply = self.ask(desires.apply, request)
        self.converge()
        return reply

    def converge(self):
        self.settle(*CHORES)
        while self.state.slots_to_tend or self.state.processes_to_roll:
            self.settle(*CHORES)
        for id in [id for id in self.state.claims.rows if not claims.is_wanted(self.state, id)]:
            self.ask(lambda state, draft, id=id: draft.remove(state.claims, Claim(id=id)))

    def wait(self, ms):
        self.advance(ms)
        self.converge()

    def all(self):
        return sorted(self.state.instances.values(), key=lambda it: (it.index, int(it.instance_guid[2:])))

    def now(self, instance):
        return self.state.instances.get(instance.id)

    def asking(self):
        """Return the instances whose claims the planner has yet to answer."""
        return [it for it in self.all() if it.claim_id and it.claim_id not in self.state.claims]

    def answer(self, instance, node_id="", **fields):
        """Be the planner. By default it grants the claim."""
        claim = Claim(id=self.now(instance).claim_id, **{"state": "GRANTED", "start_ms": self.now_ms} | fields)
        if node_id:
            claim.node_id, claim.incarnation = node_id, self.state.sites[node_id].incarnation
        self.put(self.state.claims, claim)
        self.converge()
        return self.now(instance)

    def report(self, instance, state="RUNNING", **fields):
        """Be the agent."""
        node_id = instance.node_id
        fields = {"healthy": True, "pid": 7 * (state == "RUNNING"), "address": "host"} | fields
        incarnation = self.state.sites[node_id].incarnation
        report = PlacementReport(id=placement_id(instance), node_id=node_id, incarnation=incarnation, state=state)
        report.MergeFrom(PlacementReport(**fields))
        self.ask(reports.report, report)
        self.converge()
        return self.now(instance)

    def run(self, node_id):
        """Place and start all that ask, and return them."""
        return [self.report(self.answer(instance, node_id)) for instance in self.asking()]

    def end_stopping(self):
        for instance in self.all():
            if instance.stopping:
                self.report(instance, "UNCLAIMED")

    def story(self):
        """Return each instance as `index node state`, with its presence or STOPPING in place of RUNNING."""

        def state(it):
            presence = Instance.Presence.Name(it.presence) if it.presence else ""
            return "STOPPING" if it.stopping else presence or Instance.State.Name(it.state)

        return [f"{it.index} {it.node_id or '-'} {state(it)}" for it in self.all()]

    def orders_to_stop(self):
        return [placement.node_id for placement in self.state.placements.values() if placement.stop]
