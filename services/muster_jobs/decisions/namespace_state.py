"""Whose each namespace is, and who may use it."""

from collections import Counter
from functools import lru_cache

from muster.errors import Forbidden, TooLarge
from muster.kit.callers import NODE, SERVICE, Caller, subject_token
from muster.kit.state import Behind, Draft, Freshness, State, Table
from muster.proto.namespaces_pb2 import Namespace
from muster.proto.users_pb2 import User

NAMESPACES_PER_USER = 10_000
# Starts the own namespace of a user whose name another had taken before they were added.
_LATECOMER = "~"
_RESERVED = (_LATECOMER, f"{NODE}:", f"{SERVICE}:")


@lru_cache(maxsize=4096)
def scope(namespace: str) -> str:
    """Return the start of the stored ids in a namespace. No namespace's is the start of another's."""
    return f"{subject_token(namespace)}/"


class Namespaces:
    """A namespace is never forgotten, since a later owner could watch what was once written there."""

    def __init__(self, state: State, users: Table[User]) -> None:
        self.table = state.table("namespaces", Namespace)
        self._users = users
        self._owners: dict[str, str] = {}
        self._allowed: dict[str, frozenset[str]] = {}
        self._counts: Counter[str] = Counter()
        self.table.observe(self._observe)

    def own(self, caller: Caller) -> str:
        user = caller.user
        return user if self._owners.get(user, user) == user else _LATECOMER + user

    def may_use(self, namespace: str, caller: Caller) -> bool:
        if allowed := self._allowed.get(namespace):
            return caller.user in allowed or caller.is_admin
        return caller.is_admin or self._reserved_for(namespace) in (None, caller.user)

    def look_in(self, named: str, caller: Caller) -> str:
        """Return the namespace that a request means, or refuse a caller who may not use it."""
        if not named:
            return self.own(caller)
        if not self.may_use(named, caller):
            owner = self._owners.get(named) or self._reserved_for(named)
            raise Forbidden(
                f"namespace {named!r} belongs to {owner}, and is not shared with {caller.user}",
                fix=f"Use another, or ask {owner} to call namespaces.share.",
                fields=["namespace"],
            )
        return named

    def write_in(self, named: str, draft: Draft) -> str:
        """Like `look_in`, and a namespace that is nobody's becomes the caller's."""
        namespace = self.look_in(named, draft.caller)
        if namespace not in self._owners and not draft.get(self.table, namespace):
            draft.put(self.table, Namespace(id=namespace, user=self._first_owner(namespace, draft)))
        return namespace

    def _first_owner(self, namespace: str, draft: Draft) -> str:
        if owner := self._reserved_for(namespace):
            return owner
        user = draft.caller.user
        if namespace == user:
            return user
        # It may be the name of a user added just now. With the registry down we go on, and `own` covers that user.
        if draft.freshness is Freshness.UNCHECKED:
            raise Behind
        if self._counts[user] >= NAMESPACES_PER_USER:
            raise TooLarge(
                f"{user} has reached the limit of {NAMESPACES_PER_USER:,} namespaces",
                fix="Use a prefix in a namespace that you have.",
            )
        return user

    def _reserved_for(self, namespace: str) -> str | None:
        if namespace.startswith(_RESERVED) or namespace in self._users:
            return namespace.removeprefix(_LATECOMER) or _LATECOMER
        return None

    def _observe(self, id: str, old: Namespace | None, new: Namespace | None) -> None:
        if new:
            self._counts[new.user] += old is None
            self._owners[id] = new.user
            self._allowed[id] = frozenset((new.user, *new.shared_with))
