"""Booked and used time. All is counted up to one moment, which moves on each minute, and what ends as it goes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

from muster.kit.retention import DAY_MS, SLICE
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster.proto.reservations_pb2 import Allocation, Reservation
from muster.proto.store_pb2 import Mark
from muster.proto.uses_pb2 import BookingUse, DailyUse, SumUsesRequest, UseSums
from muster.runs import NODE_LOST
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.decisions.use_state import allocations_of, resources_of

_COUNTED = "usage counted until"
_COUNT_MS = 60_000
# After a start, the copies of bookings and claims get this long to catch up.
_CATCH_UP_MS = 10_000
_KEEP_MS = 1096 * DAY_MS
_HOUR_MS = 3_600_000
_BOOKED, _USED, _UNBOOKED = _COLUMNS = "booked_hours", "used_hours", "unbooked_hours"


class _Stretch(NamedTuple):
    user: str
    column: str
    resources: Mapping[str, float]
    start_ms: int
    # 0: it goes on.
    end_ms: int


def follow_claim(state: Jobs, old: Claim | None, new: Claim | None, draft: Draft) -> None:
    if old and not new:
        _charge(state, _of_claim(old), draft)


def follow_booking(state: Jobs, old: Reservation | None, new: Reservation | None, draft: Draft) -> None:
    if old and (had := allocations_of(old)):
        kept = {(held.start_ms, held.node_id) for held in allocations_of(new)}
        _charge(state, _of_booking(old, (held for held in had if (held.start_ms, held.node_id) not in kept)), draft)


def charge_outside_use(state: Jobs, use: BookingUse, draft: Draft) -> None:
    """Call this before its `outside_resources` change."""
    _charge(state, _of_outside_use(use), draft)


def count(state: Jobs, draft: Draft) -> None:
    uses = state.uses
    is_anything_held = state.claims or uses.booking_starts.due(draft.now_ms, 1)
    if is_anything_held and draft.awake_ms >= _CATCH_UP_MS and draft.now_ms >= _counted_ms(state) + _COUNT_MS:
        _charge(state, _present(state, draft.now_ms), draft)
        draft.put(state.marks, Mark(id=_COUNTED, value=draft.now_ms))
    for id in uses.days.due(draft.now_ms - _KEEP_MS, SLICE):
        draft.remove(uses.of_days, DailyUse(id=id))


def add_up(state: Jobs, request: SumUsesRequest, draft: Draft) -> UseSums:
    sums: dict[tuple[str, str], DailyUse] = {}
    uncounted = _by_day(state, _present(state, draft.now_ms), draft.now_ms)
    for day in chain(state.uses.of_days.values(), uncounted):
        if day.day_ms + DAY_MS > request.start_ms and not 0 < request.end_ms <= day.day_ms:
            user = "" if request.by == SumUsesRequest.TEAM else day.user
            _add(
                sums.get((user, day.team)) or sums.setdefault((user, day.team), DailyUse(user=user, team=day.team)), day
            )
    return UseSums(sums=[sums[key] for key in sorted(sums)])


def _present(state: Jobs, now_ms: int) -> Iterator[_Stretch]:
    uses = state.uses
    for claim in state.claims.values():
        yield from _of_claim(claim)
    for id in uses.booking_starts.due(now_ms, len(uses.booking_starts)):
        yield from _of_booking(booking := uses.bookings[id], booking.allocations)
        if use := uses.of_bookings.get(id):
            yield from _of_outside_use(use)


def _of_claim(claim: Claim) -> Iterator[_Stretch]:
    if claim.node_id:
        # Work may outlive its node's incarnation.
        end_ms = 0 if claim.cause == NODE_LOST else claim.end_ms
        yield _Stretch(claim.user, _USED if claim.booking else _UNBOOKED, claim.resources, claim.start_ms, end_ms)


def _of_booking(booking: Reservation, allocations: Iterable[Allocation]) -> Iterator[_Stretch]:
    for held in allocations:
        start_ms = max(held.start_ms, booking.accepted_ms)
        yield _Stretch(booking.user, _BOOKED, resources_of(booking, held), start_ms, held.end_ms)


def _of_outside_use(use: BookingUse) -> Iterator[_Stretch]:
    if use.outside_since_ms:
        yield _Stretch(use.user, _USED, use.outside_resources, use.outside_since_ms, 0)


def _counted_ms(state: Jobs) -> int:
    return mark.value if (mark := state.marks.get(_COUNTED)) else 0


def _charge(state: Jobs, stretches: Iterable[_Stretch], draft: Draft) -> None:
    for day in _by_day(state, stretches, draft.now_ms):
        if before := draft.get(state.uses.of_days, day.id):
            _add(day, before)
        draft.put(state.uses.of_days, day)


def _by_day(state: Jobs, stretches: Iterable[_Stretch], now_ms: int) -> Iterator[DailyUse]:
    """Yield what of these has passed and is not yet counted."""
    since_ms = max(_counted_ms(state), now_ms - _KEEP_MS)
    hours: defaultdict[tuple[int, str], defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for user, column, resources, start_ms, end_ms in stretches:
        start_ms, end_ms = max(start_ms, since_ms), min(end_ms or now_ms, now_ms)
        while start_ms < end_ms:
            day_ms = start_ms - start_ms % DAY_MS
            length = (min(end_ms, day_ms + DAY_MS) - start_ms) / _HOUR_MS
            hours[day_ms, user][column].update({name: amount * length for name, amount in resources.items()})
            start_ms = day_ms + DAY_MS
    for (day_ms, user), columns in hours.items():
        team = known.team if (known := state.users.get(user)) else ""
        id = f"{datetime.fromtimestamp(day_ms // 1000, UTC):%F}/{user}/{team}"
        day = DailyUse(id=id, day_ms=day_ms, user=user, team=team)
        for column, amounts in columns.items():
            getattr(day, column).update(amounts)
        yield day


def _add(total: DailyUse, more: DailyUse) -> None:
    for column in _COLUMNS:
        hours = getattr(total, column)
        for name, amount in getattr(more, column).items():
            hours[name] += amount
