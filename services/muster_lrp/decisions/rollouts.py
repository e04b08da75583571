"""Works on whole processes: opens new slots, says whose turn it is in an update, and forgets unused versions."""

from collections.abc import Iterator
from itertools import islice

from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.instances_pb2 import Version, VersionDocument
from muster_lrp.decisions.state import Goal, Processes, is_taken

# A process gets no further instances while so many wait for a place, so what it desires costs nothing in itself.
MOST_WAITING = 2000


def roll(state: Processes, draft: Draft) -> None:
    for guid in state.processes_to_roll.take(draft.now_ms, SLICE):
        goal = state.goals.get(guid)
        older = [id for id in state.versions_of[guid] if not (goal and id == goal.version)]
        for id in older:
            if ("version", id) not in state.having:
                draft.remove(state.versions, Version(id=id))
                draft.remove(state.documents, VersionDocument(id=id))
        if goal and len(draft.changes) > SLICE:
            state.processes_to_roll.add(guid)
        elif goal:
            _grow(state, guid, goal)
            for id in _next_in_turn(state, goal, [id for id in older if _is_to_be_replaced(state, id, goal)]):
                instance = state.instances[id]
                instance.superseded = True
                draft.put(state.instances, instance)


def note_restore(state: Processes, draft: Draft) -> None:
    for goal in state.goals.values():
        version = state.versions[goal.version]
        version.restored = True
        draft.put(state.versions, version)


def _is_to_be_replaced(state: Processes, version_id: str, goal: Goal) -> bool:
    version = state.version_by_id[version_id]
    return not (version.withdrawn or (version.hearsay and state.version_by_id[goal.version].restored))


def _grow(state: Processes, guid: str, goal: Goal) -> None:
    filled = state.filled.get(guid, 0)
    if filled and not is_taken(state, guid, filled - 1):
        # The last that were opened are still to be made, and then we are called again.
        return
    while filled < goal.instances and is_taken(state, guid, filled):
        filled += 1
    room = min(SLICE, MOST_WAITING - len(state.having["waiting", guid]))
    opened = range(filled, min(goal.instances, filled + max(0, room)))
    state.slots_to_tend.add_all((guid, index) for index in opened)
    state.filled[guid] = opened.stop
    if opened:
        state.processes_to_roll.add(guid)


def _next_in_turn(state: Processes, goal: Goal, older: list[str]) -> list[str]:
    def outdated(standing: str) -> Iterator[str]:
        return (id for version in older for id in state.having[standing, version])

    # An update stops for as long as any of its instances is unproven or failing.
    if any((standing, goal.version) in state.having for standing in ("on trial", "crashing")):
        return []
    if any(outdated("superseded")) or any(outdated("on trial")):
        return []
    # Those that serve nobody go first, and all together.
    for standing in "crashing", "unplaced":
        if useless := list(islice(outdated(standing), SLICE)):
            return useless
    return list(islice(outdated("staying"), state.version_by_id[goal.version].muster.update_batch or 1))
