"""Random operations, node losses and restarts, with every rule checked after each."""

from contextlib import suppress
from random import Random

import pytest

from muster.errors import MusterError
from muster.proto.claims_pb2 import Claim
from muster.proto.reservations_pb2 import Reservation
from tests.planner import checker
from tests.planner.support import HOUR, MINUTE, T0, Planning, stage

NODES = {
    "a": {"gpus": 4, "cpu": 8, "labels": {"rack": "1"}},
    "b": {"gpus": 4, "cpu": 8, "labels": {"rack": "2"}},
    "c": {"gpus": 2, "cpu": 4, "labels": {"rack": "1"}, "model": "Tesla V100", "memory_mb": 16_000},
}
CONDITIONS = [
    {"labels": {"rack": "1"}},
    {"node_ids": ["a", "c"]},
    {"device_models": ["v100"]},
    {"device_memory_mb": 20_000},
    {"device_ids": ["1", "2"]},
]
USERS = "ada", "bob", "cy", "di"
TICK = 10 * MINUTE


class Story:
    def __init__(self, seed):
        self.random = Random(seed)
        self.desk = desk = Planning()
        self.count = 0
        # Reservations that were without their place when they were due, and so have less than they asked for.
        self.interrupted = set()
        desk.call("plans.create", name="pool", step_ms=TICK, capacity={"cpu": 12, "gpu": 6})
        for id, facts in NODES.items():
            desk.node(id, **facts)
        desk.team("vision", "ada", "bob")
        for plan in "default", "pool":
            desk.call("quotas.set", plan=plan, team="vision", limits={"peak": {"gpu": 5}})
            desk.call("quotas.set", plan=plan, user="cy", limits={"hours": {"gpu": 5}, "period_ms": 3 * HOUR})

    def submit(self, verb="submit", id=None):
        random, desk = self.random, self.desk
        plan = random.choice(["default", "default", "pool"])
        fields = {
            "id": id or self._new_id(),
            "plan": plan,
            "user": desk.booking(id).user if id else random.choice(USERS),
            "stages": [self._stage(plan) for _ in range(random.choice([1, 1, 2, 3]))],
            "interpreter": random.randrange(4),
            "arrival_ms": desk.now_ms + random.randrange(-1, 12) * TICK,
            "slack_ms": random.choice([0, 2, 6, 12]) * TICK,
            "earliest": random.random() < 0.2,
            "pinned": random.random() < 0.15,
            "dry_run": random.random() < 0.1,
        }
        if random.random() < 0.1:
            fields["repeat"] = {"every_ms": 4 * HOUR, "count": 2}
        self._call_without_harm(f"reservations.{verb}", **fields)

    def update(self):
        if id := self._some_booking():
            self.submit("update", id)

    def extend(self):
        if id := self._some_booking():
            self._call_without_harm("reservations.extend", id=id, by_ms=self.random.choice([-1, 1, 3]) * TICK)

    def delete(self):
        if id := self._some_booking():
            self.desk.call("reservations.delete", id=id)

    def add(self):
        start, node = self.desk.now_ms + self.random.randrange(12) * TICK, self.random.choice([*NODES])
        place = {"start_ms": start, "end_ms": start + 2 * TICK, "node_id": node, "resources": {"gpu": 1}}
        self._call_without_harm("reservations.add", id=self._new_id(), user="admin", allocations=[place])

    def maintain(self):
        start, node = self.desk.now_ms + self.random.randrange(12) * TICK, self.random.choice([*NODES])
        self.desk.call("reservations.maintain", node_ids=[node], start_ms=start, duration_ms=2 * TICK)

    def claim(self):
        random, id = self.random, self._some_booking()
        timed = {"duration_ms": random.randint(1, 6) * TICK}
        terms = [timed, timed, timed | {"borrow": True}, {"endless": True}, {"endless": True, "protected": True}]
        terms += [timed | {"gang": self._new_id(), "gang_size": 2}, timed | {"gpu_share": True}]
        terms += [{"booking": id, "user": self.desk.booking(id).user}] * 2 if id else []
        fields = {"user": random.choice(USERS), "gpu": random.randint(1, 2)} | random.choice(terms)
        self.desk.request(self._new_id(), self._new_id(), **fields)

    def release(self):
        claims = sorted(self.desk.state.claims.values(), key=lambda claim: claim.id)
        self.desk.release("", *(c.id for c in claims if c.state == Claim.REVOKED or self.random.random() < 0.3))

    def resume(self):
        state = self.desk.state
        claims = sorted(state.claims.values(), key=lambda claim: claim.id)
        resumptions = [{"id": claim.id, "incarnation": state.nodes.living.get(claim.node_id, 1)} for claim in claims]
        self.desk.call("claims.resume", resumptions=resumptions)

    def lose_node(self):
        self.desk.lose(self.random.choice([*NODES]))

    def change_node(self):
        id = self.random.choice([*NODES])
        changes = [{}] * 6 + [{"gpus": 1}, {"cpu": 2}, {"labels": {"rack": "3"}}, {"draining": True}]
        self.desk.node(id, **NODES[id] | self.random.choice(changes))

    def resize_pool(self):
        self.desk.call("plans.update", name="pool", capacity={"cpu": 12, "gpu": self.random.choice([3, 6, 6])})

    def wait(self):
        self.desk.wait(self.random.choice([1, 1500, MINUTE, TICK, TICK, 3 * TICK]))

    def restart(self):
        self.desk.restart()

    def step(self):
        weights = {self.submit: 12, self.claim: 4, self.wait: 5, self.change_node: 4, self.release: 3, self.update: 2}
        rare = self.extend, self.delete, self.add, self.maintain, self.lose_node, self.resize_pool, self.restart
        weights |= dict.fromkeys(rare, 1) | {self.resume: 2}
        self._note_interruptions()
        self.random.choices([*weights], [*weights.values()])[0]()
        self._note_interruptions()

    def check(self):
        state, now = self.desk.state, self.desk.now_ms
        records, claims = list(state.reservations.values()), list(state.claims.values())
        nodes = {node.id: node for node in state.nodes.table.values()}
        checker.check_nodes(nodes.values(), records, claims, now)
        uses = list(checker.booked(records))
        capacity = checker.amounts_of(state.plans["pool"].capacity)
        checker.check_within([use for use in uses if use.plan == "pool"], capacity, now, "the pool")
        for record in records:
            checker.check_places(record, nodes, now)
            if not (record.lost_allocations or record.id in self.interrupted):
                checker.check_definition(record, state.plans[record.plan].step_ms)
        live = (claim for claim in claims if claim.state != Claim.REVOKED and not (claim.booking or claim.borrowing))
        uses += [checker.claimed(claim) for claim in live if claim.request.protected or not claim.request.endless]
        for quota in state.quotas.values():
            users = ["ada", "bob"] if quota.team else [quota.user]
            checker.check_quota([u for u in uses if u.plan == quota.plan and u.user in users], quota.limits, now)

    def _call_without_harm(self, name, **fields):
        """Only a success changes anything, and then it moves no other booking that is pinned or about to start."""
        desk = self.desk
        before, changes, is_done = dict(desk.state.reservations.rows), len(desk.changes), False
        with suppress(MusterError):
            desk.call(name, settles=False, **fields)
            is_done = not fields.get("dry_run")
        assert is_done or len(desk.changes) == changes
        for _, id, kind in desk.changes[changes:]:
            if id != fields["id"] and id in before:
                old, new = Reservation.FromString(before[id]), desk.booking(id)
                assert (kind, old.pinned, new.state) == ("moved", False, old.state)
                thaw = desk.now_ms + 5 * MINUTE
                assert [a for a in old.allocations if a.start_ms <= thaw] == [
                    a for a in new.allocations if a.start_ms <= thaw
                ]
        desk.rest()

    def _note_interruptions(self):
        for record in self.desk.state.reservations.values():
            if any(a.start_ms <= self.desk.now_ms for a in record.lost_allocations):
                self.interrupted.add(record.id)

    def _stage(self, plan):
        random = self.random
        gang, conditions = random.choice([1, 1, 2]), {}
        if plan == "default" and random.random() < 0.4:
            conditions = random.choice([*CONDITIONS, {"distinct_nodes": True}])
        resources = {"gpu": random.choice([1, 1, 2]), "cpu": random.choice([0, 0.5, 3])}
        return stage(random.randint(1, 5) * TICK, gang * random.choice([1, 1, 2]), gang, **resources, **conditions)

    def _some_booking(self):
        ids = sorted(r.id for r in self.desk.state.reservations.values() if r.last_end_ms > self.desk.now_ms)
        return ids and self.random.choice(ids)

    def _new_id(self):
        self.count += 1
        return f"n{self.count}"


@pytest.mark.parametrize("seed", [*range(12), *(pytest.param(n, marks=pytest.mark.long) for n in range(12, 400))])
def test_every_rule_holds_after_any_mix_of_operations(seed):
    story = Story(seed)
    for _ in range(100):
        story.step()
        story.check()
    assert story.desk.kinds("reservations").count("added") > 5


@pytest.mark.parametrize("seed", range(4))
def test_a_restart_changes_no_later_decision_on_bookings(seed):
    steady, restarted = Story(seed), Story(seed)
    for _ in range(25):
        for story in steady, restarted:
            for act in story.submit, story.submit, story.update, story.wait:
                act()
        restarted.restart()
        assert list(restarted.desk.state.reservations.values()) == sorted(
            steady.desk.state.reservations.values(), key=lambda record: record.id
        )


@pytest.mark.parametrize(
    ("field", "value"), [("count", 1), ("end_ms", T0 + 30 * MINUTE), ("start_ms", T0 - HOUR), ("devices", ["0"] * 2)]
)
def test_the_checker_sees_a_spoiled_allocation(desk, field, value):
    desk.node("n", gpus=2)
    record, nodes = desk.book("b", stage(count=2, gpu=1)), list(desk.state.nodes.table.values())

    def check():
        checker.check_definition(record)
        checker.check_nodes(nodes, [record], [], T0)

    check()
    record.allocations[0].ClearField(field)
    record.allocations[0].MergeFrom(type(record.allocations[0])(**{field: value}))
    with pytest.raises(AssertionError):
        check()
