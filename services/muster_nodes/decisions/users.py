"""Who may connect, and as what."""

from collections.abc import Sequence

from muster.errors import AlreadyExists, Conflict, Invalid
from muster.kit.callers import ADMIN, MEMBER, NODE, USER_NAME, Caller
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.users_pb2 import AddUserRequest, Login, UpdateUserRequest, User, UserReply
from muster_nodes.decisions.state import Registry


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
        raise AlreadyExists(f"user {id!r} already exists", fix="To give them a new password, revoke them first.")
    unix_account = request.unix_account or (known.unix_account if known else "")
    user = User(id=id, role=role, unix_account=unix_account, added_ms=draft.now_ms)
    draft.put(state.users, user)
    draft.put(state.logins, Login(id=id, role=role, password_hash=request.password_hash))
    return UserReply(user=user)


def update(state: Registry, request: UpdateUserRequest, draft: Draft) -> UserReply:
    user = state.users.require(request.id)
    if request.HasField("unix_account") and request.unix_account != user.unix_account:
        user.unix_account = request.unix_account
        draft.put(state.users, user)
    return UserReply(user=user)


def revoke(state: Registry, request: IdRequest, draft: Draft) -> UserReply:
    user = state.users.require(request.id)
    if user.builtin:
        raise Conflict(
            f"{user.id!r} is built in, and cannot be revoked",
            fix="To change its password, delete its context file and start `muster up` again.",
        )
    if not user.revoked:
        user.revoked = True
        draft.put(state.users, user, "revoked")
        draft.remove(state.logins, Login(id=user.id))
    return UserReply(user=user)


def get(state: Registry, request: IdRequest, _draft: Draft) -> UserReply:
    return UserReply(user=state.users.require(request.id))


def record_builtins(logins: Sequence[Login], state: Registry, draft: Draft) -> None:
    """List the admin and the local agent, whose passwords `muster up` made, among the users."""
    for login in logins:
        if login.role in (ADMIN, NODE) and login.id not in state.users:
            draft.put(state.users, User(id=login.id, role=login.role, builtin=True, added_ms=draft.now_ms))
