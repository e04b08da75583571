"""Says why a booking does not fit, and when it would."""

from collections import Counter
from collections.abc import Collection
from heapq import nsmallest

from muster.errors import MusterError, NoCapacity, OverQuota, TooLarge
from muster.proto.reservations_pb2 import ANY
from muster_planner.decisions import records, search
from muster_planner.decisions.amounts import AMOUNT_MASK, GPU
from muster_planner.decisions.holds import Booking, Hold, Kind
from muster_planner.decisions.needs import Fit, Need
from muster_planner.decisions.placer import Placer
from muster_planner.decisions.repeats import HORIZON_MS
from muster_planner.decisions.sites import Site
from muster_planner.decisions.waves import Waves
from muster_planner.decisions.words import length, listed, moment

SLOT_STEPS = 10_000
# A conflict is looked for on so many sites, and so many of its bookings are named.
_SITES_SEARCHED = 8
_NAMED = 3


def too_many_allocations() -> TooLarge:
    return TooLarge(
        f"the reservation's allocations would pass the limit of {records.ALLOCATIONS_BYTES // 1024} KiB",
        fix="Use fewer and larger containers or fewer repeats, or split it into several reservations.",
        fields=["stages"],
    )


def require_possible(placer: Placer, booking: Booking) -> None:
    """Refuse what would not fit even if nothing else were booked."""
    sites = placer.state.scopes[booking.plan].sites
    problems = [_never(waves, sites) for waves in placer.survey(booking)]
    if all(problems) if booking.interpreter == ANY else any(problems):
        raise next(filter(None, problems))


def require_sane(placer: Placer, booking: Booking) -> None:
    """Refuse, by arithmetic alone, a booking of so many containers that a search would be wasted on it."""
    require_possible(placer, booking)
    stages, sites = placer.survey(booking), placer.state.scopes[booking.plan].sites
    window = booking.deadline - booking.arrival

    def fewest_allocations(waves: Waves) -> int:
        return -(-waves.need.gang * waves.need.gangs // max(fit.most for _, fit in waves.options))

    def lacking(stages: list[Waves]) -> str:
        work: Counter[str] = Counter()
        for need in (waves.need for waves in stages):
            work.update({name: amount * need.gang * need.gangs * need.duration for name, amount in need.amounts})
        return next(
            (name for name in work if work[name] > window * sum(s.shape.capacity.get(name, 0) for s in sites)), ""
        )

    choices = [[waves] for waves in stages if waves.is_possible] if booking.interpreter == ANY else [stages]
    allocations = min(sum(map(fewest_allocations, choice)) for choice in choices)
    if all(names := [lacking(choice) for choice in choices]):
        raise NoCapacity(
            f"it asks for more {names[0]} than all of plan {booking.plan!r} has in a window of {length(window)}",
            fix="Ask for less, or give it a longer window.",
        )
    if allocations * booking.occurrences * records.ALLOCATION_BYTES > records.ALLOCATIONS_BYTES:
        raise too_many_allocations()


def _never(waves: Waves, sites: list[Site]) -> MusterError | None:
    need, booking = waves.need, waves.booking
    if waves.is_possible:
        return None
    fix = "`muster nodes` and `muster plan` show what there is."
    if lack := unmet_condition(need, sites):
        return NoCapacity(f"no node of plan {booking.plan!r} that takes bookings {lack}", fix=fix)
    what = listed(need.amounts) if need.gang == 1 else f"{need.gang:,} containers of {listed(need.amounts)} at once"
    if need.chooses_nodes or need.chooses_devices:
        what += " on such nodes and devices"
    subject = f"stage {waves.stage}" if len(booking.needs) > 1 else "it"
    return NoCapacity(
        f"{subject} asks for {what}, more than plan {booking.plan!r} could ever give",
        fix=f"Ask for less: a container lies on one node. {fix}",
    )


def unmet_condition(need: Need, sites: list[Site]) -> str:
    """Return, to follow "no node", the first of a need's conditions that no site meets."""
    if need.node_ids and not any(site.node_id in need.node_ids for site in sites):
        return f"is called {_some(need.node_ids, 'or')}"
    for name, value in need.labels:
        if not any(site.labels.get(name) == value for site in sites):
            return f"has the label {name}={value}"
    if not need.chooses_devices:
        return ""
    gpus = {gpu for site in sites if site.suits(need) for gpu in site.shape.gpus}
    if need.device_ids and not any(gpu.id in need.device_ids for gpu in gpus):
        return f"has a GPU with the id {_some(need.device_ids, 'or')}"
    if need.device_models and not any(need.accepts_model(gpu.model) for gpu in gpus):
        models = {gpu.model for gpu in gpus if gpu.model}
        known = f"; there are {_some(models, 'and')}" if models else ""
        return f"has a GPU of the model {_some(need.device_models, 'or')}{known}"
    if (most := max((gpu.memory_mb for gpu in gpus), default=0)) < need.device_memory_mb:
        return f"has a GPU with {need.device_memory_mb:,} MB; the largest has {most:,}"
    return ""


def _some(names: Collection[str], conjunction: str) -> str:
    return f" {conjunction} ".join(map(repr, nsmallest(2 * _NAMED, names)))


def refusal(placer: Placer, booking: Booking) -> MusterError:
    """Return the error for a booking that is possible, but that the placer could not admit."""
    placer.steps = SLOT_STEPS
    when = f" for the occurrence at {moment(booking.arrival)}" if booking.occurrences > 1 else ""
    slot = placer.attempt(SLOT_STEPS, lambda: first_slot(placer, booking, booking.arrival, placer.now + HORIZON_MS))
    fix = "No later start was found either. Ask for less, or for a shorter time."
    if slot:
        start, end = min(hold.start for hold in slot), max(hold.end for hold in slot)
        fix = f"The earliest start that would fit is {moment(start)}, ending at {moment(end)}."
    if rule := _broken_rule(placer, booking):
        return OverQuota(f"{rule}, and this would pass it{when}", fix=fix)
    return NoCapacity(f"plan {booking.plan!r} has no room in the window{when}{_conflict(placer, booking)}", fix=fix)


def first_slot(placer: Placer, booking: Booking, start: int, limit: int) -> list[Hold] | None:
    """Return the earliest holds for a booking between two times, whatever its window. The sketch stays as it is."""
    stages, mark = placer.survey(booking), placer.mark()
    # The reach grows, so that a slot that is near costs little however long the plan is.
    reach = sum([waves.duration for waves in stages])
    while True:
        end = min(limit, start + (reach := 8 * reach))
        holds = search.place(stages, start, end, is_soonest=True)
        placer.undo(mark)
        if holds or end == limit:
            return holds


def _broken_rule(placer: Placer, booking: Booking) -> str:
    gates, mark = placer.gates(booking.plan, booking.user), placer.mark()

    def fits_under(*only: int) -> bool:
        placer.steps = SLOT_STEPS
        placer.waive_quotas(booking, but=[gates[index] for index in only])
        fits = placer.attempt(SLOT_STEPS, lambda: placer.admit(booking, booking.arrival)) is not None
        placer.undo(mark)
        return fits

    if not (gates and fits_under()):
        return ""
    broken = next(([gate] for index, gate in enumerate(gates) if not fits_under(index)), gates)
    return " and ".join(gate.rule for gate in broken)


def _conflict(placer: Placer, booking: Booking) -> str:
    placer.steps = SLOT_STEPS * len(booking.needs)
    start, end = booking.arrival, booking.deadline
    stages = [waves for waves in placer.survey(booking) if waves.is_possible]
    waves = stages[0]
    if len(stages) > 1:
        blocked = (each for each in stages if each.earliest(start, end - each.duration) is None)
        waves = placer.attempt(SLOT_STEPS, lambda: next(blocked, None)) or waves
    found = []
    for site, fit in waves.options[:_SITES_SEARCHED]:
        contested = _contested(site, fit, min(waves.share, fit.most), start, end)
        found += [
            hold
            for hold in placer.during(site, start, end)
            if hold.booking.id != booking.id and (hold.load & contested or hold.booking.kind is Kind.MAINTENANCE)
        ]
    return in_the_way(found)


def _contested(site: Site, fit: Fit, count: int, start: int, end: int) -> int:
    """Return the lanes in which others leave too little for so many containers, or else all that those use."""
    lanes = {AMOUNT_MASK << shift: count * size << shift for shift, size, _ in fit.lanes}
    scarce = [
        mask
        for mask, load in lanes.items()
        if site.held.first_overload(site.shape.ceiling - load, fit.guards & mask << 1, start, end) is not None
    ]
    if not fit.gpus:
        return sum(scarce or lanes)
    # A GPU is in the way only if it is one that would do.
    return fit.usable + sum(mask for mask in scarce if mask != AMOUNT_MASK << site.shape.shifts[GPU])


def in_the_way(holds: list[Hold]) -> str:
    """Return the end of a message, which names the largest of these holds."""
    if not holds:
        return ""
    largest = sorted(holds, key=lambda hold: (hold.count * (hold.start - hold.end), hold.booking.id))[:_NAMED]
    more = f", and {len(holds) - _NAMED:,} more" if len(holds) > _NAMED else ""
    return f": in the way {'is' if len(holds) == 1 else 'are'} {'; '.join(map(_described, largest))}{more}"


def _described(hold: Hold) -> str:
    booking, node_id = hold.booking, hold.site.node_id
    noun = "maintenance" if booking.kind is Kind.MAINTENANCE else "booking" if booking.kind.is_reservation else "claim"
    where = (f" on {node_id}" if node_id else "") + (f" (GPU {', '.join(hold.devices)})" if hold.devices else "")
    until = f"to {moment(hold.end)}" if hold.end < hold.start + 2 * HORIZON_MS else "on"
    return f"{booking.user}'s {noun} {booking.id!r}{where} from {moment(hold.start)} {until}"
