"""`make chaos`: faults on real processes under load, and a check of what the clients saw."""

import argparse
import asyncio
import os
import secrets
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

import uvloop

from muster.host import nats_server
from muster.host.layout import SERVICES
from tests.chaos.checker import violations
from tests.chaos.faults import FAULTS, INSTANT, sabotage
from tests.chaos.load import Load
from tests.chaos.site import Site

# No root is needed, nothing outside can be reached, and every process ends when this one does.
_APART = "unshare --user --map-root-user --net --mount --pid --fork --kill-child --mount-proc"
# Generous, since it also has to hold on a busy machine. bench/ times a failover.
_RECOVERY_S = 300
# On three hosts, most faults must outlast a lease or an election to matter.
_LASTS_S = {1: (0.2, 2), 3: (1, 7)}


async def recovery_s(site, load):
    """Return how long it takes until every service has acknowledged a new write, and has all its copies again."""
    began_s = time.monotonic()
    while True:
        for host in site.hosts:
            host.keep_running()
        if not (ailing := load.unserved(began_s) or await site.short_of_copies()):
            return time.monotonic() - began_s
        if time.monotonic() - began_s > _RECOVERY_S:
            sys.exit(f"\nNot recovered within {_RECOVERY_S} s: {', '.join(ailing)}. See {site.folder}.")
        await asyncio.sleep(0.25)


async def run(site, options):
    random, done = Random(options.seed), Counter()
    load = Load(Random(options.seed), site.connect, site.hosts, site.folder)
    ends_s = time.monotonic() + 60 * options.minutes
    async with load.running():
        await recovery_s(site, load)
        if options.sabotage:
            with sabotage(site.hosts[0]):
                await recovery_s(site, load)
            await recovery_s(site, load)
        while done.total() < options.faults and time.monotonic() < ends_s:
            fault, anyone = random.choice(FAULTS), random.choice(site.hosts)
            host = site.leader(random.choice(SERVICES)) if random.random() < 0.5 else anyone
            lasts_s = 0 if fault in INSTANT else random.uniform(*_LASTS_S[options.hosts])
            with fault(site, host, random) as detail:
                if detail is None:
                    continue
                done[fault.__name__] += 1
                what = f"{host.name} {fault.__name__} {detail}"
                print(f"{time.strftime('%X')} {done.total():4} {what:50} {lasts_s:4.1f} s", end="", flush=True)
                await asyncio.sleep(lasts_s)
            print(f", recovered {await recovery_s(site, load):4.1f} s later", flush=True)
    return load.history, done


def main():
    parser = argparse.ArgumentParser("make chaos ARGS=...")
    parser.add_argument("--hosts", type=int, choices=_LASTS_S, default=1)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop sooner, after this long")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="chooses the faults, not the timing")
    parser.add_argument("--folder", type=Path, help="a new folder for the logs and the history")
    parser.add_argument("--sabotage", action="store_true", help="on one host, lose some writes on purpose")
    options = parser.parse_args()
    if os.getpid() != 1:
        os.environ["MUSTER_NATS_SERVER"] = str(nats_server.find())
        os.execvp("unshare", [*_APART.split(), sys.executable, "-m", "tests.chaos", *sys.argv[1:]])
    folder = (options.folder or Path(tempfile.mkdtemp(prefix="muster-chaos-"))).absolute()
    folder.mkdir(exist_ok=True)
    print(f"Seed {options.seed}; the logs and the history go to {folder}", flush=True)
    site = Site(folder, options.hosts)
    site.start()
    history, done = uvloop.run(run(site, options))
    history.save(folder / "history.json")
    found = violations(history)
    print(*found[:50], sep="\n")
    print(f"{done.total()} faults: {dict(done)}")
    print(f"{len(history.operations):,} operations: {dict(Counter(it.outcome for it in history.operations))}")
    print(f"{len(history.starts)} commands run; {len(found)} violations")
    sys.exit(bool(found))


main()
