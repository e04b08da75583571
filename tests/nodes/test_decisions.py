"""The registry's rules, with no bus, disk or clock."""

import pytest

from muster.errors import AlreadyExists, Conflict, Fenced, Forbidden, Invalid, NotFound
from muster.kit.callers import Caller
from muster.kit.retention import Retention
from muster.proto.common_pb2 import IdRequest
from muster.proto.invites_pb2 import CreateInviteRequest, RedeemInviteRequest
from muster.proto.nodes_pb2 import (
    DrainNodeRequest,
    Heartbeat,
    Node,
    RegisterNodeRequest,
    UnregisterNodeRequest,
    UpdateNodeRequest,
)
from muster.proto.users_pb2 import AddUserRequest, Login, UpdateUserRequest
from muster_nodes.decisions import invites, liveness, nodes, users
from muster_nodes.decisions.state import Registry
from tests.support.desk import Desk

HASH = "$2a$04$" + "a" * 53
GPUS = [{"id": "0", "kind": "gpu"}, {"id": "1", "kind": "gpu"}]


@pytest.fixture
def desk():
    return Desk(Registry(Retention(finished_ms=10_000, finished_count=2)))


def register(desk, id="n", **fields):
    return desk.ask(nodes.register, RegisterNodeRequest(id=id, ttl_ms=1000, **fields)).node


def get(desk, id="n"):
    return desk.ask(nodes.get, IdRequest(id=id)).node


def wait(desk, ms):
    desk.advance(ms)
    desk.settle(liveness.judge_silence, nodes.forget_ended, invites.end_expired)


@pytest.mark.parametrize(
    ("silent_ms", "state"),
    [(499, Node.ALIVE), (500, Node.SUSPECT), (999, Node.SUSPECT), (1000, Node.DEAD)],
)
def test_a_node_is_suspect_after_half_its_ttl_and_dead_after_all_of_it(desk, silent_ms, state):
    register(desk)
    wait(desk, 400)
    desk.ask(liveness.heartbeat, Heartbeat(id="n", incarnation=1))
    wait(desk, silent_ms)
    assert get(desk).state == state


def test_events_say_why_and_plain_heartbeats_are_not_saved(desk):
    register(desk)
    desk.ask(liveness.heartbeat, Heartbeat(id="n", incarnation=1, load=0.5, free_resources={"cpu": 3}))
    assert (get(desk).load, get(desk).free_resources) == (0.5, {"cpu": 3})
    wait(desk, 500)
    desk.ask(liveness.heartbeat, Heartbeat(id="n", incarnation=1))
    wait(desk, 500)
    wait(desk, 500)
    assert desk.kinds("nodes") == ["added", "suspect", "recovered", "suspect", "dead"]
    assert (get(desk).cause, get(desk).ended_ms) == ("silent", desk.now_ms)


def test_the_wall_clock_jumping_kills_nobody(desk):
    register(desk)
    desk.now_ms += 10**9
    wait(desk, 0)
    assert get(desk).state == Node.ALIVE


@pytest.mark.parametrize(
    ("decision", "request_type"),
    [(liveness.heartbeat, Heartbeat), (nodes.update, UpdateNodeRequest), (nodes.unregister, UnregisterNodeRequest)],
)
def test_only_the_living_incarnation_may_speak_and_only_for_itself(desk, decision, request_type):
    with pytest.raises(NotFound):
        desk.ask(decision, request_type(id="n", incarnation=1))
    register(desk)
    register(desk)
    for incarnation in 0, 1, 3:
        with pytest.raises(Fenced):
            desk.ask(decision, request_type(id="n", incarnation=incarnation))
    with pytest.raises(Forbidden):
        desk.ask(decision, request_type(id="n", incarnation=2), caller=Caller("node", "other"))
    desk.ask(decision, request_type(id="n", incarnation=2), caller=Caller("node", "n"))
    wait(desk, 1000)
    with pytest.raises(Fenced):
        desk.ask(decision, request_type(id="n", incarnation=2))


def test_registering_again_keeps_one_row_with_a_short_history(desk):
    for _ in range(10):
        register(desk)
    desk.ask(nodes.unregister, UnregisterNodeRequest(id="n", incarnation=10))
    node = register(desk)
    assert (len(desk.state.nodes), node.incarnation, node.cause) == (1, 11, "registered_again")
    assert [past.incarnation for past in node.history] == list(range(3, 11))
    assert [past.cause for past in node.history[-2:]] == ["replaced", "unregistered"]


def test_resources_are_merged_and_deleted_in_the_same_incarnation(desk):
    register(desk, resources={"cpu": 4, "tpu": 1})
    change = UpdateNodeRequest(id="n", incarnation=1, resources={"licence": 2}, delete_resources=["tpu", "absent"])
    node = desk.ask(nodes.update, change).node
    desk.ask(nodes.update, change)
    assert (node.incarnation, node.resources) == (1, {"cpu": 4, "licence": 2})
    assert desk.kinds("nodes") == ["added", "updated"]
    with pytest.raises(Invalid, match="both set and deleted"):
        desk.ask(nodes.update, UpdateNodeRequest(id="n", incarnation=1, resources={"a": 1}, delete_resources=["a"]))


def test_a_drain_outlasts_the_incarnation_and_a_node_cannot_set_or_lift_it(desk):
    register(desk, devices=GPUS)
    desk.ask(nodes.drain, DrainNodeRequest(id="n"))
    desk.ask(nodes.drain, DrainNodeRequest(id="n", device_id="1"))
    node = register(desk, devices=[GPUS[0] | {"draining": True}, GPUS[1]])
    assert (node.draining, [device.draining for device in node.devices]) == (True, [False, True])
    assert not desk.ask(nodes.drain, DrainNodeRequest(id="n", undo=True)).node.draining
    with pytest.raises(NotFound, match="no device '7'"):
        desk.ask(nodes.drain, DrainNodeRequest(id="n", device_id="7"))


def test_a_device_cannot_be_listed_twice(desk):
    with pytest.raises(Invalid, match="listed twice"):
        register(desk, devices=GPUS * 2)


def test_ended_nodes_expire_by_count_and_by_age_and_no_incarnation_is_issued_twice(desk):
    for id in "aabc":
        register(desk, id)
        wait(desk, 1000)
    assert sorted(desk.state.nodes.rows) == ["b", "c"]
    wait(desk, 9999)
    assert sorted(desk.state.nodes.rows) == ["c"]
    assert register(desk, "a").incarnation == 3


@pytest.mark.parametrize("name", ["Ada", "1ada", "a" * 64, "a.b", "ada\n", "node:n"])
def test_a_persons_name_is_checked(desk, name):
    with pytest.raises(Invalid, match="not a valid user name"):
        desk.ask(users.add, AddUserRequest(name=name, password_hash=HASH))


@pytest.mark.parametrize("password_hash", ["plain text", HASH + '"}', HASH.replace("$04$", "$31$")])
def test_only_a_cheap_bcrypt_hash_reaches_the_configuration(desk, password_hash):
    with pytest.raises(Invalid, match="bcrypt"):
        desk.ask(users.add, AddUserRequest(name="ada", password_hash=password_hash))


def test_a_revoked_user_can_be_added_again_and_keeps_their_mapping(desk):
    desk.ask(users.add, AddUserRequest(name="ada", password_hash=HASH, team="vision"))
    desk.ask(users.update, UpdateUserRequest(id="ada", unix_account="ada1"))
    with pytest.raises(AlreadyExists):
        desk.ask(users.add, AddUserRequest(name="ada", password_hash=HASH))
    desk.ask(users.revoke, IdRequest(id="ada"))
    assert "ada" not in desk.state.logins
    user = desk.ask(users.add, AddUserRequest(name="ada", password_hash=HASH)).user
    assert (user.role, user.unix_account, user.team, user.revoked) == ("member", "ada1", "vision", False)


def test_the_built_in_admin_cannot_be_revoked_or_replaced(desk):
    desk.ask(lambda state, draft: users.record_builtins([Login(id="admin", role="admin")], state, draft))
    with pytest.raises(Conflict):
        desk.ask(users.revoke, IdRequest(id="admin"))
    with pytest.raises(AlreadyExists):
        desk.ask(users.add, AddUserRequest(name="admin", password_hash=HASH))


def test_an_invite_is_good_for_its_uses_its_prefix_its_time_and_new_nodes_only(desk):
    def invited(**fields):
        invite = desk.ask(invites.create, CreateInviteRequest(password_hash=HASH, name_prefix="gpu-", **fields)).invite
        caller = Caller("invite", invite.id)
        return lambda id: desk.ask(invites.redeem, RedeemInviteRequest(node_id=id, password_hash=HASH), caller=caller)

    redeem, redeem_briefly = invited(uses=2), invited(ttl_ms=100)
    register(desk, "gpu-0")
    assert redeem("gpu-1").user.id == "node:gpu-1"
    for taken in "gpu-0", "gpu-1":
        with pytest.raises(AlreadyExists):
            redeem(taken)
    with pytest.raises(Forbidden, match="starts with 'gpu-'"):
        redeem("cpu-1")
    redeem("gpu-2")
    with pytest.raises(Forbidden, match="used up"):
        redeem("gpu-3")
    wait(desk, 100)
    with pytest.raises(Forbidden, match="expired"):
        redeem_briefly("gpu-3")
    assert sorted(desk.state.logins.rows) == ["invite:id1", "node:gpu-1", "node:gpu-2"]
