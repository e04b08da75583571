"""`muster up`, with real processes."""

import json
import signal
import socket
import sqlite3
import stat
import urllib.error
import urllib.request
from contextlib import closing

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

import muster
from muster.errors import Forbidden
from muster.files import exclusive
from muster.host.child import pause_before_restart
from muster.host.layout import SERVICES
from tests.host.running import is_gone, main_job, sentence, succeeded
from tests.support.lab import free_port, wait_until


def scrape(up, **headers):
    request = urllib.request.Request(f"http://127.0.0.1:{up.http_port}/metrics", headers=headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        families = text_string_to_metric_families(response.read().decode())
        return [sample for family in families for sample in family.samples]


def start_work(up):
    """Return a process that runs on the cluster until it is ended."""
    pid_file = up.folder / "pid"
    succeeded(up.muster("run", "-d", "--cpus", "0.1", "--", "sh", "-c", "echo $$ >pid.new; mv pid.new pid; sleep 300"))
    wait_until(pid_file.exists, "the work to start")
    return psutil.Process(int(pid_file.read_text()))


class TestRunning:
    def test_it_says_how_to_use_it(self, shared_up):
        assert f"export MUSTER_CONTEXT='{shared_up.layout.admin_context}'" in shared_up.output

    def test_this_machine_is_a_node(self, shared_up):
        [node] = json.loads(succeeded(shared_up.muster("nodes", "--json")))
        assert (node["id"], node["state"]) == (socket.gethostname(), "ALIVE")

    def test_the_main_job_runs(self, shared_up):
        assert main_job(shared_up.muster) == "42\n"

    def test_services_get_the_retention_options(self, shared_up):
        parts = shared_up.parts()
        assert all("--keep.events-count=5000" in parts[service].cmdline() for service in SERVICES)

    def test_only_the_owner_can_read_the_folder(self, shared_up):
        root = shared_up.layout.root
        secrets = [path for path in root.glob("*/*") if path.suffix in (".json", ".conf", ".db")]
        assert {stat.S_IMODE(path.stat().st_mode) for path in [root, *(path.parent for path in secrets)]} == {0o700}
        assert {stat.S_IMODE(path.stat().st_mode) for path in secrets} == {0o600}

    def test_it_listens_on_loopback_alone(self, shared_up):
        sockets = [found for part in shared_up.parts().values() for found in part.net_connections()]
        listening = {tuple(found.laddr) for found in sockets if found.status == psutil.CONN_LISTEN}
        assert listening == {("127.0.0.1", shared_up.port), ("127.0.0.1", shared_up.http_port)}

    def test_metrics_count_requests_and_name_no_user(self, shared_up):
        def refusals():
            wanted = "muster_request_errors_total", {"service": "nodes", "endpoint": "users.revoke"}
            return sum(sample.value for sample in scrape(shared_up) if (sample.name, sample.labels) == wanted)

        before = refusals()
        sentence(shared_up.muster("user", "revoke", "somebody"))
        assert refusals() == before + 1
        samples = scrape(shared_up)
        assert all(sample.name.startswith("muster_") for sample in samples)
        assert "somebody" not in str(samples)

    def test_metrics_are_refused_under_another_host_s_name(self, shared_up):
        with pytest.raises(urllib.error.HTTPError, match="400"):
            scrape(shared_up, Host="example.org")

    def test_metrics_show_a_service_that_is_silent(self, shared_up):
        objects = shared_up.parts()["objects"]
        objects.suspend()
        try:
            samples = scrape(shared_up)
        finally:
            objects.resume()
        states = {sample.labels["service"]: sample.value for sample in samples if sample.name == "muster_service_up"}
        assert states == dict.fromkeys(SERVICES, 1) | {"objects": 0}

    async def test_the_dashboard_can_change_nothing(self, shared_up):
        async with muster.connect(shared_up.layout.context("dashboard")) as cluster:
            with pytest.raises(Forbidden):
                await cluster.jobs.add(id="j")

    def test_a_second_on_the_same_folder_is_refused(self, shared_up):
        refusal = sentence(shared_up.muster("up", "--data", shared_up.layout.root, "--port", free_port()))
        assert f"in use by process {shared_up.process.pid}" in refusal

    def test_every_crashed_part_is_started_again(self, shared_up):
        before = shared_up.parts()
        assert before.keys() == {"nats", "dashboard", "agent", *SERVICES}
        for part in before.values():
            part.kill()
        wait_until(lambda: shared_up.muster("health").returncode == 0, "the services to answer")
        wait_until(lambda: shared_up.parts().keys() == before.keys(), "every part")
        assert not set(shared_up.parts().values()) & set(before.values())
        assert succeeded(shared_up.muster("run", "--cpus", "0.1", "--", "echo", "back")) == "back\n"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=lambda how: how.name)
def test_stopping_leaves_no_process_behind(up, how):
    work = start_work(up.start())
    processes = [work, *psutil.Process(up.process.pid).children(recursive=True)]
    if how == signal.SIGTERM:
        # Only the agent can end the work, so it must be back first.
        agent = up.parts()["agent"]
        agent.kill()
        wait_until(lambda: "agent was ended" in up.output, "the crash to be noticed")
    assert up.stop(how) == 0
    assert "Traceback" not in up.output
    wait_until(lambda: all(map(is_gone, processes)), "every process to end", timeout_s=5)


def test_when_killed_it_takes_its_parts_along_and_starts_again_as_it_was(up):
    work = start_work(up.start())
    parts, context = up.parts().values(), up.layout.admin_context.read_text()
    up.process.kill()
    up.process.wait()
    up.start(words=["up", "--data", up.layout.root])
    assert all(map(is_gone, parts))
    assert up.layout.admin_context.read_text() == context
    assert not is_gone(work)
    up.stop()
    wait_until(lambda: is_gone(work), "the adopted work to end", timeout_s=5)


@pytest.mark.parametrize("option", ["--port", "--http-port"])
def test_a_taken_port_gets_one_sentence(up, option):
    port = up.port if option == "--port" else up.http_port
    with socket.create_server(("127.0.0.1", port)):
        refusal = sentence(up.muster(*up.words))
    assert f"port {port} is already in use" in refusal
    assert f"with {option}." in refusal


def test_a_locked_store_gets_one_sentence(up):
    up.layout.folder("jobs").mkdir(parents=True)
    with exclusive(up.layout.folder("jobs") / "jobs.lock", "the store"):
        assert "jobs.db is locked" in sentence(up.muster(*up.words))
    assert not [
        found for found in psutil.process_iter(["cmdline"]) if str(up.layout.root) in (found.info["cmdline"] or [])
    ]


def test_a_newer_store_gets_one_sentence(up):
    up.layout.folder("objects").mkdir(parents=True)
    with closing(sqlite3.connect(up.layout.folder("objects") / "objects.db")) as store:
        store.execute("PRAGMA user_version = 999")
    assert "has format 999, newer than" in sentence(up.muster(*up.words))


def test_a_missing_nats_server_gets_one_sentence(up):
    refusal = sentence(up.muster(*up.words, env={"MUSTER_NATS_SERVER": str(up.folder / "absent")}))
    assert "absent, which does not exist. Install nats-server 2.14.3 or later" in refusal


def test_a_data_folder_that_cannot_be_made_gets_one_sentence(up):
    up.layout.root.touch()
    assert f"cannot write {up.layout.root}" in sentence(up.muster(*up.words))


@given(st.lists(st.floats(0, 1), min_size=8, max_size=30))
def test_restarts_are_quick_at_first_then_back_off_to_a_limit_until_a_steady_run(short_runs_s):
    pauses = [0.0]
    for ran_s in short_runs_s:
        pauses.append(pause_before_restart(pauses[-1], ran_s))
    assert pauses == sorted(pauses)
    assert (pauses[1], pauses[-1]) == (0.05, 5)
    assert pause_before_restart(pauses[-1], 60) == pauses[1]
