from muster.proto import errors_pb2 as _errors_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import tasks_pb2 as _tasks_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Profile(_message.Message):
    __slots__ = ("id", "job_id", "user", "node_id", "component", "events", "added_ms", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    user: str
    node_id: str
    component: str
    events: _containers.RepeatedCompositeFieldContainer[TimedEvent]
    added_ms: int
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., user: _Optional[str] = ..., node_id: _Optional[str] = ..., component: _Optional[str] = ..., events: _Optional[_Iterable[_Union[TimedEvent, _Mapping]]] = ..., added_ms: _Optional[int] = ..., redacted: _Optional[bool] = ...) -> None: ...

class TimedEvent(_message.Message):
    __slots__ = ("name", "start_ms", "end_ms", "details")
    class DetailsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    name: str
    start_ms: float
    end_ms: float
    details: _containers.ScalarMap[str, str]
    def __init__(self, name: _Optional[str] = ..., start_ms: _Optional[float] = ..., end_ms: _Optional[float] = ..., details: _Optional[_Mapping[str, str]] = ...) -> None: ...

class AddProfileRequest(_message.Message):
    __slots__ = ("job_id", "node_id", "component", "events")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    node_id: str
    component: str
    events: _containers.RepeatedCompositeFieldContainer[TimedEvent]
    def __init__(self, job_id: _Optional[str] = ..., node_id: _Optional[str] = ..., component: _Optional[str] = ..., events: _Optional[_Iterable[_Union[TimedEvent, _Mapping]]] = ...) -> None: ...

class ProfilePage(_message.Message):
    __slots__ = ("profiles", "next_page_token", "revision")
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    profiles: _containers.RepeatedCompositeFieldContainer[Profile]
    next_page_token: str
    revision: int
    def __init__(self, profiles: _Optional[_Iterable[_Union[Profile, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ProfileEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "profile")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    profile: Profile
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., profile: _Optional[_Union[Profile, _Mapping]] = ...) -> None: ...

class ProfileEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[ProfileEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[ProfileEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
