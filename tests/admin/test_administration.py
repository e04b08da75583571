"""The audit trail, new passwords, a member who leaves, and what operators see."""

import json
import time

import pytest
from prometheus_client import generate_latest

from muster.context import Context
from muster.errors import Forbidden
from muster.host import accounts, health
from muster.kit import audit, schema
from muster.proto.jobs_pb2 import Job
from muster_dashboard.metrics import Scrape
from tests.host.running import succeeded
from tests.support.lab import eventually

PARTS = "nodes", "planner", "jobs", "lrp"


async def book(cluster, id):
    stage = {"resources": {"cpu": 1}, "duration_ms": 60_000}
    start_ms = int(time.time() + 3600) * 1000
    return (await cluster.reservations.submit(id=id, arrival_ms=start_ms, slack_ms=0, stages=[stage])).reservation


@pytest.fixture(autouse=True)
async def _node(cluster):
    if not (await cluster.nodes.list()).nodes:
        await cluster.nodes.register(id="n1", resources={"cpu": 64}, ttl_ms=3_600_000)


async def is_refused(lab, context):
    try:
        async with lab.connect(context):
            return False
    except Forbidden:
        return True


async def test_s3_cancelling_another_s_booking_is_refused_and_recorded(shared_lab, cluster):
    ada, bo = await shared_lab.add_user("ada"), await shared_lab.add_user("bo")
    async with shared_lab.connect(ada) as as_ada, shared_lab.connect(bo) as as_bo:
        await book(as_ada, "s3")
        with pytest.raises(Forbidden):
            await as_bo.reservations.delete(id="s3", request_id="try-1")
        await as_ada.reservations.delete(id="s3", dry_run=True)
        for _repeat in range(2):
            await as_ada.reservations.extend(id="s3", by_ms=5000, request_id="longer")
        with pytest.raises(Forbidden):
            await as_bo.audit.planner()
    assert 'refused call="reservations.delete" user="bo" request_id="try-1" code="forbidden"' in shared_lab.log(
        "planner"
    )
    shared_lab.restart("planner")
    entries = (await cluster.audit.planner(target="s3")).entries
    assert [(entry.user, entry.call, bool(entry.refusal)) for entry in entries] == [
        ("ada", "reservations.submit", False),
        ("bo", "reservations.delete", True),
        ("ada", "reservations.extend", False),
    ]
    assert (json.loads(entries[2].details), entries[2].request_id) == ({"by_ms": 5000}, "longer")


async def test_the_trail_has_no_secret_and_no_bulk_write(shared_lab, cluster):
    shared_lab.start("objects")
    cy = await shared_lab.add_user("cy", unix_account="nobody")
    command = {"argv": ["secret"], "directory": "/", "environment": {"KEY": "secret"}}
    async with shared_lab.connect(cy) as as_cy:
        await as_cy.jobs.submit(command=command)
        await as_cy.keys.put(keys=[{"name": "k", "value": b"secret"}])
        await as_cy.lrps.desire(desired_lrp=process("guid-1"))
        with pytest.raises(Forbidden):
            await as_cy.users.revoke(id="ada")
    printed = succeeded(shared_lab.run("audit", "--json"))
    assert "secret" not in printed
    assert "$2a$" not in printed
    own = [(entry["call"], entry["target"]) for entry in json.loads(printed) if entry["user"] == "cy"]
    assert [call for call, _ in own] == ["jobs.submit", "lrps.desire", "users.revoke"]
    assert [target for _, target in own[1:]] == ["guid-1", "ada"]


def process(guid):
    action = {"run": {"path": "secret", "user": "me"}}
    return {
        "process_guid": guid,
        "domain": "d",
        "rootfs": "preloaded:host",
        "instances": 0,
        "action": action,
        "metric_tags": {"a": {"static": "b"}},
    }


def test_no_audited_call_is_bulk_or_keeps_a_command_or_a_password():
    for endpoint in (endpoint for endpoint in schema.endpoints() if endpoint.audited):
        assert (endpoint.writes, endpoint.batch) == (True, False)
        withheld, _mixed = audit._sorted_fields(endpoint.request.DESCRIPTOR)
        for field in endpoint.request.DESCRIPTOR.fields:
            if "password" in field.name or (field.message_type and field.message_type.name == "Process"):
                assert field.name in withheld, field.full_name


async def test_a_new_password_shuts_the_old_one_out(shared_lab):
    old = await shared_lab.add_user("di")
    async with shared_lab.connect(old) as as_di:
        with pytest.raises(Forbidden):
            await as_di.users.rotate(id="admin", password_hash=accounts.new_password()[1])
    async with shared_lab.raw(old) as open_before:
        succeeded(shared_lab.run("user", "rotate", context=old))
        await eventually(lambda: not open_before.nats.is_connected)
    assert await is_refused(shared_lab, old)
    assert not await is_refused(shared_lab, Context.read(shared_lab.layout.root / "di.json"))


@pytest.mark.parametrize("heir", ["", "admin"])
async def test_s25_a_member_leaves(shared_lab, cluster, heir):
    name = f"leaver{heir}"
    leaver = await shared_lab.add_user(name, unix_account="nobody")
    async with shared_lab.connect(leaver) as theirs:
        booking = await book(theirs, name)
        job = (await theirs.jobs.add()).job
        actor = (await theirs.actors.register(job_id=job.id, detached=True)).actor
        await theirs.lrps.desire(desired_lrp=process(name))
    words = "user", "remove", name, "--to", heir, "--json"

    planned = json.loads(succeeded(shared_lab.run(*words, "--dry-run")))
    assert [step["id"] for step in planned] == [name, name, actor.id, job.id, name]
    assert (await cluster.jobs.get(id=job.id)).job == job
    assert not await is_refused(shared_lab, leaver)

    assert json.loads(succeeded(shared_lab.run(*words))) == planned
    await eventually(lambda: is_refused(shared_lab, leaver))
    assert (await cluster.jobs.get(id=job.id)).job.state == Job.FINISHED
    assert (await cluster.actors.get(id=actor.id)).actor.ended_ms
    assert not (await cluster.lrps.list(user=name)).lrps
    left = (await cluster.reservations.list(prefix=name)).reservations
    assert [(it.user, it.allocations) for it in left] == ([(heir, booking.allocations)] if heir else [])


async def test_metrics_show_store_sizes_and_a_copy_that_is_cut_off(shared_lab, cluster):
    async def lag_ms():
        return int((await health.ask(cluster.bus, "STATS", "jobs"))["metadata"]["mirror_lag_ms.reservations"])

    shared_lab.kill("planner")
    shared_lab.restart("jobs")
    await eventually(lag_ms)
    stats = {service: await health.ask(cluster.bus, "STATS", service) for service in ("nodes", "jobs")}
    samples = dict(line.rsplit(" ", 1) for line in generate_latest(Scrape(stats)).decode().splitlines())
    assert float(samples['muster_store_bytes{service="nodes"}']) > 4096
    assert float(samples['muster_store_records{service="nodes",table="nodes"}']) == 1
    assert float(samples['muster_mirror_lag_seconds{collection="reservations",service="jobs"}']) > 0
    shared_lab.start("planner")

    async def has_caught_up():
        return not await lag_ms()

    await eventually(has_caught_up)


async def test_a_watcher_that_is_left_behind_shows_as_lag(cluster):
    before = (await cluster.keys.watch()).revision
    await cluster.keys.put(keys=[{"name": f"lag{number}"} for number in range(1500)])
    await cluster.keys.watch(after_revision=before)
    assert int((await health.ask(cluster.bus, "STATS", "jobs"))["metadata"]["watch_lag_revisions"]) >= 500
