from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import reservations_pb2 as _reservations_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Claim(_message.Message):
    __slots__ = ("id", "user", "state", "booking", "resources", "node_id", "devices", "start_ms", "end_ms", "cause", "reason", "request", "plan", "incarnation", "order", "promise", "end_cause", "borrowing", "covered_until_ms")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Claim.State]
        WAITING: _ClassVar[Claim.State]
        GRANTED: _ClassVar[Claim.State]
        REVOKED: _ClassVar[Claim.State]
    STATE_UNSPECIFIED: Claim.State
    WAITING: Claim.State
    GRANTED: Claim.State
    REVOKED: Claim.State
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    PROMISE_FIELD_NUMBER: _ClassVar[int]
    END_CAUSE_FIELD_NUMBER: _ClassVar[int]
    BORROWING_FIELD_NUMBER: _ClassVar[int]
    COVERED_UNTIL_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    state: Claim.State
    booking: str
    resources: _containers.ScalarMap[str, float]
    node_id: str
    devices: _containers.RepeatedScalarFieldContainer[str]
    start_ms: int
    end_ms: int
    cause: str
    reason: str
    request: ClaimRequest
    plan: str
    incarnation: int
    order: int
    promise: _reservations_pb2.Allocation
    end_cause: str
    borrowing: bool
    covered_until_ms: int
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Claim.State, str]] = ..., booking: _Optional[str] = ..., resources: _Optional[_Mapping[str, float]] = ..., node_id: _Optional[str] = ..., devices: _Optional[_Iterable[str]] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ..., cause: _Optional[str] = ..., reason: _Optional[str] = ..., request: _Optional[_Union[ClaimRequest, _Mapping]] = ..., plan: _Optional[str] = ..., incarnation: _Optional[int] = ..., order: _Optional[int] = ..., promise: _Optional[_Union[_reservations_pb2.Allocation, _Mapping]] = ..., end_cause: _Optional[str] = ..., borrowing: _Optional[bool] = ..., covered_until_ms: _Optional[int] = ...) -> None: ...

class ClaimRequest(_message.Message):
    __slots__ = ("id", "user", "booking", "resources", "duration_ms", "endless", "node_ids", "plan", "borrow", "protected", "labels", "device_models", "device_memory_mb", "spread", "gang", "gang_size", "device_ids", "avoid_node_ids", "gpu_share")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    ENDLESS_FIELD_NUMBER: _ClassVar[int]
    NODE_IDS_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    BORROW_FIELD_NUMBER: _ClassVar[int]
    PROTECTED_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_MODELS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_MEMORY_MB_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    GANG_FIELD_NUMBER: _ClassVar[int]
    GANG_SIZE_FIELD_NUMBER: _ClassVar[int]
    DEVICE_IDS_FIELD_NUMBER: _ClassVar[int]
    AVOID_NODE_IDS_FIELD_NUMBER: _ClassVar[int]
    GPU_SHARE_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    booking: str
    resources: _containers.ScalarMap[str, float]
    duration_ms: int
    endless: bool
    node_ids: _containers.RepeatedScalarFieldContainer[str]
    plan: str
    borrow: bool
    protected: bool
    labels: _containers.ScalarMap[str, str]
    device_models: _containers.RepeatedScalarFieldContainer[str]
    device_memory_mb: int
    spread: str
    gang: str
    gang_size: int
    device_ids: _containers.RepeatedScalarFieldContainer[str]
    avoid_node_ids: _containers.RepeatedScalarFieldContainer[str]
    gpu_share: bool
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., booking: _Optional[str] = ..., resources: _Optional[_Mapping[str, float]] = ..., duration_ms: _Optional[int] = ..., endless: _Optional[bool] = ..., node_ids: _Optional[_Iterable[str]] = ..., plan: _Optional[str] = ..., borrow: _Optional[bool] = ..., protected: _Optional[bool] = ..., labels: _Optional[_Mapping[str, str]] = ..., device_models: _Optional[_Iterable[str]] = ..., device_memory_mb: _Optional[int] = ..., spread: _Optional[str] = ..., gang: _Optional[str] = ..., gang_size: _Optional[int] = ..., device_ids: _Optional[_Iterable[str]] = ..., avoid_node_ids: _Optional[_Iterable[str]] = ..., gpu_share: _Optional[bool] = ...) -> None: ...

class ClaimRequestBatch(_message.Message):
    __slots__ = ("claims",)
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    claims: _containers.RepeatedCompositeFieldContainer[ClaimRequest]
    def __init__(self, claims: _Optional[_Iterable[_Union[ClaimRequest, _Mapping]]] = ...) -> None: ...

class ClaimResult(_message.Message):
    __slots__ = ("error", "claim")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    claim: Claim
    def __init__(self, error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., claim: _Optional[_Union[Claim, _Mapping]] = ...) -> None: ...

class ClaimResults(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[ClaimResult]
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[ClaimResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class ReleaseClaimsRequest(_message.Message):
    __slots__ = ("ids",)
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ids: _Optional[_Iterable[str]] = ...) -> None: ...

class Resumption(_message.Message):
    __slots__ = ("id", "incarnation")
    ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    id: str
    incarnation: int
    def __init__(self, id: _Optional[str] = ..., incarnation: _Optional[int] = ...) -> None: ...

class ResumeClaimsRequest(_message.Message):
    __slots__ = ("resumptions",)
    RESUMPTIONS_FIELD_NUMBER: _ClassVar[int]
    resumptions: _containers.RepeatedCompositeFieldContainer[Resumption]
    def __init__(self, resumptions: _Optional[_Iterable[_Union[Resumption, _Mapping]]] = ...) -> None: ...

class ExtendClaimsRequest(_message.Message):
    __slots__ = ("ids", "duration_ms")
    IDS_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    duration_ms: int
    def __init__(self, ids: _Optional[_Iterable[str]] = ..., duration_ms: _Optional[int] = ...) -> None: ...

class ExtendClaimsReply(_message.Message):
    __slots__ = ("revision",)
    REVISION_FIELD_NUMBER: _ClassVar[int]
    revision: int
    def __init__(self, revision: _Optional[int] = ...) -> None: ...

class ClaimPage(_message.Message):
    __slots__ = ("claims", "next_page_token", "revision")
    CLAIMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    claims: _containers.RepeatedCompositeFieldContainer[Claim]
    next_page_token: str
    revision: int
    def __init__(self, claims: _Optional[_Iterable[_Union[Claim, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ClaimEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "claim")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    claim: Claim
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., claim: _Optional[_Union[Claim, _Mapping]] = ...) -> None: ...

class ClaimEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[ClaimEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[ClaimEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
