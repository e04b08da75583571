"""A command's life, as the job store decides it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import AlreadyExists, Fenced, Forbidden, Invalid, TooLarge
from muster.kit.callers import MEMBER, NODE, Caller
from muster.kit.retention import Retention
from muster.kit.state import Behind, Freshness
from muster.proto.claims_pb2 import Claim, ClaimRequest
from muster.proto.common_pb2 import Error, IdRequest
from muster.proto.jobs_pb2 import AddJobRequest, Job, SubmitJobRequest
from muster.proto.nodes_pb2 import Node
from muster.proto.runs_pb2 import Process, RunReport, Work
from muster.proto.users_pb2 import User
from muster_jobs import job_service
from muster_jobs.decisions import commands, jobs, runs, work
from muster_jobs.decisions.courses import PATIENCE_MS
from muster_jobs.decisions.job_state import Jobs
from tests.support.desk import THE_ADMIN, Desk

ADA, BOB = Caller(MEMBER, "ada"), Caller(MEMBER, "bob")
HOUR_MS = 3_600_000
EXITED = {"cause": "exited", "exit_code": 3}


class Store(Desk):
    """The job store with one command, `j`, and the parts that it hears from."""

    def __init__(self):
        self.service = job_service.build(Jobs(Retention()))
        super().__init__(self.service.state)
        self.put(self.state.users, User(id="ada", role="member", unix_account="alovelace"))
        self.put(self.state.users, User(id="admin", role="admin", builtin=True))
        self.put(self.state.users, User(id="node:n.1", role="node", builtin=True))
        self.node_is(1)

    @property
    def job(self):
        return self.state.jobs["j"]

    @property
    def run(self):
        return self.state.runs.get(self.run_id)

    def submit(self, caller=ADA, freshness=Freshness.CAUGHT_UP, command=None, **fields):
        command = command or {"argv": ["train"], "environment": {"TOKEN": "secret"}}
        request = SubmitJobRequest(id="j", command=command, **fields)
        self.ask(commands.submit, request, caller=caller, freshness=freshness)
        self.work_id = self.state.progress["j"].slots[0].work_id
        self.run_id = f"n%2E1/{self.work_id}"
        return self

    def claim_is(self, state, **fields):
        placed = {"node_id": "n.1", "incarnation": 1, "devices": ["2"], "end_ms": self.now_ms + HOUR_MS}
        self.ask(runs.follow_claim, None, Claim(id=self.work_id, user="ada", state=state, **placed | fields))
        return self

    def node_is(self, incarnation, state=Node.ALIVE):
        self.put(self.state.nodes.table, Node(id="n.1", incarnation=incarnation, state=state))
        return self.wait(0)

    def report(self, incarnation=1, node="n.1", speaker=None, **fields):
        report = RunReport(id=self.run_id, node_id=node, incarnation=incarnation, pid=77, **fields)
        self.ask(runs.report, report, caller=Caller(NODE, speaker or node))
        return self

    def cancel(self, caller=ADA):
        return self.ask(jobs.finish, IdRequest(id="j"), caller=caller).job

    def wait(self, ms):
        self.advance(ms)
        self.settle(*self.service.chores)
        return self


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def running(store):
    return store.submit().claim_is(Claim.GRANTED).report()


def test_a_command_waits_is_placed_runs_and_leaves_only_its_job(store):
    store.submit().claim_is(Claim.WAITING, reason="the booking starts at 9")
    assert (store.job.state, store.job.reason, store.run) == (Job.WAITING, "the booking starts at 9", None)

    store.claim_is(Claim.GRANTED)
    assert (store.run.unix_account, store.run.devices) == ("alovelace", ["2"])
    assert store.run.process.environment == {"TOKEN": "secret", "MUSTER_JOB_ID": "j", "MUSTER_RESTARTS": "0"}

    store.report()
    assert (store.job.state, store.job.node_id, store.job.pid, store.job.reason) == (Job.RUNNING, "n.1", 77, "")

    store.report(outcome=EXITED)
    assert (store.job.state, store.job.outcome.exit_code, store.job.finished_ms) == (Job.FINISHED, 3, store.now_ms)
    assert (len(store.state.work), len(store.state.runs)) == (0, 0)


def test_no_record_holds_the_environment_once_the_command_has_succeeded(running):
    running.report(outcome={"cause": "exited", "exit_code": 0})
    assert not [row for table in running.state.tables.values() for row in table.rows.values() if b"secret" in row]


@pytest.mark.parametrize(
    ("fields", "resources"),
    [
        pytest.param({}, {"cpu": 1}, id="one cpu by default"),
        pytest.param({"resources": {"memory_mb": 9}}, {"cpu": 1, "memory_mb": 9}, id="also beside memory"),
        pytest.param({"booking": "b"}, {}, id="all of a booking by default"),
        pytest.param({"booking": "b", "resources": {"gpu": 1}}, {"gpu": 1}, id="what was asked"),
    ],
)
def test_the_claim_asks_for(store, fields, resources):
    assert store.submit(**fields).state.work[store.work_id].claim.resources == resources


@pytest.mark.parametrize(
    ("command", "error"),
    [
        pytest.param({"argv": [""]}, Invalid, id="no program"),
        pytest.param({"argv": ["a", "b\0"]}, Invalid, id="a nul in an argument"),
        pytest.param({"argv": ["a"], "environment": {"A=": "b"}}, Invalid, id="= in a variable's name"),
        pytest.param({"argv": ["a"], "directory": "here"}, Invalid, id="a relative directory"),
        pytest.param({"argv": ["a" * 400_000]}, TooLarge, id="too long"),
        pytest.param({"argv": ["\1" * 150_000]}, TooLarge, id="too long as json"),
    ],
)
def test_a_process_that_could_never_run_is_refused(store, command, error):
    with pytest.raises(error):
        store.submit(command=command)


def test_the_largest_process_fits_every_record_on_its_way(store):
    store.submit(command={"argv": ["\1" * 78_000 + "a" * 314_000]}).claim_is(Claim.GRANTED)
    store.report(outcome={"cause": "failed_to_start", "error": {"message": "\1" * 500_000}})
    assert store.job.state == Job.FINISHED


def test_a_taken_id_is_refused(store):
    store.ask(jobs.add, AddJobRequest(id="j"))
    with pytest.raises(AlreadyExists):
        store.submit()


def test_an_unmapped_user_is_refused_with_the_fix_but_not_on_stale_knowledge(store):
    with pytest.raises(Behind):
        store.submit(BOB, Freshness.UNCHECKED)
    with pytest.raises(Forbidden, match=r"bob has no Unix account.*muster user map bob"):
        store.submit(BOB)


def test_the_unmapped_builtin_admin_may_use_only_the_builtin_agent(store):
    assert store.submit(THE_ADMIN).state.work[store.work_id].claim.node_ids == ["n.1"]


@pytest.mark.parametrize("change", [{}, {"unix_account": "alovelace", "revoked": True}], ids=["unmapped", "revoked"])
def test_a_user_who_lost_their_account_while_waiting_is_not_placed(store, change):
    store.submit().put(store.state.users, User(id="ada", **change))
    store.claim_is(Claim.GRANTED)
    assert (store.job.outcome.cause, store.run) == ("refused", None)


def test_the_planners_refusal_finishes_the_job(store):
    error = Error(code="no_capacity", message="no node has 9 GPUs")
    store.submit().ask(lambda state, draft: runs.refuse(store.work_id, error, state, draft))
    assert (store.job.state, store.job.outcome.error) == (Job.FINISHED, error)


def test_cancelling_a_waiting_command_finishes_it_and_a_late_grant_starts_nothing(store):
    assert store.submit().cancel().outcome.cause == "cancelled"
    assert store.claim_is(Claim.GRANTED).run is None


def test_a_cancelled_command_keeps_its_claim_until_its_processes_have_gone(running):
    assert running.cancel().state == Job.STOPPING
    assert running.run.stop_cause == "cancelled"
    assert running.work_id in running.state.work
    assert running.report(outcome={"cause": "cancelled"}).job.state == Job.FINISHED


def test_only_the_owner_or_an_admin_cancels(running):
    with pytest.raises(Forbidden):
        running.cancel(BOB)
    assert running.cancel(THE_ADMIN).reason == "admin cancelled it"


def test_a_revoked_claim_stops_the_run(running):
    running.claim_is(Claim.REVOKED, cause="evicted", reason="a booking begins")
    assert (running.run.stop_cause, running.job.reason) == ("evicted", "a booking begins")


def test_the_time_limit_follows_the_claim(running):
    running.claim_is(Claim.GRANTED, end_ms=running.now_ms + 2 * HOUR_MS)
    assert running.run.end_ms == running.job.end_ms == running.now_ms + 2 * HOUR_MS
    assert running.wait(2 * HOUR_MS - 1).run.stop_cause == ""
    assert running.wait(1).run.stop_cause == "time_limit"


def test_only_the_living_incarnation_of_a_runs_own_node_reports_on_it(running):
    running.put(running.state.nodes.table, Node(id="other", incarnation=1, state=Node.ALIVE))
    for fields, error in (
        ({"node": "other"}, Forbidden),
        ({"speaker": "other"}, Forbidden),
        ({"incarnation": 0}, Fenced),
    ):
        with pytest.raises(error):
            running.report(outcome=EXITED, **fields)
    assert running.job.state == Job.RUNNING


def test_a_command_on_a_silent_node_is_unknown_and_is_adopted_on_its_return(running):
    running.node_is(1, Node.DEAD).claim_is(Claim.REVOKED, cause="node_lost").wait(PATIENCE_MS - 1)
    assert (running.job.state, running.run.stop_cause) == (Job.UNKNOWN, "")
    assert running.node_is(2).report(2).wait(PATIENCE_MS).job.state == Job.RUNNING


def test_late_news_of_a_nodes_end_does_not_undo_an_adoption(running):
    running.node_is(2).report(2).claim_is(Claim.REVOKED, cause="node_lost")
    assert running.job.state == Job.RUNNING


def test_an_incarnation_that_the_planner_knows_before_we_do_has_not_ended(store):
    assert store.submit().claim_is(Claim.GRANTED, incarnation=2).wait(0).job.state == Job.WAITING


def test_after_ten_silent_minutes_it_is_lost_and_its_agent_will_be_told_to_stop_it(running):
    running.node_is(1, Node.DEAD).wait(PATIENCE_MS)
    assert (running.job.outcome.cause, running.run.stop_cause) == ("node_lost", "node_lost")
    running.node_is(2).report(2, outcome=EXITED)
    assert (running.job.outcome.cause, running.run) == ("node_lost", None)


def test_the_job_stores_own_downtime_loses_no_command(running):
    running.node_is(1, Node.DEAD)
    running.now_ms += 2 * PATIENCE_MS
    assert running.wait(1000).job.state == Job.UNKNOWN


def test_a_lost_run_is_forgotten_with_its_node(running):
    running.node_is(1, Node.DEAD).wait(PATIENCE_MS)
    running.ask(lambda state, draft: draft.remove(state.nodes.table, Node(id="n.1")))
    assert running.wait(0).run is None


def test_work_without_patience_ends_with_its_node(store):
    heard = []
    store.state.work_listeners["marks"] = lambda _state, its_work, _draft: heard.append(its_work.state)
    process, claim = Process(argv=["serve"]), ClaimRequest(user="ada", endless=True)
    store.work_id = store.ask(lambda state, draft: work.start(state, state.marks, "a", process, claim, draft))
    store.run_id = f"n%2E1/{store.work_id}"
    store.claim_is(Claim.GRANTED, end_ms=0).report().node_is(1, Node.DEAD)
    assert heard == [Work.PLACED, Work.RUNNING, Work.ENDED]


def _incarnation(store):
    return store.state.nodes.table["n.1"].incarnation


def _report_if_living(store, **fields):
    if "n.1" in store.state.nodes.living:
        store.report(_incarnation(store), **fields)


STEPS = {
    "grant": lambda store: store.claim_is(Claim.GRANTED),
    "evict": lambda store: store.claim_is(Claim.REVOKED, cause="evicted"),
    "lose claim": lambda store: store.claim_is(Claim.REVOKED, cause="node_lost"),
    "start": _report_if_living,
    "exit": lambda store: _report_if_living(store, outcome=EXITED),
    "cancel": Store.cancel,
    "die": lambda store: store.node_is(_incarnation(store), Node.DEAD),
    "rejoin": lambda store: store.node_is(_incarnation(store) + 1),
    "wait": lambda store: store.wait(HOUR_MS),
}


@given(st.lists(st.sampled_from(list(STEPS)), max_size=12))
def test_in_any_order_of_events_a_command_is_placed_at_most_once_and_finishes_once(steps):
    store = Store().submit()
    for step in [*steps, "cancel", "die", "wait"]:
        STEPS[step](store)
        assert (store.work_id in store.state.work) == (store.job.state != Job.FINISHED)
    assert store.kinds("runs").count("added") <= 1
    assert store.kinds("jobs").index("finished") == len(store.kinds("jobs")) - 1
    assert store.run is None or store.run.stop_cause
