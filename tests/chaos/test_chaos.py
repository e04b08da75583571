"""`make chaos` at a small size, and with damage that it must notice."""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]


@pytest.fixture
def chaos(pytestconfig, tmp_path):
    if subprocess.run("unshare --user --map-root-user --net true", shell=True).returncode:
        pytest.skip("this machine allows no user namespaces")

    def run(*words):
        command = [sys.executable, "-m", "tests.chaos", "--seed", "1", "--folder", tmp_path, *map(str, words)]
        return subprocess.run(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True)

    return run


@pytest.mark.parametrize("hosts", [1, 3])
def test_a_few_faults_break_nothing(chaos, hosts):
    done = chaos("--hosts", hosts, "--faults", 12)
    assert done.returncode == 0, done.stdout


def test_a_store_that_forgets_what_it_acknowledged_is_caught(chaos):
    done = chaos("--faults", 0, "--sabotage")
    assert done.returncode == 1
    assert "an acknowledged write is lost" in done.stdout
