"""The rules of leases, keys and namespaces."""

from contextlib import nullcontext, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import Conflict, Fenced, Forbidden, Invalid, NotFound, TooLarge
from muster.kit.callers import MEMBER, Caller
from muster.kit.state import Behind, Freshness
from muster.proto.keys_pb2 import KeyPut
from muster.proto.users_pb2 import User
from muster_jobs.decisions import keys, namespace_state
from tests.records.store import ADA, BOB, NODE_A, ON_A, ON_B, Store
from tests.support.desk import THE_ADMIN


def acquire(store, name="lock", **fields):
    return store.call("leases.acquire", name=name, **{"ttl_ms": 60_000, **fields}).lease


def value_of(store, name, **fields):
    result = store.call("keys.get", name=name, **fields)
    return result.key.value if result.HasField("key") else None


def test_the_token_is_the_revision_that_granted_the_lease(store):
    token = acquire(store).token
    assert store.changes[token - 1] == ("leases", "ada/lock", "added")


def test_a_lease_ends_one_ttl_after_its_last_renewal(store):
    lease = acquire(store)
    store.wait(59_999)
    store.call("leases.renew", name="lock", token=lease.token)
    store.wait(59_999)
    with pytest.raises(Conflict):
        acquire(store)

    store.wait(1)

    assert acquire(store).token > lease.token
    for verb in "renew", "release":
        with pytest.raises(Fenced):
            store.call(f"leases.{verb}", name="lock", token=lease.token)
    assert store.kinds("leases") == ["added", "removed", "added"]


@pytest.mark.parametrize(
    "attempt",
    [
        pytest.param({"name": "other"}, id="another lease's name"),
        pytest.param({"name": "lock", "namespace": "other"}, id="another namespace"),
        pytest.param({"name": "lock", "caller": BOB}, id="a caller outside the namespace"),
    ],
)
def test_a_token_works_for_its_own_lease_alone(store, attempt):
    with pytest.raises(Fenced):
        store.call("leases.release", token=acquire(store).token, **attempt)


def test_s16_restarts_give_one_fresh_ttl_between_renewals(store):
    acquire(store)
    store.wait(20_000)
    for _ in range(3):
        store.restart()
        store.wait(19_999)
    assert len(store.state.leases) == 1
    store.wait(3)
    assert len(store.state.leases) == 0


def test_a_renewal_earns_another_fresh_ttl(store):
    lease = acquire(store)
    store.restart()
    store.call("leases.renew", name="lock", token=lease.token)
    store.restart(down_ms=3_600_000)
    store.wait(59_999)
    assert len(store.state.leases) == 1


@given(st.lists(st.tuples(st.sampled_from(["wait", "renew", "restart"]), st.integers(0, 1200)), max_size=25))
def test_a_lease_outlasts_its_holders_trust_and_no_more_than_the_documented_bound(steps):
    store, ttl_ms = Store(), 1000
    token = acquire(store, ttl_ms=ttl_ms).token
    trusted_until = ends_by = store.now_ms + ttl_ms
    is_reprieved = False
    for step, ms in steps:
        if step == "renew":
            with suppress(Fenced):
                store.call("leases.renew", name="lock", token=token)
                trusted_until = ends_by = store.now_ms + ttl_ms
                is_reprieved = False
        elif step == "restart":
            store.restart(down_ms=ms)
            if not is_reprieved:
                ends_by, is_reprieved = store.now_ms + ttl_ms, True
        else:
            store.advance(ms)
        store.wait(1)
        assert store.now_ms < ends_by if store.state.leases else store.now_ms >= trusted_until


def test_a_lease_tied_to_a_node_is_fenced_and_then_ends_with_it(store):
    lease = acquire(store, **ON_A)
    acquire(store, "elsewhere", **ON_B)
    store.end_node("a")
    with pytest.raises(Fenced):
        store.call("leases.renew", name="lock", token=lease.token)
    store.wait()
    assert [lease.name for lease in store.state.leases.values()] == ["elsewhere"]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"node_id": "nowhere", "incarnation": 1}, NotFound),
        ({"node_id": "a"}, Fenced),
        ({"incarnation": 1}, Invalid),
        ({**ON_B, "caller": NODE_A}, Forbidden),
    ],
)
def test_only_a_living_node_can_be_named(store, fields, refusal):
    with pytest.raises(refusal):
        acquire(store, **fields)


def test_keys_go_with_their_lease_unless_untied_or_deleted_first(store):
    token = acquire(store).token
    for name in "tied", "untied", "recreated":
        store.call("keys.put", name=name, value=b"1", lease_token=token)
    store.call("keys.put", name="untied", value=b"2")
    store.call("keys.delete", name="recreated")
    store.call("keys.put", name="recreated", value=b"3")
    store.restart()

    store.call("leases.release", name="lock", token=token)

    assert [value_of(store, name) for name in ("tied", "untied", "recreated")] == [None, b"2", b"3"]
    for condition in "lease_token", "if_token":
        with pytest.raises(Fenced):
            store.call("keys.put", name="late", **{condition: token})


def test_a_lease_holds_a_limited_number_of_keys(store, monkeypatch):
    monkeypatch.setattr(keys, "KEYS_PER_LEASE", 1)
    token = acquire(store).token
    store.call("keys.put", name="one", lease_token=token)
    store.call("keys.put", name="one", value=b"again", lease_token=token)
    with pytest.raises(TooLarge):
        store.call("keys.put", name="two", lease_token=token)


@pytest.mark.parametrize("verb", ["put", "delete"])
def test_a_condition_on_the_revision_must_match(store, verb):
    revision = store.call("keys.put", name="k", value=b"1", if_revision=0)["revision"]
    for wrong in 0, revision - 1, revision + 1:
        with pytest.raises(Conflict):
            store.call(f"keys.{verb}", name="k", if_revision=wrong)
    store.call(f"keys.{verb}", name="k", if_revision=revision)
    assert value_of(store, "k") != b"1"


@pytest.mark.parametrize(
    ("more", "refusal", "field"),
    [
        ({"checks": [{"name": "old", "if_revision": 0}]}, Conflict, "checks[0]"),
        ({"deletes": [{"name": "other"}, {"name": "old", "if_token": 1}]}, Fenced, "deletes[1]"),
        ({"deletes": [{"name": "new", "namespace": "ada"}]}, Invalid, "deletes[0]"),
        ({"deletes": [{"name": "k", "namespace": "bob"}]}, Forbidden, "deletes[0]"),
    ],
)
def test_a_commit_changes_nothing_if_one_item_fails(store, more, refusal, field):
    store.call("keys.put", name="old", value=b"1")
    with pytest.raises(refusal) as caught:
        store.call("keys.commit", puts=[{"name": "new", "value": b"2"}], **more)
    assert (caught.value.fields, value_of(store, "new"), value_of(store, "old")) == ([field], None, b"1")


@pytest.mark.parametrize(
    ("namespace", "caller", "is_allowed"),
    [
        pytest.param("bob", BOB, True, id="one's own, by name"),
        pytest.param("fresh", BOB, True, id="one that nobody has"),
        pytest.param("team", BOB, False, id="one that another used first"),
        pytest.param("team", THE_ADMIN, True, id="an admin, anywhere"),
        pytest.param("ada", BOB, False, id="another user's own, not yet used"),
        pytest.param("~ada", BOB, False, id="another user's spare"),
        pytest.param("node:a", BOB, False, id="a node's"),
        pytest.param("node:a", NODE_A, True, id="a node, in its own"),
    ],
)
def test_who_may_write_in_a_namespace(store, namespace, caller, is_allowed):
    store.call("keys.put", name="k", namespace="team")
    with nullcontext() if is_allowed else pytest.raises(Forbidden):
        store.call("keys.put", name="k", namespace=namespace, caller=caller)


def test_an_admins_write_does_not_take_a_users_namespace(store):
    store.call("keys.put", name="k", value=b"hello", namespace="ada", caller=THE_ADMIN)
    assert value_of(store, "k") == b"hello"


def test_a_namespace_is_taken_only_after_asking_for_new_users(store):
    item = KeyPut(name="k", namespace="cy")
    with pytest.raises(Behind):
        store.ask(keys.put, item, caller=BOB, freshness=Freshness.UNCHECKED)
    store.ask(keys.put, item, caller=BOB, freshness=Freshness.UNREACHABLE)
    assert store.state.namespaces.table["cy"].user == "bob"


def test_a_user_added_after_their_name_was_taken_shares_nothing_with_its_owner(store):
    store.call("keys.put", name="k", value=b"bob's", namespace="cy", caller=BOB)
    store.put(store.state.users, User(id="cy"))
    cy = Caller(MEMBER, "cy")

    store.call("keys.put", name="k", value=b"cy's", caller=cy)

    assert (value_of(store, "k", caller=cy), value_of(store, "k", namespace="cy", caller=BOB)) == (b"cy's", b"bob's")


def test_only_the_owner_shares_and_unsharing_shuts_the_door(store):
    store.call("namespaces.share", id="team", users=["bob"])
    token = acquire(store, namespace="team", caller=BOB).token
    with pytest.raises(Forbidden):
        store.call("namespaces.share", id="team", users=["cy"], caller=BOB)

    store.call("namespaces.unshare", id="team", users=["bob"], caller=ADA)

    with pytest.raises(Fenced):
        store.call("leases.renew", name="lock", token=token, caller=BOB)
    with pytest.raises(Forbidden):
        value_of(store, "k", namespace="team", caller=BOB)


def test_a_user_has_a_limited_number_of_namespaces(store, monkeypatch):
    monkeypatch.setattr(namespace_state, "NAMESPACES_PER_USER", 1)
    store.call("keys.put", name="k", namespace="one")
    with pytest.raises(TooLarge):
        store.call("keys.put", name="k", namespace="two")
    store.call("keys.put", name="k")


@given(st.text("a/%2F", min_size=1, max_size=4), st.text("a/%2F", min_size=1, max_size=4))
def test_no_namespace_reaches_into_another(one, other):
    assert namespace_state.scope(one).startswith(namespace_state.scope(other)) == (one == other)
