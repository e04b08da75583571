"""A short simulation. `make simulate` runs more, from new seeds."""

import subprocess
import sys

import pytest

from tests.host.running import succeeded


@pytest.fixture
def simulate(pytestconfig):
    def run(*words):
        command = [sys.executable, "-m", "tests.simulation", *map(str, words)]
        return subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)

    return run


def test_the_invariants_hold_and_a_seed_replays_its_run(simulate):
    first, second = succeeded(simulate("--seed", 1, "--runs", 2, "--seconds", 30)).splitlines()
    assert succeeded(simulate("--seed", 2, "--seconds", 30)).strip() == second
    assert first.split()[-1] != second.split()[-1]


def test_a_fault_put_in_on_purpose_is_caught_and_its_seed_is_named(simulate):
    # Not every run loses the reply to a put, and which do changes with the code. It stops at the first that fails.
    done = simulate("--seed", 1, "--runs", 20, "--seconds", 30, "--sabotage")
    assert "not linearizable" in done.stderr
    assert f"--seed {len(done.stdout.splitlines()) + 1} " in done.stderr
