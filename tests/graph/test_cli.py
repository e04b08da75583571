"""`muster graph`, and the examples."""

import json
import os
import signal
import subprocess

import pytest

from tests.support.lab import MUSTER, wait_until


@pytest.fixture
def examples(pytestconfig):
    return pytestconfig.rootpath / "examples/graphs"


def begin_held(works, folder):
    """Start a client whose run is held in its second step until the file `go` exists."""
    (folder / "held.yaml").write_text(
        """
steps:
  first: {run: "echo ran >> first; echo careful >&2; echo 41"}
  second: {run: "touch began; until [ -e go ]; do sleep .02; done; expr $(cat {{first}}) + 1"}"""
    )
    env = os.environ | {"MUSTER_CONTEXT": str(works.layout.admin_context)}
    client = subprocess.Popen([*MUSTER, "graph", "run", "held.yaml"], cwd=folder, env=env, stderr=subprocess.DEVNULL)
    wait_until((folder / "began").exists, "the second step", 60)
    return client, json.loads(works.run("graph", "list", "--json").stdout)["graphs"][-1]["id"]


def test_the_yaml_example(works, examples, tmp_path):
    (tmp_path / "text").write_text("The cat, the hat; THE cat sat\n")
    words = "graph", "run", examples / "words.yaml", "--input", f"text=@{tmp_path / 'text'}"
    assert " ".join(works.run(*words).stdout.split()) == "==> commonest <== 3 the 2 cat 1 sat ==> total <== 7"
    again = works.run(*words, "--explain", "--output", tmp_path / "out")
    assert "reuse: words (node 1) has an earlier result" in again.stderr
    assert (tmp_path / "out/total").read_text().strip() == "7"


def test_a_run_outlives_its_killed_client(works, tmp_path):
    client, id = begin_held(works, tmp_path)
    client.kill()
    client.wait()
    (tmp_path / "go").touch()
    assert (works.run("graph", "attach", id).stdout, (tmp_path / "first").read_text()) == ("42\n", "ran\n")
    assert "==> first (node 0) <==\ncareful" in works.run("graph", "steps", id).stdout


@pytest.mark.long
def test_ctrl_c_cancels_and_a_retry_goes_on(works, tmp_path):
    client, id = begin_held(works, tmp_path)
    client.send_signal(signal.SIGINT)
    assert client.wait() == 130
    attached = works.run("graph", "attach", id)
    assert (attached.returncode, f"graph run {id} was cancelled" in attached.stderr) == (1, True)
    (tmp_path / "go").touch()
    assert (works.run("graph", "retry", id).stdout, (tmp_path / "first").read_text()) == ("42\n", "ran\n")


@pytest.mark.long
def test_the_scikit_learn_example(works, examples):
    first, second = (works.run("graph", "run", examples / "digits.py", "--explain") for _ in range(2))
    assert [float(line.split()[0]) > 0.9 for line in first.stdout.splitlines()] == [True] * 4
    assert first.stderr.count("merge: featurise") == 3
    assert (second.stdout, "reuse: rank" in second.stderr) == (first.stdout, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("import os\nos.nothing", "line 2: AttributeError"),
        ("graph = 1", "its variable 'pipeline' holds no pipeline"),
    ],
)
def test_a_faulty_python_file_is_refused_without_a_traceback(tmp_path, text, words):
    (tmp_path / "p.py").write_text(text)
    drawn = subprocess.run([*MUSTER, "graph", "draw", "p.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (drawn.returncode, drawn.stderr.startswith(f"muster: p.py: {words}")) == (1, True)
