"""What can go wrong with a host. Each fault lasts for as long as its block, and yields a word on what it did."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager, suppress

from tests.chaos.site import send, sh


def _some_part(host, random):
    """The job store and NATS come up more often, since more depends on them."""
    parts = host.parts()
    name = random.choice(["nats", "nats", "jobs", "jobs", "nodes", "planner", "objects", "lrp"])
    return name, [parts[name]] if name in parts else []


@contextmanager
def _frozen(processes):
    send(processes, signal.SIGSTOP)
    yield
    send(processes, signal.SIGCONT)


@contextmanager
def _dropping(*selectors):
    for selector in selectors:
        sh(f"ip rule add {selector} pref 100 blackhole")
    yield
    for selector in selectors:
        sh(f"ip rule del {selector} pref 100 blackhole")


@contextmanager
def _marked(path):
    path.touch()
    yield
    path.unlink()


@contextmanager
def kill_part(site, host, random):
    name, processes = _some_part(host, random)
    send(processes, signal.SIGKILL)
    yield name if processes else None


@contextmanager
def kill_host(site, host, random):
    send(host.everything(), signal.SIGKILL)
    yield ""


@contextmanager
def freeze_part(site, host, random):
    name, processes = _some_part(host, random)
    with _frozen(processes):
        yield name if processes else None


@contextmanager
def freeze_host(site, host, random):
    with _frozen(host.everything()):
        yield ""


@contextmanager
def partition(site, host, random):
    peers = [other.address for other in site.hosts if other is not host]
    shapes = {"from everyone": [f"to {host.address}"]}
    if peers:
        outward = [f"from {host.address} to {peer}" for peer in peers]
        inward = [f"from {peer} to {host.address}" for peer in peers]
        one = random.randrange(len(peers))
        shapes |= {
            "from its peers": outward + inward,
            "from its peers, outward only": outward,
            "from one peer": [outward[one], inward[one]],
        }
    shape = random.choice(list(shapes))
    with _dropping(*shapes[shape]):
        yield shape


@contextmanager
def full_disk(site, host, random):
    # Shrunk first, since filling all of it would take seconds.
    usage = shutil.disk_usage(host.disk)
    sh(f"mount -o remount,size={usage.used + 2**23} {host.disk}")
    with (host.disk / "ballast").open("wb") as ballast:
        while free := shutil.disk_usage(host.disk).free:
            with suppress(OSError):
                os.posix_fallocate(ballast.fileno(), os.fstat(ballast.fileno()).st_size, free)
    yield ""
    (host.disk / "ballast").unlink()
    sh(f"mount -o remount,size={usage.total} {host.disk}")


@contextmanager
def failing_fsync(site, host, random):
    with _marked(host.faults / "fail"):
        yield ""


@contextmanager
def clock_jump(site, host, random):
    """The clock stays wrong until its next jump, so later faults meet hosts that disagree."""
    seconds = random.choice([-1, 1]) * random.choice([3, 90, 3600, 7200])
    host.set_skew(seconds)
    yield f"to {seconds:+} s"


FAULTS = kill_part, kill_host, freeze_part, freeze_host, partition, partition, full_disk, failing_fsync, clock_jump
# These are over at once, so there is nothing to wait out.
INSTANT = kill_part, clock_jump


@contextmanager
def sabotage(host):
    """Take back what the directory saves during the block. No service can survive this, so the checker must object."""
    store, older = host.layout.store("objects"), host.faults / "older.db"
    with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as database:
        database.execute("VACUUM INTO ?", [str(older)])
    yield
    directory = host.parts()["objects"]
    directory.suspend()
    for path in store.parent.glob(f"{store.name}*"):
        path.unlink()
    shutil.copy(older, store)
    directory.kill()
