from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Quota(_message.Message):
    __slots__ = ("id", "plan", "user", "team", "limits")
    ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    id: str
    plan: str
    user: str
    team: str
    limits: Limits
    def __init__(self, id: _Optional[str] = ..., plan: _Optional[str] = ..., user: _Optional[str] = ..., team: _Optional[str] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("peak", "hours", "average", "period_ms", "ahead_ms", "peak_ahead")
    class PeakEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class HoursEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class AverageEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class PeakAheadEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    PEAK_FIELD_NUMBER: _ClassVar[int]
    HOURS_FIELD_NUMBER: _ClassVar[int]
    AVERAGE_FIELD_NUMBER: _ClassVar[int]
    PERIOD_MS_FIELD_NUMBER: _ClassVar[int]
    AHEAD_MS_FIELD_NUMBER: _ClassVar[int]
    PEAK_AHEAD_FIELD_NUMBER: _ClassVar[int]
    peak: _containers.ScalarMap[str, float]
    hours: _containers.ScalarMap[str, float]
    average: _containers.ScalarMap[str, float]
    period_ms: int
    ahead_ms: int
    peak_ahead: _containers.ScalarMap[str, float]
    def __init__(self, peak: _Optional[_Mapping[str, float]] = ..., hours: _Optional[_Mapping[str, float]] = ..., average: _Optional[_Mapping[str, float]] = ..., period_ms: _Optional[int] = ..., ahead_ms: _Optional[int] = ..., peak_ahead: _Optional[_Mapping[str, float]] = ...) -> None: ...

class SetQuotaRequest(_message.Message):
    __slots__ = ("plan", "user", "team", "limits", "dry_run")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    plan: str
    user: str
    team: str
    limits: Limits
    dry_run: bool
    def __init__(self, plan: _Optional[str] = ..., user: _Optional[str] = ..., team: _Optional[str] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class DeleteQuotaRequest(_message.Message):
    __slots__ = ("plan", "user", "team", "dry_run")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    plan: str
    user: str
    team: str
    dry_run: bool
    def __init__(self, plan: _Optional[str] = ..., user: _Optional[str] = ..., team: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class QuotaReply(_message.Message):
    __slots__ = ("quota", "revision")
    QUOTA_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    quota: Quota
    revision: int
    def __init__(self, quota: _Optional[_Union[Quota, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListQuotasRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "plan", "user", "team")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    plan: str
    user: str
    team: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., plan: _Optional[str] = ..., user: _Optional[str] = ..., team: _Optional[str] = ...) -> None: ...

class QuotaPage(_message.Message):
    __slots__ = ("quotas", "next_page_token", "revision")
    QUOTAS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    quotas: _containers.RepeatedCompositeFieldContainer[Quota]
    next_page_token: str
    revision: int
    def __init__(self, quotas: _Optional[_Iterable[_Union[Quota, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class QuotaEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "quota")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    QUOTA_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    quota: Quota
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., quota: _Optional[_Union[Quota, _Mapping]] = ...) -> None: ...

class QuotaEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[QuotaEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[QuotaEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
