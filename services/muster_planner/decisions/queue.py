"""Goes through the claims that wait, and starts those that can.

Outside bookings, users take turns, the one with the least recent use first. A user's oldest job holds a promised
start, which only moves earlier; their other claims fill the gaps that the promises leave.
"""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush, nsmallest
from itertools import chain, islice

from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster_planner.decisions import claims
from muster_planner.decisions.granter import Granter, Party
from muster_planner.decisions.inside import Insider
from muster_planner.decisions.outside import Outsider, is_timed
from muster_planner.decisions.state import Planner, in_order
from muster_planner.decisions.timeline import FOREVER
from muster_planner.decisions.waiting import Line, Lines

# Time alone can open a gap, so every site is looked at this often. In between, only those where something ended are.
_FULL_PASS_MS = 1000
# How many different claims of one user, or of one booking, a pass tries.
_MOST_LINES = 64
_PASS_STEPS = 30_000


def serve(state: Planner, draft: Draft) -> None:
    agenda, now = state.agenda, draft.now_ms
    for site in agenda.freed if state.queues.in_bookings else ():
        # A booking's claim may have been waiting for this work to go.
        waiting = (hold.booking for hold in site.claims.values() if hold.booking.is_waiting)
        agenda.wake_ms.update((booking.inside, 0) for booking in waiting if booking.inside)
    is_full = bool(state.queues.outside) and agenda.wake_ms.get("", 0) <= now
    due = [id for id, time in agenda.wake_ms.items() if id and time <= now]
    if not (is_full or due or agenda.freed):
        return
    queue = _Pass(state, draft)
    for id in due:
        if id in state.queues.in_bookings:
            agenda.wake_ms[id] = queue.serve_booking(id)
        else:
            del agenda.wake_ms[id]
    if is_full:
        agenda.wake_ms[""] = queue.serve_users(Outsider(queue.granter))
    elif agenda.freed:
        wake = queue.serve_users(Outsider(queue.granter, in_order(agenda.freed)))
        agenda.wake_ms[""] = min(wake, agenda.wake_ms.get("", 0))
    agenda.freed.clear()


class _Pass:
    def __init__(self, state: Planner, draft: Draft) -> None:
        self.granter = Granter(state, draft.now_ms)
        self._state = state
        self._draft = draft
        self._wake_ms = draft.now_ms + _FULL_PASS_MS

    def serve_booking(self, id: str) -> int:
        """Return when to look at this booking's queue again."""
        state, insider = self._state, Insider(self.granter, id)
        for line in _oldest(state.queues.in_bookings[id]):
            parties = self._parties(line)
            for party in parties:
                if len(self._draft.changes) >= SLICE:
                    return 0
                if not insider.can_serve(party[0]):
                    for claim in party:
                        claims.revoke_with_booking(state, claim, self._draft)
                elif insider.start(party):
                    self._save(party)
                else:
                    self._tell_prospect(insider, party, parties)
                    break
        return insider.next_change()

    def serve_users(self, outsider: Outsider) -> int:
        """Return when to look at these queues again."""
        state, draft = self._state, self._draft
        turns = [
            (state.running[user], state.last_use_ms.get(user, 0), _oldest(lines)[0][0], self._turns(outsider, lines))
            for (_, user), lines in state.queues.outside.items()
        ]
        heapify(turns)
        while turns:
            if draft.changes and (len(draft.changes) >= SLICE or FOREVER - self.granter.steps > _PASS_STEPS):
                return 0
            running, _, oldest, turn = heappop(turns)
            if started := next(turn, 0):
                heappush(turns, (running + started, draft.now_ms, oldest, turn))
        return self._wake_ms

    def _turns(self, outsider: Outsider, lines: Lines) -> Iterator[int]:
        """Start one user's claims, oldest first. Pause after each party, saying how many it has."""
        parties = map(self._parties, _oldest(lines))
        fronts = [(party[0].order, party, rest) for rest in parties if (party := next(rest, None))]
        has_head = False
        while fronts:
            _, party, rest = heappop(fronts)
            first = party[0]
            if is_timed(first) and (not has_head or first.HasField("promise")):
                outsider.promise(party)
            else:
                outsider.start(party)
            self._save(party)
            if 0 < first.start_ms <= self._draft.now_ms:
                # It has its place, so the next of its line may have one too.
                if following := next(rest, None):
                    heappush(fronts, (following[0].order, following, rest))
                yield len(party)
            elif first.start_ms:
                has_head, self._wake_ms = True, min(self._wake_ms, first.start_ms)

    def _parties(self, line: Line) -> Iterator[Party]:
        """Yield a line's claims as they would start. A gang that lacks members keeps no place."""
        waiting = (self._state.claims[id] for _, id in line)
        for first in waiting:
            size = first.request.gang_size or 1
            if len(party := [first, *islice(waiting, size - 1)]) == size:
                yield party
            elif self.granter.withdraw(party):
                self._save(party)

    def _tell_prospect(self, insider: Insider, first: Party, rest: Iterator[Party]) -> None:
        """Bring the start and the reason of a slice of a line up to date, from the first party that cannot start."""
        prospect = insider.prospect(first[0])
        for party in islice(chain([first], rest), SLICE):
            insider.withdraw(party)
            for claim in party:
                claim.start_ms, claim.reason = prospect
            if not self._save(party):
                break

    def _save(self, party: Party) -> bool:
        """Save the claims that have changed, and return whether any has."""
        table = self._state.claims
        changed = [claim for claim in party if claim != table[claim.id]]
        for claim in changed:
            self._draft.put(table, claim, "granted" if claim.state == Claim.GRANTED else "updated")
        return bool(changed)


def _oldest(lines: Lines) -> list[Line]:
    return nsmallest(_MOST_LINES, lines.values(), key=lambda line: line[0])
