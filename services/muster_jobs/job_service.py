"""The part of the job store that keeps jobs, runs work on agents, and records what is used."""

import asyncio
from contextlib import suppress
from typing import TypeVar

from muster.errors import MusterError
from muster.kit.claiming import Claimant
from muster.kit.clock import now_ms
from muster.kit.runtime import Runtime
from muster.kit.service import Mirror, Service
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster_jobs import relays
from muster_jobs.decisions import booking_uses, commands, daily_uses, jobs, node_uses, runs, work
from muster_jobs.decisions.job_state import Jobs
from muster_jobs.snapshots import Snapshots

S = TypeVar("S", bound=Jobs)

_BOOKINGS_LAG_S = 0.5
_RESUME_S = 0.5


def build(state: S) -> Service[S]:
    state.work_listeners[state.jobs.name] = commands.follow_work
    snapshots = Snapshots()
    claimant = Claimant[Jobs](
        prefix=work.ID_PREFIX,
        claims=state.claims,
        on_change=follow_claim,
        work=state.work,
        claims_of=lambda its_work: [its_work.id],
        is_wanted=lambda state, id: id in state.work,
        request_for=runs.claim_to_request,
        on_refusal=runs.refuse,
    )
    return Service(
        name="jobs",
        state=state,
        decisions={
            "jobs.add": jobs.add,
            "jobs.submit": commands.submit,
            "jobs.retry": commands.retry,
            "jobs.finish": jobs.finish,
            "jobs.get": jobs.get,
            "runs.report": runs.report,
            "node_uses.report": node_uses.report,
            "daily_uses.sum": daily_uses.add_up,
        },
        relays={
            "jobs.extend": relays.extend,
            "jobs.read_output": relays.read_output,
            "jobs.write_input": relays.write_input,
            "jobs.write_port": relays.write_port,
            "jobs.read_port": relays.read_port,
            "jobs.upload_snapshot": snapshots.upload,
            "runs.read_snapshot": snapshots.read,
        },
        mirrors=[
            Mirror("nodes", state.nodes.table),
            Mirror("users", state.users),
            Mirror("plans", state.uses.plans, vouches=False, lag_s=_BOOKINGS_LAG_S),
            Mirror("reservations", state.uses.bookings, booking_uses.follow_booking, False, lag_s=_BOOKINGS_LAG_S),
        ],
        chores=[
            jobs.forget_finished,
            runs.stop_overdue,
            runs.follow_nodes,
            runs.forget_runs_of_forgotten_nodes,
            commands.follow_dependencies,
            commands.announce_ends,
            booking_uses.review,
            node_uses.review,
            node_uses.forget_ended_nodes,
            daily_uses.count,
        ],
        tasks=[claimant.run, _resume_claims, snapshots.sweep, _release_idle_bookings],
        on_start=_resume,
    )


def follow_claim(state: Jobs, old: Claim | None, new: Claim | None, draft: Draft) -> None:
    runs.follow_claim(state, old, new, draft)
    daily_uses.follow_claim(state, old, new, draft)
    if new:
        booking_uses.follow_claim(state, new, draft)


def _resume(state: Jobs, draft: Draft) -> None:
    booking_uses.resume(state, draft)
    node_uses.resume(state, draft)


async def _resume_claims(runtime: Runtime[Jobs]) -> None:
    """Have the planner count on work again that has outlived the loss of its node."""
    while True:
        await asyncio.sleep(_RESUME_S)
        if resumptions := runs.claims_to_resume(runtime.state):
            await runtime.saved()
            with suppress(MusterError):
                await runtime.cluster.claims.resume(resumptions=resumptions)


async def _release_idle_bookings(runtime: Runtime[Jobs]) -> None:
    # One try each time, since the booking may be in use again by the next.
    planner = runtime.cluster.with_timeout(0).reservations
    while True:
        await asyncio.sleep(1)
        for id in booking_uses.due_for_release(runtime.state, now_ms()):
            if (use := runtime.state.uses.of_bookings.get(id)) and use.release_ms:
                with suppress(MusterError):
                    await planner.delete(id=id)
