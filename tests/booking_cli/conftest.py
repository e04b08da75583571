"""One cluster with simulated GPU nodes, and the `muster` command run against it in this process."""

import asyncio
import json
import shlex
import sys
import warnings
from typing import NamedTuple

import pytest

from muster import connect_blocking
from muster.cli import main
from tests.support.lab import Lab

NODES = {"n1": ("NVIDIA A100-SXM4-80GB", 4), "n2": ("NVIDIA A100-SXM4-80GB", 4), "n3": ("NVIDIA H100", 8)}


class Outcome(NamedTuple):
    out: str
    err: str
    failed: bool


class Terminal:
    """Takes command lines as a user types them, without the first word."""

    def __init__(self, lab, cluster, monkeypatch, capsys):
        self.lab, self.cluster, self._monkeypatch, self._capsys = lab, cluster, monkeypatch, capsys

    def run(self, line, user="admin", zone="Europe/Berlin"):
        self._monkeypatch.setenv("MUSTER_CONTEXT", str(self.lab.layout.root / f"{user}.json"))
        self._monkeypatch.setenv("TZ", zone)
        self._monkeypatch.setattr(sys, "argv", ["muster", *shlex.split(line)])
        # Under pytest, cyclopts warns of reading sys.argv.
        with warnings.catch_warnings(action="ignore", category=UserWarning), pytest.raises(SystemExit) as exit:
            main()
        out, err = self._capsys.readouterr()
        code = exit.value.code
        return Outcome(out, err + (code if isinstance(code, str) else ""), bool(code))

    def __call__(self, line, **options):
        """Return the output of a command that must succeed."""
        outcome = self.run(line, **options)
        assert not outcome.failed, outcome.err
        return outcome.out

    def json(self, line, **options):
        return json.loads(self(f"{line} --json", **options))

    def refusal(self, line, **options):
        """Return the last line of errors of a command that must fail."""
        outcome = self.run(line, **options)
        assert (outcome.failed, outcome.out) == (True, "")
        return outcome.err.splitlines()[-1]


@pytest.fixture(scope="package")
def gpu_lab(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("cluster"))
    try:
        asyncio.run(_furnish(lab.start("nodes", "planner")))
        yield lab
    finally:
        lab.close()


@pytest.fixture
def muster(gpu_lab, monkeypatch, capsys):
    with connect_blocking(gpu_lab.admin) as cluster:
        yield Terminal(gpu_lab, cluster, monkeypatch, capsys)
        _clear(cluster)


async def _furnish(lab):
    lab.admin.write(lab.layout.root / "admin.json")
    for name, team in ("ada", "vision"), ("bob", ""):
        (await lab.add_user(name, team=team)).write(lab.layout.root / f"{name}.json")
    async with lab.connect() as cluster:
        for id, (model, gpus) in NODES.items():
            devices = [{"id": str(index), "kind": "gpu", "model": model} for index in range(gpus)]
            resources = {"cpu": 32, "gpu": gpus}
            await cluster.nodes.register(
                id=id, resources=resources, devices=devices, labels={"rack": id}, ttl_ms=3_600_000
            )


def _clear(cluster):
    for booking in list(cluster.reservations.all()):
        cluster.reservations.delete(id=booking.id)
    for quota in list(cluster.quotas.all()):
        cluster.quotas.delete(plan=quota.plan, user=quota.user, team=quota.team)
    for name in {plan.name for plan in cluster.plans.all()} - {"default"}:
        cluster.plans.delete(name=name)
