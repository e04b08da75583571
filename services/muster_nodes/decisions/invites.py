"""Invites, with which a machine gets its own credentials without an admin's ever reaching it."""

from muster.errors import AlreadyExists, Forbidden
from muster.kit.callers import INVITE, NODE, Caller
from muster.kit.membership import is_living
from muster.kit.retention import DAY_MS, SLICE
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.invites_pb2 import CreateInviteRequest, Invite, InviteReply, RedeemInviteRequest
from muster.proto.users_pb2 import AddUserRequest, Login, UserReply
from muster_nodes.decisions import users
from muster_nodes.decisions.state import Registry

_ASK_AGAIN = "Ask an admin for another, from `muster node invite`."


def create(state: Registry, request: CreateInviteRequest, draft: Draft) -> InviteReply:
    invite = Invite(
        id=draft.new_id(),
        name_prefix=request.name_prefix,
        uses_left=request.uses or 1,
        expires_ms=draft.now_ms + (request.ttl_ms or DAY_MS),
        user=draft.caller.user,
    )
    draft.put(state.invites, invite)
    users.let_in(state, Caller(INVITE, invite.id), request.password_hash, draft)
    return InviteReply(invite=invite)


def redeem(state: Registry, request: RedeemInviteRequest, draft: Draft) -> UserReply:
    if draft.caller.role != INVITE:
        raise Forbidden("only an invite can redeem itself", fix="An admin adds a node with users.add.")
    invite = state.invites.get(draft.caller.name)
    if invite is None or invite.expires_ms <= draft.now_ms:
        raise Forbidden("this invite has expired or was revoked", fix=_ASK_AGAIN)
    if not invite.uses_left:
        raise Forbidden("this invite is used up", fix=_ASK_AGAIN)
    if not request.node_id.startswith(invite.name_prefix):
        raise Forbidden(
            f"this invite is for nodes whose id starts with {invite.name_prefix!r}, and {request.node_id!r} does not",
            fix="Choose such an id.",
        )
    node = state.nodes.get(request.node_id)
    if Caller(NODE, request.node_id).user in state.logins or (node and is_living(node)):
        raise AlreadyExists(f"node {request.node_id!r} already exists", fix="Choose another id.")
    invite.uses_left -= 1
    draft.put(state.invites, invite, "redeemed")
    return users.add(state, AddUserRequest(name=request.node_id, role=NODE, password_hash=request.password_hash), draft)


def revoke(state: Registry, request: IdRequest, draft: Draft) -> InviteReply:
    invite = state.invites.require(request.id)
    _end(state, invite, draft)
    return InviteReply(invite=invite)


def end_expired(state: Registry, draft: Draft) -> None:
    for id in state.invites_by_expiry.due(draft.now_ms, SLICE):
        _end(state, state.invites[id], draft)


def _end(state: Registry, invite: Invite, draft: Draft) -> None:
    draft.remove(state.invites, invite)
    draft.remove(state.logins, Login(id=Caller(INVITE, invite.id).user))
