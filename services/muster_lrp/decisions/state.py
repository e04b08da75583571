"""The service's tables, and which slots a change to each puts on the agenda."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from muster.kit.indexes import Groups, Timetable
from muster.kit.known_users import KnownUsers
from muster.kit.membership import KnownNodes, is_living
from muster.kit.state import State
from muster.proto.claims_pb2 import Claim
from muster.proto.instances_pb2 import Domain, Instance, Placement, Version, VersionDocument
from muster.proto.lrps_pb2 import Lrp
from muster.proto.nodes_pb2 import Node
from muster.proto.store_pb2 import Mark
from muster_lrp.decisions.agenda import Agenda

# A process's guid, and an index.
Slot = tuple[str, int]

CLAIM_PREFIX = "lrp-"
# The mark that holds when a node or a user last changed, which is when a refused instance has a new chance.
NEWS = "news"


class Goal(NamedTuple):
    """What convergence needs of a desired process, whose record can be large."""

    instances: int
    version: str
    user: str


class Site(NamedTuple):
    """What convergence needs of a node."""

    incarnation: int
    is_living: bool
    is_draining: bool
    draining_devices: frozenset[str]


class Processes(State):
    def __init__(self) -> None:
        super().__init__()
        self.nodes = KnownNodes(self)
        self.users = KnownUsers(self)
        self.claims = self.table("known_claims", Claim)
        self.lrps = self.table("lrps", Lrp)
        self.versions = self.table("versions", Version)
        self.documents = self.table("documents", VersionDocument)
        self.instances = self.table("instances", Instance)
        self.placements = self.table("placements", Placement)
        self.domains = self.table("domains", Domain)

        self.goals: dict[str, Goal] = {}
        self.sites: dict[str, Site] = {}
        # Parsed once, since each instance reads its own at every turn. Do not change them.
        self.version_by_id: dict[str, Version] = {}
        self.versions_of = Groups(self.versions, lambda version: [version.process_guid])
        self.placed_on = Groups(self.placements, lambda placement: [placement.node_id])
        self.stale_domains = Timetable(self.domains, lambda domain: domain.expires_ms)
        # The instances under each of the keys that `_keys` gives.
        self.having = Groups(self.instances, _keys)

        # By guid: each index below this has had an instance, or is about to.
        self.filled: dict[str, int] = {}
        self.slots_to_tend: Agenda[Slot] = Agenda()
        self.processes_to_roll: Agenda[str] = Agenda()
        # Instances whose next change is convergence's own, and leaves it nothing more to do.
        self.just_tended: set[str] = set()
        self.lrps.observe(self._on_lrp)
        self.versions.observe(self._on_version)
        self.instances.observe(self._on_instance)
        self.claims.observe(self._on_claim)
        self.nodes.table.observe(self._on_node)
        self.domains.observe(lambda name, _old, _new: self._tend(self.having["orphan", name]))
        self.marks.observe(self._on_mark)

    def _tend(self, instance_ids: Iterable[str]) -> None:
        instances = map(self.instances.__getitem__, instance_ids)
        self.slots_to_tend.add_all((instance.process_guid, instance.index) for instance in instances)

    def _tend_indexes(self, guid: str, indexes: range) -> None:
        """Only those that have an instance, since a document may ask for billions."""
        of_versions = [self.having["version", version] for version in self.versions_of[guid]]
        if len(indexes) > sum(map(len, of_versions)):
            self._tend(chain.from_iterable(of_versions))
        else:
            self.slots_to_tend.add_all((guid, index) for index in indexes if is_taken(self, guid, index))

    def _on_lrp(self, guid: str, _old: Lrp | None, new: Lrp | None) -> None:
        before = self.goals.pop(guid, None)
        if new:
            self.goals[guid] = Goal(new.desired_lrp.instances, new.version, new.user)
        fewer, more = sorted(goal.instances if goal else 0 for goal in (before, self.goals.get(guid)))
        self._tend_indexes(guid, range(fewer, more))
        if (filled := self.filled.pop(guid, 0)) and new:
            self.filled[guid] = min(filled, fewer)
        if before and new and before.version != new.version:
            for version in self.versions_of[guid]:
                self._tend([*self.having["on trial", version], *self.having["superseded", version]])
        self.processes_to_roll.add(guid)

    def _on_version(self, id: str, _old: Version | None, new: Version | None) -> None:
        self.version_by_id.pop(id, None)
        if new:
            self.version_by_id[id] = new
            self.processes_to_roll.add(new.process_guid)
            if new.withdrawn:
                self._tend(self.having["version", id])

    def _on_instance(self, id: str, old: Instance | None, new: Instance | None) -> None:
        if instance := new or old:
            guid = instance.process_guid
            self.processes_to_roll.add(guid)
            if id in self.just_tended:
                self.just_tended.remove(id)
            else:
                self.slots_to_tend.add((guid, instance.index))

    def _on_claim(self, id: str, _old: Claim | None, _new: Claim | None) -> None:
        if (holder := holder_of(id)) in self.instances:
            self._tend([holder])

    def _on_node(self, id: str, _old: Node | None, new: Node | None) -> None:
        before = self.sites.pop(id, None)
        if new:
            draining = frozenset(device.id for device in new.devices if device.draining)
            self.sites[id] = Site(new.incarnation, is_living(new), new.draining, draining)
        if self.sites.get(id) != before:
            self._tend(self.having["node", id])

    def _on_mark(self, id: str, _old: Mark | None, _new: Mark | None) -> None:
        if id == NEWS:
            self._tend(self.having["unclaimed", ""])


def _keys(instance: Instance) -> list[tuple[str, str | int]]:
    version = instance.version
    keys: list[tuple[str, str | int]] = [(instance.process_guid + "/", instance.index), ("version", version)]
    if node_id := instance.node_id:
        keys.append(("node", node_id))
    else:
        keys.append(("waiting", instance.process_guid))
    if not instance.claim_id:
        keys.append(("unclaimed", ""))
    if instance.orphan:
        keys.append(("orphan", instance.domain))
    elif instance.superseded:
        keys.append(("superseded", version))
    elif not instance.stopping:
        keys.append(("staying", version))
        if instance.on_trial:
            keys.append(("on trial", version))
        if instance.placement_error:
            keys.append(("unplaced", version))
        elif instance.crash_count and instance.state != Instance.RUNNING:
            keys.append(("crashing", version))
    return keys


def in_slot(state: Processes, guid: str, index: int) -> list[Instance]:
    return [state.instances[id] for id in state.having[guid + "/", index]]


def is_taken(state: Processes, guid: str, index: int) -> bool:
    return (guid + "/", index) in state.having


def holder_of(claim_id: str) -> str:
    """Return the id of the instance that a claim was made for."""
    return claim_id.removeprefix(CLAIM_PREFIX).rpartition(".")[0]
