"""What the registry knows."""

from muster.kit.indexes import Timetable
from muster.kit.retention import Finished, Retention
from muster.kit.state import State
from muster.proto.invites_pb2 import Invite
from muster.proto.nodes_pb2 import Node, Pulse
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
