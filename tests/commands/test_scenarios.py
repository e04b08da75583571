"""The lab's scenarios, with real processes, on a node whose eight GPUs are a stand-in for NVML's."""

import asyncio
import csv
import json
import os
import signal
import subprocess
import time

import pytest

from muster.errors import NoCapacity
from muster.proto.jobs_pb2 import Job
from tests.commands.workshop import (
    STUBBORN,
    Workshop,
    finished,
    first_line,
    is_gone,
    started,
    submit,
    until,
)
from tests.support.lab import eventually
from tests.support.nvml import FakeGpus, Gpu

HOUR_MS = 3_600_000
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can run work as other accounts")
HEEDFUL = 'echo "$MUSTER_RESTARTS"; until [ -e "$MUSTER_STOP_FILE" ]; do sleep .05; done; echo warned; exit 1'


@pytest.fixture(scope="module")
def gpus(tmp_path_factory):
    return FakeGpus(tmp_path_factory.mktemp("nvml"), 8)


@pytest.fixture(scope="module")
def shop(tmp_path_factory, gpus):
    with Workshop.open(tmp_path_factory.mktemp("cluster"), env=gpus.env) as shop:
        yield shop


@pytest.fixture(scope="module")
def members(shop):
    """The contexts of Ada and Bob, whose accounts every Linux has."""

    async def add():
        return [
            await shop.add_user("ada", unix_account="nobody", team="vision"),
            await shop.add_user("bob", unix_account="daemon", team="speech"),
        ]

    return asyncio.run(add())


@pytest.fixture(autouse=True)
async def tidy(cluster, gpus):
    yield
    gpus.show({})
    unfinished = [job async for job in cluster.jobs.all() if not job.finished_ms]
    await asyncio.gather(*(cluster.jobs.finish(id=job.id) for job in reversed(unfinished)))
    async for booking in cluster.reservations.all():
        await cluster.reservations.delete(id=booking.id)

    async def no_claims():
        return not (await cluster.claims.list()).claims

    await eventually(no_claims)


@pytest.fixture
def over_ssh():
    """Starts processes of an account, as its user would without Muster."""
    processes = []

    def start(account):
        processes.append(subprocess.Popen(["sleep", "100"], user=account, cwd="/"))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def in_seconds(seconds):
    return (int(time.time()) + seconds) * 1000


async def book(cluster, count, start_ms=0, duration_ms=HOUR_MS, device_ids=(), **fields):
    stages = [{"resources": {"gpu": count}, "duration_ms": duration_ms, "device_ids": device_ids}]
    reply = await cluster.reservations.submit(stages=stages, arrival_ms=start_ms, slack_ms=0, **fields)
    return reply.reservation


def on_gpus(cluster, count, script="sleep 100", **fields):
    return submit(cluster, "sh", "-c", script, **{"resources": {"gpu": count} if count else {}} | fields)


@pytest.mark.long
async def test_s1_borrowers_are_warned_and_gone_when_a_daily_booking_starts(cluster):
    borrowers = [await on_gpus(cluster, 1, HEEDFUL, evictable=True) for _ in range(8)]
    borrowers = [await started(cluster, job) for job in borrowers]
    daily = {"every_days": 1, "time_zone": "Europe/Berlin", "count": 3}
    booking = await book(cluster, 6, in_seconds(3), repeat=daily)
    in_the_way = [job for job in borrowers if job.devices[0] in booking.allocations[0].devices]
    gone = " -a ".join(f"! -e /proc/{job.pid}" for job in in_the_way)
    owner = await finished(cluster, await on_gpus(cluster, 0, f"test {gone}", booking=booking.id))

    assert (len(in_the_way), len(owner.devices), owner.outcome.exit_code) == (6, 6, 0)
    for job in borrowers:
        job = (await cluster.jobs.get(id=job.id)).job
        is_evicted = job.devices[0] in owner.devices
        assert (job.outcome.cause, job.outcome.last_stdout) == (("evicted", "0\nwarned\n") if is_evicted else ("", ""))


async def test_a_borrower_of_an_idle_booking_yields_to_its_owner_and_comes_back_with_requeue(shop, cluster):
    booking = await book(cluster, 8)
    borrower = await started(cluster, await on_gpus(cluster, 8, HEEDFUL, evictable=True, requeue=True))
    await first_line(cluster, borrower)
    assert (await finished(cluster, await on_gpus(cluster, 0, "true", booking=booking.id))).outcome.exit_code == 0
    back = await until(cluster, borrower, lambda job: job.requeues and job.pid)
    assert await first_line(cluster, back) == "1"
    assert shop.run("logs", borrower.id).stdout == "0\nwarned\n1\n"
    kinds = [event.kind for event in (await cluster.jobs.watch(after_revision=0, ids=[borrower.id])).events]
    assert [kind for kind in kinds if kind in ("started", "yielding", "requeued")] == [
        "started",
        "yielding",
        "requeued",
    ]


async def test_s2_before_maintenance_a_long_job_starts_only_if_it_is_evictable(cluster):
    closing_ms = in_seconds(7200)
    await cluster.reservations.maintain(node_ids=["local"], start_ms=closing_ms, duration_ms=HOUR_MS)
    long = await on_gpus(cluster, 1, duration_ms=3 * HOUR_MS)
    short = await started(cluster, await on_gpus(cluster, 1, duration_ms=HOUR_MS))
    evictable = await started(cluster, await on_gpus(cluster, 1, duration_ms=3 * HOUR_MS, evictable=True))
    long = await until(cluster, long, lambda job: job.promised_ms)
    assert (short.end_cause, evictable.end_cause, evictable.end_ms) == ("time_limit", "evicted", closing_ms)
    assert (long.state, long.promised_ms) == (Job.WAITING, closing_ms + HOUR_MS)


@as_root
@pytest.mark.long
async def test_s4_a_process_from_ssh_is_shown_to_all_and_stopped_only_by_policy(shop, cluster, gpus, members, over_ssh):
    bobs, adas, elsewhere = over_ssh("daemon"), over_ssh("nobody"), over_ssh("daemon")
    gpus.show({0: Gpu((bobs.pid,)), 1: Gpu((adas.pid,)), 5: Gpu((elsewhere.pid,))})
    booking = await book(cluster, 2, in_seconds(2), device_ids=["0", "1"], user="ada")
    event = await anext(cluster.node_uses.events(0, kinds=["intruded"]))
    assert event.node_use.gpus[0].processes[0].booking == booking.id
    for context in *members, None:
        assert f"bob pid {bobs.pid} (outside Muster, in the way of ada)" in shop.run("gpus", context=context).stdout
    assert f"process {bobs.pid} of bob, outside Muster" in shop.run("why", booking.id, context=members[0]).stdout
    assert bobs.poll() is None

    shop.kill("agent", how=signal.SIGTERM)
    try:
        shop.start("agent", options=["--local", "--stop-foreign"], env=gpus.env)
        assert bobs.wait(30) == -signal.SIGTERM
        assert (adas.poll(), elsewhere.poll()) == (None, None)
    finally:
        shop.kill("agent", how=signal.SIGTERM)
        shop.start("agent", options=["--local"], env=gpus.env)


@as_root
@pytest.mark.long
async def test_s5_an_idle_booking_is_warned_of_and_released_and_busy_ones_stay(shop, cluster, gpus, members, over_ssh):
    async with shop.connect(members[0]) as ada:
        with_job, with_ssh = await book(ada, 1, device_ids=["0"]), await book(ada, 1, device_ids=["1"])
        job = await started(ada, await on_gpus(ada, 0, booking=with_job.id))
        gpus.show({0: Gpu((job.pid,)), 1: Gpu((over_ssh("nobody").pid,))})
        await anext(
            event
            async for event in ada.booking_uses.events(0, ids=[with_ssh.id])
            if event.booking_use.outside_resources
        )
        await cluster.plans.update(name="default", idle_warn_ms=500, idle_release_ms=1000)
        idle = await book(ada, 1, duration_ms=72 * HOUR_MS)
        events = ada.booking_uses.events(0, ids=[idle.id], kinds=["idle", "released"])
        assert [(await anext(events)).kind for _ in range(2)] == ["idle", "released"]
    await cluster.plans.update(name="default", idle_warn_ms=0, idle_release_ms=0)
    assert {booking.id async for booking in cluster.reservations.all()} == {with_job.id, with_ssh.id}
    assert "was released" in shop.run("why", idle.id).stdout
    [process] = json.loads(shop.run("gpus", "--json").stdout)[0]["use"]["processes"]
    assert (process["job_id"], process["user"], process["in_way_of"]) == (job.id, "ada", "")

    rows = csv.DictReader(shop.run("usage", "--by", "team", "--csv").stdout.splitlines())
    [vision] = [row for row in rows if (row["team"], row["resource"]) == ("vision", "gpu")]
    assert float(vision["booked_hours"]) >= float(vision["used_hours"]) > 0


async def test_s7_gpus_booked_by_id_are_nobody_elses_and_a_process_sees_only_its_own(shop, cluster):
    await book(cluster, 4, device_ids=["4", "5", "6", "7"])
    by_id = await book(cluster, 2, device_ids=["0", "2"], pinned=True)
    with pytest.raises(NoCapacity):
        await book(cluster, 1, device_ids=["2"])
    any_two = await book(cluster, 2)
    for booking, seen in (by_id, "0,2\n"), (any_two, "1,3\n"):
        assert shop.run("run", "--booking", booking.id, "--", "printenv", "CUDA_VISIBLE_DEVICES").stdout == seen


async def test_s8_a_large_job_keeps_its_start_while_small_ones_keep_coming(shop, cluster):
    await book(cluster, 4, duration_ms=24 * HOUR_MS)
    holder = await started(cluster, await on_gpus(cluster, 1, duration_ms=HOUR_MS))
    large = await until(cluster, await on_gpus(cluster, 4, "true", duration_ms=HOUR_MS), lambda job: job.promised_ms)
    assert "It starts by" in shop.run("why", large.id).stdout
    long = [await on_gpus(cluster, 1, duration_ms=2 * HOUR_MS) for _ in range(4)]
    await finished(cluster, await on_gpus(cluster, 1, "true", duration_ms=60_000))
    assert 0 < (await cluster.jobs.get(id=large.id)).job.promised_ms <= large.promised_ms
    await cluster.jobs.finish(id=holder.id)
    large = await finished(cluster, large)
    assert large.started_ms <= min([(await started(cluster, job)).started_ms for job in long])


@pytest.mark.long
async def test_s10_a_stubborn_tree_is_gone_before_the_next_booking_and_cannot_extend_into_it(cluster, tmp_path):
    first = await book(cluster, 8, duration_ms=6000, pinned=True)
    second = await book(cluster, 8, first.last_end_ms, pinned=True)
    script = f"exec > child; {STUBBORN}; trap '' TERM; sleep 100"
    stubborn = await on_gpus(cluster, 0, script, booking=first.id, directory=tmp_path)
    heir = await on_gpus(cluster, 0, "test ! -e /proc/$(cat child)", booking=second.id, directory=tmp_path)
    with pytest.raises(NoCapacity, match=second.id):
        await cluster.reservations.extend(id=first.id, by_ms=1000)
    assert (await finished(cluster, heir)).outcome.exit_code == 0
    assert (await finished(cluster, stubborn)).outcome.cause == "time_limit"
    assert is_gone(int((tmp_path / "child").read_text()))


@as_root
@pytest.mark.parametrize(
    "as_array", [True, pytest.param(False, marks=pytest.mark.long)], ids=["an array", "separate jobs"]
)
async def test_s23_a_short_job_takes_the_next_free_gpu_from_a_sweep(shop, cluster, members, as_array):
    async with shop.connect(members[0]) as ada, shop.connect(members[1]) as bob:
        arrays = ["0-199"] if as_array else [""] * 200
        await asyncio.gather(
            *(on_gpus(ada, 1, "exec sleep 100", array=one, duration_ms=12 * HOUR_MS) for one in arrays)
        )

        async def running():
            found = [attempt async for attempt in ada.attempts.all() if attempt.pid and not attempt.finished_ms]
            return len(found) == 8 and found

        trial = (await eventually(running))[0]
        short = await until(bob, await on_gpus(bob, 1, duration_ms=600_000), lambda job: job.reason)
        os.kill(trial.pid, signal.SIGTERM)
        assert (await started(bob, short)).devices == trial.devices


async def test_a_shell_in_a_busy_booking_shares_its_jobs_gpus_and_a_guest_ends_with_its_host(shop, cluster):
    booking = await book(cluster, 2, device_ids=["3", "5"])
    host = await started(cluster, await on_gpus(cluster, 0, booking=booking.id))
    shell = shop.run("shell", "--booking", booking.id, input="echo =$CUDA_VISIBLE_DEVICES=\n", env={"SHELL": "sh"})
    assert (shell.returncode, "=3,5=" in shell.stdout) == (0, True)
    guest = await started(cluster, await submit(cluster, "sleep", 100, beside=host.id, resources={}))
    await cluster.jobs.finish(id=host.id)
    assert (await finished(cluster, guest)).outcome.cause == "cancelled"
