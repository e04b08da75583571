from muster.proto import agent_pb2 as _agent_pb2
from muster.proto import bbs_pb2 as _bbs_pb2
from muster.proto import claims_pb2 as _claims_pb2
from muster.proto import common_pb2 as _common_pb2
from muster.proto import lrps_pb2 as _lrps_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Instance(_message.Message):
    __slots__ = ("id", "process_guid", "index", "instance_guid", "domain", "user", "state", "presence", "ready", "stopping", "since_ms", "node_id", "incarnation", "devices", "pid", "address", "ports", "crash_count", "crash_reason", "restart_ms", "placement_error", "reason", "version", "on_trial", "superseded", "orphan", "claim_id", "asked_ms", "refused_by", "end_ms", "move_ms", "redacted")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Instance.State]
        UNCLAIMED: _ClassVar[Instance.State]
        CLAIMED: _ClassVar[Instance.State]
        RUNNING: _ClassVar[Instance.State]
        CRASHED: _ClassVar[Instance.State]
    STATE_UNSPECIFIED: Instance.State
    UNCLAIMED: Instance.State
    CLAIMED: Instance.State
    RUNNING: Instance.State
    CRASHED: Instance.State
    class Presence(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ORDINARY: _ClassVar[Instance.Presence]
        EVACUATING: _ClassVar[Instance.Presence]
        SUSPECT: _ClassVar[Instance.Presence]
    ORDINARY: Instance.Presence
    EVACUATING: Instance.Presence
    SUSPECT: Instance.Presence
    ID_FIELD_NUMBER: _ClassVar[int]
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_GUID_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PRESENCE_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    STOPPING_FIELD_NUMBER: _ClassVar[int]
    SINCE_MS_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    CRASH_COUNT_FIELD_NUMBER: _ClassVar[int]
    CRASH_REASON_FIELD_NUMBER: _ClassVar[int]
    RESTART_MS_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_ERROR_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ON_TRIAL_FIELD_NUMBER: _ClassVar[int]
    SUPERSEDED_FIELD_NUMBER: _ClassVar[int]
    ORPHAN_FIELD_NUMBER: _ClassVar[int]
    CLAIM_ID_FIELD_NUMBER: _ClassVar[int]
    ASKED_MS_FIELD_NUMBER: _ClassVar[int]
    REFUSED_BY_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    MOVE_MS_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    process_guid: str
    index: int
    instance_guid: str
    domain: str
    user: str
    state: Instance.State
    presence: Instance.Presence
    ready: bool
    stopping: bool
    since_ms: int
    node_id: str
    incarnation: int
    devices: _containers.RepeatedScalarFieldContainer[str]
    pid: int
    address: str
    ports: _containers.RepeatedCompositeFieldContainer[PortMapping]
    crash_count: int
    crash_reason: str
    restart_ms: int
    placement_error: str
    reason: str
    version: str
    on_trial: bool
    superseded: bool
    orphan: bool
    claim_id: str
    asked_ms: int
    refused_by: _containers.RepeatedScalarFieldContainer[str]
    end_ms: int
    move_ms: int
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., process_guid: _Optional[str] = ..., index: _Optional[int] = ..., instance_guid: _Optional[str] = ..., domain: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Instance.State, str]] = ..., presence: _Optional[_Union[Instance.Presence, str]] = ..., ready: _Optional[bool] = ..., stopping: _Optional[bool] = ..., since_ms: _Optional[int] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., devices: _Optional[_Iterable[str]] = ..., pid: _Optional[int] = ..., address: _Optional[str] = ..., ports: _Optional[_Iterable[_Union[PortMapping, _Mapping]]] = ..., crash_count: _Optional[int] = ..., crash_reason: _Optional[str] = ..., restart_ms: _Optional[int] = ..., placement_error: _Optional[str] = ..., reason: _Optional[str] = ..., version: _Optional[str] = ..., on_trial: _Optional[bool] = ..., superseded: _Optional[bool] = ..., orphan: _Optional[bool] = ..., claim_id: _Optional[str] = ..., asked_ms: _Optional[int] = ..., refused_by: _Optional[_Iterable[str]] = ..., end_ms: _Optional[int] = ..., move_ms: _Optional[int] = ..., redacted: _Optional[bool] = ...) -> None: ...

class PortMapping(_message.Message):
    __slots__ = ("container_port", "host_port")
    CONTAINER_PORT_FIELD_NUMBER: _ClassVar[int]
    HOST_PORT_FIELD_NUMBER: _ClassVar[int]
    container_port: int
    host_port: int
    def __init__(self, container_port: _Optional[int] = ..., host_port: _Optional[int] = ...) -> None: ...

class RetireInstanceRequest(_message.Message):
    __slots__ = ("process_guid", "index")
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    process_guid: str
    index: int
    def __init__(self, process_guid: _Optional[str] = ..., index: _Optional[int] = ...) -> None: ...

class ListInstancesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "process_guid", "domain", "node_id", "user")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    process_guid: str
    domain: str
    node_id: str
    user: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., process_guid: _Optional[str] = ..., domain: _Optional[str] = ..., node_id: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class InstancePage(_message.Message):
    __slots__ = ("instances", "next_page_token", "revision")
    INSTANCES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    instances: _containers.RepeatedCompositeFieldContainer[Instance]
    next_page_token: str
    revision: int
    def __init__(self, instances: _Optional[_Iterable[_Union[Instance, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class WatchInstancesRequest(_message.Message):
    __slots__ = ("after_revision", "wait_ms", "ids", "kinds", "prefix", "process_guid", "domain", "user")
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    after_revision: int
    wait_ms: int
    ids: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    prefix: str
    process_guid: str
    domain: str
    user: str
    def __init__(self, after_revision: _Optional[int] = ..., wait_ms: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., prefix: _Optional[str] = ..., process_guid: _Optional[str] = ..., domain: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class InstanceEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "instance")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    instance: Instance
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., instance: _Optional[_Union[Instance, _Mapping]] = ...) -> None: ...

class InstanceEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[InstanceEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[InstanceEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ("id", "instance_id", "node_id", "incarnation", "end_ms", "stop")
    ID_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    id: str
    instance_id: str
    node_id: str
    incarnation: int
    end_ms: int
    stop: bool
    def __init__(self, id: _Optional[str] = ..., instance_id: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., end_ms: _Optional[int] = ..., stop: _Optional[bool] = ...) -> None: ...

class Assignment(_message.Message):
    __slots__ = ("placement", "instance", "version", "desired_lrp", "unix_account", "node_id")
    PLACEMENT_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    UNIX_ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    placement: Placement
    instance: Instance
    version: Version
    desired_lrp: _bbs_pb2.DesiredLRP
    unix_account: str
    node_id: str
    def __init__(self, placement: _Optional[_Union[Placement, _Mapping]] = ..., instance: _Optional[_Union[Instance, _Mapping]] = ..., version: _Optional[_Union[Version, _Mapping]] = ..., desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., unix_account: _Optional[str] = ..., node_id: _Optional[str] = ...) -> None: ...

class AssignmentReply(_message.Message):
    __slots__ = ("assignment", "revision")
    ASSIGNMENT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    assignment: Assignment
    revision: int
    def __init__(self, assignment: _Optional[_Union[Assignment, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class Version(_message.Message):
    __slots__ = ("id", "process_guid", "domain", "user", "digest", "muster", "claim", "obstacle", "withdrawn", "hearsay", "restored")
    ID_FIELD_NUMBER: _ClassVar[int]
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    MUSTER_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    OBSTACLE_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    HEARSAY_FIELD_NUMBER: _ClassVar[int]
    RESTORED_FIELD_NUMBER: _ClassVar[int]
    id: str
    process_guid: str
    domain: str
    user: str
    digest: str
    muster: _lrps_pb2.ProcessOptions
    claim: _claims_pb2.ClaimRequest
    obstacle: str
    withdrawn: bool
    hearsay: bool
    restored: bool
    def __init__(self, id: _Optional[str] = ..., process_guid: _Optional[str] = ..., domain: _Optional[str] = ..., user: _Optional[str] = ..., digest: _Optional[str] = ..., muster: _Optional[_Union[_lrps_pb2.ProcessOptions, _Mapping]] = ..., claim: _Optional[_Union[_claims_pb2.ClaimRequest, _Mapping]] = ..., obstacle: _Optional[str] = ..., withdrawn: _Optional[bool] = ..., hearsay: _Optional[bool] = ..., restored: _Optional[bool] = ...) -> None: ...

class VersionDocument(_message.Message):
    __slots__ = ("id", "desired_lrp")
    ID_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    id: str
    desired_lrp: _bbs_pb2.DesiredLRP
    def __init__(self, id: _Optional[str] = ..., desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ...) -> None: ...

class PlacementReport(_message.Message):
    __slots__ = ("id", "node_id", "incarnation", "state", "healthy", "pid", "address", "ports", "crash_count", "crash_reason", "restart_ms", "placement_error", "stray")
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    HEALTHY_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    CRASH_COUNT_FIELD_NUMBER: _ClassVar[int]
    CRASH_REASON_FIELD_NUMBER: _ClassVar[int]
    RESTART_MS_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_ERROR_FIELD_NUMBER: _ClassVar[int]
    STRAY_FIELD_NUMBER: _ClassVar[int]
    id: str
    node_id: str
    incarnation: int
    state: Instance.State
    healthy: bool
    pid: int
    address: str
    ports: _containers.RepeatedCompositeFieldContainer[PortMapping]
    crash_count: int
    crash_reason: str
    restart_ms: int
    placement_error: str
    stray: Stray
    def __init__(self, id: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., state: _Optional[_Union[Instance.State, str]] = ..., healthy: _Optional[bool] = ..., pid: _Optional[int] = ..., address: _Optional[str] = ..., ports: _Optional[_Iterable[_Union[PortMapping, _Mapping]]] = ..., crash_count: _Optional[int] = ..., crash_reason: _Optional[str] = ..., restart_ms: _Optional[int] = ..., placement_error: _Optional[str] = ..., stray: _Optional[_Union[Stray, _Mapping]] = ...) -> None: ...

class Stray(_message.Message):
    __slots__ = ("process_guid", "index", "domain", "user", "digest", "muster", "resources", "devices")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    MUSTER_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    process_guid: str
    index: int
    domain: str
    user: str
    digest: str
    muster: _lrps_pb2.ProcessOptions
    resources: _containers.ScalarMap[str, float]
    devices: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, process_guid: _Optional[str] = ..., index: _Optional[int] = ..., domain: _Optional[str] = ..., user: _Optional[str] = ..., digest: _Optional[str] = ..., muster: _Optional[_Union[_lrps_pb2.ProcessOptions, _Mapping]] = ..., resources: _Optional[_Mapping[str, float]] = ..., devices: _Optional[_Iterable[str]] = ...) -> None: ...

class PlacementReportBatch(_message.Message):
    __slots__ = ("reports",)
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    reports: _containers.RepeatedCompositeFieldContainer[PlacementReport]
    def __init__(self, reports: _Optional[_Iterable[_Union[PlacementReport, _Mapping]]] = ...) -> None: ...

class PlacementPage(_message.Message):
    __slots__ = ("placements", "next_page_token", "revision")
    PLACEMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    placements: _containers.RepeatedCompositeFieldContainer[Placement]
    next_page_token: str
    revision: int
    def __init__(self, placements: _Optional[_Iterable[_Union[Placement, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class PlacementEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "placement")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    placement: Placement
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., placement: _Optional[_Union[Placement, _Mapping]] = ...) -> None: ...

class PlacementEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[PlacementEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[PlacementEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class Domain(_message.Message):
    __slots__ = ("name", "expires_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    expires_ms: int
    def __init__(self, name: _Optional[str] = ..., expires_ms: _Optional[int] = ...) -> None: ...

class UpsertDomainRequest(_message.Message):
    __slots__ = ("name", "ttl_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TTL_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    ttl_ms: int
    def __init__(self, name: _Optional[str] = ..., ttl_ms: _Optional[int] = ...) -> None: ...

class DomainPage(_message.Message):
    __slots__ = ("domains", "next_page_token", "revision")
    DOMAINS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    domains: _containers.RepeatedCompositeFieldContainer[Domain]
    next_page_token: str
    revision: int
    def __init__(self, domains: _Optional[_Iterable[_Union[Domain, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class DomainEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "domain")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    domain: Domain
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., domain: _Optional[_Union[Domain, _Mapping]] = ...) -> None: ...

class DomainEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[DomainEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[DomainEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
