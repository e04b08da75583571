"""The job store's decisions about commands, with a test in the places of the planner and the agents."""

from muster.kit.callers import NODE, Caller
from muster.proto.claims_pb2 import Claim
from muster.proto.runs_pb2 import Work
from muster_jobs import job_service
from muster_jobs.decisions import booking_uses
from tests.records.store import Store

HOUR_MS = 3_600_000


class CommandStore(Store):
    def submit(self, id="c", **fields):
        return self.call("jobs.submit", id=id, command={"argv": ["train"]}, **fields).job

    def job(self, id="c"):
        return self.state.jobs[id]

    def waiting(self):
        return [work for work in self.state.work.values() if work.state == Work.WAITING]

    def runs(self):
        return list(self.state.runs.values())

    def claim_is(self, id, claim):
        self._mirror(self.state.claims, job_service.follow_claim, id, claim)

    def booking_is(self, id, booking):
        self._mirror(self.state.uses.bookings, booking_uses.follow_booking, id, booking)

    def grant(self, node="a", **fields):
        """Grant the oldest claim that waits, and return its run."""
        work = self.waiting()[0]
        place = {"node_id": node, "incarnation": 1, "start_ms": self.now_ms, "end_ms": self.now_ms + HOUR_MS}
        asked = {"id": work.id, "user": work.claim.user, "request": work.claim, "booking": work.claim.booking}
        self.claim_is(work.id, Claim(state=Claim.GRANTED, **asked | place | {"end_cause": "time_limit"} | fields))
        return self.state.runs[f"{node}/{work.id}"]

    def change_claim(self, run, **fields):
        claim = self.state.claims[run.id.partition("/")[2]]
        claim.MergeFrom(Claim(**fields))
        self.claim_is(claim.id, claim)

    def report(self, run, **fields):
        place = {"id": run.id, "node_id": run.node_id, "incarnation": 1, "pid": 77}
        self.call("runs.report", caller=Caller(NODE, run.node_id), **place | fields)
        return run

    def end(self, run, code=0, cause="exited", warned=False, **fields):
        self.report(run, outcome={"cause": cause, "exit_code": code, "warned": warned}, **fields)

    def _mirror(self, table, on_change, id, new):
        def copy(state, draft):
            old = table.get(id)
            draft.put(table, new) if new else draft.remove(table, old)
            on_change(state, old, new, draft)

        self.ask(copy)
