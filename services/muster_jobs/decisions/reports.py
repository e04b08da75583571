"""Errors and profiles: what a job's processes report to its owner. They are only added, and expire."""

from collections.abc import Callable
from typing import Any

from muster.kit.callers import MEMBER, NODE, Caller
from muster.kit.faults import Fault, refusal
from muster.kit.service import View
from muster.kit.state import Draft
from muster.proto.errors_pb2 import ErrorReport, IdReply, ReportErrorRequest
from muster.proto.profiles_pb2 import AddProfileRequest, Profile
from muster_jobs.decisions.bounds import serial_id
from muster_jobs.decisions.state import JobStore


def report_error(state: JobStore, request: ReportErrorRequest, draft: Draft) -> IdReply:
    caller = draft.caller
    error = ErrorReport(
        id=serial_id(draft),
        job_id=request.job_id,
        type=request.type,
        message=request.message,
        reporter=caller.user,
        added_ms=draft.now_ms,
    )
    if request.job_id:
        error.user = _owner_of(state, request.job_id, caller)
    elif caller.role == MEMBER:
        error.user = caller.user
    draft.put(state.errors, error)
    return IdReply(id=error.id)


def add_profile(state: JobStore, request: AddProfileRequest, draft: Draft) -> IdReply:
    caller, node_id = draft.caller, request.node_id
    if backwards := [index for index, event in enumerate(request.events) if event.end_ms < event.start_ms]:
        raise refusal([Fault(f"events[{index}].end_ms", "must not be before start_ms") for index in backwards])
    if caller.role == NODE:
        caller.require_node(node_id := node_id or caller.name)
    profile = Profile(
        id=serial_id(draft),
        job_id=request.job_id,
        user=_owner_of(state, request.job_id, caller),
        node_id=node_id,
        component=request.component,
        events=request.events,
        added_ms=draft.now_ms,
    )
    draft.put(state.profiles, profile)
    return IdReply(id=profile.id)


def _owner_of(state: JobStore, job_id: str, caller: Caller) -> str:
    """A node may report on any job, under its own name, since a report often comes after the work has left it."""
    owner = state.jobs.require(job_id).user
    if caller.role != NODE:
        caller.require_owner(owner, f"job {job_id!r}")
    return owner


class ErrorsForCaller(View):
    def selector(self, request: Any, caller: Caller) -> Callable[[Any], bool]:
        def is_wanted(error: ErrorReport) -> bool:
            may_read = caller.is_admin or error.user in ("", caller.user)
            return may_read and (not request.job_id or error.job_id in ("", request.job_id))

        return is_wanted
