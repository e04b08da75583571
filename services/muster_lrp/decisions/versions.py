"""Turns a document into the version that instances run: what each claims, and whether any node could honour it."""

from copy import deepcopy
from hashlib import sha256

from muster.bbs import roots
from muster.kit import limits
from muster.kit.state import Draft
from muster.proto.bbs_pb2 import DesiredLRP
from muster.proto.claims_pb2 import ClaimRequest
from muster.proto.instances_pb2 import Version, VersionDocument
from muster.proto.lrps_pb2 import Lrp, ProcessOptions
from muster_lrp.decisions.state import Processes

# Running instances need not hear of a change to these.
_LIVE_FIELDS = "instances", "routes", "annotation", "modification_tag"
_LIVE_OPTIONS = "stop_first", "update_batch", "settle_ms"
_MOST_TAGS = 64


def describe(state: Processes, lrp: Lrp, draft: Draft) -> Version:
    """Return a process's version. If instances still run an equal one it has that id, so going back restarts none."""
    digest = _digest(lrp)
    known = find(state, lrp.process_guid, lrp.user, digest)
    obstacle = _obstacle(lrp.desired_lrp)
    return Version(
        id=known.id if known else draft.new_id(),
        process_guid=lrp.process_guid,
        domain=lrp.domain,
        user=lrp.user,
        digest=digest,
        muster=lrp.muster,
        claim=None
        if obstacle
        else claim(lrp.process_guid, lrp.user, lrp.muster, _resources(lrp), _labels(lrp.desired_lrp)),
        obstacle=obstacle,
    )


def save(state: Processes, version: Version, document: DesiredLRP, draft: Draft) -> None:
    if version != state.version_by_id.get(version.id):
        draft.put(state.versions, version)
        draft.put(state.documents, VersionDocument(id=version.id, desired_lrp=_without_live_fields(document)))


def find(state: Processes, guid: str, user: str, digest: str) -> Version | None:
    versions = (state.version_by_id[id] for id in state.versions_of[guid])
    return next((it for it in versions if (it.user, it.digest, it.withdrawn) == (user, digest, False)), None)


def hearsay_id(*marks: object) -> str:
    return sha256(repr(marks).encode()).hexdigest()[:12]


def claim(
    guid: str, user: str, options: ProcessOptions, resources: dict[str, float], labels: dict[str, str]
) -> ClaimRequest:
    return ClaimRequest(
        user=user,
        endless=True,
        spread=guid,
        resources=resources,
        labels=labels,
        booking=options.booking,
        plan=options.plan,
        protected=options.protected,
        device_models=options.gpu_models,
        device_memory_mb=options.gpu_memory_mb,
    )


def fields_behind(version: Version) -> str:
    """Return the fields that a version's claim comes from, for a placement error to name."""
    options = version.muster
    asked = ("gpus", "cpus", "resources", "gpu_models", "gpu_memory_mb", "booking", "plan", "protected")
    names = [f"muster.{name}" for name in asked if getattr(options, name)]
    return ", ".join(["memory_mb", *(["placement_tags"] if version.claim.labels else []), *names])


def _resources(lrp: Lrp) -> dict[str, float]:
    options = lrp.muster
    # The planner takes no claim for nothing.
    memory_mb = lrp.desired_lrp.memory_mb or (0 if options.gpus or options.cpus else 1)
    amounts = {**options.resources, "gpu": options.gpus, "cpu": options.cpus, "memory_mb": memory_mb}
    return {name: amount for name, amount in amounts.items() if amount}


def _labels(document: DesiredLRP) -> dict[str, str]:
    tags = (tag.partition("=") for tag in document.PlacementTags)
    return {name: value if equals else "true" for name, equals, value in tags}


def _obstacle(document: DesiredLRP) -> str:
    """Return the fields that no agent can honour, each with the reason."""
    is_container = roots.image_of(document.root_fs) is not None
    tags = document.PlacementTags
    obstacles = {
        "rootfs: only preloaded: and docker: roots can run": not (is_container or roots.is_host(document.root_fs)),
        "egress_rules: agents do not filter traffic": document.egress_rules,
        "volume_mounts: agents have no volume drivers": document.volume_mounts,
        "network: agents have no network plugins": document.network.properties,
        "certificate_properties: agents issue no certificates": document.certificate_properties.organizational_unit,
        "trusted_system_certificates_path: agents install no certificates": document.trusted_system_certificates_path,
        "image_username: only a docker: root has a registry": document.image_username and not is_container,
        "privileged: only a container can be": document.privileged and not is_container,
        "ports: each must be from 1 to 65535, and at most 256 are given out": (
            len(document.ports) > 256 or not all(0 < port < 2**16 for port in document.ports)
        ),
        f"placement_tags: at most {_MOST_TAGS}, each a label's name or name=value": (
            len(tags) > _MOST_TAGS or not all(0 < len(name.encode()) <= limits.ID_BYTES for name in _labels(document))
        ),
    }
    return "; ".join(obstacle for obstacle, applies in obstacles.items() if applies)


def _without_live_fields(document: DesiredLRP) -> DesiredLRP:
    document = deepcopy(document)
    for name in _LIVE_FIELDS:
        document.ClearField(name)
    return document


def _digest(lrp: Lrp) -> str:
    essence = Lrp(desired_lrp=_without_live_fields(lrp.desired_lrp), muster=lrp.muster, restarts=lrp.restarts)
    for name in _LIVE_OPTIONS:
        essence.muster.ClearField(name)
    return sha256(essence.SerializeToString(deterministic=True)).hexdigest()
