from collections.abc import Callable
from typing import Any

from muster.kit.callers import Caller
from muster.kit.retention import Retention
from muster.kit.service import Service, StandbyDuty, View
from muster.proto.nodes_pb2 import Node
from muster.proto.notices_pb2 import Notice, NoticeEvent
from muster_nodes import access, delivery, ends, heartbeats, newsdesk
from muster_nodes.decisions import invites, liveness, nodes, notices, subscriptions, users
from muster_nodes.decisions.state import Logins, Registry


class _NodesView(View):
    def __init__(self, state: Registry) -> None:
        self._state = state

    def present(self, record: Node) -> None:
        liveness.add_latest_heartbeat(self._state, record)


class _Inbox(View):
    def scope(self, request: Any, caller: Caller) -> str:
        return notices.scope(request.user, caller)

    def selector(self, request: Any, caller: Caller) -> Callable[[Any], bool] | None:
        return None

    def present(self, record: Notice) -> None:
        record.id = notices.number_of(record.id)

    def complete(self, event: NoticeEvent) -> None:
        self.present(event.notice)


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
            "users.rotate": users.rotate,
            "users.revoke": users.revoke,
            "users.get": users.get,
            "invites.create": invites.create,
            "invites.redeem": invites.redeem,
            "invites.revoke": invites.revoke,
            "notices.mark_read": notices.mark_read,
            "destinations.allow": subscriptions.allow,
            "destinations.remove": subscriptions.disallow,
            "subscriptions.add": subscriptions.subscribe,
            "subscriptions.remove": subscriptions.unsubscribe,
        },
        views={"nodes": _NodesView(state), "notices": _Inbox()},
        chores=[liveness.judge_silence, nodes.forget_ended, invites.end_expired, notices.forget_old],
        tasks=[
            heartbeats.republish,
            ends.hint_at_ends,
            access.keep_accounts_current,
            newsdesk.follow_news,
            delivery.deliver,
        ],
        on_start=liveness.grant_fresh_ttls,
        on_standby=StandbyDuty(Logins, access.keep_own_accounts_current),
    )
