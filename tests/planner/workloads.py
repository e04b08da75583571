"""Streams of requests for a fixed pool: those that YARN's answers were recorded for, and seeded ones of the same kinds.

Times count from 0, and interpreters are in lower case.
"""

import gzip
import json
import os
from pathlib import Path
from random import Random

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
RECORDED = os.environ.get("MUSTER_CONFORMANCE_DIR") and Path(os.environ["MUSTER_CONFORMANCE_DIR"], "planner")


def recorded(name):
    (path,) = RECORDED.glob(f"{name}.json*")
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def submission(request, plan, origin_ms):
    """Return the body of `reservations.submit` for a request."""
    return {
        "id": f"{plan}-{request['id']}",
        "plan": plan,
        "arrival_ms": origin_ms + request["arrival_ms"],
        "deadline_ms": origin_ms + request["deadline_ms"],
        "interpreter": request["interpreter"].upper(),
        "stages": request["stages"],
    }


def work_of(request):
    """Return a request's CPU milliseconds. The alternatives of an `any` are equal."""
    stages = request["stages"][:1] if request["interpreter"] == "any" else request["stages"]
    return sum(stage["resources"]["cpu"] * stage["count"] * stage["duration_ms"] for stage in stages)


def generated(kind, count, seed):
    """Return a workload that asks for about one and a half times what its pool has."""
    make, step, cpus, demand = _KINDS[kind]
    random = Random(f"{kind} {seed}")
    requests = [make(random) | {"id": f"r{index}"} for index in range(count)]
    span = sum(map(work_of, requests)) / (cpus * demand)
    for request in requests:
        arrival = int(random.uniform(0, span))
        if kind == "pipelines":
            # They arrive between 18:00 and 02:00, and a night has 14 hours.
            arrival = arrival // (14 * HOUR) * DAY + 18 * HOUR + random.randrange(8 * HOUR)
            request["window_ms"] = max(request["window_ms"], (8 * HOUR - arrival) % DAY - random.randrange(3 * HOUR))
        request["arrival_ms"] = arrival // step * step
        request["deadline_ms"] = request["arrival_ms"] + int(request.pop("window_ms")) // step * step
    capacity = {"cpu": cpus, "memory_mb": cpus * 4096}
    return {"name": f"{kind}_{count}_{seed}", "step_ms": step, "capacity": capacity, "requests": requests}


def _stage(cpu, gang, gangs, duration_ms, gb_per_cpu=4):
    resources = {"cpu": cpu, "memory_mb": cpu * gb_per_cpu * 1024}
    return {"resources": resources, "count": gang * gangs, "gang": gang, "duration_ms": duration_ms}


def _wider(stage):
    """Return the same work, on twice as many containers."""
    return stage | {"count": 2 * stage["count"], "gang": 2 * stage["gang"], "duration_ms": stage["duration_ms"] // 2}


def _request(interpreter, stages, stretch):
    durations = [stage["duration_ms"] for stage in stages]
    span = sum(durations) if interpreter.startswith("order") else max(durations)
    return {"interpreter": interpreter, "stages": stages, "window_ms": span * stretch}


def _lab(random):
    """Gangs of whole nodes, with little or no slack."""
    minutes = random.choice([30, 60, 60, 90, 120, 120, 180, 240, 360, 480])
    stages = [_stage(16, random.choice([1, 1, 2, 2, 2, 2, 3, 4, 4, 6, 8, 8, 12, 16]), 1, minutes * MINUTE)]
    interpreter = random.choices(["all", "any"], [9, 1])[0]
    if interpreter == "any":
        stages.append(_wider(stages[0]))
    elif random.random() < 0.1:
        stages.append(_stage(4, 1, 1, minutes * MINUTE))
    return _request(interpreter, stages, 1 + random.choice([0, 0, 0, 0, 0.5, 0.5, 0.5, 0.5, 2, 2]) * random.random())


def _pipeline(random):
    """Two to five stages, with the whole night to run in."""
    stages = []
    for _ in range(random.randint(2, 5)):
        count = random.choice([4, 8, 12, 16, 24, 32, 48, 64])
        gang = random.choice([1, 1, 4, count, count])
        stages.append(_stage(random.choice([1, 2, 2, 4]), gang, count // gang, random.randint(5, 50) * MINUTE))
    return _request(random.choices(["order", "order_no_gap", "all"], [7, 2, 1])[0], stages, 1.5)


def _mixed(random):
    """Heavy-tailed sizes, unequal shapes and every interpreter."""

    def stage():
        cpu, gb_per_cpu = random.choice([1, 1, 2, 2, 2, 4, 4, 8, 8, 16]), random.choice([1, 2, 2, 4, 4, 4, 8, 16])
        count = min(int(2 * random.paretovariate(1.1)), 512 // cpu, 1024 // (cpu * gb_per_cpu))
        gang = random.choice([count, count, 2 - count % 2, 1])
        duration = 20_000 * min(720, max(2, round(random.lognormvariate(4.05, 1))))
        return _stage(cpu, gang, count // gang, duration, gb_per_cpu)

    interpreter = random.choices(["all", "order", "any", "order_no_gap"], [10, 4, 3, 3])[0]
    stages = [stage() for _ in range(random.choice([2, 3] if interpreter.startswith("order") else [1, 1, 1, 2]))]
    if interpreter == "any":
        stages = [stages[0], _wider(stages[0])]
    return _request(interpreter, stages, 1 + random.lognormvariate(0, 0.9))


# How each request is made, the plan's step, its CPUs, and the demand on them.
_KINDS = {
    "lab": (_lab, 5 * MINUTE, 512, 1.5),
    "pipelines": (_pipeline, MINUTE, 1024, 1.3),
    "mixed": (_mixed, 10_000, 1024, 1.7),
}


def gpu_booking(random, days):
    """Return a request for a cluster of 8-GPU nodes, in two racks of A100 and one of H100."""
    gpus, nodes = random.choices([(1, 1), (2, 1), (4, 1), (8, 1), (8, 2), (8, 4), (8, 8)], [30, 20, 20, 18, 7, 4, 1])[0]
    hours = random.choice([1, 2, 4, 4, 8, 8, 12, 24, 48])
    stage = {"resources": {"gpu": gpus, "cpu": 8 * gpus}, "count": nodes, "gang": nodes, "duration_ms": hours * HOUR}
    stage |= random.choices([{}, {"device_models": ["h100"]}, {"labels": {"rack": "1"}}], [8, 1, 1])[0]
    arrival, slack = random.randrange(days * 96) * 15 * MINUTE, random.choice([0, 0, 1, 4, 24]) * HOUR
    return {
        "arrival_ms": arrival,
        "deadline_ms": arrival + hours * HOUR + slack,
        "interpreter": "all",
        "stages": [stage],
    }


def gpu_node(number):
    model = "NVIDIA H100" if number % 3 == 2 else "NVIDIA A100"
    return {
        "id": f"n{number:04}",
        "resources": {"cpu": 64, "memory_mb": 512_000, "gpu": 8},
        "labels": {"rack": str(number % 3)},
        "devices": [{"id": str(id), "kind": "gpu", "model": model} for id in range(8)],
    }
