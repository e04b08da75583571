from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class NodeUse(_message.Message):
    __slots__ = ("id", "incarnation", "gpus", "busy_users", "reported_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    GPUS_FIELD_NUMBER: _ClassVar[int]
    BUSY_USERS_FIELD_NUMBER: _ClassVar[int]
    REPORTED_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    incarnation: int
    gpus: _containers.RepeatedCompositeFieldContainer[GpuUse]
    busy_users: _containers.RepeatedScalarFieldContainer[str]
    reported_ms: int
    def __init__(self, id: _Optional[str] = ..., incarnation: _Optional[int] = ..., gpus: _Optional[_Iterable[_Union[GpuUse, _Mapping]]] = ..., busy_users: _Optional[_Iterable[str]] = ..., reported_ms: _Optional[int] = ...) -> None: ...

class GpuUse(_message.Message):
    __slots__ = ("id", "utilization", "memory_used_mb", "processes", "fault")
    ID_FIELD_NUMBER: _ClassVar[int]
    UTILIZATION_FIELD_NUMBER: _ClassVar[int]
    MEMORY_USED_MB_FIELD_NUMBER: _ClassVar[int]
    PROCESSES_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    id: str
    utilization: int
    memory_used_mb: int
    processes: _containers.RepeatedCompositeFieldContainer[GpuProcess]
    fault: str
    def __init__(self, id: _Optional[str] = ..., utilization: _Optional[int] = ..., memory_used_mb: _Optional[int] = ..., processes: _Optional[_Iterable[_Union[GpuProcess, _Mapping]]] = ..., fault: _Optional[str] = ...) -> None: ...

class GpuProcess(_message.Message):
    __slots__ = ("pid", "started_ms", "account", "memory_mb", "tree_id", "user", "job_id", "in_way_of", "booking")
    PID_FIELD_NUMBER: _ClassVar[int]
    STARTED_MS_FIELD_NUMBER: _ClassVar[int]
    ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    MEMORY_MB_FIELD_NUMBER: _ClassVar[int]
    TREE_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    IN_WAY_OF_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    pid: int
    started_ms: int
    account: str
    memory_mb: int
    tree_id: str
    user: str
    job_id: str
    in_way_of: str
    booking: str
    def __init__(self, pid: _Optional[int] = ..., started_ms: _Optional[int] = ..., account: _Optional[str] = ..., memory_mb: _Optional[int] = ..., tree_id: _Optional[str] = ..., user: _Optional[str] = ..., job_id: _Optional[str] = ..., in_way_of: _Optional[str] = ..., booking: _Optional[str] = ...) -> None: ...

class ReportNodeUseRequest(_message.Message):
    __slots__ = ("id", "incarnation", "gpus", "busy_accounts", "admin_account")
    ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    GPUS_FIELD_NUMBER: _ClassVar[int]
    BUSY_ACCOUNTS_FIELD_NUMBER: _ClassVar[int]
    ADMIN_ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    id: str
    incarnation: int
    gpus: _containers.RepeatedCompositeFieldContainer[GpuUse]
    busy_accounts: _containers.RepeatedScalarFieldContainer[str]
    admin_account: str
    def __init__(self, id: _Optional[str] = ..., incarnation: _Optional[int] = ..., gpus: _Optional[_Iterable[_Union[GpuUse, _Mapping]]] = ..., busy_accounts: _Optional[_Iterable[str]] = ..., admin_account: _Optional[str] = ...) -> None: ...

class NodeUsePage(_message.Message):
    __slots__ = ("node_uses", "next_page_token", "revision")
    NODE_USES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    node_uses: _containers.RepeatedCompositeFieldContainer[NodeUse]
    next_page_token: str
    revision: int
    def __init__(self, node_uses: _Optional[_Iterable[_Union[NodeUse, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class NodeUseEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "node_use")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NODE_USE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    node_use: NodeUse
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., node_use: _Optional[_Union[NodeUse, _Mapping]] = ...) -> None: ...

class NodeUseEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[NodeUseEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[NodeUseEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class BookingUse(_message.Message):
    __slots__ = ("id", "user", "idle_since_ms", "warned_ms", "release_ms", "released_ms", "outside_resources", "outside_since_ms")
    class OutsideResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    IDLE_SINCE_MS_FIELD_NUMBER: _ClassVar[int]
    WARNED_MS_FIELD_NUMBER: _ClassVar[int]
    RELEASE_MS_FIELD_NUMBER: _ClassVar[int]
    RELEASED_MS_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_RESOURCES_FIELD_NUMBER: _ClassVar[int]
    OUTSIDE_SINCE_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    idle_since_ms: int
    warned_ms: int
    release_ms: int
    released_ms: int
    outside_resources: _containers.ScalarMap[str, float]
    outside_since_ms: int
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., idle_since_ms: _Optional[int] = ..., warned_ms: _Optional[int] = ..., release_ms: _Optional[int] = ..., released_ms: _Optional[int] = ..., outside_resources: _Optional[_Mapping[str, float]] = ..., outside_since_ms: _Optional[int] = ...) -> None: ...

class BookingUsePage(_message.Message):
    __slots__ = ("booking_uses", "next_page_token", "revision")
    BOOKING_USES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    booking_uses: _containers.RepeatedCompositeFieldContainer[BookingUse]
    next_page_token: str
    revision: int
    def __init__(self, booking_uses: _Optional[_Iterable[_Union[BookingUse, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class BookingUseEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "booking_use")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    BOOKING_USE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    booking_use: BookingUse
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., booking_use: _Optional[_Union[BookingUse, _Mapping]] = ...) -> None: ...

class BookingUseEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[BookingUseEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[BookingUseEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class DailyUse(_message.Message):
    __slots__ = ("id", "day_ms", "user", "team", "booked_hours", "used_hours", "unbooked_hours")
    class BookedHoursEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class UsedHoursEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class UnbookedHoursEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    DAY_MS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    BOOKED_HOURS_FIELD_NUMBER: _ClassVar[int]
    USED_HOURS_FIELD_NUMBER: _ClassVar[int]
    UNBOOKED_HOURS_FIELD_NUMBER: _ClassVar[int]
    id: str
    day_ms: int
    user: str
    team: str
    booked_hours: _containers.ScalarMap[str, float]
    used_hours: _containers.ScalarMap[str, float]
    unbooked_hours: _containers.ScalarMap[str, float]
    def __init__(self, id: _Optional[str] = ..., day_ms: _Optional[int] = ..., user: _Optional[str] = ..., team: _Optional[str] = ..., booked_hours: _Optional[_Mapping[str, float]] = ..., used_hours: _Optional[_Mapping[str, float]] = ..., unbooked_hours: _Optional[_Mapping[str, float]] = ...) -> None: ...

class SumUsesRequest(_message.Message):
    __slots__ = ("by", "start_ms", "end_ms")
    class By(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        USER: _ClassVar[SumUsesRequest.By]
        TEAM: _ClassVar[SumUsesRequest.By]
    USER: SumUsesRequest.By
    TEAM: SumUsesRequest.By
    BY_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    by: SumUsesRequest.By
    start_ms: int
    end_ms: int
    def __init__(self, by: _Optional[_Union[SumUsesRequest.By, str]] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ...) -> None: ...

class UseSums(_message.Message):
    __slots__ = ("sums", "revision")
    SUMS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    sums: _containers.RepeatedCompositeFieldContainer[DailyUse]
    revision: int
    def __init__(self, sums: _Optional[_Iterable[_Union[DailyUse, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class DailyUsePage(_message.Message):
    __slots__ = ("daily_uses", "next_page_token", "revision")
    DAILY_USES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    daily_uses: _containers.RepeatedCompositeFieldContainer[DailyUse]
    next_page_token: str
    revision: int
    def __init__(self, daily_uses: _Optional[_Iterable[_Union[DailyUse, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class DailyUseEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "daily_use")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DAILY_USE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    daily_use: DailyUse
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., daily_use: _Optional[_Union[DailyUse, _Mapping]] = ...) -> None: ...

class DailyUseEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[DailyUseEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[DailyUseEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
