"""The job store's rules for graph runs, with the planner and the agents played by the test."""

import random
from functools import partial

import pytest

from muster.errors import Forbidden, Invalid, NotFound
from muster.kit.callers import MEMBER, NODE, Caller
from muster.kit.retention import Retention
from muster.proto.claims_pb2 import Claim
from muster.proto.common_pb2 import Error
from muster.proto.graph_slots_pb2 import ExchangeRequest, GetPartRequest, ObjectIds
from muster.proto.graphs_pb2 import AddStepsRequest, CreateGraphRequest, GraphRun, ReadResultRequest, RecallRequest
from muster.proto.nodes_pb2 import Node
from muster.proto.steps_pb2 import GraphStep, StepEnd
from muster.proto.tasks_pb2 import Task
from muster.proto.users_pb2 import User
from muster_jobs.decisions.graphs import ending, exchanges, reading, slots, submitting
from muster_jobs.decisions.state import JobStore
from tests.support.desk import Desk

ADA = Caller(MEMBER, "ada")
CHORES = ending.drop_abandoned_uploads, ending.forget_old, ending.sweep


class Store(Desk):
    def __init__(self, **retention):
        self._retention = Retention(**retention)
        super().__init__(JobStore(self._retention))
        self.put(self.state.users, User(id="ada", unix_account="ada"))
        for node in "n1", "n2":
            self.put(self.state.nodes.table, Node(id=node, state=Node.ALIVE, incarnation=1))

    def create(self, count):
        request = CreateGraphRequest(worker={"argv": ["python"]}, pools=[{"resources": {"cpu": 1}}], steps=count)
        self.id = self.ask(submitting.create, request, caller=ADA).graph.id

    def submit(self, *steps):
        """Each step is the fields of a `GraphStep`."""
        self.create(len(steps))
        steps = [GraphStep(part_count=1, **fields) for fields in steps]
        self.ask(submitting.add, AddStepsRequest(id=self.id, parts=[b"code"], steps=steps), caller=ADA)
        self.tend()

    def tend(self):
        self.settle(partial(slots.follow, self.id), partial(slots.balance, self.id), *CHORES)

    def grant(self, node):
        id = self.waiting[0]
        incarnation = self.state.nodes.living[node]
        self.put(self.state.claims, Claim(id=id, state=Claim.GRANTED, node_id=node, incarnation=incarnation))
        self.tend()
        return f"{node}/{id}"

    def exchange(self, slot, *ends, wanted=1000):
        node = slot.partition("/")[0]
        request = ExchangeRequest(id=slot, incarnation=self.state.nodes.living[node], ends=ends, wanted=wanted)
        self.ask(exchanges.report, request, caller=Caller(NODE, node))
        reply = self.ask(partial(exchanges.take, request, is_last_look=False))
        self.tend()
        return reply.orders if reply else []

    def restart_node(self, node):
        incarnation = self.state.nodes.living[node] + 1
        self.put(self.state.nodes.table, Node(id=node, state=Node.ALIVE, incarnation=incarnation))
        self.tend()

    def reload(self, chance):
        old, self.state = self.state, JobStore(self._retention)
        for name, table in old.tables.items():
            for id in chance.sample([*table.rows], len(table)):
                self.state.tables[name].apply(id, table.rows[id])

    @property
    def waiting(self):
        return [slot.id for slot in self.state.graphs.slots.values() if not slot.HasField("run")]

    @property
    def run(self):
        return self.state.graphs.runs[self.id]


def done(order, **fields):
    return StepEnd(number=order.number, attempt=order.attempt, **fields or {"value": b"v"})


def numbers(orders):
    return [order.number for order in orders]


def test_a_fused_chain_goes_out_whole_but_a_step_that_runs_once_only_first():
    store = Store()
    store.submit({}, *({"needs": [n], "fused": True, "once": n == 2} for n in range(4)))
    orders = store.exchange(slot := store.grant("n1"))
    assert [(order.number, order.follows) for order in orders] == [(0, False), (1, True), (2, True)]
    assert numbers(store.exchange(slot, *map(done, orders))) == [3, 4]


def test_repeating_an_exchange_counts_nothing_twice():
    store = Store()
    store.submit({"retries": 1})
    [first] = store.exchange(slot := store.grant("n1"))
    for _ in range(3):
        [again] = store.exchange(slot, done(first, cause=StepEnd.RAISED))
    store.exchange(slot, done(again))
    assert (again.attempt, store.run.state) == (1, GraphRun.SUCCEEDED)


def test_a_step_waits_for_the_idle_worker_beside_its_largest_input():
    store = Store()
    store.submit({}, {}, {"needs": [0, 1]})
    near, far = store.grant("n1"), store.grant("n2")
    [large], [small] = store.exchange(near), store.exchange(far)
    store.exchange(near, done(large, size=10**6))
    assert numbers(store.exchange(far, done(small, size=10**4))) == []
    assert numbers(store.exchange(near)) == [2]


def test_claims_grow_with_what_is_granted_and_go_with_the_work():
    store = Store()
    store.submit(*[{}] * 20)
    held = [store.grant("n1") for _ in range(6)]
    assert len(store.waiting) == 6
    orders = store.exchange(held[0])
    while len(store.state.graphs.courses[store.id].ready_counts().values()):
        orders = store.exchange(held[0], *map(done, orders))
    assert store.waiting == []


@pytest.mark.parametrize(
    ("age_ms", "user", "stays"), [(59_999, "bob", True), (60_000, "bob", False), (60_000, "ada", True)]
)
def test_a_slot_makes_way_for_another_user_after_a_minute(age_ms, user, stays):
    store = Store()
    store.submit({}, {"needs": [0]})
    [first] = store.exchange(slot := store.grant("n1"))
    store.put(store.state.claims, Claim(id="other", user=user, state=Claim.WAITING))
    store.advance(age_ms)
    assert (bool(store.exchange(slot, done(first))), bool(store.waiting)) == (stays, not stays)


def test_a_run_that_has_had_workers_waits_for_its_nodes_to_come_back():
    store = Store()
    store.submit({})
    store.exchange(store.grant("n1"))
    store.restart_node("n1")
    store.ask(partial(slots.refuse, refused := store.waiting[0], Error(code="no_capacity", message="no node")))
    store.advance(1000)
    store.tend()
    assert (store.run.state, len(store.waiting), refused in store.waiting) == (GraphRun.RUNNING, 1, False)


def test_a_run_without_a_time_limit_is_told_that_one_may_help():
    store = Store()
    store.submit({})
    store.put(store.state.claims, Claim(id=store.waiting[0], state=Claim.WAITING, reason="it waits"))
    store.tend()
    reading.present(store.state, run := GraphRun(id=store.id))
    assert run.progress.reason.startswith("it waits; without a time limit")
    reading.present(store.state, run := GraphRun(id=store.id, duration_ms=1000))
    assert run.progress.reason == "it waits"


def test_a_node_reaches_only_the_runs_that_it_has_a_slot_of():
    store = Store()
    store.submit({})
    slot, read = store.grant("n1"), ReadResultRequest(id=store.id, node_id="n1")
    assert reading.object_to_read(store.state, read, Caller(NODE, "n1")) == f"{store.id}/0"
    with pytest.raises(Forbidden):
        reading.object_to_read(store.state, read, Caller(NODE, "n2"))
    for decision, request in (exchanges.get_part, GetPartRequest), (exchanges.report, ExchangeRequest):
        with pytest.raises(Forbidden):
            store.ask(decision, request(id=slot), caller=Caller(NODE, "n2"))


@pytest.mark.parametrize("fields", [{"needs": [0]}, {"fused": True}, {"pool": 1}, {"first_part": 1}])
def test_a_step_that_names_what_is_not_there_is_refused(fields):
    with pytest.raises(Invalid, match="step 0"):
        Store().submit(fields)


def test_an_abandoned_upload_is_cancelled():
    store = Store()
    store.create(5)
    store.advance(600_000)
    store.tend()
    assert (store.run.state, store.state.jobs[store.id].outcome.cause) == (GraphRun.CANCELLED, "cancelled")


def test_every_blocked_step_of_many_is_skipped_with_the_cause():
    store = Store()
    store.submit({"name": "root"}, *({"needs": [n]} for n in range(1200)))
    [root] = store.exchange(slot := store.grant("n1"))
    store.exchange(slot, done(root, cause=StepEnd.RAISED))
    skipped = [task.failure for task in store.state.tasks.values() if task.state == Task.CANCELLED]
    assert (store.run.failures[0].blocked_count, skipped) == (1200, ["it needs root, which failed (raised)"] * 1200)


def test_retention_frees_older_runs_with_their_results():
    store, ids = Store(finished_count=2), []
    for key in "ab":
        store.submit({"key": key}, {"outputs": ["out"]}, {})
        slot, orders = store.grant("n1"), []
        while orders := store.exchange(slot, *(done(order, size=10**6) for order in orders)):
            ids += (order.object_id for order in orders)

    def unneeded():
        return [ids.index(id) for id in store.ask(exchanges.find_unneeded, ObjectIds(ids=ids)).ids]

    assert unneeded() == [2, 5]
    store.advance(60_000)
    store.settle(*CHORES)
    assert unneeded() == [0, 1, 2, 5]
    assert store.ask(submitting.recall, RecallRequest(keys="ab"), caller=ADA).known == [False, True]
    store.advance(Retention().finished_ms)
    store.settle(*CHORES)
    graphs = store.state.graphs
    assert not any(
        (store.state.tasks, graphs.parts, graphs.settings, graphs.courses, graphs.makers, +graphs.part_bytes)
    )
    with pytest.raises(NotFound):
        submitting.require(store.state, store.id)


@pytest.mark.parametrize("seed", range(30))
def test_a_random_run_ends_right_through_restarts_and_lost_nodes(seed):
    chance, store = random.Random(seed), Store()
    needs = [chance.sample(range(n), min(n, chance.randrange(3))) for n in range(25)]
    store.submit(*({"needs": it, "fused": it == [n - 1]} for n, it in enumerate(needs)))
    held, homes, losses = {}, {}, 0
    for _ in range(1000):
        if store.run.finished_ms:
            break
        held = {slot: orders for slot, orders in held.items() if slot in store.state.graphs.slots}
        node, luck = chance.choice(["n1", "n2"]), chance.random()
        if luck < 0.1:
            store.reload(chance)
        elif luck < 0.15 and (losses := losses + 1) <= 2:
            homes = {number: home for number, home in homes.items() if home != node}
            store.restart_node(node)
        elif store.waiting and len(held) < 3:
            held[store.grant(node)] = []
        else:
            slot, ends = chance.choice([*held]), []
            for order in held[slot][: chance.randrange(1, 4)]:
                if lost := [need for need in needs[order.number] if need not in homes]:
                    attempt = store.state.tasks[f"{store.id}/{lost[0]}"].attempt
                    ends.append(done(order, cause=StepEnd.INPUT_LOST, lost={"number": lost[0], "attempt": attempt}))
                    break
                assert order.number not in homes, "only lost work runs again"
                homes[order.number] = slot.partition("/")[0]
                ends.append(done(order, size=10**6))
            held[slot] = store.exchange(slot, *ends, wanted=chance.randrange(1, 5))
    assert store.run.state == GraphRun.SUCCEEDED
    assert {task.state for task in store.state.tasks.values()} == {Task.FINISHED}
