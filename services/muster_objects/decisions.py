"""The directory's state and decisions, which do no I/O."""

from muster.kit.indexes import Groups
from muster.kit.membership import KnownNodes
from muster.kit.service import View
from muster.kit.state import Draft, State
from muster.proto.objects_pb2 import Location, Object, ObjectEvent

# A change to an object costs in proportion to its number of copies.
_COPIES_IN_A_SLICE = 2000


class DirectoryView(View):
    def complete(self, event: ObjectEvent) -> None:
        if event.kind == "added":
            event.added.CopyFrom(event.object.locations[0])


class Directory(State):
    def __init__(self) -> None:
        super().__init__()
        self.objects = self.table("objects", Object)
        self.nodes = KnownNodes(self)
        self.held_by = Groups(self.objects, lambda record: [(at.node_id, at.incarnation) for at in record.locations[:]])


def add(state: Directory, location: Location, draft: Draft) -> None:
    _require_living(state, location, draft)
    id = location.object_id
    record = draft.get(state.objects, id)
    if record is None:
        # Most objects have one copy, so this event's `added` is left for `DirectoryView` to derive.
        draft.put(state.objects, Object(id=id, locations=(location,)), "added")
        return
    if (index := _index_on(record, location.node_id)) is not None:
        if record.locations[index] == location:
            return
        del record.locations[index]
    record.locations.append(location)
    draft.put(state.objects, record, detail=ObjectEvent(added=location))


def remove(state: Directory, location: Location, draft: Draft) -> None:
    _require_living(state, location, draft)
    if record := draft.get(state.objects, location.object_id):
        _drop_copy(state, record, location.node_id, draft, node_ended=False)


def get(state: Directory, id: str, _draft: Draft) -> Object:
    return state.objects.get(id) or Object(id=id)


def sweep_ended(state: Directory, draft: Draft) -> None:
    """Drop a slice of the locations on ended nodes, which may hold millions."""
    copies = 0
    for node_id, id in state.nodes.left_behind(state.held_by):
        if record := draft.get(state.objects, id):
            copies += len(record.locations)
            _drop_copy(state, record, node_id, draft, node_ended=True)
            if copies >= _COPIES_IN_A_SLICE:
                return


def _require_living(state: Directory, location: Location, draft: Draft) -> None:
    node_id = location.node_id
    draft.caller.require_node(node_id)
    state.nodes.require_living(node_id, location.incarnation, draft)


def _index_on(record: Object, node_id: str) -> int | None:
    for index, location in enumerate(record.locations[:]):
        if location.node_id == node_id:
            return index
    return None


def _drop_copy(state: Directory, record: Object, node_id: str, draft: Draft, *, node_ended: bool) -> None:
    if (index := _index_on(record, node_id)) is None:
        return
    detail = ObjectEvent(removed=record.locations.pop(index), node_ended=node_ended)
    if record.locations:
        draft.put(state.objects, record, detail=detail)
    else:
        draft.remove(state.objects, record, detail)
