"""The web server of examples/, which must keep answering whatever happens around it."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
from contextlib import asynccontextmanager

import pytest
import urllib3

from muster.client.background import in_background
from tests.commands.workshop import is_gone
from tests.lrp.farm import EXAMPLE, SERVICES, Farm, get, instances, printed, settled, until
from tests.support.lab import MUSTER, eventually


@pytest.fixture
def farm(tmp_path):
    with Farm.open(tmp_path / "cluster", parts=(*SERVICES, "jobs")) as farm:
        yield farm


@pytest.fixture
def file(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "web") / "web.yaml"


@asynccontextmanager
async def traffic(cluster, least_ready):
    """Be a load balancer. Only an instance that has since been found not ready may fail to answer."""
    answers = []

    async def send():
        while True:
            ready = [it for it in await instances(cluster, "web") if it.ready]
            assert len({it.index for it in ready}) >= least_ready
            answered = len(answers)
            for instance in ready:
                try:
                    answers.append(await get(instance))
                except urllib3.exceptions.HTTPError:
                    await eventually(lambda gone=instance: is_unlisted(gone))
            assert len(answers) > answered
            await asyncio.sleep(0.02)

    async def is_unlisted(gone):
        return not any(it.ready and it.pid == gone.pid for it in await instances(cluster, "web"))

    async with in_background(send):
        yield answers


async def test_it_answers_through_a_kill_a_scale_up_an_update_a_bad_update_and_a_drain(farm, file):
    assert "web: would be created" in await farm.muster("apply", file, "--dry-run")
    file.write_text(file.read_text() + "muster: {settle_ms: 100}\n")
    assert (await farm.muster("apply", file, "--wait")).endswith("web: 2 of 2 ready\n")
    async with farm.connect() as cluster:
        first, second = await settled(cluster, "web")
        async with traffic(cluster, least_ready=1):
            os.kill(first.pid, signal.SIGKILL)
            again = await until(cluster, "web", lambda it: it.crash_count and it.ready)
        assert (again.id, again.ports, await get(again)) == (first.id, first.ports, "Hello from instance 0\n")

        async with traffic(cluster, least_ready=2):
            await farm.muster("scale", "web", 3, "--wait")
        assert [it.pid for it in await settled(cluster, "web")][:2] == [again.pid, second.pid]

        async with traffic(cluster, least_ready=3) as answers:
            file.write_text(good := file.read_text().replace("Hello", "Hi").replace("instances: 2", "instances: 3"))
            assert '~ env.GREETING: "Hello" -> "Hi"' in await farm.muster("apply", file, "--wait")
            updated = await settled(cluster, "web")
            assert is_gone(second.pid)

            file.write_text(good.replace("server.py", "missing.py"))
            failed = await asyncio.to_thread(farm.run, "apply", file, "--wait")
            assert (failed.returncode, "The update has stopped there" in failed.stderr) == (1, True)
            assert "missing.py" in (await asyncio.to_thread(farm.run, "logs", "web")).stderr
            file.write_text(good)
            await farm.muster("apply", file, "--wait")
            assert [it.pid for it in await settled(cluster, "web")] == [it.pid for it in updated]

            await farm.add_node("spare")
            await cluster.nodes.drain(id="local")
            await eventually(lambda: all(is_gone(it.pid) for it in updated), 60)
            moved = await settled(cluster, "web")
        assert {answer.split()[0] for answer in answers} == {"Hello", "Hi"}

        listed = json.loads(await farm.muster("instances", "web", "--json"))
        assert [(it["index"], it["node_id"], it["state"]) for it in listed] == [
            (n, "spare", "RUNNING") for n in range(3)
        ]
        await printed(cluster, moved[2], "listening")
        assert f"[2] listening on port {moved[2].ports[0].host_port}\n" in await farm.muster("logs", "web")
        assert (await farm.muster("remove", "web", "--wait")).endswith("web: all gone\n")
        assert all(is_gone(it.pid) for it in moved)


@pytest.mark.long
async def test_logs_are_followed_through_an_update_and_read_in_part(farm, file):
    await farm.muster("apply", file, "--wait")
    assert (await farm.muster("logs", "web/1", "--stream=stdout", "--offset=10")).startswith("on port ")
    assert await farm.muster("logs", "web", "--offset=-1") == "[0] \n[1] \n"
    env = os.environ | {"MUSTER_CONTEXT": str(farm.layout.admin_context)}
    follower = await asyncio.create_subprocess_exec(*MUSTER, "logs", "-f", "web", env=env, stdout=subprocess.PIPE)
    try:
        lines = [await follower.stdout.readline() for _ in range(2)]
        await farm.muster("restart", "web", "--wait")
        lines += [await follower.stdout.readline() for _ in range(2)]
    finally:
        follower.send_signal(signal.SIGINT)
    assert await follower.wait() == 130
    assert sorted(line[:13] for line in lines) == [b"[0] listening"] * 2 + [b"[1] listening"] * 2


@pytest.mark.long
async def test_its_processes_outlive_a_restart_of_every_service_and_of_the_agent(farm, file):
    await farm.muster("apply", file, "--no-wait")
    async with farm.connect() as cluster:
        before = await settled(cluster, "web")
    parts = [*farm.processes]
    farm.kill(*parts)
    assert await get(before[1]) == "Hello from instance 1\n"
    farm.start(*parts)
    async with farm.connect() as cluster:
        await cluster.lrps.update(process_guid="web", update={"instances": 3})
        after = await settled(cluster, "web")
        assert [(it.id, it.pid, it.crash_count) for it in after[:2]] == [(it.id, it.pid, 0) for it in before]
        # The new agent has the old one's instances in its care.
        os.kill(after[0].pid, signal.SIGKILL)
        assert await get(await until(cluster, "web", lambda it: it.crash_count and it.ready))
