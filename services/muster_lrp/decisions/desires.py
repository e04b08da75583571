"""The desired processes: checking their documents, storing them and changing them."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from muster.bbs import Document, changes, faults, halves, json_form, options, reading, validation
from muster.bbs.rules import Rule
from muster.bbs.versions import downgraded
from muster.errors import AlreadyExists, Conflict, Invalid, TooLarge
from muster.kit import limits
from muster.kit.callers import ANYONE, Caller
from muster.kit.redaction import redact
from muster.kit.service import View
from muster.kit.state import Draft
from muster.proto.bbs_pb2 import DesiredLRP, DesiredLRPUpdate, ModificationTag
from muster.proto.common_pb2 import Ack
from muster.proto.lrps_pb2 import (
    ApplyLrpReply,
    ApplyLrpRequest,
    ConvertLrpRequest,
    DesireLrpRequest,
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
from muster_lrp.decisions import claims, versions
from muster_lrp.decisions.state import Processes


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
    older = downgraded(_message(request, "desired_lrp"), request.version)
    return LrpReply(desired_lrp=older, user=draft.caller.user)


def desire(state: Processes, request: DesireLrpRequest, draft: Draft) -> Ack:
    lrp = _drafted(request, draft)
    if lrp.process_guid in state.lrps:
        fix = "Update it, apply the document, or choose another guid."
        raise AlreadyExists(f"lrp {lrp.process_guid!r} already exists", fix=fix)
    _put(state, lrp, None, draft)
    return Ack()


def apply(state: Processes, request: ApplyLrpRequest, draft: Draft) -> ApplyLrpReply:
    lrp = _drafted(request, draft)
    is_known = lrp.process_guid in state.lrps or request.HasField("modification_tag")
    before = _own(state, lrp.process_guid, draft, request) if is_known else None
    if before:
        lrp.user, lrp.created_ms, lrp.restarts = before.user, before.created_ms, before.restarts
        lrp.version = before.version
        lrp.desired_lrp.modification_tag.CopyFrom(before.desired_lrp.modification_tag)
    is_changed = lrp != before or state.version_by_id[lrp.version].restored
    if is_changed:
        _put(state, lrp, before, draft)
    version = draft.get(state.versions, lrp.version)
    assert version
    if request.dry_run:
        draft.rewind(0, 0)
    return ApplyLrpReply(
        created=not before,
        changed=is_changed,
        rolls=bool(before and before.version != lrp.version),
        version=lrp.version,
        placement_error=claims.obstacle(state, version),
    )


def update(state: Processes, request: UpdateLrpRequest, draft: Draft) -> LrpReply:
    change = _message(request, "update", validation.UPDATE)
    before = _own(state, request.process_guid, draft, request)
    lrp = deepcopy(before)
    lrp.desired_lrp.CopyFrom(changes.updated(before.desired_lrp, change, draft.new_id))
    _put(state, lrp, before, draft)
    return _reply(lrp)


def restart(state: Processes, request: LrpRequest, draft: Draft) -> LrpReply:
    before = _own(state, request.process_guid, draft)
    lrp = deepcopy(before)
    lrp.restarts += 1
    _put(state, lrp, before, draft)
    return _reply(lrp)


def remove(state: Processes, request: LrpRequest, draft: Draft) -> LrpReply:
    lrp = _own(state, request.process_guid, draft)
    for version in map(state.versions.require, state.versions_of[lrp.process_guid]):
        if version.user == lrp.user:
            version.withdrawn = True
            draft.put(state.versions, version)
    draft.remove(state.lrps, lrp)
    return _reply(lrp)


def get(state: Processes, request: GetLrpRequest, draft: Draft) -> LrpReply:
    reply = _reply(state.lrps.require(request.process_guid))
    if request.HasField("version"):
        # First, so that a refusal cannot tell others anything about the run info.
        redact(reply, draft.caller)
        reply.desired_lrp.CopyFrom(downgraded(reply.desired_lrp, request.version))
    return reply


def scheduling_info(state: Processes, request: LrpRequest, _draft: Draft) -> SchedulingInfoReply:
    lrp = state.lrps.require(request.process_guid)
    return SchedulingInfoReply(scheduling_info=halves.scheduling_info(lrp.desired_lrp))


def run_info(state: Processes, request: LrpRequest, _draft: Draft) -> RunInfoReply:
    lrp = state.lrps.require(request.process_guid)
    return RunInfoReply(run_info=halves.run_info(lrp.desired_lrp, lrp.created_ms * 1_000_000), user=lrp.user)


def _drafted(request: DesireLrpRequest | ApplyLrpRequest, draft: Draft) -> Lrp:
    """Return the record of a new process."""
    # BBS fills the metrics guid in on every read. No update can change it, so once is the same.
    desired = changes.with_metrics_guid(_message(request, "desired_lrp", validation.DESIRED_LRP))
    desired.modification_tag.CopyFrom(ModificationTag(epoch=draft.new_id()))
    for name in "process_guid", "domain":
        if (size := len(getattr(desired, name).encode())) > limits.ID_BYTES:
            message = f"{name} has {size:,} bytes, over the limit of {limits.ID_BYTES}"
            raise TooLarge(message, fix="Choose a shorter one.", fields=[name])
    if found := options.contradictions(request.muster):
        raise Invalid(str(found[0]), fix="Correct the muster block.", fields=[".".join(map(str, found[0].place))])
    lrp = Lrp(process_guid=desired.process_guid, domain=desired.domain, user=draft.caller.user, muster=request.muster)
    lrp.created_ms = draft.now_ms
    lrp.desired_lrp.CopyFrom(desired)
    return lrp


def _put(state: Processes, lrp: Lrp, before: Lrp | None, draft: Draft) -> None:
    """Record a process with its version. Every change moves its modification tag."""
    if before and lrp.desired_lrp.modification_tag == before.desired_lrp.modification_tag:
        lrp.desired_lrp.CopyFrom(changes.updated(lrp.desired_lrp, DesiredLRPUpdate(), draft.new_id))
    version = versions.describe(state, lrp, draft)
    lrp.version = version.id
    # First, so that the reply's revision is that of the process's event.
    versions.save(state, version, lrp.desired_lrp, draft)
    detail = LrpEvent(before=before)
    try:
        draft.put(state.lrps, lrp, detail=detail)
    except TooLarge:
        # A process too large to go twice into one event must still be changeable.
        redact(detail, ANYONE)
        draft.put(state.lrps, lrp, detail=detail)


def _own(state: Processes, guid: str, draft: Draft, request: UpdateLrpRequest | ApplyLrpRequest | None = None) -> Lrp:
    """Return a process that the caller may change, if it has the tag that the request expects."""
    lrp = state.lrps.require(guid)
    draft.caller.require_owner(lrp.user, f"lrp {guid!r}")
    tag = lrp.desired_lrp.modification_tag
    if request and request.HasField("modification_tag") and request.modification_tag != tag:
        raise Conflict(
            f"lrp {guid!r} has changed, and is now at index {tag.index} of epoch {tag.epoch}",
            fix="Nothing was updated. Get it again, and decide afresh.",
        )
    return lrp


def _reply(lrp: Lrp) -> LrpReply:
    return LrpReply(desired_lrp=lrp.desired_lrp, user=lrp.user, muster=lrp.muster, version=lrp.version)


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
