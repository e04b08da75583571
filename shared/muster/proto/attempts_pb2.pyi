from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import runs_pb2 as _runs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Attempt(_message.Message):
    __slots__ = ("id", "job_id", "user", "number", "rank", "node_id", "devices", "run_id", "pid", "placed_ms", "finished_ms", "tasks", "task_ends", "outcome", "copy", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    PLACED_MS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_MS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    TASK_ENDS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    user: str
    number: int
    rank: int
    node_id: str
    devices: _containers.RepeatedScalarFieldContainer[str]
    run_id: str
    pid: int
    placed_ms: int
    finished_ms: int
    tasks: _containers.RepeatedScalarFieldContainer[int]
    task_ends: _runs_pb2.TaskEnds
    outcome: _runs_pb2.Outcome
    copy: str
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., user: _Optional[str] = ..., number: _Optional[int] = ..., rank: _Optional[int] = ..., node_id: _Optional[str] = ..., devices: _Optional[_Iterable[str]] = ..., run_id: _Optional[str] = ..., pid: _Optional[int] = ..., placed_ms: _Optional[int] = ..., finished_ms: _Optional[int] = ..., tasks: _Optional[_Iterable[int]] = ..., task_ends: _Optional[_Union[_runs_pb2.TaskEnds, _Mapping]] = ..., outcome: _Optional[_Union[_runs_pb2.Outcome, _Mapping]] = ..., copy: _Optional[str] = ..., redacted: _Optional[bool] = ...) -> None: ...

class AttemptPage(_message.Message):
    __slots__ = ("attempts", "next_page_token", "revision")
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    attempts: _containers.RepeatedCompositeFieldContainer[Attempt]
    next_page_token: str
    revision: int
    def __init__(self, attempts: _Optional[_Iterable[_Union[Attempt, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class AttemptEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "attempt")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    attempt: Attempt
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., attempt: _Optional[_Union[Attempt, _Mapping]] = ...) -> None: ...

class AttemptEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[AttemptEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[AttemptEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
