"""What the registry knows."""

from muster.kit.indexes import Groups, Timetable
from muster.kit.retention import Finished, Retention
from muster.kit.state import State
from muster.proto.invites_pb2 import Invite
from muster.proto.nodes_pb2 import Node, Pulse
from muster.proto.notices_pb2 import Destination, MailPassword, Notice, Subscription
from muster.proto.users_pb2 import Login, User


class Logins(State):
    def __init__(self) -> None:
        super().__init__()
        # One for each invite, and each user who is not revoked.
        self.logins = self.table("logins", Login)


class Registry(Logins):
    def __init__(self, retention: Retention) -> None:
        super().__init__()
        self.nodes = self.table("nodes", Node)
        self.ended = Finished(self.nodes, lambda node: node.ended_ms, retention)
        # One for each living node. After a restart every node starts with a fresh one, and so a whole TTL.
        self.pulses = self.table("pulses", Pulse, saved=False)
        self.overdue = Timetable(self.pulses, lambda pulse: pulse.due_ms)
        self.users = self.table("users", User)
        self.invites = self.table("invites", Invite)
        self.invites_by_expiry = Timetable(self.invites, lambda invite: invite.expires_ms)
        self.notices = self.table("notices", Notice)
        self.notices_of = Groups(self.notices, lambda notice: [notice.user])
        self.intrusions_of = Groups(self.notices, lambda notice: [notice.user] if notice.kind == "intruded" else [])
        self.old_notices = Finished(self.notices, lambda notice: notice.at_ms, retention)
        self.destinations = self.table("destinations", Destination)
        self.mail_passwords = self.table("mail_passwords", MailPassword)
        self.subscriptions = self.table("subscriptions", Subscription)
        self.subscriptions_of = Groups(self.subscriptions, lambda subscription: [subscription.user])
        self.due_subscriptions = Timetable(self.subscriptions, lambda subscription: subscription.due_ms)
