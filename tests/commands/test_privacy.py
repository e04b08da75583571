"""Whose account a command runs as, and who can see it."""

import os
import pwd
import shutil
from pathlib import Path

import psutil
import pytest

from muster.errors import Forbidden
from tests.commands.workshop import finished, output, started, submit

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can run work as other accounts")
SECRET = "swordfish"


async def test_an_unmapped_users_command_fails_at_once_with_the_fix(shop):
    ran = shop.run("run", "--", "true", context=await shop.add_user("newcomer"))
    assert ran.returncode == 77
    assert "muster user map newcomer" in ran.stderr


async def test_others_see_a_command_by_no_route(shop, cluster):
    spy, other_node = await shop.add_user("spy"), await shop.add_user("other", role="node")
    async with shop.raw(spy) as member, shop.raw(other_node) as node:
        published = await member.subscribe("muster.v1.events.>")
        running = await started(
            cluster, await submit(cluster, "sh", "-c", f"sleep 99; : {SECRET}", environment={"K": SECRET})
        )
        failed = await finished(cluster, await submit(cluster, SECRET))
        assert SECRET in failed.outcome.error.message
        seen = [" ".join(psutil.Process(running.pid).parent().cmdline()), *map(shop.log, shop.processes)]
        for raw in member, node:
            for name in "jobs", "runs", "claims":
                seen += await raw.call(f"{name}.list"), await raw.call(f"{name}.watch", {"after_revision": 0})
            for job in running, failed:
                seen.append(await raw.call("jobs.get", {"id": job.id}))
                assert seen[-1]["job"]["redacted"]
                for verb in "read_output", "finish":
                    seen.append(await raw.call(f"jobs.{verb}", {"id": job.id}))
                    assert seen[-1]["error"]["code"] == "forbidden"
        assert published.pending_msgs
        seen += [(await published.next_msg()).data for _ in range(published.pending_msgs)]
    assert SECRET not in repr(seen)
    assert not [path for path in shop.layout.folder("agent").rglob("*") if _is_open_to_others(path)]
    await cluster.jobs.finish(id=running.id)


def _is_open_to_others(path):
    return path.name != "agent.lock" and path.exists() and path.stat().st_mode & 0o077


@as_root
async def test_work_runs_as_its_owner_and_cannot_read_the_agents_files_or_anothers_output(shop):
    ada, bob = await shop.add_user("ada", unix_account="nobody"), await shop.add_user("bob", unix_account="daemon")
    script = f"id -u; id -G; echo $USER > /dev/stdout; cat {shop.layout.context('agent')} /proc/$PPID/environ"
    async with shop.connect(ada) as as_ada, shop.connect(bob) as as_bob:
        job = await submit(as_ada, "sh", "-c", script)
        nobody = pwd.getpwnam("nobody")
        assert (await output(as_ada, job)).decode().split() == [str(nobody.pw_uid), str(nobody.pw_gid), "nobody"]
        assert (await output(as_ada, job, "STDERR")).count(b"Permission denied") == 2
        with pytest.raises(Forbidden):
            await as_bob.jobs.read_output(id=job.id)


@as_root
async def test_the_directory_is_entered_with_the_owners_rights(shop, tmp_path):
    (tmp_path / "open").mkdir(0o755)
    tmp_path.chmod(0o700)
    async with shop.connect(await shop.add_user("cy", unix_account="nobody")) as cluster:
        job = await finished(cluster, await submit(cluster, "ls", directory=tmp_path / "open"))
    assert "Permission denied" in job.outcome.error.message


@pytest.mark.parametrize(("account", "cause"), [("root", "root"), ("no-such-account", "has no Unix account")])
async def test_an_account_that_the_node_lacks_or_forbids_runs_nothing(shop, account, cause):
    async with shop.connect(await shop.add_user(f"as-{account}", unix_account=account)) as cluster:
        job = await finished(cluster, await submit(cluster, "true"))
    assert (job.outcome.cause, job.started_ms) == ("failed_to_start", 0)
    assert cause in job.outcome.error.message


@as_root
async def test_one_accounts_command_reads_neither_the_copy_nor_the_output_of_anothers(shop, tmp_path):
    (tmp_path / "notes").write_text(SECRET)
    dee, eve = await shop.add_user("dee", unix_account="nobody"), await shop.add_user("eve", unix_account="daemon")
    copy, notes = shop.run(
        "run", "--sync", "--", "sh", "-c", "pwd; cat notes", cwd=tmp_path, context=dee
    ).stdout.split()
    logs = [path for path in shop.layout.folder("agent").glob("output/*/stdout.*") if SECRET in path.read_text()]
    tried = shop.run("run", "--dir", "/", "--", "cat", f"{copy}/notes", *logs, context=eve)
    assert (notes, tried.stdout, tried.stderr.count("Permission denied")) == (SECRET, "", 2)
    shutil.rmtree(Path(copy).parent)
