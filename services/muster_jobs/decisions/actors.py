"""The calls on actors. `actor_life` has the changes of state that they lead to."""

from muster.errors import AlreadyExists, Conflict, Invalid, NotFound, TooLarge
from muster.kit import limits
from muster.kit.room import require_room
from muster.kit.state import Draft
from muster.proto.actors_pb2 import (
    Actor,
    ActorReply,
    ActorSpec,
    CreateActorRequest,
    GetActorRequest,
    KillActorRequest,
    NewActorReply,
    RegisterActorRequest,
    UpdateActorRequest,
)
from muster.proto.claims_pb2 import ClaimRequest
from muster_jobs.decisions import actor_life, work
from muster_jobs.decisions.placement import check_place, is_stranded, require_owner_or_runner
from muster_jobs.decisions.running_jobs import JOB_FINISHED
from muster_jobs.decisions.state import JobStore

KILLED = "killed"
# Leaves room in the record for how its process ended.
_MANAGED_PAYLOAD_BYTES = 256 * limits.KIB


def register(state: JobStore, request: RegisterActorRequest, draft: Draft) -> NewActorReply:
    check_place(state.nodes, request, draft)
    actor, is_new = _new_or_existing(state, request, draft)
    if is_new:
        actor.node_id, actor.incarnation, actor.address = request.node_id, request.incarnation, request.address
        actor.state = Actor.ALIVE if request.node_id else Actor.PENDING
        _save(state, actor, "added", draft)
    return NewActorReply(actor=actor, created=is_new)


def create(state: JobStore, request: CreateActorRequest, draft: Draft) -> NewActorReply:
    actor, is_new = _new_or_existing(state, request, draft)
    if is_new:
        work.check(state, actor.user, request.command, draft)
        actor.state, actor.managed = Actor.PENDING, True
        _save(state, actor, "added", draft)
        claim = ClaimRequest(user=actor.user, booking=request.booking, resources=request.resources, endless=True)
        if not (claim.resources or claim.booking):
            claim.resources["cpu"] = 1
        actor_life.start_process(state, actor, ActorSpec(id=actor.id, process=request.command, claim=claim), draft)
    return NewActorReply(actor=actor, created=is_new)


def update(state: JobStore, request: UpdateActorRequest, draft: Draft) -> ActorReply:
    check_place(state.nodes, request, draft)
    actor = require_living(state, request.id, draft)
    if request.if_revision != actor.revision:
        raise Conflict(
            f"actor {actor.id!r} is at revision {actor.revision}, and if_revision is {request.if_revision}",
            fix="Get it again, and decide from how it stands now.",
        )
    kind = "updated"
    if request.node_id and (request.node_id, request.incarnation) != (actor.node_id, actor.incarnation):
        if actor.managed or actor.state == Actor.ALIVE:
            why = "is placed by Muster" if actor.managed else f"is on node {actor.node_id!r}"
            raise Conflict(f"actor {actor.id!r} {why}", fix="To move it, kill it with restart set.")
        actor.node_id, actor.incarnation = request.node_id, request.incarnation
        actor.state, actor.cause, kind = Actor.ALIVE, "", "alive"
    if request.HasField("address"):
        actor.address = request.address
    if request.HasField("payload"):
        actor.payload = request.payload
    _save(state, actor, kind, draft)
    return ActorReply(actor=actor)


def kill(state: JobStore, request: KillActorRequest, draft: Draft) -> ActorReply:
    actor = _find(state, request, draft)
    require_owner_or_runner(state.nodes, actor.user, actor, f"actor {actor.id!r}", draft)
    if not request.restart and not actor.ended_ms:
        actor_life.die(state, actor, KILLED, draft)
    # Only a living process can crash, so several reports of one crash spend one restart.
    elif actor.state == Actor.ALIVE and actor_life.restart_or_die(state, actor, KILLED, draft) and actor.managed:
        actor_life.replace_process(state, state.actor_specs[actor.id], draft)
    return ActorReply(actor=actor)


def get(state: JobStore, request: GetActorRequest, draft: Draft) -> ActorReply:
    return ActorReply(actor=_find(state, request, draft))


def require_living(state: JobStore, id: str, draft: Draft) -> Actor:
    """Return an actor that is not dead, and that the caller may change."""
    actor = actor_life.foresee(state, state.actors.require(id))
    require_owner_or_runner(state.nodes, actor.user, actor, f"actor {id!r}", draft)
    if actor.ended_ms:
        raise Conflict(f"actor {id!r} is dead ({actor.cause})", fix="Register or create a new one.")
    if is_stranded(state.nodes, actor):
        state.nodes.require_living(actor.node_id, actor.incarnation, draft)
    return actor


def _find(state: JobStore, request: GetActorRequest | KillActorRequest, draft: Draft) -> Actor:
    if bool(request.id) == bool(request.name):
        raise Invalid("give the actor's id or its name", fix="Give exactly one of them.", fields=["id", "name"])
    if request.id:
        return actor_life.foresee(state, state.actors.require(request.id))
    namespace = state.namespaces.look_in(request.namespace, draft.caller)
    actor = _named(state, namespace, request.name)
    if actor is None or actor.ended_ms:
        raise NotFound(
            f"no living actor is named {request.name!r} in namespace {namespace!r}", fix="The dead are found by id."
        )
    return actor


def _named(state: JobStore, namespace: str, name: str) -> Actor | None:
    """Return the actor that has a name. It is dead if its job has just finished."""
    return next((actor_life.foresee(state, state.actors[id]) for id in state.actors_by_name[namespace, name]), None)


def _new_or_existing(
    state: JobStore, request: RegisterActorRequest | CreateActorRequest, draft: Draft
) -> tuple[Actor, bool]:
    owner = state.running_jobs.require(request.job_id, draft.caller) if request.job_id else draft.caller.user
    namespace = state.namespaces.write_in(request.namespace, draft)
    if holder := _named(state, namespace, request.name):
        if holder.ended_ms:
            actor_life.die(state, holder, JOB_FINISHED, draft)
        elif request.get_if_exists:
            return holder, False
        else:
            raise AlreadyExists(
                f"an actor named {request.name!r} already exists in namespace {namespace!r}",
                fix="Use another name, kill that actor, or set get_if_exists.",
            )
    if request.id in state.actors:
        raise AlreadyExists(f"actor {request.id!r} already exists", fix="Use another id, or leave it out.")
    actor = Actor(
        id=request.id or draft.new_id(),
        job_id=request.job_id,
        name=request.name,
        namespace=namespace,
        user=owner,
        detached=request.detached,
        max_restarts=request.max_restarts,
        payload=request.payload,
        added_ms=draft.now_ms,
    )
    return actor, True


def _save(state: JobStore, actor: Actor, kind: str, draft: Draft) -> None:
    if actor.managed and len(actor.payload) > _MANAGED_PAYLOAD_BYTES:
        raise TooLarge(
            "the payload is over the limit of 256 KiB for an actor that Muster runs",
            fix="Keep large data in a checkpoint.",
            fields=["payload"],
        )
    require_room(actor)
    actor_life.save(state, actor, kind, draft)
