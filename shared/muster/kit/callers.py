"""Who is asking. NATS puts the caller's account into the subject, so a caller cannot choose it."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from muster.errors import Forbidden

ADMIN, MEMBER, VIEWER = "admin", "member", "viewer"
NODE, SERVICE, INVITE = "node", "service", "invite"
_PROGRAMS = NODE, SERVICE, INVITE
USER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,62}")

# By byte.
_ESCAPES = [chr(byte) if re.match(r"[A-Za-z0-9_-]", chr(byte)) else f"%{byte:02X}" for byte in range(256)]


def subject_token(text: str) -> str:
    """Return any text as one NATS subject token, with each byte outside `A-Za-z0-9_-` written `%XX`."""
    return text.encode().decode("latin-1").translate(_ESCAPES)


@dataclass(slots=True)
class Caller:
    role: str
    # A person's or a service's name, or a node's id.
    name: str
    # What records name as their owner. The prefix keeps a node called `ada` from owning Ada's records.
    user: str = field(init=False)
    is_admin: bool = field(init=False)

    def __post_init__(self) -> None:
        self.user = f"{self.role}:{self.name}" if self.role in _PROGRAMS else self.name
        self.is_admin = self.role in (ADMIN, SERVICE)

    @classmethod
    def of_account(cls, account: str) -> "Caller":
        role, _, token = account.partition(":")
        return cls(role, unquote(token))

    @classmethod
    def of_user(cls, user: str, role: str) -> "Caller":
        return cls(role, user.removeprefix(f"{role}:"))

    @property
    def account(self) -> str:
        """The name of this caller's NATS account."""
        return f"{self.role}:{subject_token(self.name)}"

    @property
    def login(self) -> str:
        """The `user` of this caller's context."""
        return self.account if self.role in _PROGRAMS else self.name

    def is_node(self, node_id: str) -> bool:
        return self.role == NODE and self.name == node_id

    def require_owner(self, owner: str, what: str) -> None:
        """Refuse everyone but the owner of `what`, and admins."""
        if not (self.is_admin or self.user == owner):
            raise Forbidden(f"{what} belongs to {owner}, not to {self.user}", fix=f"Ask {owner} or an admin.")

    def require_node(self, node_id: str) -> None:
        """Refuse everyone but that node, and admins."""
        if not (self.is_admin or self.is_node(node_id)):
            raise Forbidden(
                f"{self.user} cannot speak for node {node_id!r}", fix="Use that node's credentials, or an admin's."
            )


# Stands for everyone who can subscribe to events: it owns nothing.
ANYONE = Caller(VIEWER, "*")
