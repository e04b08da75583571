"""Each user's inbox. A notice is stored under its user's name, a slash and a rising number."""

from muster.kit.callers import ADMIN, MEMBER, Caller
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.common_pb2 import Ack
from muster.proto.notices_pb2 import MarkReadRequest, Notice
from muster_nodes.decisions.state import Registry

INBOX_SIZE = 1000


def scope(user: str, caller: Caller) -> str:
    """Return how the stored ids in an inbox start, if the caller may read it."""
    caller.require_owner(user or caller.user, "that inbox")
    return f"{user or caller.user}/"


def number_of(stored_id: str) -> str:
    return stored_id.rpartition("/")[2]


def tell(state: Registry, notice: Notice, draft: Draft) -> None:
    """Put a notice in its user's inbox, and have it sent. Records can name users who do not exist, or have left."""
    user = state.users.get(notice.user)
    if user is None or user.revoked or user.role not in (ADMIN, MEMBER):
        return
    notice.id, notice.at_ms = f"{user.id}/{draft.next_revision:020}", draft.now_ms
    draft.put(state.notices, notice)
    for id in state.subscriptions_of[user.id]:
        subscription = draft.get(state.subscriptions, id)
        if subscription and not subscription.due_ms:
            subscription.due_ms = draft.now_ms
            draft.put(state.subscriptions, subscription)


def mark_read(state: Registry, request: MarkReadRequest, draft: Draft) -> Ack:
    for id in state.notices_of[draft.caller.user]:
        notice = state.notices[id]
        if not notice.read and (not request.through_id or number_of(id) <= request.through_id):
            notice.read = True
            draft.put(state.notices, notice)
    return Ack()


def forget_old(state: Registry, draft: Draft) -> None:
    if state.old_notices.expire(draft):
        return
    for user in state.notices_of:
        if len(ids := state.notices_of[user]) > INBOX_SIZE:
            for id in sorted(ids)[:-INBOX_SIZE][:SLICE]:
                draft.remove(state.notices, state.notices[id])
