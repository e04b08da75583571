"""Runs a service's decisions with no bus, disk or clock."""

from itertools import count

from muster.kit.callers import ADMIN, Caller
from muster.kit.state import Draft, Freshness

THE_ADMIN = Caller(ADMIN, "admin")


class Desk:
    def __init__(self, state, now_ms=1_800_000_000_000):
        self.state = state
        self.now_ms = now_ms
        self.awake_ms = 0
        # Table, id and kind of every saved change so far; the revision is their number.
        self.changes = []
        self._ids = count(1)

    def ask(self, decision, *arguments, caller=THE_ADMIN, freshness=Freshness.CAUGHT_UP):
        """Return `decision(state, *arguments, draft)` and apply its changes, as the kit would."""
        draft = Draft(caller, self.now_ms, self.awake_ms, len(self.changes), lambda: f"id{next(self._ids)}", freshness)
        reply = decision(self.state, *arguments, draft)
        self.state.apply(draft.changes + draft.unsaved)
        self.changes += (change[:3] for change in draft.changes)
        return reply

    def settle(self, *chores):
        """Run chores until none changes anything."""
        before = None
        while before != len(self.changes):
            before = len(self.changes)
            for chore in chores:
                self.ask(chore)

    def put(self, table, record):
        self.ask(lambda _state, draft: draft.put(table, record))

    def advance(self, ms):
        self.now_ms += ms
        self.awake_ms += ms

    def kinds(self, table):
        return [kind for name, _id, kind in self.changes if name == table]
