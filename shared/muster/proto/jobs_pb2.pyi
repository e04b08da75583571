from muster.proto import agent_pb2 as _agent_pb2
from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import runs_pb2 as _runs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Job(_message.Message):
    __slots__ = ("id", "user", "state", "added_ms", "finished_ms", "payload", "redacted", "command", "booking", "resources", "reason", "node_id", "devices", "started_ms", "end_ms", "pid", "outcome", "attempts_prefix", "attempts", "run_id", "promised_ms", "end_cause", "ending", "duration_ms", "requeues", "tally", "retry_of", "retried_as", "name", "nodes", "after", "requeue", "evictable", "beside", "ports")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Job.State]
        RUNNING: _ClassVar[Job.State]
        FINISHED: _ClassVar[Job.State]
        WAITING: _ClassVar[Job.State]
        STOPPING: _ClassVar[Job.State]
        UNKNOWN: _ClassVar[Job.State]
    STATE_UNSPECIFIED: Job.State
    RUNNING: Job.State
    FINISHED: Job.State
    WAITING: Job.State
    STOPPING: Job.State
    UNKNOWN: Job.State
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
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_MS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    STARTED_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_PREFIX_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    PROMISED_MS_FIELD_NUMBER: _ClassVar[int]
    END_CAUSE_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    REQUEUES_FIELD_NUMBER: _ClassVar[int]
    TALLY_FIELD_NUMBER: _ClassVar[int]
    RETRY_OF_FIELD_NUMBER: _ClassVar[int]
    RETRIED_AS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    REQUEUE_FIELD_NUMBER: _ClassVar[int]
    EVICTABLE_FIELD_NUMBER: _ClassVar[int]
    BESIDE_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    state: Job.State
    added_ms: int
    finished_ms: int
    payload: bytes
    redacted: bool
    command: _runs_pb2.Process
    booking: str
    resources: _containers.ScalarMap[str, float]
    reason: str
    node_id: str
    devices: _containers.RepeatedScalarFieldContainer[str]
    started_ms: int
    end_ms: int
    pid: int
    outcome: _runs_pb2.Outcome
    attempts_prefix: str
    attempts: int
    run_id: str
    promised_ms: int
    end_cause: str
    ending: bool
    duration_ms: int
    requeues: int
    tally: Tally
    retry_of: str
    retried_as: str
    name: str
    nodes: int
    after: _containers.RepeatedScalarFieldContainer[str]
    requeue: bool
    evictable: bool
    beside: str
    ports: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Job.State, str]] = ..., added_ms: _Optional[int] = ..., finished_ms: _Optional[int] = ..., payload: _Optional[bytes] = ..., redacted: _Optional[bool] = ..., command: _Optional[_Union[_runs_pb2.Process, _Mapping]] = ..., booking: _Optional[str] = ..., resources: _Optional[_Mapping[str, float]] = ..., reason: _Optional[str] = ..., node_id: _Optional[str] = ..., devices: _Optional[_Iterable[str]] = ..., started_ms: _Optional[int] = ..., end_ms: _Optional[int] = ..., pid: _Optional[int] = ..., outcome: _Optional[_Union[_runs_pb2.Outcome, _Mapping]] = ..., attempts_prefix: _Optional[str] = ..., attempts: _Optional[int] = ..., run_id: _Optional[str] = ..., promised_ms: _Optional[int] = ..., end_cause: _Optional[str] = ..., ending: _Optional[bool] = ..., duration_ms: _Optional[int] = ..., requeues: _Optional[int] = ..., tally: _Optional[_Union[Tally, _Mapping]] = ..., retry_of: _Optional[str] = ..., retried_as: _Optional[str] = ..., name: _Optional[str] = ..., nodes: _Optional[int] = ..., after: _Optional[_Iterable[str]] = ..., requeue: _Optional[bool] = ..., evictable: _Optional[bool] = ..., beside: _Optional[str] = ..., ports: _Optional[_Iterable[int]] = ...) -> None: ...

class Tally(_message.Message):
    __slots__ = ("total", "running", "succeeded", "failed")
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    SUCCEEDED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    total: int
    running: int
    succeeded: int
    failed: int
    def __init__(self, total: _Optional[int] = ..., running: _Optional[int] = ..., succeeded: _Optional[int] = ..., failed: _Optional[int] = ...) -> None: ...

class SubmitJobRequest(_message.Message):
    __slots__ = ("id", "command", "booking", "resources", "duration_ms", "name", "nodes", "array", "after", "requeue", "evictable", "at_most_one", "beside", "ports", "plan", "node_ids", "labels", "device_models", "device_memory_mb", "device_ids")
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
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    ARRAY_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    REQUEUE_FIELD_NUMBER: _ClassVar[int]
    EVICTABLE_FIELD_NUMBER: _ClassVar[int]
    AT_MOST_ONE_FIELD_NUMBER: _ClassVar[int]
    BESIDE_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    NODE_IDS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_MODELS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_MEMORY_MB_FIELD_NUMBER: _ClassVar[int]
    DEVICE_IDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    command: _runs_pb2.Process
    booking: str
    resources: _containers.ScalarMap[str, float]
    duration_ms: int
    name: str
    nodes: int
    array: str
    after: _containers.RepeatedScalarFieldContainer[str]
    requeue: bool
    evictable: bool
    at_most_one: bool
    beside: str
    ports: _containers.RepeatedScalarFieldContainer[int]
    plan: str
    node_ids: _containers.RepeatedScalarFieldContainer[str]
    labels: _containers.ScalarMap[str, str]
    device_models: _containers.RepeatedScalarFieldContainer[str]
    device_memory_mb: int
    device_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., command: _Optional[_Union[_runs_pb2.Process, _Mapping]] = ..., booking: _Optional[str] = ..., resources: _Optional[_Mapping[str, float]] = ..., duration_ms: _Optional[int] = ..., name: _Optional[str] = ..., nodes: _Optional[int] = ..., array: _Optional[str] = ..., after: _Optional[_Iterable[str]] = ..., requeue: _Optional[bool] = ..., evictable: _Optional[bool] = ..., at_most_one: _Optional[bool] = ..., beside: _Optional[str] = ..., ports: _Optional[_Iterable[int]] = ..., plan: _Optional[str] = ..., node_ids: _Optional[_Iterable[str]] = ..., labels: _Optional[_Mapping[str, str]] = ..., device_models: _Optional[_Iterable[str]] = ..., device_memory_mb: _Optional[int] = ..., device_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ExtendJobRequest(_message.Message):
    __slots__ = ("id", "duration_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    duration_ms: int
    def __init__(self, id: _Optional[str] = ..., duration_ms: _Optional[int] = ...) -> None: ...

class RetryJobRequest(_message.Message):
    __slots__ = ("id", "failed", "duration_ms", "booking")
    ID_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    id: str
    failed: bool
    duration_ms: int
    booking: str
    def __init__(self, id: _Optional[str] = ..., failed: _Optional[bool] = ..., duration_ms: _Optional[int] = ..., booking: _Optional[str] = ...) -> None: ...

class UploadSnapshotRequest(_message.Message):
    __slots__ = ("id", "size", "offset", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: str
    size: int
    offset: int
    data: bytes
    def __init__(self, id: _Optional[str] = ..., size: _Optional[int] = ..., offset: _Optional[int] = ..., data: _Optional[bytes] = ...) -> None: ...

class SnapshotUpload(_message.Message):
    __slots__ = ("received",)
    RECEIVED_FIELD_NUMBER: _ClassVar[int]
    received: int
    def __init__(self, received: _Optional[int] = ...) -> None: ...

class AddJobRequest(_message.Message):
    __slots__ = ("id", "payload")
    ID_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    id: str
    payload: bytes
    def __init__(self, id: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...

class JobReply(_message.Message):
    __slots__ = ("job", "revision")
    JOB_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    job: Job
    revision: int
    def __init__(self, job: _Optional[_Union[Job, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListJobsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "user", "state")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    user: str
    state: Job.State
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Job.State, str]] = ...) -> None: ...

class JobPage(_message.Message):
    __slots__ = ("jobs", "next_page_token", "revision")
    JOBS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    jobs: _containers.RepeatedCompositeFieldContainer[Job]
    next_page_token: str
    revision: int
    def __init__(self, jobs: _Optional[_Iterable[_Union[Job, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class JobEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "job")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    JOB_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    job: Job
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., job: _Optional[_Union[Job, _Mapping]] = ...) -> None: ...

class JobEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[JobEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[JobEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
