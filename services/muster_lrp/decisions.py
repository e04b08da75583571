"""The desired processes and the decisions about them, which do no I/O."""

from collections.abc import Callable
from typing import Any

from muster.bbs import Document, changes, faults, halves, json_form, reading, validation, versions
from muster.bbs.rules import Rule
from muster.errors import AlreadyExists, Conflict, Invalid, TooLarge
from muster.kit import limits
from muster.kit.callers import ANYONE, Caller
from muster.kit.redaction import redact
from muster.kit.service import View
from muster.kit.state import Draft, State
from muster.proto.bbs_pb2 import DesiredLRP, ModificationTag
from muster.proto.common_pb2 import Ack
from muster.proto.lrps_pb2 import (
    ConvertLrpRequest,
    GetLrpRequest,
    Lrp,
    LrpDocumentRequest,
    LrpEvent,
    LrpReply,
    LrpRequest,
    LrpVerdict,
    RunInfoReply,
    SchedulingInfoReply,
    UpdateLrpRequest,
)


class Processes(State):
    def __init__(self) -> None:
        super().__init__()
        self.lrps = self.table("lrps", Lrp)


class LrpView(View):
    def selector(self, request: Any, caller: Caller) -> Callable[[Lrp], bool]:
        domain, user, guids = request.domain, request.user, set(request.process_guids)
        return lambda lrp: (
            domain in ("", lrp.domain) and user in ("", lrp.user) and (not guids or lrp.process_guid in guids)
        )


def validate(_state: Processes, request: LrpDocumentRequest, _draft: Draft) -> LrpVerdict:
    found = validation.DESIRED_LRP(_document(request, "desired_lrp"))
    return LrpVerdict(valid=not found, errors=faults.errors(found), invalid_fields=faults.invalid_fields(found))


def convert(_state: Processes, request: ConvertLrpRequest, draft: Draft) -> LrpReply:
    older = versions.downgraded(_message(request, "desired_lrp"), request.version)
    return LrpReply(desired_lrp=older, user=draft.caller.user)


def desire(state: Processes, request: LrpDocumentRequest, draft: Draft) -> Ack:
    # BBS fills the metrics guid in on every read. Nothing can change it later, so once is the same.
    desired = changes.with_metrics_guid(_message(request, "desired_lrp", validation.DESIRED_LRP))
    guid = desired.process_guid
    if len(guid) > limits.ID_BYTES:
        message = f"process_guid has {len(guid):,} bytes, over the limit of {limits.ID_BYTES}"
        raise TooLarge(message, fix="Choose a shorter one.", fields=["process_guid"])
    if guid in state.lrps:
        raise AlreadyExists(f"lrp {guid!r} already exists", fix="Update it, remove it first, or choose another guid.")
    desired.modification_tag.CopyFrom(ModificationTag(epoch=draft.new_id()))
    lrp = Lrp(process_guid=guid, domain=desired.domain, user=draft.caller.user, created_ms=draft.now_ms)
    lrp.desired_lrp.CopyFrom(desired)
    draft.put(state.lrps, lrp)
    return Ack()


def update(state: Processes, request: UpdateLrpRequest, draft: Draft) -> LrpReply:
    change = _message(request, "update", validation.UPDATE)
    lrp = _own(state, request.process_guid, draft)
    tag = lrp.desired_lrp.modification_tag
    if request.HasField("modification_tag") and request.modification_tag != tag:
        raise Conflict(
            f"lrp {lrp.process_guid!r} has changed, and is now at index {tag.index} of epoch {tag.epoch}",
            fix="Nothing was updated. Get it again, and decide afresh.",
        )
    detail = LrpEvent(before=lrp)
    lrp.desired_lrp.CopyFrom(changes.updated(lrp.desired_lrp, change, draft.new_id))
    try:
        draft.put(state.lrps, lrp, detail=detail)
    except TooLarge:
        # A process too large to go twice into one event must still be scalable. Updates leave its run info alone.
        redact(detail, ANYONE)
        draft.put(state.lrps, lrp, detail=detail)
    return _reply(lrp)


def remove(state: Processes, request: LrpRequest, draft: Draft) -> LrpReply:
    lrp = _own(state, request.process_guid, draft)
    draft.remove(state.lrps, lrp)
    return _reply(lrp)


def get(state: Processes, request: GetLrpRequest, draft: Draft) -> LrpReply:
    reply = _reply(state.lrps.require(request.process_guid))
    if request.HasField("version"):
        # First, so that a refusal cannot tell others anything about the run info.
        redact(reply, draft.caller)
        reply.desired_lrp.CopyFrom(versions.downgraded(reply.desired_lrp, request.version))
    return reply


def scheduling_info(state: Processes, request: LrpRequest, _draft: Draft) -> SchedulingInfoReply:
    lrp = state.lrps.require(request.process_guid)
    return SchedulingInfoReply(scheduling_info=halves.scheduling_info(lrp.desired_lrp))


def run_info(state: Processes, request: LrpRequest, _draft: Draft) -> RunInfoReply:
    lrp = state.lrps.require(request.process_guid)
    return RunInfoReply(run_info=halves.run_info(lrp.desired_lrp, lrp.created_ms * 1_000_000), user=lrp.user)


def _own(state: Processes, guid: str, draft: Draft) -> Lrp:
    lrp = state.lrps.require(guid)
    draft.caller.require_owner(lrp.user, f"lrp {guid!r}")
    return lrp


def _reply(lrp: Lrp) -> LrpReply:
    return LrpReply(desired_lrp=lrp.desired_lrp, user=lrp.user)


def _document(request: Any, name: str) -> Document:
    """Return a request's document, which came either as JSON text or as a message."""
    message, text = getattr(request, name), getattr(request, f"{name}_json")
    if request.HasField(name) == bool(text):
        problem = "is given both as a message and as JSON" if text else "is required"
        raise Invalid(f"{name} {problem}", fix="Send one document.", fields=[name])
    document = reading.read(type(message), text) if text else json_form.to_document(message)
    if isinstance(message, DesiredLRP):
        validation.require_shallow(document)
    return document


def _message(request: Any, name: str, rules: Rule | None = None) -> Any:
    """Return a request's document as a message, if it keeps the rules."""
    document, message = _document(request, name), getattr(request, name)
    if rules and (found := rules(document)):
        raise faults.refusal(name, found)
    return message if request.HasField(name) else json_form.to_message(type(message), document)
