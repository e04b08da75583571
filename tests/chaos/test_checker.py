"""The checker passes a right history, and catches each fault that is put into it on purpose."""

from dataclasses import replace

import pytest

from tests.chaos.checker import violations
from tests.chaos.history import OK, REFUSED, UNKNOWN, Event, History, Operation


def right_history():
    logs = {
        "keys": [Event(1, "k", "a"), Event(2, "k", "b"), Event(4, "k", "c"), Event(7, "k", "late")],
        "leases": [Event(3, "l", "ada"), Event(5, "l", None, "expired", heard_s=15), Event(6, "l", "bob")],
        "claims": [Event(1, "one", "0"), Event(2, "two", "1"), Event(3, "one", None), Event(4, "three", "0")],
        "nodes": [Event(1, "worker", "added")],
        "jobs": [Event(1, "job", "added"), Event(2, "job", "finished")],
    }
    operations = [
        Operation("put", "keys", "k", 0, 1, OK, "a", if_revision=0, revision=1),
        Operation("put", "keys", "k", 2, 6, OK, "b", revision=2),
        # Two reads while that put is under way.
        Operation("get", "keys", "k", 2.5, 3, OK, "a", revision=1),
        Operation("get", "keys", "k", 4, 5, OK, "b", revision=2),
        Operation("put", "keys", "k", 7, 8, REFUSED, "refused", if_revision=1),
        Operation("acquire", "leases", "l", 9, 10, OK, "ada", revision=3),
        Operation("acquire", "leases", "l", 10.5, 11, REFUSED, "eve"),
        Operation("put", "keys", "k", 11, 11.5, OK, "c", token=3, revision=4),
        Operation("renew", "leases", "l", 12, 13, OK, token=3),
        Operation("put", "keys", "k", 13, 14, UNKNOWN, "late"),
        Operation("put", "keys", "k", 13, 14, UNKNOWN, "never"),
        Operation("acquire", "leases", "l", 16, 17, OK, "bob", revision=6),
        Operation("release", "leases", "l", 18, 19, REFUSED, token=3),
        Operation("add", "objects", "o", 0, 1, OK),
    ]
    watched = {name: [list(log)] for name, log in logs.items()}
    return History(2, operations, watched, logs, {"objects": ["o"]}, starts=["job"])


def test_a_right_history_passes_also_from_its_file(tmp_path):
    right_history().save(tmp_path / "history.json")
    assert violations(History.read(tmp_path / "history.json")) == []


def also(*operation, **fields):
    return lambda history: history.operations.append(Operation(*operation, **fields))


def changed(index, **fields):
    def change(history):
        history.operations[index] = replace(history.operations[index], **fields)

    return change


def logged(collection, event):
    def append(history):
        for events in history.logs[collection], *history.watched[collection]:
            events.append(event)

    return append


@pytest.mark.parametrize(
    ("fault", "verdict"),
    [
        pytest.param(also("put", "keys", "k", 20, 21, OK, "gone", revision=8), "linearizable", id="lost put"),
        pytest.param(lambda it: it.listed["objects"].clear(), "is lost", id="lost record"),
        pytest.param(also("get", "keys", "k", 7, 8, OK, "a", revision=1), "linearizable", id="stale read"),
        pytest.param(also("get", "keys", "k", 5.5, 5.6, OK, "a", revision=1), "linearizable", id="read goes back"),
        pytest.param(also("get", "keys", "k", 7, 8, OK, "c", revision=4), "linearizable", id="read of the future"),
        pytest.param(also("get", "keys", "k", 7, 8, OK), "linearizable", id="read of nothing"),
        pytest.param(logged("keys", Event(8, "k", "a")), "linearizable", id="put done twice"),
        pytest.param(logged("keys", Event(8, "k", "refused")), "linearizable", id="refused put is done"),
        pytest.param(logged("keys", Event(8, "k", "other")), "nobody wrote", id="put from nowhere"),
        pytest.param(changed(1, if_revision=0), "linearizable", id="condition ignored"),
        pytest.param(changed(9, token=3), "linearizable", id="put with an old token"),
        pytest.param(also("renew", "leases", "l", 18, 19, OK, token=3), "linearizable", id="old token renews"),
        pytest.param(changed(12, outcome=OK), "linearizable", id="old token releases"),
        pytest.param(changed(12, token=6), "linearizable", id="holder is fenced"),
        pytest.param(also("acquire", "leases", "m", 0, 1, REFUSED, "x"), "linearizable", id="free lease is refused"),
        pytest.param(logged("leases", Event(8, "l", "eve")), "two holders", id="lease granted twice"),
        pytest.param(changed(8, began_s=13.5, ended_s=14), "0.500 s early", id="lease expires early"),
        pytest.param(lambda it: it.watched["keys"][0].pop(1), "a watch of keys", id="gap in a watch"),
        pytest.param(lambda it: it.watched["keys"][0].pop(), "a watch of keys", id="watch stalls"),
        pytest.param(logged("nodes", Event(1, "other", "added")), "do not rise", id="revision used twice"),
        pytest.param(logged("claims", Event(5, "four", "1")), "held twice", id="device granted twice"),
        pytest.param(lambda it: it.collisions.append("job"), "held twice", id="device used twice"),
        pytest.param(logged("nodes", Event(2, "worker", None)), "declared dead", id="healthy node dies"),
        pytest.param(lambda it: it.starts.append("job"), "started 2 times", id="job restarts"),
        pytest.param(logged("jobs", Event(3, "x", "finished", "node_lost")), "disturbed", id="job is lost"),
    ],
)
def test_a_fault_is_caught(fault, verdict):
    history = right_history()
    fault(history)
    assert verdict in "\n".join(violations(history))
