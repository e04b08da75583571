from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import steps_pb2 as _steps_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Task(_message.Message):
    __slots__ = ("id", "job_id", "user", "state", "payload", "inputs", "outputs", "attempt", "node_id", "incarnation", "cause", "failure", "added_ms", "finished_ms", "redacted", "step", "step_state")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Task.State]
        PENDING: _ClassVar[Task.State]
        RUNNING: _ClassVar[Task.State]
        FINISHED: _ClassVar[Task.State]
        FAILED: _ClassVar[Task.State]
        CANCELLED: _ClassVar[Task.State]
    STATE_UNSPECIFIED: Task.State
    PENDING: Task.State
    RUNNING: Task.State
    FINISHED: Task.State
    FAILED: Task.State
    CANCELLED: Task.State
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_MS_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    STEP_STATE_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    user: str
    state: Task.State
    payload: bytes
    inputs: _containers.RepeatedScalarFieldContainer[str]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    attempt: int
    node_id: str
    incarnation: int
    cause: str
    failure: str
    added_ms: int
    finished_ms: int
    redacted: bool
    step: _steps_pb2.GraphStep
    step_state: _steps_pb2.StepState
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Task.State, str]] = ..., payload: _Optional[bytes] = ..., inputs: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Iterable[str]] = ..., attempt: _Optional[int] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., cause: _Optional[str] = ..., failure: _Optional[str] = ..., added_ms: _Optional[int] = ..., finished_ms: _Optional[int] = ..., redacted: _Optional[bool] = ..., step: _Optional[_Union[_steps_pb2.GraphStep, _Mapping]] = ..., step_state: _Optional[_Union[_steps_pb2.StepState, _Mapping]] = ...) -> None: ...

class NewTask(_message.Message):
    __slots__ = ("id", "job_id", "payload", "inputs", "outputs", "node_id", "incarnation")
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    payload: bytes
    inputs: _containers.RepeatedScalarFieldContainer[str]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    node_id: str
    incarnation: int
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., payload: _Optional[bytes] = ..., inputs: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Iterable[str]] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ...) -> None: ...

class AddTasksRequest(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[NewTask]
    def __init__(self, tasks: _Optional[_Iterable[_Union[NewTask, _Mapping]]] = ...) -> None: ...

class TaskEnd(_message.Message):
    __slots__ = ("id", "failure", "node_id", "incarnation", "attempt")
    ID_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    id: str
    failure: str
    node_id: str
    incarnation: int
    attempt: int
    def __init__(self, id: _Optional[str] = ..., failure: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., attempt: _Optional[int] = ...) -> None: ...

class FinishTasksRequest(_message.Message):
    __slots__ = ("tasks",)
    TASKS_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[TaskEnd]
    def __init__(self, tasks: _Optional[_Iterable[_Union[TaskEnd, _Mapping]]] = ...) -> None: ...

class ReconstructTaskRequest(_message.Message):
    __slots__ = ("id", "attempt", "node_id", "incarnation")
    ID_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    id: str
    attempt: int
    node_id: str
    incarnation: int
    def __init__(self, id: _Optional[str] = ..., attempt: _Optional[int] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ...) -> None: ...

class TaskReply(_message.Message):
    __slots__ = ("task", "revision")
    TASK_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    task: Task
    revision: int
    def __init__(self, task: _Optional[_Union[Task, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class TaskIds(_message.Message):
    __slots__ = ("ids",)
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ids: _Optional[_Iterable[str]] = ...) -> None: ...

class TaskResult(_message.Message):
    __slots__ = ("error", "task")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    task: Task
    def __init__(self, error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class TaskResults(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[TaskResult]
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[TaskResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListTasksRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "job_id", "state")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    job_id: str
    state: Task.State
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., job_id: _Optional[str] = ..., state: _Optional[_Union[Task.State, str]] = ...) -> None: ...

class WatchInJobRequest(_message.Message):
    __slots__ = ("after_revision", "wait_ms", "ids", "kinds", "prefix", "job_id")
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    after_revision: int
    wait_ms: int
    ids: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    prefix: str
    job_id: str
    def __init__(self, after_revision: _Optional[int] = ..., wait_ms: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., prefix: _Optional[str] = ..., job_id: _Optional[str] = ...) -> None: ...

class ListInJobRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "job_id")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    job_id: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., job_id: _Optional[str] = ...) -> None: ...

class TaskPage(_message.Message):
    __slots__ = ("tasks", "next_page_token", "revision")
    TASKS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    tasks: _containers.RepeatedCompositeFieldContainer[Task]
    next_page_token: str
    revision: int
    def __init__(self, tasks: _Optional[_Iterable[_Union[Task, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class TaskEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "task")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TASK_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    task: Task
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., task: _Optional[_Union[Task, _Mapping]] = ...) -> None: ...

class TaskEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[TaskEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[TaskEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
