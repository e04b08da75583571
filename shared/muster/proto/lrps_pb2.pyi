from muster.proto import bbs_pb2 as _bbs_pb2
from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Lrp(_message.Message):
    __slots__ = ("process_guid", "domain", "user", "desired_lrp", "redacted", "created_ms", "muster", "version", "restarts")
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    CREATED_MS_FIELD_NUMBER: _ClassVar[int]
    MUSTER_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    process_guid: str
    domain: str
    user: str
    desired_lrp: _bbs_pb2.DesiredLRP
    redacted: bool
    created_ms: int
    muster: ProcessOptions
    version: str
    restarts: int
    def __init__(self, process_guid: _Optional[str] = ..., domain: _Optional[str] = ..., user: _Optional[str] = ..., desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., redacted: _Optional[bool] = ..., created_ms: _Optional[int] = ..., muster: _Optional[_Union[ProcessOptions, _Mapping]] = ..., version: _Optional[str] = ..., restarts: _Optional[int] = ...) -> None: ...

class ProcessOptions(_message.Message):
    __slots__ = ("gpus", "cpus", "resources", "gpu_models", "gpu_memory_mb", "booking", "plan", "protected", "at_most_one", "stop_first", "update_batch", "settle_ms", "stop_grace_ms")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    GPUS_FIELD_NUMBER: _ClassVar[int]
    CPUS_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    GPU_MODELS_FIELD_NUMBER: _ClassVar[int]
    GPU_MEMORY_MB_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    PROTECTED_FIELD_NUMBER: _ClassVar[int]
    AT_MOST_ONE_FIELD_NUMBER: _ClassVar[int]
    STOP_FIRST_FIELD_NUMBER: _ClassVar[int]
    UPDATE_BATCH_FIELD_NUMBER: _ClassVar[int]
    SETTLE_MS_FIELD_NUMBER: _ClassVar[int]
    STOP_GRACE_MS_FIELD_NUMBER: _ClassVar[int]
    gpus: int
    cpus: float
    resources: _containers.ScalarMap[str, float]
    gpu_models: _containers.RepeatedScalarFieldContainer[str]
    gpu_memory_mb: int
    booking: str
    plan: str
    protected: bool
    at_most_one: bool
    stop_first: bool
    update_batch: int
    settle_ms: int
    stop_grace_ms: int
    def __init__(self, gpus: _Optional[int] = ..., cpus: _Optional[float] = ..., resources: _Optional[_Mapping[str, float]] = ..., gpu_models: _Optional[_Iterable[str]] = ..., gpu_memory_mb: _Optional[int] = ..., booking: _Optional[str] = ..., plan: _Optional[str] = ..., protected: _Optional[bool] = ..., at_most_one: _Optional[bool] = ..., stop_first: _Optional[bool] = ..., update_batch: _Optional[int] = ..., settle_ms: _Optional[int] = ..., stop_grace_ms: _Optional[int] = ...) -> None: ...

class DesireLrpRequest(_message.Message):
    __slots__ = ("desired_lrp", "desired_lrp_json", "muster")
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_JSON_FIELD_NUMBER: _ClassVar[int]
    MUSTER_FIELD_NUMBER: _ClassVar[int]
    desired_lrp: _bbs_pb2.DesiredLRP
    desired_lrp_json: bytes
    muster: ProcessOptions
    def __init__(self, desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., desired_lrp_json: _Optional[bytes] = ..., muster: _Optional[_Union[ProcessOptions, _Mapping]] = ...) -> None: ...

class ApplyLrpRequest(_message.Message):
    __slots__ = ("desired_lrp", "desired_lrp_json", "muster", "modification_tag", "dry_run")
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_JSON_FIELD_NUMBER: _ClassVar[int]
    MUSTER_FIELD_NUMBER: _ClassVar[int]
    MODIFICATION_TAG_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    desired_lrp: _bbs_pb2.DesiredLRP
    desired_lrp_json: bytes
    muster: ProcessOptions
    modification_tag: _bbs_pb2.ModificationTag
    dry_run: bool
    def __init__(self, desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., desired_lrp_json: _Optional[bytes] = ..., muster: _Optional[_Union[ProcessOptions, _Mapping]] = ..., modification_tag: _Optional[_Union[_bbs_pb2.ModificationTag, _Mapping]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ApplyLrpReply(_message.Message):
    __slots__ = ("created", "changed", "rolls", "version", "placement_error", "revision")
    CREATED_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    ROLLS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_ERROR_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    created: bool
    changed: bool
    rolls: bool
    version: str
    placement_error: str
    revision: int
    def __init__(self, created: _Optional[bool] = ..., changed: _Optional[bool] = ..., rolls: _Optional[bool] = ..., version: _Optional[str] = ..., placement_error: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class LrpDocumentRequest(_message.Message):
    __slots__ = ("desired_lrp", "desired_lrp_json")
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_JSON_FIELD_NUMBER: _ClassVar[int]
    desired_lrp: _bbs_pb2.DesiredLRP
    desired_lrp_json: bytes
    def __init__(self, desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., desired_lrp_json: _Optional[bytes] = ...) -> None: ...

class LrpVerdict(_message.Message):
    __slots__ = ("valid", "errors", "invalid_fields")
    VALID_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    INVALID_FIELDS_FIELD_NUMBER: _ClassVar[int]
    valid: bool
    errors: _containers.RepeatedScalarFieldContainer[str]
    invalid_fields: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, valid: _Optional[bool] = ..., errors: _Optional[_Iterable[str]] = ..., invalid_fields: _Optional[_Iterable[str]] = ...) -> None: ...

class ConvertLrpRequest(_message.Message):
    __slots__ = ("desired_lrp", "desired_lrp_json", "version")
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    DESIRED_LRP_JSON_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    desired_lrp: _bbs_pb2.DesiredLRP
    desired_lrp_json: bytes
    version: int
    def __init__(self, desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., desired_lrp_json: _Optional[bytes] = ..., version: _Optional[int] = ...) -> None: ...

class UpdateLrpRequest(_message.Message):
    __slots__ = ("process_guid", "update", "update_json", "modification_tag")
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_JSON_FIELD_NUMBER: _ClassVar[int]
    MODIFICATION_TAG_FIELD_NUMBER: _ClassVar[int]
    process_guid: str
    update: _bbs_pb2.DesiredLRPUpdate
    update_json: bytes
    modification_tag: _bbs_pb2.ModificationTag
    def __init__(self, process_guid: _Optional[str] = ..., update: _Optional[_Union[_bbs_pb2.DesiredLRPUpdate, _Mapping]] = ..., update_json: _Optional[bytes] = ..., modification_tag: _Optional[_Union[_bbs_pb2.ModificationTag, _Mapping]] = ...) -> None: ...

class LrpRequest(_message.Message):
    __slots__ = ("process_guid",)
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    process_guid: str
    def __init__(self, process_guid: _Optional[str] = ...) -> None: ...

class GetLrpRequest(_message.Message):
    __slots__ = ("process_guid", "version")
    PROCESS_GUID_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    process_guid: str
    version: int
    def __init__(self, process_guid: _Optional[str] = ..., version: _Optional[int] = ...) -> None: ...

class LrpReply(_message.Message):
    __slots__ = ("desired_lrp", "user", "redacted", "revision", "muster", "version")
    DESIRED_LRP_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    MUSTER_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    desired_lrp: _bbs_pb2.DesiredLRP
    user: str
    redacted: bool
    revision: int
    muster: ProcessOptions
    version: str
    def __init__(self, desired_lrp: _Optional[_Union[_bbs_pb2.DesiredLRP, _Mapping]] = ..., user: _Optional[str] = ..., redacted: _Optional[bool] = ..., revision: _Optional[int] = ..., muster: _Optional[_Union[ProcessOptions, _Mapping]] = ..., version: _Optional[str] = ...) -> None: ...

class SchedulingInfoReply(_message.Message):
    __slots__ = ("scheduling_info", "revision")
    SCHEDULING_INFO_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    scheduling_info: _bbs_pb2.DesiredLRPSchedulingInfo
    revision: int
    def __init__(self, scheduling_info: _Optional[_Union[_bbs_pb2.DesiredLRPSchedulingInfo, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class RunInfoReply(_message.Message):
    __slots__ = ("run_info", "user", "redacted", "revision")
    RUN_INFO_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    run_info: _bbs_pb2.DesiredLRPRunInfo
    user: str
    redacted: bool
    revision: int
    def __init__(self, run_info: _Optional[_Union[_bbs_pb2.DesiredLRPRunInfo, _Mapping]] = ..., user: _Optional[str] = ..., redacted: _Optional[bool] = ..., revision: _Optional[int] = ...) -> None: ...

class ListLrpsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "domain", "process_guids", "user")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    PROCESS_GUIDS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    domain: str
    process_guids: _containers.RepeatedScalarFieldContainer[str]
    user: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., domain: _Optional[str] = ..., process_guids: _Optional[_Iterable[str]] = ..., user: _Optional[str] = ...) -> None: ...

class LrpPage(_message.Message):
    __slots__ = ("lrps", "next_page_token", "revision")
    LRPS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    lrps: _containers.RepeatedCompositeFieldContainer[Lrp]
    next_page_token: str
    revision: int
    def __init__(self, lrps: _Optional[_Iterable[_Union[Lrp, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class WatchLrpsRequest(_message.Message):
    __slots__ = ("after_revision", "wait_ms", "ids", "kinds", "prefix", "domain", "process_guids", "user")
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    DOMAIN_FIELD_NUMBER: _ClassVar[int]
    PROCESS_GUIDS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    after_revision: int
    wait_ms: int
    ids: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    prefix: str
    domain: str
    process_guids: _containers.RepeatedScalarFieldContainer[str]
    user: str
    def __init__(self, after_revision: _Optional[int] = ..., wait_ms: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., prefix: _Optional[str] = ..., domain: _Optional[str] = ..., process_guids: _Optional[_Iterable[str]] = ..., user: _Optional[str] = ...) -> None: ...

class LrpEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "lrp", "before")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LRP_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    lrp: Lrp
    before: Lrp
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., lrp: _Optional[_Union[Lrp, _Mapping]] = ..., before: _Optional[_Union[Lrp, _Mapping]] = ...) -> None: ...

class LrpEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[LrpEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[LrpEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
