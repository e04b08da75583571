"""Arrays, dependencies, snapshots, terminals and ports, on a real cluster."""

import asyncio
import hashlib
import io
import os
import pty
import re
import select
import signal
import socket
import subprocess
import sys
import tarfile
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest

from muster.errors import Invalid, NotFound
from tests.commands.workshop import finished, output, started, submit, until
from tests.support.lab import free_port

SMALL = "--cpus", "0.1"


async def test_an_array_runs_each_task_once_and_retry_runs_those_that_failed(shop, cluster, tmp_path):
    script = 'i=$MUSTER_ARRAY_INDEX; echo "task $i $WORD"; [ $((i % 100)) != 7 -o -e mended ] || exit 3'
    ran = shop.run("run", *SMALL, "--array", "0-299%4", "--", "sh", "-c", script, cwd=tmp_path, env={"WORD": "kept"})
    assert sorted(ran.stdout.splitlines()) == sorted(f"task {index} kept" for index in range(300))
    assert ran.returncode == 3
    id = re.search(r"job (\w+): 3 of 300 tasks failed", ran.stderr)[1]
    assert "exit code 3: 7,107,207" in shop.run("why", id).stdout
    assert shop.run("logs", id, "--task", 150).stdout == "task 150 kept\n"

    (tmp_path / "mended").touch()
    again = shop.run("retry", id, "--failed")
    assert (again.returncode, sorted(again.stdout.splitlines())) == (
        0,
        ["task 107 kept", "task 207 kept", "task 7 kept"],
    )


async def test_an_array_whose_program_is_missing_fails_once(cluster):
    job = await finished(cluster, await submit(cluster, "no-such-program", array="0-9999%2"))
    assert (job.outcome.cause, job.outcome.exit_code) == ("failed_to_start", 127)
    assert job.attempts <= 2


async def test_a_job_runs_after_another_only_if_that_succeeds(shop, cluster, tmp_path):
    first = await submit(cluster, "sh", "-c", "until [ -e go ]; do sleep .01; done; touch made", directory=tmp_path)
    second = await submit(cluster, "sh", "-c", "test -e made && exit 9", directory=tmp_path, after=[first.id])
    third = await submit(cluster, "true", after=[second.id])
    assert f"it runs after job {first.id}" in shop.run("why", second.id).stdout
    (tmp_path / "go").touch()
    third = await finished(cluster, third)
    assert (await finished(cluster, second)).outcome.exit_code == 9
    assert (third.outcome.cause, third.started_ms) == ("dependency_failed", 0)


async def test_extending_a_job_moves_its_end(shop, cluster):
    job = await started(cluster, await submit(cluster, "sleep", 100, duration_ms=3_600_000))
    assert "time limit of 3h." in shop.run("extend", job.id, "2h").stdout
    await until(cluster, job, lambda later: later.end_ms == job.end_ms + 7_200_000)
    await cluster.jobs.finish(id=job.id)


async def test_logs_start_at_any_offset_of_either_stream(shop, cluster):
    job = await finished(cluster, await submit(cluster, "sh", "-c", "seq 200000; echo oh >&2"))
    whole = "".join(f"{number}\n" for number in range(1, 200_001))
    for offset in 700_001, -7, 10**9:
        printed = shop.run("logs", job.id, "--stream", "stdout", "--offset", offset)
        assert (printed.stdout, printed.stderr) == (whole[offset:], "")


async def test_a_log_of_many_ranges_arrives_whole_and_in_order(shop, cluster):
    job = await finished(cluster, await submit(cluster, "seq", 3_000_000))
    assert shop.run("logs", job.id).stdout == subprocess.check_output(["seq", "3000000"], text=True)


async def test_sync_sends_what_git_would_and_the_command_runs_in_a_copy(shop, tmp_path):
    files = {".gitignore": "*.log\ndata/\n", "a.log": "", "data/big": "", "src/.gitignore": "!kept.log\n/b"}
    for name, text in (files | {"src/kept.log": "", "src/b": "", "src/deep/b": "", ".git/HEAD": ""}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "run me").write_text("#!/bin/sh\nfind . -type f -o -type l | sort; touch result; pwd >&2")
    (tmp_path / "run me").chmod(0o755)
    (tmp_path / "link").symlink_to("src")
    ran = shop.run("run", "--sync", "--", "./run me", cwd=tmp_path)
    sent = ["./.gitignore", "./link", "./run me", "./src/.gitignore", "./src/deep/b", "./src/kept.log"]
    assert sorted(ran.stdout.splitlines()) == sent
    assert not (tmp_path / "result").exists()
    assert Path(ran.stderr.splitlines()[-1], "result").exists()


def entry(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return info


@pytest.mark.parametrize(
    "entries",
    [
        pytest.param(lambda outside: [entry(f"{outside}/x")], id="an absolute path"),
        pytest.param(lambda outside: [entry(f"{'../' * 20}{outside}/x")], id="dots"),
        pytest.param(lambda outside: [entry("l", type=tarfile.SYMTYPE, linkname=outside), entry("l/x")], id="a link"),
        pytest.param(lambda outside: [entry("h", type=tarfile.LNKTYPE, linkname=f"{outside}/x")], id="a hard link"),
    ],
)
async def test_an_archive_cannot_write_outside_its_folder(cluster, tmp_path, entries):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for info in entries(str(tmp_path)):
            archive.addfile(info)
    id = hashlib.sha256(data := buffer.getvalue()).hexdigest()
    await cluster.jobs.upload_snapshot(id=id, size=len(data), data=data)
    job = await finished(cluster, (await cluster.jobs.submit(command={"argv": ["true"], "snapshot": id})).job)
    assert "cannot unpack the snapshot" in job.outcome.error.message
    assert not [*tmp_path.iterdir()]


async def test_a_snapshot_must_be_what_its_id_says_and_is_its_senders_alone(shop, cluster):
    id = hashlib.sha256(b"ours").hexdigest()
    with pytest.raises(Invalid, match="SHA-256"):
        await cluster.jobs.upload_snapshot(id=id, size=4, data=b"evil")
    for offset, data, received in (0, b"ou", 2), (0, b"ou", 2), (2, b"rs", 4):
        assert (await cluster.jobs.upload_snapshot(id=id, size=4, offset=offset, data=data)).received == received
    async with shop.connect(await shop.add_user("other")) as other:
        assert (await other.jobs.upload_snapshot(id=id, size=4)).received == 0
    job = await finished(cluster, (await cluster.jobs.submit(command={"argv": ["true"], "snapshot": "0" * 64})).job)
    assert "--sync" in job.outcome.error.fix


class Screen:
    def __init__(self, terminal, process):
        self.terminal, self.process, self._unread = terminal, process, ""

    def type(self, keys):
        os.write(self.terminal, keys.encode())

    def expect(self, pattern):
        while not (found := re.search(pattern, self._unread)):
            assert select.select([self.terminal], [], [], 30)[0], f"no {pattern!r} in {self._unread!r}"
            self._unread += os.read(self.terminal, 65536).decode()
        self._unread = self._unread[found.end() :]
        return found


@contextmanager
def at_a_terminal(shop, *words):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (30, 100))
    with shop.begin(*words, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            yield Screen(ours, process)
            process.wait(30)
            assert termios.tcgetattr(theirs)[3] & termios.ECHO, "the terminal was left raw"
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_a_shell_has_a_real_terminal_and_can_be_left_and_found_again(shop, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    monkeypatch.setenv("PS1", "ready> ")
    monkeypatch.setenv("COLUMNS", "7")
    with at_a_terminal(shop, "shell", *SMALL) as screen:
        screen.expect("ready> ")
        screen.type("kept=yes; stty size; sh -c 'echo $((6 * 7)); exec sleep 100'\r")
        screen.expect(r"30 100\s+42")
        screen.type("\x03")
        screen.expect("ready> ")
        termios.tcsetwinsize(screen.terminal, (40, 90))
        screen.process.send_signal(signal.SIGWINCH)
        screen.type("until [ \"$(stty size)\" = '40 90' ]; do sleep .01; done; echo re$((1 + 1))\r")
        screen.expect("re2")
        screen.type("\r~.")
        id = screen.expect(r"muster attach (\w+)`")[1]
    with at_a_terminal(shop, "attach", id) as screen:
        screen.expect("re2")
        screen.type("echo $kept$kept; exit 4\r")
        screen.expect("yesyes")
    assert screen.process.returncode == 4


async def test_a_port_is_forwarded_whole_in_both_directions(shop, tmp_path):
    port = free_port()
    script = f"""import socketserver
class Echo(socketserver.StreamRequestHandler):
    def handle(self): self.wfile.write(self.rfile.read()[::-1])
socketserver.ThreadingTCPServer(("127.0.0.1", {port}), Echo).serve_forever()"""
    with shop.begin("run", *SMALL, "--port", f"0:{port}", "--", sys.executable, "-c", script) as run:
        ours = next(int(found[1]) for line in run.stderr if (found := re.search(r"127.0.0.1:(\d+) to", line)))

        def reverse(data):
            with socket.create_connection(("127.0.0.1", ours)) as connection:
                connection.sendall(data)
                connection.shutdown(socket.SHUT_WR)
                return connection.makefile("rb").read()

        sent = [os.urandom(size) for size in (0, 1, 3_000_000)]
        answers = await asyncio.gather(*(asyncio.to_thread(reverse, data) for data in sent))
        run.send_signal(signal.SIGINT)
    assert answers == [data[::-1] for data in sent]


async def test_only_a_port_of_the_commands_own_is_reached(cluster):
    job = await started(cluster, await submit(cluster, "sleep", 100))
    with socket.create_server(("127.0.0.1", 0)) as ours, pytest.raises(NotFound, match="does not listen"):
        await cluster.jobs.write_port(id=job.id, connection="c", port=ours.getsockname()[1])
    await cluster.jobs.finish(id=job.id)


async def test_keys_that_are_sent_twice_are_typed_once(cluster):
    command = {"argv": ["sh", "-c", "read line; echo got $line"], "terminal": {"rows": 1, "columns": 80}}
    job = await started(cluster, (await cluster.jobs.submit(command=command)).job)
    for token, keys in ("1", b"a"), ("1", b"a"), ("2", b"b\n"):
        await cluster.jobs.write_input(id=job.id, keys=keys, token=token)
    assert b"got ab\r\n" in await output(cluster, job)
