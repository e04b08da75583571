"""`muster up` as a user starts it: how soon it is ready, what it takes while idle, and a whole command's time."""

import statistics
import subprocess
import sys
import time

from bench.report import Row
from bench.timing import ROUNDS, scratch
from tests.host.running import Up, succeeded

SERVICES = "nodes", "objects", "jobs", "planner", "lrp"
IDLE_S = 3


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def first_start_s():
    with scratch() as folder:
        up = Up(folder)
        try:
            return seconds(up.start)
        finally:
            up.stop()


def median_ms(action):
    return 1000 * statistics.median(seconds(action) for _ in range(3 * ROUNDS))


def run():
    ready_s = statistics.median(first_start_s() for _ in range(ROUNDS))
    yield Row("`muster up` is ready, in a new folder", "s", ready_s, goal=3, less_is_better=True)
    with scratch() as folder:
        up = Up(folder).start()
        try:
            time.sleep(IDLE_S)
            largest = max(up.parts()[service].memory_info().rss for service in SERVICES)
            yield Row("The largest idle service, resident", "MB", largest / 1e6, goal=80, less_is_better=True)
            nodes_ms = median_ms(lambda: succeeded(up.muster("nodes")))
            yield Row("`muster nodes`, the whole command", "ms", nodes_ms, goal=200, less_is_better=True)
            import_ms = median_ms(lambda: subprocess.run([sys.executable, "-c", "import nats"], check=True))
            yield Row("The same", "ms", nodes_ms, "importing nats-py", import_ms, 0.5, less_is_better=True)
        finally:
            up.stop()
