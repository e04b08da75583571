from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import tasks_pb2 as _tasks_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TaskLease(_message.Message):
    __slots__ = ("id", "job_id", "node_id", "incarnation", "ttl_ms", "token", "acquired_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    TTL_MS_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    ACQUIRED_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    node_id: str
    incarnation: int
    ttl_ms: int
    token: int
    acquired_ms: int
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., ttl_ms: _Optional[int] = ..., token: _Optional[int] = ..., acquired_ms: _Optional[int] = ...) -> None: ...

class NewTaskLease(_message.Message):
    __slots__ = ("id", "node_id", "incarnation", "ttl_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    TTL_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    node_id: str
    incarnation: int
    ttl_ms: int
    def __init__(self, id: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., ttl_ms: _Optional[int] = ...) -> None: ...

class AddTaskLeasesRequest(_message.Message):
    __slots__ = ("task_leases",)
    TASK_LEASES_FIELD_NUMBER: _ClassVar[int]
    task_leases: _containers.RepeatedCompositeFieldContainer[NewTaskLease]
    def __init__(self, task_leases: _Optional[_Iterable[_Union[NewTaskLease, _Mapping]]] = ...) -> None: ...

class TaskLeaseResult(_message.Message):
    __slots__ = ("error", "task_lease")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    TASK_LEASE_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    task_lease: TaskLease
    def __init__(self, error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., task_lease: _Optional[_Union[TaskLease, _Mapping]] = ...) -> None: ...

class TaskLeaseResults(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[TaskLeaseResult]
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[TaskLeaseResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class TaskLeasePage(_message.Message):
    __slots__ = ("task_leases", "next_page_token", "revision")
    TASK_LEASES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    task_leases: _containers.RepeatedCompositeFieldContainer[TaskLease]
    next_page_token: str
    revision: int
    def __init__(self, task_leases: _Optional[_Iterable[_Union[TaskLease, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class TaskLeaseEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "task_lease", "cause")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TASK_LEASE_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    task_lease: TaskLease
    cause: str
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., task_lease: _Optional[_Union[TaskLease, _Mapping]] = ..., cause: _Optional[str] = ...) -> None: ...

class TaskLeaseEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[TaskLeaseEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[TaskLeaseEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
