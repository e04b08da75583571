"""The rules of a plan, checked from its records alone. It shares no code with the planner."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from muster.proto.claims_pb2 import Claim
from muster.proto.nodes_pb2 import Node
from muster.proto.reservations_pb2 import ALL, ANY, ORDER_NO_GAP

NEVER = 2**62


class Use(NamedTuple):
    id: str
    user: str
    plan: str
    node_id: str
    start: int
    end: int
    # In thousandths, by resource, and 1,000 under `("gpu", id)` for each device.
    amounts: Counter


def amounts_of(resources, count=1, devices=()):
    amounts = Counter({name: round(amount * 1000) * count for name, amount in resources.items()})
    for id in devices:
        amounts["gpu", id] += 1000
    return amounts


def booked(reservations):
    for record in reservations:
        for a in () if record.maintenance else record.allocations:
            resources = record.stages[a.stage].resources if record.stages else a.resources
            amounts = amounts_of(resources, a.count, a.devices)
            yield Use(record.id, record.user, record.plan, a.node_id, a.start_ms, a.end_ms, amounts)


def claimed(claim):
    place = claim if claim.node_id else claim.promise
    amounts = amounts_of(place.resources, 1, place.devices)
    return Use(claim.id, claim.user, claim.plan, place.node_id, place.start_ms, place.end_ms or NEVER, amounts)


def offer_of(node):
    if node.state != Node.ALIVE:
        return Counter()
    gpus = [device.id for device in node.devices]
    return amounts_of({"gpu": len(gpus)} | dict(node.resources), 1, gpus)


def check_within(uses, limits, since, what):
    """From a time on, these never add up to more than the limits. What has no limit must not be used."""
    changes = defaultdict(Counter)
    for use in uses:
        if use.end > max(since, use.start):
            changes[max(since, use.start)].update(use.amounts)
            changes[use.end].subtract(use.amounts)
    total = Counter()
    for time in sorted(changes):
        total.update(changes[time])
        over = [name for name, amount in total.items() if amount > limits[name]]
        assert not over, f"{what} has too much {over} at {time}: {[u for u in uses if u.start <= time < u.end]}"


def check_pool(reservations, capacity):
    check_within(list(booked(reservations)), amounts_of(capacity), 0, "the pool")
    for record in reservations:
        check_definition(record)


def check_nodes(nodes, reservations, claims, now):
    """No node is promised more than it has, and the work that runs on it fits too."""
    promised = defaultdict(list)
    for use in booked(reservations):
        promised[use.node_id].append(use)
    for claim in claims:
        if claim.state != Claim.REVOKED and not (claim.booking or claim.borrowing):
            use = claimed(claim)
            if claim.state == Claim.GRANTED or not claim.request.endless:
                promised[use.node_id].append(use)
    closed = [a for record in reservations if record.maintenance for a in record.allocations]
    for node in nodes:
        uses = promised[node.id]
        check_within(uses, offer_of(node), now, node.id)
        running = [claimed(claim) for claim in claims if claim.state == Claim.GRANTED and claim.node_id == node.id]
        check_within(running, offer_of(node), now, f"the work on {node.id}")
        for a in closed:
            for use in uses + running if a.node_id == node.id else ():
                assert min(use.end, a.end_ms) <= max(now, use.start, a.start_ms), f"{use} meets maintenance"


def check_quota(uses, limits, now):
    for name, peak in amounts_of(limits.peak).items():
        only = [use._replace(amounts={name: use.amounts[name]}) for use in uses]
        check_within(only, {name: peak}, now, "a quota")
    period = limits.period_ms
    for name, hours in amounts_of(limits.hours).items():
        for start in {time - lead for use in uses for time in (use.start, use.end) for lead in (0, period)}:
            total = sum(u.amounts[name] * max(0, min(u.end, start + period) - max(u.start, start)) for u in uses)
            assert total <= hours * 3_600_000, f"too many {name}-hours in the period from {start}: {uses}"


def check_places(record, nodes, now):
    """What is yet to end lies on such nodes and devices as its stage asked for."""
    for a in record.allocations if record.stages else ():
        if a.node_id and a.end_ms > now:
            stage, node = record.stages[a.stage], nodes[a.node_id]
            assert not stage.node_ids or node.id in stage.node_ids
            assert dict(stage.labels).items() <= dict(node.labels).items()
            assert len(set(a.devices)) == a.count * dict(stage.resources).get("gpu", 0)
            assert a.count == 1 or not stage.distinct_nodes
            for device in (device for device in node.devices if device.id in a.devices):
                assert not stage.device_ids or device.id in stage.device_ids
                assert device.memory_mb >= stage.device_memory_mb
                assert all(model.lower() in device.model.lower() for model in stage.device_models)


def check_definition(record, step=1):
    """Each occurrence has its stages in whole gangs, inside its window, as its interpreter says."""
    for occurrence in range(record.repeat.count or 1) if record.stages else ():
        shift, spans = occurrence * record.repeat.every_ms, []
        for index, stage in enumerate(record.stages):
            own = [a for a in record.allocations if (a.occurrence, a.stage) == (occurrence, index)]
            if own or record.interpreter != ANY:
                starts = _gang_starts(own, stage)
                assert sum(starts.values()) * stage.gang == stage.count, record
                assert not any(start % step for start in starts), record
                spans.append((sorted(starts), stage.duration_ms))
        assert len(spans) == (1 if record.interpreter == ANY else len(record.stages)), record
        last_end = None
        for starts, duration in spans:
            assert record.arrival_ms <= starts[0] - shift <= starts[-1] - shift <= record.deadline_ms - duration, record
            if last_end and record.interpreter != ALL:
                assert starts[0] == last_end if record.interpreter == ORDER_NO_GAP else starts[0] >= last_end, record
            if record.interpreter == ORDER_NO_GAP:
                assert all(b <= a + duration for a, b in pairwise(starts)), record
            last_end = starts[-1] + duration


def _gang_starts(allocations, stage):
    """Return how many gangs start at each time. A container may change its node on the way, as after a loss."""
    changes, starts = Counter(), {}
    for a in allocations:
        changes[a.start_ms] += a.count
        changes[a.end_ms] -= a.count
    while changes:
        if containers := changes.pop(time := min(changes)):
            assert containers > 0, f"a gang ends early at {time}: {allocations}"
            assert containers % stage.gang == 0, f"a broken gang at {time}: {allocations}"
            assert time + stage.duration_ms <= max(a.end_ms for a in allocations), f"cut short: {allocations}"
            starts[time] = containers // stage.gang
            changes[time + stage.duration_ms] += containers
    return starts
