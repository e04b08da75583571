"""Whatever fits beside pinned bookings is accepted, and nothing else is."""

from collections import Counter
from itertools import combinations, combinations_with_replacement, pairwise, product
from random import Random

import pytest

from muster.errors import Invalid, NoCapacity
from tests.planner import checker, workloads
from tests.planner.support import DAY, SECOND, T0, Planning

ORIGIN = T0 + DAY
INTERPRETERS = "all", "any", "order", "order_no_gap"
needs_recordings = pytest.mark.skipif(not workloads.RECORDED, reason="MUSTER_CONFORMANCE_DIR is not set")


def accepts(desk, request, plan):
    try:
        record = desk.call("reservations.submit", settles=False, **workloads.submission(request, plan, ORIGIN))
    except (NoCapacity, Invalid):
        return False
    checker.check_definition(record.reservation, desk.state.plans[plan].step_ms)
    return True


def add(desk, plan, existing):
    places = [a | {"start_ms": ORIGIN + a["start_ms"], "end_ms": ORIGIN + a["end_ms"]} for a in existing]
    desk.call("reservations.add", id="existing", plan=plan, user="ada", allocations=places)


def pool_accepts(case):
    desk = Planning()
    desk.call("plans.create", name="pool", step_ms=case["step_ms"], capacity=case["capacity"])
    add(desk, "pool", case["existing"])
    answer = accepts(desk, case["request"], "pool")
    checker.check_pool(list(desk.state.reservations.values()), case["capacity"])
    return answer


def fits_somehow(request, free, places_for):
    """Try every start and every place for every gang. `free` counts by second, node, and resource or device."""
    interpreter = request["interpreter"]
    first, last = request["arrival_ms"] // SECOND, request["deadline_ms"] // SECOND

    def fits(stages, free, after):
        if not stages:
            return True
        stage, length = stages[0], stages[0]["duration_ms"] // SECOND
        gangs = list(product(range(after or first, last - length + 1), places_for(stage)))
        gangs = [(t, Counter({(t + n, *k): v for k, v in use.items() for n in range(length)})) for t, use in gangs]
        gangs = [(t, use) for t, use in gangs if all(free[key] >= use[key] for key in use)]
        for chosen in combinations_with_replacement(gangs, stage["count"] // stage["gang"]):
            starts = [start for start, _ in chosen]
            gaps = [b - a > length for a, b in pairwise(starts)]
            if interpreter == "order_no_gap" and (any(gaps) or (after and starts[0] != after)):
                continue
            left = free.copy()
            for _, use in chosen:
                left.subtract(use)
            if min(left.values()) >= 0 and fits(stages[1:], left, "order" in interpreter and starts[-1] + length):
                return True
        return False

    choices = [[stage] for stage in request["stages"]] if interpreter == "any" else [request["stages"]]
    return any(fits(stages, free, 0) for stages in choices)


def random_request(random, seconds, make_stage):
    stages = [make_stage() | {"duration_ms": random.randint(1, 3) * SECOND} for _ in range(random.randint(1, 3))]
    window = {"arrival_ms": random.randrange(2) * SECOND, "deadline_ms": seconds * SECOND}
    return {"id": "r", "interpreter": random.choice(INTERPRETERS), "stages": stages, **window}


def random_pool_case(random):
    capacity, seconds = {"cpu": 6, "memory_mb": 6}, random.randint(5, 8)

    def make_stage():
        gang, resources = random.randint(1, 2), {name: random.randint(1, 2) for name in capacity}
        return {"resources": resources, "gang": gang, "count": gang * random.randint(1, 3)}

    loads = [{name: random.choice([0, 0, 1, 2, 3, 5]) for name in capacity} for _ in range(seconds)]
    existing = [{"start_ms": t * SECOND, "end_ms": (t + 1) * SECOND, "resources": r} for t, r in enumerate(loads)]
    request = random_request(random, seconds, make_stage)
    free = Counter({(t, name): capacity[name] - load[name] for t, load in enumerate(loads) for name in capacity})
    feasible = fits_somehow(request, free, lambda s: [{(k,): v * s["gang"] for k, v in s["resources"].items()}])
    return {"step_ms": SECOND, "capacity": capacity, "existing": existing, "request": request, "feasible": feasible}


def seeds(quick, long):
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(quick, long))]


@pytest.mark.parametrize("seed", seeds(3, 40))
def test_a_pool_agrees_with_exhaustive_search(seed):
    random = Random(seed)
    cases = [random_pool_case(random) for _ in range(100)]
    assert [case for case in cases if pool_accepts(case) != case["feasible"]] == []
    assert 20 < sum(case["feasible"] for case in cases) < 80


@pytest.mark.parametrize("seed", seeds(2, 40))
def test_nodes_and_devices_agree_with_exhaustive_search(seed):
    random, answers = Random(seed), []
    devices = list(product("ab", "01"))

    def make_stage():
        gang, gangs = random.choice([(1, 1), (1, 1), (1, 2), (2, 1)])
        conditions = random.choice([{}, {}, {"distinct_nodes": True}, {"node_ids": ["b"]}])
        return {"resources": {"gpu": random.choice([1, 1, 2])}, "gang": gang, "count": gang * gangs, **conditions}

    def places_for(stage):
        nodes, size = stage.get("node_ids", "ab"), stage["resources"]["gpu"]
        containers = [[(node, id) for id in ids] for node in nodes for ids in combinations("01", size)]
        for gang in combinations(containers, stage["gang"]):
            if not stage.get("distinct_nodes") or len({container[0][0] for container in gang}) == len(gang):
                yield Counter(device for container in gang for device in container)

    for _ in range(100):
        desk, seconds = Planning(), random.randint(3, 6)
        for node in "ab":
            desk.node(node, gpus=2)
        free = Counter({(t, *device): int(random.random() < 0.7) for t in range(seconds) for device in devices})
        taken = [
            {"start_ms": t * SECOND, "end_ms": (t + 1) * SECOND, "node_id": node, "devices": [id]}
            for (t, node, id), is_free in free.items()
            if not is_free
        ]
        add(desk, "default", [place | {"resources": {"gpu": 1}} for place in taken])
        request = random_request(random, seconds, make_stage)
        answers.append(accepts(desk, request, "default"))
        assert answers[-1] == fits_somehow(request, free, places_for), (request, taken)
        checker.check_nodes(desk.state.nodes.table.values(), list(desk.state.reservations.values()), [], T0)
    assert 15 < sum(answers) < 85


@needs_recordings
def test_every_recorded_decision_is_as_exhaustive_search_found():
    cases = workloads.recorded("decisions")
    assert len(cases) == 300
    assert [case["name"] for case in cases if pool_accepts(case) != case["feasible"]] == []


def admitted_work(workload):
    desk = Planning()
    desk.call("plans.create", name="pool", step_ms=workload["step_ms"], capacity=workload["capacity"])
    work = sum(workloads.work_of(request) for request in workload["requests"] if accepts(desk, request, "pool"))
    checker.check_pool(list(desk.state.reservations.values()), workload["capacity"])
    return work


@needs_recordings
@pytest.mark.parametrize(
    "name", ["lab_medium", *(pytest.param(f"{kind}_medium", marks=pytest.mark.long) for kind in ("pipelines", "mixed"))]
)
def test_more_work_is_admitted_than_by_yarns_best_agent(name):
    workload = workloads.recorded(name)
    assert admitted_work(workload) >= 1.08 * max(agent["accepted_cpu_ms"] for agent in workload["yarn"].values())


@pytest.mark.parametrize("kind", ["lab", "pipelines", "mixed"])
def test_making_room_admits_more_and_breaks_no_rule(kind, monkeypatch):
    workload = workloads.generated(kind, 250, seed=0)
    with_moves, submission = admitted_work(workload), workloads.submission
    monkeypatch.setattr(workloads, "submission", lambda *given: submission(*given) | {"pinned": True})
    assert with_moves > admitted_work(workload)
