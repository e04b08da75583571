"""Records that name a node, and end or move when it does."""

from typing import Protocol

from muster.errors import Invalid
from muster.kit.callers import NODE
from muster.kit.membership import KnownNodes
from muster.kit.state import Draft


class Placed(Protocol):
    node_id: str
    incarnation: int


def place_of(record: Placed) -> list[tuple[str, int]]:
    """Return the node and incarnation that a record names, if any, as keys for `Groups`."""
    return [(record.node_id, record.incarnation)] if record.node_id else []


def is_stranded(nodes: KnownNodes, record: Placed) -> bool:
    return bool(record.node_id) and nodes.living.get(record.node_id) != record.incarnation


def check_place(nodes: KnownNodes, request: Placed, draft: Draft) -> None:
    """Let a request name no node, or a living one. A node may name only itself."""
    if request.node_id:
        if draft.caller.role == NODE:
            draft.caller.require_node(request.node_id)
        nodes.require_living(request.node_id, request.incarnation, draft)
    elif request.incarnation:
        raise Invalid("incarnation is given without node_id", fix="Give both, or neither.", fields=["node_id"])


def require_owner_or_runner(nodes: KnownNodes, owner: str, record: Placed, what: str, draft: Draft) -> None:
    """Refuse everyone but a record's owner, admins, and the living node that it is on."""
    if draft.caller.is_node(record.node_id):
        nodes.require_living(record.node_id, record.incarnation, draft)
    else:
        draft.caller.require_owner(owner, what)
