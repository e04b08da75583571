"""docker-compose.yml, used as docs/operating.md says."""

import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest
import urllib3
from testcontainers.compose import DockerCompose

import muster
from tests.host.running import main_job, succeeded
from tests.support.lab import free_port

pytestmark = [pytest.mark.docker, pytest.mark.timeout(400)]

PARTS = {"nats", "nodes", "objects", "jobs", "planner", "lrp", "dashboard", "agent"}


def run(*words):
    return subprocess.run(list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, text=True)


@pytest.fixture(scope="module")
def stack(pytestconfig):
    if not shutil.which("docker") or run("docker", "info").returncode:
        pytest.skip("no Docker engine answers `docker info`")
    if run("docker", "compose", "version").returncode:
        pytest.skip("Docker has no compose plugin")
    with pytest.MonkeyPatch.context() as patch:
        # Its own name, because the volumes are deleted afterwards.
        patch.setenv("COMPOSE_PROJECT_NAME", f"muster-test-{secrets.token_hex(4)}")
        patch.setenv("COMPOSE_FILE", os.fspath(pytestconfig.rootpath / "docker-compose.yml"))
        patch.setenv("MUSTER_PORT", str(free_port()))
        patch.setenv("MUSTER_HTTP_PORT", str(free_port()))
        stack = DockerCompose(pytestconfig.rootpath)
        try:
            stack.start()
            yield stack
        finally:
            print(compose("logs", "--tail", 30).stdout)
            stack.stop()


def compose(*words):
    return run("docker", "compose", *words)


def cli(*words):
    return compose("run", "--rm", "muster", *words)


def test_every_part_is_healthy_and_none_is_root(stack):
    assert {found.Service: found.Health for found in stack.get_containers()} == dict.fromkeys(PARTS, "healthy")
    assert {stack.exec_in_container(["id", "-u"], part)[0] for part in PARTS} == {"10001\n"}


def test_work_sees_no_other_part_s_credentials(stack):
    found = succeeded(cli("run", "--cpus", "0.1", "--", "find", "/data", "-type", "f")).split()
    assert {Path(path).parts[2] for path in found} == {"agent"}


def test_the_main_job_runs(stack):
    assert main_job(cli) == "42\n"


def test_the_dashboard_is_published_and_signs_the_admin_in(stack):
    url, _, ticket = succeeded(cli("dashboard")).split()[0].partition("/#ticket=")
    assert "session" in urllib3.request("POST", f"{url}/api/sessions", json={"ticket": ticket}).json()
    assert urllib3.request("GET", f"{url}/vendor/preact.js").status == 200


async def test_a_context_copied_out_works_from_the_host(stack, tmp_path):
    succeeded(cli("user", "add", "ada", "--output", "/data/contexts/ada.json"))
    succeeded(compose("cp", "init:/data/contexts", tmp_path))
    async with muster.connect(tmp_path / "contexts" / "ada.json") as cluster:
        assert [node.id async for node in cluster.nodes.all()] == ["compose"]


def test_a_health_check_fails_when_its_service_is_silent(stack):
    succeeded(compose("pause", "objects"))
    try:
        assert "no answer from objects" in cli("health").stderr
    finally:
        succeeded(compose("unpause", "objects"))


@pytest.mark.long
def test_credentials_and_records_outlive_the_containers(stack):
    succeeded(cli("user", "add", "grace", "--output", "/data/contexts/grace.json"))
    succeeded(compose("down"))
    stack.start()
    as_grace = ["run", "--rm", "-e", "MUSTER_CONTEXT=/data/contexts/grace.json", "muster"]
    assert "grace" in [user["id"] for user in json.loads(succeeded(compose(*as_grace, "user", "list", "--json")))]
