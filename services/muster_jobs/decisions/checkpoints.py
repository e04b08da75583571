"""Checkpoints. Their data is kept apart, in parts, so that listing and watching them stays light."""

from muster.errors import Fenced, Invalid, NotFound, OverQuota
from muster.kit import limits
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.actors_pb2 import Actor
from muster.proto.checkpoints_pb2 import (
    AddCheckpointPartRequest,
    AddCheckpointRequest,
    Checkpoint,
    CheckpointPart,
    CheckpointPartReply,
    CheckpointReply,
    CheckpointUpload,
    GetCheckpointRequest,
)
from muster.proto.common_pb2 import IdRequest
from muster_jobs.decisions import actor_life, actors
from muster_jobs.decisions.bounds import serial_id, sliced
from muster_jobs.decisions.placement import check_place, place_of
from muster_jobs.decisions.state import JobStore

KEPT = 20
# The store holds them in memory.
BYTES_PER_USER = 1024 * limits.MIB
UPLOAD_MS = 10 * 60 * 1000


def add(state: JobStore, request: AddCheckpointRequest, draft: Draft) -> CheckpointReply:
    check_place(state.nodes, request, draft)
    actor = actors.require_living(state, request.actor_id, draft)
    if request.node_id and place_of(request) != place_of(actor):
        raise Fenced(f"actor {actor.id!r} is not on node {request.node_id!r}", fix="Stop this copy of the actor.")
    if request.data and request.part_ids:
        raise Invalid("data and part_ids are both given", fix="Give one of them.", fields=["data", "part_ids"])
    checkpoint = Checkpoint(actor_id=actor.id, user=actor.user, added_ms=draft.now_ms, size=len(request.data))
    for part_id in request.part_ids:
        upload = draft.get(state.checkpoint_uploads, part_id)
        if upload is None or upload.actor_id != actor.id:
            raise NotFound(f"part {part_id!r} is not an unused upload of actor {actor.id!r}", fix="Upload it again.")
        draft.remove(state.checkpoint_uploads, upload)
        checkpoint.size += upload.size
    checkpoint.part_ids[:] = request.part_ids or [_put_part(state, actor, request.data, draft)]
    checkpoint.id = serial_id(draft)
    draft.put(state.checkpoints, checkpoint)
    for id in sorted(state.checkpoints_by_actor[actor.id], reverse=True)[KEPT - 1 :]:
        _drop(state, state.checkpoints[id], draft)
    return CheckpointReply(checkpoint=checkpoint)


def add_part(state: JobStore, request: AddCheckpointPartRequest, draft: Draft) -> CheckpointPartReply:
    actor = actors.require_living(state, request.actor_id, draft)
    id = _put_part(state, actor, request.data, draft)
    upload = CheckpointUpload(id=id, actor_id=actor.id, size=len(request.data), due_ms=draft.now_ms + UPLOAD_MS)
    draft.put(state.checkpoint_uploads, upload)
    return CheckpointPartReply(part_id=id)


def get(state: JobStore, request: GetCheckpointRequest, _draft: Draft) -> CheckpointReply:
    checkpoint = state.checkpoints.require(request.id)
    if request.part >= len(checkpoint.part_ids):
        raise Invalid(
            f"part must be less than {len(checkpoint.part_ids)}", fix="Count the parts from 0.", fields=["part"]
        )
    checkpoint.data = state.checkpoint_parts[checkpoint.part_ids[request.part]].data
    if actor_life.foresee(state, actor := state.actors[checkpoint.actor_id]).state == Actor.ALIVE:
        checkpoint.node_id = actor.node_id
    return CheckpointReply(checkpoint=checkpoint)


def delete(state: JobStore, request: IdRequest, draft: Draft) -> CheckpointReply:
    checkpoint = state.checkpoints.require(request.id)
    draft.caller.require_owner(checkpoint.user, f"checkpoint {checkpoint.id!r}")
    _drop(state, checkpoint, draft)
    return CheckpointReply(checkpoint=checkpoint)


def drop_abandoned_uploads(state: JobStore, draft: Draft) -> None:
    for id in sliced(state.checkpoint_upload_ends.due(draft.now_ms, SLICE), draft):
        draft.remove(state.checkpoint_uploads, CheckpointUpload(id=id))
        draft.remove(state.checkpoint_parts, CheckpointPart(id=id))


def forget_dead_actors(state: JobStore, draft: Draft) -> None:
    """Their checkpoints go in the same commit, so that a new actor with the same id inherits none."""
    for actor_id in state.dead_actors.expire(draft):
        for id in state.checkpoints_by_actor[actor_id]:
            _drop(state, state.checkpoints[id], draft)


def _put_part(state: JobStore, actor: Actor, data: bytes, draft: Draft) -> str:
    if state.checkpoint_bytes[actor.user] + len(data) > BYTES_PER_USER:
        raise OverQuota(
            f"the checkpoints of {actor.user} would pass the limit of 1 GiB",
            fix="Delete some with checkpoints.delete, or keep large state elsewhere.",
        )
    part = CheckpointPart(id=draft.new_id(), user=actor.user, data=data)
    draft.put(state.checkpoint_parts, part)
    return part.id


def _drop(state: JobStore, checkpoint: Checkpoint, draft: Draft) -> None:
    draft.remove(state.checkpoints, checkpoint)
    for id in checkpoint.part_ids:
        draft.remove(state.checkpoint_parts, CheckpointPart(id=id))
