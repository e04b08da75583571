"""Whose work an agent takes, and when it ends it."""

import math

import pytest

from muster.errors import Forbidden
from muster.proto.runs_pb2 import Run
from muster_agent.decisions import Policy, order_for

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
            policy.check(Run(user="ada"), uid)
    else:
        assert policy.check(Run(user="ada"), uid) is None


@pytest.mark.parametrize(
    ("local", "user", "expected"), [(True, "admin", True), (True, "ada", False), (False, "admin", False)]
)
def test_only_the_builtin_admin_runs_as_the_local_agent(local, user, expected):
    assert Policy(1000, local).runs_as_agent(Run(user=user)) == expected


@pytest.mark.parametrize(
    ("run", "term_ms", "kill_ms"),
    [
        pytest.param(Run(), math.inf, math.inf, id="no end"),
        pytest.param(Run(end_ms=DAY_MS), DAY_MS - 60_000, DAY_MS, id="a minute's warning, inside its own time"),
        pytest.param(Run(end_ms=20_000), 19_000, 20_000, id="less for a short run"),
        pytest.param(Run(end_ms=DAY_MS, stop_cause="cancelled"), 0, 11_000, id="ten seconds when stopped"),
        pytest.param(Run(end_ms=5000, stop_cause="cancelled"), 0, 5000, id="but never past its end"),
    ],
)
def test_deadlines(run, term_ms, kill_ms):
    assert [*map(float, order_for(run, now_ms=1000).split()[:2])] == [term_ms, kill_ms]
