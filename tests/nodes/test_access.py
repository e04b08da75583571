"""Scenario S21: no credential, no access, and nobody can act as another."""

import asyncio
import json
import shlex

import nats
import nats.errors
import pytest

from muster.context import Context
from muster.errors import Forbidden
from muster.host.invites import InviteCode
from tests.support.lab import eventually

PARTS = "nodes", "objects", "jobs"


@pytest.fixture(scope="module")
def ada(shared_lab):
    return asyncio.run(shared_lab.add_user("ada"))


@pytest.mark.parametrize("login", [{}, {"user": "admin", "password": ""}, {"user": "service:nodes", "password": "x"}])
async def test_without_credentials_there_is_no_connection(shared_lab, login):
    async def ignore(_error):
        pass

    with pytest.raises(nats.errors.Error, match="Authorization Violation"):
        await nats.connect(shared_lab.admin.url, allow_reconnect=False, error_cb=ignore, **login)


def test_credentials_and_stores_are_readable_by_their_owner_alone(shared_lab):
    root = shared_lab.layout.root
    kept = [root, *(path for path in root.rglob("*") if path.suffix in (".json", ".conf", ".db", ".db-wal"))]
    assert len(kept) > 10
    assert [path for path in kept if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("nodes.register", {"id": "n"}),
        ("nodes.heartbeat", {"id": "n", "incarnation": 1}),
        ("objects.add", {"locations": [{"object_id": "o", "node_id": "n", "incarnation": 1}]}),
        ("users.add", {"name": "eve", "role": "admin"}),
        ("users.update", {"id": "ada", "unix_account": "root"}),
        ("invites.create", {}),
    ],
)
async def test_a_member_cannot_act_as_a_node_or_an_admin(shared_lab, ada, call, body):
    async with shared_lab.raw(ada) as raw:
        assert (await raw.call(call, body))["error"]["code"] == "forbidden"


async def test_neither_a_header_nor_an_inner_subject_makes_a_member_someone_else(shared_lab, ada):
    claim = {"Nats-Request-Info": json.dumps({"acc": "admin:admin", "user": "admin"})}
    async with shared_lab.raw(ada) as raw:
        assert (await raw.call("jobs.add", {}, claim))["job"]["user"] == "ada"
        for subject in "rpc.admin:admin.jobs.add", "rpc.*.jobs.add", "muster.v1.*.add", "agent.node:local.read":
            with pytest.raises(nats.errors.NoRespondersError):
                await raw.nats.request(subject, b"{}", timeout=10)


async def test_another_member_a_viewer_or_a_node_of_her_name_owns_nothing_of_hers(shared_lab, cluster, ada):
    async with shared_lab.connect(ada) as hers:
        await hers.jobs.add(id="hers", payload=b"secret")
        assert (
            (await hers.jobs.get(id="hers")).job.payload == (await cluster.jobs.get(id="hers")).job.payload == b"secret"
        )
    for name, role in ("ada", "node"), ("bob", "member"), ("vera", "viewer"):
        async with shared_lab.connect(await shared_lab.add_user(name, role)) as other:
            seen = [
                (await other.jobs.get(id="hers")).job,
                *(await other.jobs.list(prefix="hers")).jobs,
                *(event.job for event in (await other.jobs.watch(after_revision=0, ids=["hers"])).events),
            ]
            assert [(job.payload, job.redacted) for job in seen] == [(b"", True)] * 3
            with pytest.raises(Forbidden):
                await other.jobs.finish(id="hers")


async def test_a_member_overhears_nothing_private_and_forges_no_event(shared_lab, raw, ada):
    async with shared_lab.raw(ada) as listener:
        overheard, admins = await listener.subscribe(">"), await raw.subscribe("muster.v1.events.jobs.>")
        await listener.nats.publish("muster.v1.events.jobs.forged", b"{}")
        await listener.nats.publish("muster.v1.jobs.get", b"{}", reply="muster.v1.events.jobs.forged")
        await shared_lab.add_user("carol")
        await raw.call("jobs.add", {"id": "overheard", "payload": "c2VjcmV0"})

        assert (await admins.next_msg(10)).subject == "muster.v1.events.jobs.overheard"
        heard = []
        while not heard or heard[-1].subject != "muster.v1.events.jobs.overheard":
            heard.append(await overheard.next_msg(10))
    assert [message for message in heard if b"c2VjcmV0" in message.data or b"$2a$" in message.data] == []


async def test_a_revoked_user_is_disconnected_and_stays_out_after_a_restart(lab):
    lab.start("nodes")
    stays, leaves = await lab.add_user("stays"), await lab.add_user("leaves")
    async with lab.connect() as admin, lab.connect(leaves) as theirs:
        await admin.users.revoke(id="leaves")
        await eventually(lambda: not theirs.bus.is_connected)
        with pytest.raises(Forbidden):
            await theirs.nodes.list()
    lab.restart("nats", "nodes")
    async with lab.connect(stays) as cluster:
        assert (await cluster.users.get(id="leaves")).user.revoked
    with pytest.raises(Forbidden):
        await lab.connect(leaves).__aenter__()


async def test_an_invite_is_traded_for_one_nodes_credentials_and_can_do_nothing_else(shared_lab, cluster, tmp_path):
    _muster, *join, _and, _muster, _agent = shlex.split(shared_lab.run("node", "invite", "--prefix", "gpu-").stdout)
    code = InviteCode.decode(join[-1])
    async with shared_lab.raw(Context(code.url, code.user, code.password)) as invited:
        with pytest.raises(nats.errors.NoRespondersError):
            await invited.call("nodes.list")

    assert "not a whole invite" in shared_lab.run("node", "join", join[-1][:-20], "--data", tmp_path).stderr
    assert "starts with 'gpu-'" in shared_lab.run(*join, "--id", "cpu-1", "--data", tmp_path).stderr
    assert shared_lab.run(*join, "--id", "gpu-1", "--data", tmp_path).stdout == "Joined as gpu-1.\n"
    async with shared_lab.connect(tmp_path / "agent" / "context.json") as node:
        await node.nodes.register(id="gpu-1")
        with pytest.raises(Forbidden):
            await node.nodes.register(id="gpu-2")

    await cluster.invites.revoke(id=code.user.removeprefix("invite:"))
    assert shared_lab.run(*join, "--id", "gpu-2", "--data", tmp_path / "other").returncode == 77


async def test_a_restart_of_the_registry_reloads_nats_only_if_a_reload_was_left_undone(lab):
    marker = lab.layout.folder("nodes") / "reloading"
    lab.start("nodes")
    await lab.add_user("ada")
    await eventually(lambda: not marker.exists())
    before = lab.log("nats").count("Reloaded server configuration")
    lab.restart("nodes")
    await eventually(lambda: not marker.exists())
    lab.kill("nodes")
    marker.touch()
    lab.start("nodes")
    await eventually(lambda: not marker.exists())
    assert lab.log("nats").count("Reloaded server configuration") == before + 2
