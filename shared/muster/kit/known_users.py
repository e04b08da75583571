"""What a service that has work run on agents knows of the users: whose work may run, as whom, and where."""

from muster.errors import Forbidden, MusterError
from muster.kit.callers import ADMIN, NODE, Caller
from muster.kit.indexes import Groups
from muster.kit.state import State
from muster.proto.users_pb2 import User


class KnownUsers:
    """A copy of the registry's users. The service keeps it current with `Mirror("users", known.table)`."""

    def __init__(self, state: State) -> None:
        self.table = state.table("known_users", User)
        self._builtin = Groups(self.table, lambda user: [user.role] if user.builtin else [])

    def unix_account(self, user_id: str) -> str:
        user = self.table.get(user_id)
        return user.unix_account if user and not user.revoked else ""

    def may_run(self, user_id: str) -> bool:
        """The built-in admin needs no account, since the built-in agent maps it to whoever started that agent."""
        return (user_id in self._builtin[ADMIN] and NODE in self._builtin) or bool(self.unix_account(user_id))

    def only_nodes(self, user_id: str) -> list[str]:
        """Return the `node_ids` for the claims of a user who may run work."""
        if self.unix_account(user_id):
            return []
        return [Caller.of_user(node, NODE).name for node in self._builtin[NODE]]


def unmapped(user_id: str) -> MusterError:
    return Forbidden(
        f"{user_id} has no Unix account to run work as",
        fix=f"An admin maps one with `muster user map {user_id} ACCOUNT`.",
    )
