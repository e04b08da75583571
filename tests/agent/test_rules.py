"""Whose work an agent takes, and when it ends it."""

import pytest

from muster.errors import Forbidden
from muster.proto.keeping_pb2 import Deadline, Limits
from muster.proto.nodes_pb2 import Node
from muster.proto.runs_pb2 import Run
from muster_agent.commands.launches import limits_of
from muster_agent.commands.runner import deadline_of
from muster_agent.decisions import Policy
from muster_agent.keeping.deadlines import Deadlines

DAY_MS = 86_400_000


@pytest.mark.parametrize(
    ("policy", "uid", "refusal"),
    [
        pytest.param(Policy(0), 1000, None, id="root runs work as its owner"),
        pytest.param(Policy(0, local=True), 0, "--allow-root", id="but not as root, even locally"),
        pytest.param(Policy(0, allow_root=True), 0, None, id="unless that was granted"),
        pytest.param(Policy(1000), 1001, "is not root", id="nobody else can switch accounts"),
        pytest.param(Policy(1000, local=True), 1000, "is not root", id="or lends their own, with its credentials"),
    ],
)
def test_accounts(policy, uid, refusal):
    if refusal:
        with pytest.raises(Forbidden, match=refusal):
            policy.check("ada", uid, "n")
    else:
        assert policy.check("ada", uid, "n") is None


@pytest.mark.parametrize(
    ("local", "user", "expected"), [(True, "admin", True), (True, "ada", False), (False, "admin", False)]
)
def test_only_the_builtin_admin_runs_as_the_local_agent(local, user, expected):
    assert Policy(1000, local).runs_as_agent(user) == expected


@pytest.mark.parametrize(
    ("run", "times_ms"),
    [
        pytest.param(Run(), (0, 0, 0), id="no end"),
        pytest.param(Run(end_ms=DAY_MS), (DAY_MS - 300_000, DAY_MS - 60_000, DAY_MS), id="all inside its own time"),
        pytest.param(Run(end_ms=20_000), (15_000, 19_000, 20_000), id="less for a short run"),
        pytest.param(Run(end_ms=DAY_MS, stop_cause="cancelled"), (0, 1000, 11_000), id="ten seconds when stopped"),
        pytest.param(Run(end_ms=5000, stop_cause="cancelled"), (0, 1000, 5000), id="but never past its end"),
        pytest.param(Run(end_ms=DAY_MS, stop_cause="evicted"), (1000, 6000, 11_000), id="an eviction warns first"),
        pytest.param(
            Run(end_ms=DAY_MS, notice_ms=DAY_MS - 10_000),
            (DAY_MS - 300_000, DAY_MS - 5000, DAY_MS),
            id="as does an end that comes at short notice",
        ),
    ],
)
def test_when_a_run_is_warned_signalled_and_killed(run, times_ms):
    deadline = deadline_of(run, now_ms=1000)
    assert (deadline.warn_ms, deadline.term_ms, deadline.kill_ms) == times_ms


def test_an_end_can_be_put_off_until_sigterm_and_then_only_brought_forward():
    deadlines = Deadlines()
    deadlines.set("agent", Deadline(warn_ms=10, term_ms=20, kill_ms=30, cause="time_limit"))
    assert [deadlines.due(now).warn for now in (9, 10)] == [False, True]
    deadlines.set("agent", Deadline(warn_ms=110, term_ms=120, kill_ms=130, cause="evicted"))
    assert not deadlines.due(20).warn
    assert [deadlines.due(now).term for now in (119, 120, 121)] == [False, True, False]
    deadlines.set("agent", Deadline())
    deadlines.set("lease", Deadline(term_ms=122, kill_ms=125, cause="node_lost"))
    assert [deadlines.due(now).kill for now in (124, 125)] == [False, True]
    assert deadlines.cause == "evicted"


@pytest.mark.parametrize(
    ("run", "limits"),
    [
        pytest.param(Run(resources={"cpu": 2}), Limits(cpus=2), id="what was asked"),
        pytest.param(Run(devices=["0", "1"]), Limits(cpus=16, memory_mb=1000), id="a gpu brings its share"),
        pytest.param(Run(devices=["0"], resources={"cpu": 1}), Limits(cpus=1, memory_mb=500), id="unless told"),
    ],
)
def test_limits(run, limits):
    assert limits_of(run, Node(resources={"cpu": 64, "memory_mb": 4000, "gpu": 8})) == limits
