from muster.kit.retention import Retention
from muster.kit.service import Service, StandbyDuty, View
from muster.proto.nodes_pb2 import Node
from muster_nodes import access, ends, heartbeats
from muster_nodes.decisions import invites, liveness, nodes, users
from muster_nodes.decisions.state import Logins, Registry


class _NodesView(View):
    def __init__(self, state: Registry) -> None:
        self._state = state

    def present(self, record: Node) -> None:
        liveness.add_latest_heartbeat(self._state, record)


def build(retention: Retention) -> Service[Registry]:
    state = Registry(retention)
    return Service(
        name="nodes",
        state=state,
        decisions={
            "nodes.register": nodes.register,
            "nodes.heartbeat": liveness.heartbeat,
            "nodes.heartbeats": liveness.take_heartbeat,
            "nodes.update": nodes.update,
            "nodes.drain": nodes.drain,
            "nodes.unregister": nodes.unregister,
            "nodes.get": nodes.get,
            "users.add": users.add,
            "users.update": users.update,
            "users.revoke": users.revoke,
            "users.get": users.get,
            "invites.create": invites.create,
            "invites.redeem": invites.redeem,
            "invites.revoke": invites.revoke,
        },
        views={"nodes": _NodesView(state)},
        chores=[liveness.judge_silence, nodes.forget_ended, invites.end_expired],
        tasks=[heartbeats.republish, ends.hint_at_ends, access.keep_accounts_current],
        on_start=liveness.grant_fresh_ttls,
        on_standby=StandbyDuty(Logins, access.keep_own_accounts_current),
    )
