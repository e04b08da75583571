"""Makes each slot, one index of one process, what it should be: one instance, or none.

A slot has more while one is replaced. The old one is `EVACUATING` or `SUSPECT`, and goes when the new one has taken
over. Presence is worked out afresh each time, so an undone drain, a node's return and a rollback need no rules.
"""

from muster.instances import id_prefix, placement_id, settle_ms
from muster.kit.retention import SLICE
from muster.kit.state import Draft
from muster.proto.claims_pb2 import Claim
from muster.proto.instances_pb2 import Instance, Placement
from muster.proto.nodes_pb2 import Node
from muster.runs import NODE_LOST
from muster_lrp.decisions import claims
from muster_lrp.decisions.state import Processes, Slot, in_slot

# An instance that is back with its node has this long to be given its place again.
_RECLAIM_MS = 10_000


def converge(state: Processes, draft: Draft) -> None:
    for slot in state.slots_to_tend.take(draft.now_ms, SLICE):
        _Tending(state, slot, draft).run()


def instance_id(process_guid: str, index: int, instance_guid: str) -> str:
    # The zeros keep a list in order.
    return f"{id_prefix(process_guid)}{index:06}/{instance_guid}"


def stop(instance: Instance, reason: str) -> None:
    if not instance.stopping:
        instance.stopping, instance.ready, instance.reason = True, False, reason


def save(state: Processes, instance: Instance, draft: Draft, kind: str = "") -> None:
    """Record an instance, and for its agent what follows from it."""
    draft.put(state.instances, instance, kind)
    if instance.node_id:
        _tell_agent(state, instance, draft)


def _tell_agent(state: Processes, instance: Instance, draft: Draft) -> None:
    placement = Placement(
        id=placement_id(instance),
        instance_id=instance.id,
        node_id=instance.node_id,
        incarnation=instance.incarnation,
        end_ms=instance.end_ms,
        stop=instance.stopping,
    )
    if placement != draft.get(state.placements, placement.id):
        draft.put(state.placements, placement)


class _Tending:
    """One look at one slot. Its methods change the instances in memory, and `run` records what differs."""

    def __init__(self, state: Processes, slot: Slot, draft: Draft) -> None:
        self._state = state
        self._slot = slot
        self._draft = draft
        self._now = draft.now_ms
        goal = state.goals.get(slot[0])
        self._goal = goal if goal and slot[1] < goal.instances else None
        self._instances = in_slot(state, *slot)

    def run(self) -> None:
        for instance in self._instances:
            self._follow_claim(instance)
            self._follow_node(instance)
            self._follow_desire(instance)
        if self._goal:
            self._keep_one()
        for instance in self._instances:
            self._record(instance)

    def _has_come(self, time_ms: int) -> bool:
        """Return whether a time has come. If not, the slot is looked at again then."""
        if time_ms > self._now:
            self._state.slots_to_tend.add_at(self._slot, time_ms)
        return time_ms <= self._now

    def _follow_claim(self, instance: Instance) -> None:
        claim = self._state.claims.get(instance.claim_id)
        if claim is None or instance.stopping:
            return
        if claim.state == Claim.GRANTED:
            claims.take_grant(instance, claim, self._now)
            if claim.end_ms and self._has_come(claims.stop_ms(self._state, instance, claim)):
                stop(instance, "its place is ending")
        elif not instance.node_id:
            claims.explain(self._state, instance, claim.reason)
            if claim.state == Claim.REVOKED:
                instance.claim_id = ""
        elif claim.state == Claim.REVOKED:
            if claim.cause != NODE_LOST:
                stop(instance, claim.reason)
        elif not instance.orphan and self._has_come(instance.asked_ms + _RECLAIM_MS):
            stop(instance, "its place was given to other work while its node was away")

    def _follow_node(self, instance: Instance) -> None:
        goal = self._goal
        if goal and instance.version == goal.version and not instance.stopping:
            instance.superseded = False
        if self._is_lost(instance):
            presence, reason, instance.ready = Instance.SUSPECT, "its node has ended", False
        elif reason := self._why_leaving(instance):
            presence = Instance.EVACUATING
        else:
            presence = Instance.ORDINARY
        if not instance.stopping:
            instance.presence, instance.reason = presence, reason

    def _is_lost(self, instance: Instance) -> bool:
        if not instance.node_id:
            return False
        site = self._state.sites.get(instance.node_id)
        if site is None or site.incarnation < instance.incarnation:
            # The planner has heard of this incarnation and we have not, or the registry has forgotten it.
            claim = self._state.claims.get(instance.claim_id)
            return claim is not None and claim.cause == NODE_LOST
        return site.incarnation > instance.incarnation or not site.is_living

    def _why_leaving(self, instance: Instance) -> str:
        if instance.superseded:
            return "it is being updated"
        site = self._state.sites.get(instance.node_id)
        if site and (site.is_draining or not site.draining_devices.isdisjoint(instance.devices)):
            return "its node is draining" if site.is_draining else "its GPU is draining"
        return "its place is needed soon" if instance.move_ms and self._has_come(instance.move_ms) else ""

    def _follow_desire(self, instance: Instance) -> None:
        goal = self._goal
        if instance.orphan and goal and goal.user == instance.user:
            others = (other for other in self._instances if not (other.orphan or other.stopping))
            instance.orphan = any(other.state == Instance.RUNNING for other in others)
        if self._state.version_by_id[instance.version].withdrawn:
            stop(instance, "its process was removed")
        elif instance.orphan:
            if instance.domain in self._state.domains or instance.node_id not in self._state.sites:
                stop(instance, "nothing desires it")
        elif goal is None:
            stop(instance, "its process was scaled down")
        elif instance.on_trial and instance.version != goal.version:
            stop(instance, "its update was replaced by another")
        elif instance.on_trial and instance.ready:
            options = self._state.version_by_id[goal.version].muster
            instance.on_trial = not self._has_come(instance.since_ms + settle_ms(options))

    def _keep_one(self) -> None:
        present = [it for it in self._instances if not (it.stopping or it.orphan)]
        # A node that returns before its instance's replacement runs keeps its own.
        present.sort(key=lambda it: (it.state == Instance.RUNNING, it.state, -it.since_ms), reverse=True)
        staying = [it for it in present if it.presence == Instance.ORDINARY]
        leaving = [it for it in present if it.presence != Instance.ORDINARY]
        for surplus in staying[1:]:
            stop(surplus, "another has its index")
        heir = staying[0] if staying else self._create(leaving)
        has_taken_over = heir.state in (Instance.RUNNING, Instance.CRASHED) and not heir.on_trial
        for instance in leaving:
            if has_taken_over or instance is not leaving[0] or not self._may_overlap(instance):
                stop(instance, instance.reason)
        if not heir.claim_id and (heir.node_id or not any(map(self._must_go_first, self._instances))):
            self._ask(heir)

    def _create(self, leaving: list[Instance]) -> Instance:
        state, (guid, index) = self._state, self._slot
        assert self._goal
        version = state.version_by_id[self._goal.version]
        if leaving and not any(it.superseded or state.version_by_id[it.version].hearsay for it in leaving):
            # A move is no update: the new version may be the broken one.
            version = state.version_by_id[leaving[0].version]
        # Where nothing was placed there is nothing to lose, and an update must not wait there for room.
        is_update = any(it.node_id and it.version != version.id for it in leaving)
        instance_guid = self._draft.new_id()
        instance = Instance(
            id=instance_id(guid, index, instance_guid),
            process_guid=guid,
            index=index,
            instance_guid=instance_guid,
            domain=version.domain,
            user=version.user,
            state=Instance.UNCLAIMED,
            since_ms=self._now,
            version=version.id,
            on_trial=is_update or any(it.on_trial for it in self._instances),
        )
        self._instances.append(instance)
        return instance

    def _may_overlap(self, instance: Instance) -> bool:
        """Return whether an instance that is leaving stays until its replacement has taken over."""
        if instance.state != Instance.RUNNING:
            return False
        # One that is lost may yet return, and until its TTL has passed no other can start anyway.
        return not self._must_go_first(instance) or (self._is_lost(instance) and not self._is_gone(instance))

    def _must_go_first(self, instance: Instance) -> bool:
        if not instance.node_id or instance.orphan or self._goal is None:
            return False
        own, desired = (self._state.version_by_id[id].muster for id in (instance.version, self._goal.version))
        is_in_the_way = desired.stop_first and instance.superseded and not self._is_lost(instance)
        return own.at_most_one or desired.at_most_one or is_in_the_way

    def _ask(self, instance: Instance) -> None:
        if self._has_come(claims.next_ask_ms(self._state, instance)):
            if instance.asked_ms:
                del instance.refused_by[:]
            claims.ask(self._state, instance, self._draft)

    def _is_gone(self, instance: Instance) -> bool:
        """Return whether an instance that must stop need not be waited for. Its agent is still told."""
        if not instance.node_id:
            return True
        is_alone = self._state.version_by_id[instance.version].muster.at_most_one
        if self._is_lost(instance):
            return not is_alone or self._has_come(_silenced_ms(self._state.nodes.table.get(instance.node_id), instance))
        # Every report has an address, so without one its agent has never spoken of it.
        return not (is_alone or instance.address)

    def _record(self, instance: Instance) -> None:
        state, draft = self._state, self._draft
        row = state.instances.rows.get(instance.id)
        if instance.stopping and self._is_gone(instance):
            if instance.node_id not in state.sites and self._is_lost(instance):
                draft.remove(state.placements, Placement(id=placement_id(instance)))
            elif instance.node_id:
                _tell_agent(state, instance, draft)
            draft.remove(state.instances, instance)
        elif instance.SerializeToString() != row:
            if len(self._instances) == 1 and not instance.stopping:
                state.just_tended.add(instance.id)
            has_begun_to_stop = instance.stopping and not state.instances[instance.id].stopping
            save(state, instance, draft, "stopping" if has_begun_to_stop else "")


def _silenced_ms(node: Node | None, instance: Instance) -> int:
    """Return by when an ended incarnation has stopped its at-most-one work: a TTL after its last heartbeat."""
    if node is None or (node.incarnation == instance.incarnation and node.state == Node.DEAD):
        return 0
    ends = {past.incarnation: past for past in node.history}
    if past := ends.get(instance.incarnation):
        return 0 if past.cause == "silent" else past.ended_ms + node.ttl_ms
    return (node.ended_ms or node.registered_ms) + node.ttl_ms
