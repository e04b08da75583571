"""`muster backup` and `muster restore`."""

import hashlib
import io
import json
import signal
import subprocess
import tarfile
from dataclasses import replace

import pytest

import muster
from muster.client.credentials import until_accepted
from muster.context import Context
from muster.errors import Fenced, NotFound, TooOld
from tests.host.running import Up, sentence, succeeded
from tests.support.lab import MUSTER, wait_until

DAY_MS = 86_400_000


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A cluster on TLS that was backed up, and then went on to issue more numbers."""
    up = Up(tmp_path_factory.mktemp("original"))
    try:
        up.start("--no-agent", "--advertise", "localhost")
        succeeded(up.muster("user", "add", "ada", "--output", "ada.json"))
        with muster.connect_blocking(up.layout.admin_context) as cluster:
            cluster.nodes.register(id="n", resources={"cpu": 4}, ttl_ms=DAY_MS)
            # More than one part of a copy.
            cluster.keys.put(keys=[{"name": f"k{n}", "value": bytes([n]) * 100_000} for n in range(20)])
            up.held = cluster.leases.acquire(name="leader", ttl_ms=DAY_MS).lease.token
            cluster.keys.put_one("tied", b"", lease_token=up.held)
            up.booking = json.loads(succeeded(up.muster("book", "--cpus", 1, "--for", "1h", "--json")))["id"]
            succeeded(up.muster("backup", "lab.tar"))
            up.incarnation = cluster.nodes.register(id="n", ttl_ms=DAY_MS).node.incarnation
            up.token = cluster.leases.acquire(name="later", ttl_ms=DAY_MS).lease.token
        yield up
    finally:
        up.close()


async def test_a_restore_brings_everything_back_and_issues_no_number_twice(original, up):
    succeeded(up.muster("restore", original.folder / "lab.tar", "--data", up.layout.root))
    up.start("--no-agent")
    ada = replace(Context.read(original.folder / "ada.json"), url=f"tls://localhost:{up.port}")
    await until_accepted(ada)
    async with muster.connect(replace(Context.read(original.layout.admin_context), url=ada.url)) as cluster:
        assert (await cluster.keys.get_one("k19")).value == bytes([19]) * 100_000
        assert (await cluster.reservations.get(id=original.booking)).reservation.allocations[0].node_id == "n"
        for revision in 0, original.held, original.token:
            with pytest.raises(TooOld):
                await cluster.leases.watch(after_revision=revision)
        with pytest.raises(Fenced):
            await cluster.leases.renew(name="leader", token=original.held)
        with pytest.raises(NotFound):
            await cluster.leases.get(name="later")
        assert await cluster.keys.get_one("tied") is None
        assert (await cluster.leases.acquire(name="leader")).lease.token > original.token
        node = (await cluster.nodes.register(id="n")).node
        assert node.incarnation > original.incarnation
        added = await cluster.objects.add(
            locations=[{"object_id": "o", "node_id": "n", "incarnation": node.incarnation}]
        )
        assert not added.results[0].HasField("error")


def repacked(backup, name, change):
    """Return a backup with one member changed, and a manifest that agrees with it."""
    with tarfile.open(fileobj=io.BytesIO(backup)) as archive:
        members = {member.name: archive.extractfile(member).read() for member in archive}
    members[name] = change(members[name])
    manifest = json.loads(members["manifest.json"])
    manifest["sha256"][name] = hashlib.sha256(members[name]).hexdigest()
    members["manifest.json"] = json.dumps(manifest).encode()
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for path, content in members.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        pytest.param(lambda backup: backup[: len(backup) // 2], "is cut short", id="truncated"),
        pytest.param(lambda _backup: b"", "not a Muster backup", id="empty"),
        pytest.param(lambda backup: backup.replace(bytes([7]) * 99, bytes(99), 1), "jobs/jobs.db in", id="a bad byte"),
        pytest.param(
            lambda backup: repacked(backup, "jobs/jobs.db", lambda store: store[:8192] + bytes(len(store) - 8192)),
            "the store of jobs in",
            id="a corrupt store",
        ),
        pytest.param(
            lambda backup: repacked(backup, "manifest.json", lambda it: it.replace(b'"format": 1', b'"format": 9')),
            "made by a newer Muster",
            id="newer",
        ),
    ],
)
def test_a_spoilt_backup_is_refused_by_name_and_nothing_is_restored(original, up, spoil, cause):
    spoilt = spoil((original.folder / "lab.tar").read_bytes())
    (file := up.folder / "spoilt.tar").write_bytes(spoilt)
    refusal = sentence(up.muster("restore", file, "--data", up.layout.root))
    assert cause in refusal
    assert str(file) in refusal
    assert (file.read_bytes(), list(up.layout.root.iterdir())) == (spoilt, [])


def test_nothing_is_overwritten_and_only_an_admin_takes_a_backup_that_only_they_can_read(original):
    assert "already exists" in sentence(original.muster("backup", "lab.tar"))
    assert "is not empty" in sentence(original.muster("restore", "lab.tar", "--data", original.layout.root))
    as_ada = original.muster("backup", "hers.tar", env={"MUSTER_CONTEXT": "ada.json"})
    assert "the role member may not call" in as_ada.stderr
    assert not list(original.folder.glob("*hers*"))
    assert (original.folder / "lab.tar").stat().st_mode & 0o777 == 0o600


def test_a_schedule_keeps_the_newest_backups_and_touches_nothing_else(original, tmp_path, monkeypatch):
    monkeypatch.setenv("MUSTER_CONTEXT", str(original.layout.admin_context))
    old, other = tmp_path / "muster-20200101T000000Z.tar", tmp_path / "muster-mine.tar"
    old.touch(), other.touch()
    with subprocess.Popen([*MUSTER, "backup", tmp_path, "--every", "1s", "--keep", "2"]) as schedule:
        wait_until(lambda: not old.exists(), "two backups")
        schedule.send_signal(signal.SIGINT)
    assert other.exists()
    assert len(list(tmp_path.glob("muster-2*"))) >= 2
