"""What all commands share: failures, tables, contexts and completion; and `status` and `doctor`."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from rich.cells import cell_len

from muster.cli.commands import context
from muster.cli.output import print_table
from muster.context import Context
from muster.errors import AlreadyExists, NotFound
from tests.host.running import succeeded
from tests.support.lab import free_port

PARTS = "nodes", "objects", "jobs", "planner", "lrp"


@pytest.mark.parametrize(
    ("words", "change", "code", "cause"),
    [
        (["nodes", "--jsno"], {}, 2, "See `muster nodes --help`"),
        (["user", "revoke", "no\x1b[2Jbody"], {}, 1, r"'no\x1b[2Jbody' does not exist"),
        (["nodes"], {"url": f"nats://127.0.0.1:{free_port()}"}, 69, "127.0.0.1"),
        (["book", "--gpus", 1, "--for", "1h"], {}, 75, "gpu"),
        (["nodes"], {"password": "wrong"}, 77, "admin"),
    ],
)
def test_a_failure_is_one_plain_line_and_a_code_of_its_kind(shared_lab, words, change, code, cause):
    done = shared_lab.run(*words, context=replace(shared_lab.admin, **change))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
    assert done.stderr.startswith("muster: ")
    assert cause in done.stderr


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_table_fits_a_terminal_and_loses_nothing(monkeypatch, capsys, is_terminal):
    monkeypatch.setenv("COLUMNS", "50")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    print_table(["id", "name", "why"], [["4k2d9x7mq1ab", "実験" * 15, "it waits " * 9]])
    printed = capsys.readouterr().out
    assert (max(map(cell_len, printed.splitlines())) <= 50) is is_terminal
    assert (printed.count("4k2d9x7mq1ab"), printed.count("実"), printed.count("waits")) == (1, 15, 9)


def test_contexts_are_kept_chosen_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.delenv("MUSTER_CONTEXT", raising=False)
    (tmp_path / "ca.pem").write_text("authority")
    for name in "ada", "bo":
        Context("tls://head:4222", name, "password", str(tmp_path / "ca.pem")).write(tmp_path / "given.json")
        context.add(name, tmp_path / "given.json")
    with pytest.raises(AlreadyExists):
        context.add("ada", tmp_path / "given.json")
    assert Context.find().user == "bo"
    context.use("ada")
    (tmp_path / "ca.pem").unlink()
    assert Context.find().user == "ada"
    assert Path(Context.find().ca).read_text() == "authority"
    with monkeypatch.context() as shell:
        shell.setenv("MUSTER_CONTEXT", "named.json")
        assert Context.path().name == "named.json"
    context.remove("ada")
    with pytest.raises(NotFound, match="no local cluster"):
        Context.find()


def test_bash_completes_commands_and_options(shared_lab):
    script = succeeded(shared_lab.run("completion", "bash"))
    for typed, completed in ("muster doc", "doctor"), ("muster user remove --dry", "--dry-run"):
        ask = f"COMP_WORDS=({typed}); COMP_CWORD={typed.count(' ')}; _muster; echo $COMPREPLY"
        assert (
            subprocess.run(["bash"], input=f"{script}\n{ask}", capture_output=True, text=True).stdout
            == f"{completed}\n"
        )


async def test_status_and_doctor_explain_a_sick_cluster(shared_lab, cluster):
    await cluster.nodes.register(id="fine", runs_work=True, ttl_ms=600_000)
    assert "5 up" in succeeded(shared_lab.run("status"))
    assert "problem" not in succeeded(shared_lab.run("doctor"))

    registered = await cluster.nodes.register(id="gone", runs_work=True, ttl_ms=500)
    async for event in cluster.nodes.events(registered.revision, ids=["gone"]):
        if event.node.ended_ms:
            break
    shared_lab.kill("planner")
    status, doctor = shared_lab.run("status", "--json"), shared_lab.run("doctor")
    summary = json.loads(status.stdout)
    assert (summary["services"], summary["nodes"], summary["bookings"]) == (
        {"up": 4, "down": 1},
        {"alive": 1, "dead": 1},
        None,
    )
    assert (status.returncode, doctor.returncode) == (1, 1)
    assert "the planner service does not answer, so nothing can be booked" in doctor.stdout
    assert "dead nodes: gone" in doctor.stdout
