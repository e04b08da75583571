"""The dashboard's calendar in Chromium, with 1,600 GPUs and 10,000 bookings."""

import asyncio
import random
import statistics
import time

from bench.report import Row
from bench.timing import ROUNDS, rate, scratch, started
from tests.support import browser

NODES, GPUS, BOOKINGS, USERS = 200, 8, 10_000, 40
HOUR_MS = 3_600_000

# Runs before the page's own code. A task after the next frame comes once that frame has been painted.
_STOPWATCH = """
    window.painted = () =>
        new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    window.usable = new Promise((done) => {
        const observer = new MutationObserver(() => {
            if (!document.querySelector(".bar")) return;
            observer.disconnect();
            done(painted());
        });
        observer.observe(document, { childList: true, subtree: true });
    });
"""
_SCROLL = """async () => {
    const [grid, began] = [document.querySelector(".grid"), performance.now()];
    for (let screen = 0; screen < 20; screen++) {
        grid.scrollTop += grid.clientHeight;
        await painted();
    }
    return (performance.now() - began) / 20;
}"""


def run():
    for spread, hours in ("over 30 days", 30 * 24), ("all in the 3 days shown", 64):
        with scratch() as folder, started(folder, "nodes", "planner") as lab:
            asyncio.run(fill(lab, hours))
            url = browser.start_dashboard(lab)
            with browser.chromium() as chromium:
                rounds = [_open(chromium, browser.sign_in_link(url, lab.admin)) for _ in range(ROUNDS)]
        usable_ms, scroll_ms = map(statistics.median, zip(*rounds, strict=True))
        yield Row(f"Calendar usable, bookings {spread}", "ms", usable_ms, goal=1000, less_is_better=True)
        yield Row(f"Scrolling it by a screen, bookings {spread}", "ms", scroll_ms, less_is_better=True)


def _open(chromium, link):
    """From following a sign-in link with an empty cache, to the first painted frame with its bookings drawn."""
    with chromium.new_context(viewport=browser.LAPTOP) as profile:
        page = profile.new_page()
        page.add_init_script(_STOPWATCH)
        page.goto(link)
        return page.evaluate("usable"), page.evaluate(_SCROLL)


async def fill(lab, hours):
    dice = random.Random(1)
    first_ms = time.time() * 1000 + 60_000
    turns = BOOKINGS // (NODES * GPUS // 2) + 1
    turn_ms = hours * HOUR_MS / turns

    def book(number):
        turn, pair = divmod(number, NODES * GPUS // 2)
        node, first = divmod(2 * pair, GPUS)
        length_ms = dice.uniform(0.4, 0.9) * turn_ms
        where = {"node_ids": [f"gpu-{node}"], "device_ids": [str(first), str(first + 1)]}
        return cluster.reservations.submit(
            user=f"user{dice.randrange(USERS)}",
            name=f"experiment {number}",
            arrival_ms=int(first_ms + turn * turn_ms + dice.uniform(0, 0.95 * turn_ms - length_ms)),
            slack_ms=0,
            stages=[{"resources": {"gpu": 2, "cpu": 8}, "duration_ms": int(length_ms), **where}],
        )

    def register(node):
        devices = [{"id": str(id), "kind": "gpu", "model": "NVIDIA A100-SXM4-80GB"} for id in range(GPUS)]
        resources = {"gpu": GPUS, "cpu": 64}
        return cluster.nodes.register(id=f"gpu-{node}", resources=resources, devices=devices, ttl_ms=HOUR_MS)

    async with lab.connect() as cluster:
        await rate(register, range(NODES), 64)
        await rate(book, range(BOOKINGS), 64)
