"""Who may connect, and as what."""

import re
from collections.abc import Sequence

from muster.errors import AlreadyExists, Conflict, Invalid
from muster.kit.callers import ADMIN, MEMBER, NODE, USER_NAME, Caller
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.users_pb2 import AddUserRequest, Login, RotatePasswordRequest, UpdateUserRequest, User, UserReply
from muster_nodes.decisions import subscriptions
from muster_nodes.decisions.state import Registry

# A greater cost would let one user tie up NATS by connecting.
_BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|1[0-2])\$[./A-Za-z0-9]{53}")


def add(state: Registry, request: AddUserRequest, draft: Draft) -> UserReply:
    role = request.role or MEMBER
    if role != NODE and not USER_NAME.fullmatch(request.name):
        raise Invalid(
            f"{request.name!r} is not a valid user name",
            fix="Use up to 63 lower-case letters, digits, _ and -, starting with a letter.",
            fields=["name"],
        )
    id = Caller(role, request.name).user
    if (known := state.users.get(id)) and not known.revoked:
        raise AlreadyExists(f"user {id!r} already exists", fix="`muster user rotate` gives them a new password.")
    user = known or User(id=id, added_ms=draft.now_ms)
    user.role, user.revoked = role, False
    user.MergeFrom(User(unix_account=request.unix_account, team=request.team))
    draft.put(state.users, user)
    let_in(state, Caller(role, request.name), request.password_hash, draft)
    return UserReply(user=user)


def let_in(state: Registry, caller: Caller, password_hash: str, draft: Draft) -> None:
    if not _BCRYPT.fullmatch(password_hash):
        raise Invalid(
            "password_hash must be a bcrypt hash of cost 4 to 12",
            fix="`muster user add` and `muster node invite` make one for you.",
            fields=["password_hash"],
        )
    draft.put(state.logins, Login(id=caller.user, role=caller.role, password_hash=password_hash))


def update(state: Registry, request: UpdateUserRequest, draft: Draft) -> UserReply:
    user = state.users.require(request.id)
    for field, value in request.ListFields():
        setattr(user, field.name, value)
    if user != state.users[user.id]:
        draft.put(state.users, user)
    return UserReply(user=user)


def rotate(state: Registry, request: RotatePasswordRequest, draft: Draft) -> UserReply:
    draft.caller.require_owner(request.id, "that password")
    user = _require_added(state, request.id, "given a password here")
    if user.revoked:
        raise Conflict(f"{user.id!r} has been revoked", fix="`muster user add` lets them in again.")
    draft.put(state.users, user, "rotated")
    let_in(state, Caller.of_user(user.id, user.role), request.password_hash, draft)
    return UserReply(user=user)


def revoke(state: Registry, request: IdRequest, draft: Draft) -> UserReply:
    user = _require_added(state, request.id, "revoked")
    if not user.revoked:
        user.revoked = True
        draft.put(state.users, user, "revoked")
        draft.remove(state.logins, Login(id=user.id))
        subscriptions.end_all(state, user.id, draft)
    return UserReply(user=user)


def get(state: Registry, request: IdRequest, _draft: Draft) -> UserReply:
    return UserReply(user=state.users.require(request.id))


def record_builtins(logins: Sequence[Login], state: Registry, draft: Draft) -> None:
    """List the admin and the local agent, whose passwords `muster up` made, among the users."""
    for login in logins:
        if login.role in (ADMIN, NODE) and login.id not in state.users:
            draft.put(state.users, User(id=login.id, role=login.role, builtin=True, added_ms=draft.now_ms))


def _require_added(state: Registry, id: str, what: str) -> User:
    user = state.users.require(id)
    if user.builtin:
        raise Conflict(
            f"{user.id!r} is built in, and cannot be {what}",
            fix="To change its password, delete its context file and start `muster up` again.",
        )
    return user
