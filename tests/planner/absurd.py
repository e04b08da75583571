"""Requests that no plan could serve, each with the code of its refusal."""

from tests.planner.support import DAY, HOUR, SECOND, stage

YEAR = 365 * DAY


def absurd_requests(now_ms):
    """They are for a plan with at most 100,000 CPUs, and at most 64 on a node."""

    def request(*stages, window_ms=YEAR, **fields):
        return {"stages": list(stages), "arrival_ms": now_ms + HOUR, "deadline_ms": now_ms + HOUR + window_ms, **fields}

    one = stage(SECOND, cpu=1)
    return {
        "billions of containers": (request(stage(count=5 * 10**9, gang=1, cpu=1)), "too_large"),
        "a gang of a million": (request(stage(count=10**6, cpu=1)), "no_capacity"),
        "a million large gangs": (request(stage(SECOND, count=10**6, gang=1, cpu=64)), "too_large"),
        "a container of a billion CPUs": (request(stage(cpu=10**9)), "no_capacity"),
        "a window of centuries": (request(one, window_ms=300 * YEAR), "too_large"),
        "a stage of centuries": (request(stage(300 * YEAR, cpu=1), window_ms=300 * YEAR), "too_large"),
        "a repeat every second": (request(one, window_ms=SECOND, repeat={"every_ms": SECOND}), "too_large"),
        "a thousand stages": (request(*[one] * 1000), "too_large"),
        "64 huge stages, daily": (
            request(*[stage(SECOND, count=1000, gang=1, cpu=1)] * 64, window_ms=HOUR, repeat={"every_days": 1}),
            "too_large",
        ),
        "more work than the window holds": (
            request(*[stage(DAY, count=1000, gang=1, cpu=64)] * 64, window_ms=2 * DAY),
            "no_capacity",
        ),
    }
