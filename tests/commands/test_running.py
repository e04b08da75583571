"""Commands on a real cluster, through the CLI and the client."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from muster.errors import Conflict
from tests.commands.workshop import STUBBORN, Workshop, finished, first_line, is_gone, output, started, submit
from tests.support.lab import eventually


async def test_the_main_job(shop, cluster):
    booking = json.loads(shop.run("book", "--cpus", 1, "--for", "10m", "--json").stdout)["id"]
    ran = shop.run("run", "--booking", booking, "--", sys.executable, "-c", "print(6 * 7)")
    assert (ran.returncode, ran.stdout) == (0, "42\n")
    await cluster.reservations.delete(id=booking)


def test_a_command_gets_our_directory_environment_and_words_and_we_get_its_streams_and_code(shop, tmp_path):
    words = ["", "a b", "$HOME", "*", "--help", "--", "-5", "'\";\n", "é✓"]
    script = "import json, os, sys; print(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)])); sys.exit('oh')"
    ran = shop.run("run", "--", sys.executable, "-c", script, *words, cwd=tmp_path, env={"COLOUR": "red"})
    argv, directory, environment = json.loads(ran.stdout)
    assert (argv, directory, environment["COLOUR"]) == (words, str(tmp_path), "red")
    assert "AGENT_SECRET" not in environment
    assert environment["CUDA_VISIBLE_DEVICES"] == ""
    assert (ran.returncode, ran.stderr.splitlines()[-1]) == (1, "oh")


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        pytest.param(["--", "no-such-program"], 127, "'no-such-program' was not found", id="program"),
        pytest.param(["-d", "--", "/etc/passwd"], 126, "Permission denied", id="not executable, even detached"),
        pytest.param(["--dir", "/no/such", "--", "true"], 1, "'/no/such' on node 'local'", id="directory"),
        pytest.param(["--cpus", 9999, "--", "true"], 1, "was refused", id="impossible request"),
        pytest.param(["--booking", "nope", "--", "true"], 1, "'nope'", id="booking"),
        pytest.param(["--", "echo", os.fsdecode(b"\xff")], 1, "is not UTF-8", id="bytes"),
        pytest.param([], 1, "no command", id="no command"),
    ],
)
def test_what_cannot_run_fails_at_once_and_names_the_cause(shop, words, code, cause):
    ran = shop.run("run", *words)
    assert ran.returncode == code
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr


def test_ctrl_c_cancels_and_the_last_words_arrive(shop):
    with shop.begin("run", "--", "sh", "-c", "trap 'echo bye; exit' TERM; echo hello; sleep 100 & wait") as run:
        assert run.stdout.readline() == "hello\n"
        run.send_signal(signal.SIGINT)
        stdout, stderr = run.communicate()
    assert (run.returncode, stdout) == (130, "bye\n")
    assert "was cancelled" in stderr


def test_a_job_outlives_its_client_and_is_found_again(shop, tmp_path):
    script = f"echo $MUSTER_JOB_ID; until [ -e {tmp_path}/go ]; do sleep .01; done; echo done; exit 7"
    with shop.begin("run", "--", "sh", "-c", script) as run:
        id = run.stdout.readline().strip()
        run.kill()
    assert [line.split()[:3] for line in shop.run("ps").stdout.splitlines() if id in line] == [[id, "admin", "RUNNING"]]
    assert shop.run("logs", id).stdout == f"{id}\n"
    with shop.begin("logs", "-f", id) as logs:
        assert logs.stdout.readline() == f"{id}\n"
        (tmp_path / "go").touch()
        assert logs.stdout.read() == "done\n"
    assert shop.run("wait", id).returncode == 7


async def test_a_detached_job_is_cancelled_by_its_id(shop, cluster):
    id = shop.run("run", "-d", "--", "sleep", 100).stdout.strip()
    job = await started(cluster, (await cluster.jobs.get(id=id)).job)
    assert shop.run("cancel", id).returncode == 0
    assert is_gone(job.pid)
    outcome = (await cluster.jobs.get(id=id)).job.outcome
    assert (outcome.cause, outcome.exit_code) == ("cancelled", 128 + signal.SIGTERM)


async def test_output_is_whole_whatever_its_bytes(cluster):
    job = await submit(cluster, sys.executable, "-c", "import sys; sys.stdout.buffer.write(bytes(range(256)) * 9000)")
    assert await output(cluster, job) == bytes(range(256)) * 9000
    found = await cluster.jobs.read_output(id=job.id, offset=256 * 5000 + 65, limit=3)
    assert (found.data, found.size) == (b"ABC", 256 * 9000)


async def test_a_program_starts_with_no_input_no_ignored_signals_and_no_file_of_ours(cluster):
    job = await submit(cluster, "sh", "-c", "cat; grep SigIgn /proc/self/status; ls /proc/$$/fd; true")
    _name, ignored, *files = (await output(cluster, job)).decode().split()
    # The C library keeps signals 32 and 33 to itself.
    assert (int(ignored, 16) & 0x7FFFFFFF, files) == (0, ["0", "1", "2"])


async def test_what_a_command_leaves_behind_has_gone_when_it_finishes(cluster, tmp_path):
    job = await finished(cluster, await submit(cluster, "sh", "-c", STUBBORN, directory=tmp_path))
    assert (job.outcome.cause, job.outcome.exit_code) == ("exited", 0)
    assert is_gone(int(await first_line(cluster, job)))


def test_a_command_that_overruns_fails_however_politely_it_leaves(shop):
    ran = shop.run("run", "--for", "1s", "--", "sh", "-c", "trap 'exit 0' TERM; sleep 100 & wait")
    assert ran.returncode != 0
    assert "reached its time limit" in ran.stderr


async def test_work_queues_for_capacity_and_every_claim_is_released(cluster):
    everything = {"cpu": (await cluster.nodes.get(id="local")).node.resources["cpu"]}
    first = await started(cluster, await submit(cluster, "sleep", 100, resources=everything))
    second = await submit(cluster, "sh", "-c", f"test ! -e /proc/{first.pid}", resources=everything)
    with pytest.raises(Conflict, match="has not started"):
        await cluster.jobs.read_output(id=second.id)
    await cluster.jobs.finish(id=first.id)
    outcome = (await finished(cluster, second)).outcome
    assert (outcome.cause, outcome.exit_code) == ("exited", 0)

    async def nothing_is_held():
        return not ((await cluster.claims.list()).claims or (await cluster.runs.list()).runs)

    await eventually(nothing_is_held)


async def test_a_command_waits_for_its_booking_to_start(cluster):
    start_ms = (int(time.time()) + 2) * 1000
    stages = [{"resources": {"cpu": 1}, "duration_ms": 60_000}]
    window = {"arrival_ms": start_ms, "deadline_ms": start_ms + 600_000}
    await cluster.reservations.submit(id="soon", stages=stages, earliest=True, **window)
    job = await submit(cluster, "date", "+%s", booking="soon", resources={})
    assert int(await output(cluster, job)) * 1000 >= start_ms
    await cluster.reservations.delete(id="soon")


@pytest.mark.long
async def test_a_command_that_prints_without_end_fills_no_disk_and_delays_no_heartbeat(tmp_path):
    with Workshop.open(tmp_path / "cluster", "--keep-output-mb", "8", "--ttl-ms", "4000") as shop:
        async with shop.connect() as cluster:
            job, largest = await started(cluster, await submit(cluster, "yes")), 0
            until_s = time.monotonic() + 10
            while (await cluster.jobs.read_output(id=job.id)).size < 100 * 2**20 or time.monotonic() < until_s:
                used = subprocess.run(["du", "-sb", shop.layout.folder("agent")], capture_output=True, text=True)
                largest = max(largest, int(used.stdout.split()[0]))
            assert largest < 8 * 2**20
            assert [event.kind for event in (await cluster.nodes.watch(after_revision=0)).events] == ["added"]
            await cluster.jobs.finish(id=job.id)
            await finished(cluster, job)
        printed = shop.run("logs", job.id)
    assert "bytes are missing here" in printed.stderr
    assert set(printed.stdout) == {"y", "\n"}


@pytest.mark.docker
def test_a_command_runs_in_an_image_in_our_directory_or_a_copy_of_it(shop, tmp_path):
    (tmp_path / "where.py").write_text("import os; print(os.getcwd(), os.environ['COLOUR'], os.getppid())")
    image = os.environ.get("PYTHON_IMAGE", "python:3.13-slim")
    for words, is_here in ([], True), (["--sync"], False):
        ran = shop.run("run", "--image", image, *words, "--", "python", "where.py", cwd=tmp_path, env={"COLOUR": "red"})
        directory, colour, parent = ran.stdout.split()
        assert (directory == str(tmp_path), colour, parent) == (is_here, "red", "1")
