"""What agents ask and tell about the instances on their nodes."""

from muster.errors import Conflict, Forbidden, Invalid
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.instances_pb2 import Assignment, AssignmentReply, Instance, Placement, PlacementReport, Version
from muster.proto.nodes_pb2 import Node
from muster.runs import run_prefix
from muster_lrp.decisions import claims, versions
from muster_lrp.decisions.convergence import instance_id, save
from muster_lrp.decisions.state import Processes

# Past so many refusals an instance starts over, so that its record stays small.
_MOST_REFUSALS = 256
_GUID_LETTERS = 12


def assignment(state: Processes, request: IdRequest, draft: Draft) -> AssignmentReply:
    placement = state.placements.require(request.id)
    draft.caller.require_node(placement.node_id)
    instance = state.instances.get(placement.instance_id)
    if instance is None or state.version_by_id[instance.version].hearsay:
        raise Conflict(f"placement {placement.id!r} has nothing to start", fix="Report it as UNCLAIMED.")
    found = Assignment(
        placement=placement,
        instance=instance,
        version=state.version_by_id[instance.version],
        desired_lrp=state.documents[instance.version].desired_lrp,
        unix_account=state.users.unix_account(instance.user),
        node_id=placement.node_id,
    )
    return AssignmentReply(assignment=found)


def report(state: Processes, report: PlacementReport, draft: Draft) -> None:
    draft.caller.require_node(report.node_id)
    state.nodes.require_living(report.node_id, report.incarnation, draft)
    if not report.state:
        raise Invalid("state is required", fix="Say how the instance is.", fields=["state"])
    placement = draft.get(state.placements, report.id)
    if placement is None:
        if report.HasField("stray") and report.state != Instance.UNCLAIMED:
            _follow(state, _orphan(state, report, draft), report, draft)
        return
    if placement.node_id != report.node_id:
        raise Forbidden(f"{placement.id!r} is not on node {report.node_id!r}", fix="Report a node's own only.")
    instance = draft.get(state.instances, placement.instance_id)
    if report.state == Instance.UNCLAIMED:
        draft.remove(state.placements, placement)
        if instance:
            _unplace(state, instance, report, draft)
    elif instance:
        _follow(state, instance, report, draft)


def follow_node(state: Processes, old: Node | None, new: Node | None, draft: Draft) -> None:
    if old and not new:
        # The orders to stop that waited for its return.
        for id in state.placed_on[old.id]:
            if state.placements[id].instance_id not in state.instances:
                draft.remove(state.placements, Placement(id=id))
    elif new and new.runs_work and new.state == Node.ALIVE:
        claims.note_news(state, old, new, draft)


def _follow(state: Processes, instance: Instance, report: PlacementReport, draft: Draft) -> None:
    before = instance.SerializeToString()
    has_crashed = report.crash_count > 0 and (
        report.crash_count != instance.crash_count or instance.pid not in (0, report.pid)
    )
    if (instance.state, instance.pid) != (report.state, report.pid):
        instance.state, instance.pid, instance.since_ms = report.state, report.pid, draft.now_ms
    if instance.incarnation != report.incarnation:
        # Its claim ended with the old one.
        instance.incarnation = report.incarnation
        claims.ask(state, instance, draft)
    instance.ready = report.state == Instance.RUNNING and report.healthy and not instance.stopping
    instance.address = report.address or report.node_id
    instance.crash_count, instance.crash_reason = report.crash_count, report.crash_reason
    instance.restart_ms = report.restart_ms
    del instance.ports[:], instance.refused_by[:]
    instance.ports.extend(report.ports)
    if instance.SerializeToString() != before:
        save(state, instance, draft, "crashed" if has_crashed else "")


def _unplace(state: Processes, instance: Instance, report: PlacementReport, draft: Draft) -> None:
    if instance.stopping or instance.orphan or not report.placement_error:
        instance.ready = False
        draft.remove(state.instances, instance)
        return
    kept = "id", "process_guid", "index", "instance_guid", "domain", "user", "version", "on_trial", "superseded"
    unplaced = Instance(
        **{name: getattr(instance, name) for name in kept},
        state=Instance.UNCLAIMED,
        since_ms=draft.now_ms,
        placement_error=report.placement_error,
        refused_by=[*instance.refused_by[-_MOST_REFUSALS:], report.node_id],
    )
    draft.put(state.instances, unplaced)


def _orphan(state: Processes, report: PlacementReport, draft: Draft) -> Instance:
    """Return the record for an instance that only its node knows. What a node says it ran is never run elsewhere."""
    stray, instance_guid = report.stray, report.id.removeprefix(run_prefix(report.node_id))
    id = instance_id(stray.process_guid, stray.index, instance_guid)
    if len(instance_guid) > _GUID_LETTERS or not instance_guid.isalnum() or draft.get(state.instances, id):
        raise Invalid(f"{report.id!r} is no new placement of node {report.node_id!r}", fix="Stop that instance.")
    version = versions.find(state, stray.process_guid, stray.user, stray.digest)
    if version is None:
        version = Version(
            # The same for each instance in a batch, which `find` cannot see.
            id=versions.hearsay_id(stray.process_guid, stray.user, stray.digest, draft.revision),
            process_guid=stray.process_guid,
            domain=stray.domain,
            user=stray.user,
            digest=stray.digest,
            muster=stray.muster,
            claim=versions.claim(stray.process_guid, stray.user, stray.muster, dict(stray.resources), {}),
            hearsay=True,
        )
        draft.put(state.versions, version)
    return Instance(
        id=id,
        process_guid=stray.process_guid,
        index=stray.index,
        instance_guid=instance_guid,
        domain=version.domain,
        user=stray.user,
        node_id=report.node_id,
        devices=stray.devices,
        version=version.id,
        orphan=True,
    )
