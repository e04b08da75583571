"""What a service knows of the nodes, and the fence that keeps an ended incarnation from writing."""

from itertools import islice

from muster.errors import Fenced, MusterError, NotFound, Unavailable
from muster.kit.indexes import Groups
from muster.kit.retention import SLICE
from muster.kit.state import Behind, Draft, Freshness, State
from muster.proto.nodes_pb2 import Node
from muster.proto.store_pb2 import Mark

# The registry names each incarnation that ends here, in a `Mark`, before it answers whoever ended it. So the hint is
# ahead of any request that follows from that answer, which an event of the watch may not be. Only services hear it.
ENDED = "ended.nodes"


def is_living(node: Node) -> bool:
    return node.state in (Node.ALIVE, Node.SUSPECT)


def has_ended(old: Node, new: Node | None) -> bool:
    """Return whether a change to a node's record is the end of the incarnation that was living."""
    return is_living(old) and not (new and is_living(new) and new.incarnation == old.incarnation)


def fence(node: Node | None, node_id: str, incarnation: int) -> MusterError:
    """Return the refusal for an incarnation that is not the living one."""
    if node is None:
        return NotFound(f"node {node_id!r} does not exist", fix="Register it first, with nodes.register.")
    present = f"incarnation {node.incarnation} is {Node.State.Name(node.state)}"
    return Fenced(
        f"incarnation {incarnation} of node {node_id!r} is not the living one ({present})",
        fix="Register again, and use the incarnation in the reply.",
    )


def require_caught_up(draft: Draft, unknown: str) -> None:
    """Call this before refusing something that a mirror does not know: it may be newer than the mirror."""
    if draft.freshness is Freshness.UNCHECKED:
        raise Behind
    if draft.freshness is Freshness.UNREACHABLE:
        raise Unavailable(f"{unknown} is not known here, and the service that would know is down", fix="Try again.")


class KnownNodes:
    """A copy of the registry's nodes. The service keeps it current with `Mirror("nodes", known.table, ...)`."""

    def __init__(self, state: State) -> None:
        self.table = state.table("known_nodes", Node)
        # The living incarnation of each node that has one.
        self.living: dict[str, int] = {}
        self.table.observe(self._observe)
        # The last incarnation of each node that was hinted to have ended.
        self._ended: dict[str, int] = {}
        state.hints[ENDED] = self._take_hint

    def require_living(self, node_id: str, incarnation: int, draft: Draft) -> None:
        if self.living.get(node_id) == incarnation:
            if node_id in self._ended and incarnation <= self._ended[node_id]:
                require_caught_up(draft, f"the end of node {node_id!r}")
            return
        node = self.table.get(node_id)
        if node is None or incarnation > node.incarnation:
            require_caught_up(draft, f"incarnation {incarnation} of node {node_id!r}")
        raise fence(node, node_id, incarnation)

    def left_behind(self, held_by: Groups[tuple[str, int]]) -> list[tuple[str, str]]:
        """Return a slice of the records, as node id and record id, that ended incarnations still hold.

        `held_by` groups them by node id and incarnation. A chore that asks this needs no memory of what ended.
        """
        living = self.living
        ended = (holder for holder in held_by if living.get(holder[0]) != holder[1])
        return list(islice(((holder[0], id) for holder in ended for id in held_by[holder]), SLICE))

    def _take_hint(self, body: bytes) -> None:
        ended = Mark.FromString(body)
        self._ended[ended.id] = ended.value

    def _observe(self, id: str, _old: Node | None, new: Node | None) -> None:
        if new is None:
            self._ended.pop(id, None)
        if new and is_living(new):
            self.living[id] = new.incarnation
        else:
            self.living.pop(id, None)
