from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import runs_pb2 as _runs_pb2
from muster.proto import steps_pb2 as _steps_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GraphRun(_message.Message):
    __slots__ = ("id", "user", "state", "job_id", "steps", "booking", "workers", "duration_ms", "added_ms", "started_ms", "finished_ms", "cause", "error", "failures", "progress", "named", "served_pools", "stored_bytes", "redacted")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[GraphRun.State]
        UPLOADING: _ClassVar[GraphRun.State]
        RUNNING: _ClassVar[GraphRun.State]
        SUCCEEDED: _ClassVar[GraphRun.State]
        FAILED: _ClassVar[GraphRun.State]
        CANCELLED: _ClassVar[GraphRun.State]
    STATE_UNSPECIFIED: GraphRun.State
    UPLOADING: GraphRun.State
    RUNNING: GraphRun.State
    SUCCEEDED: GraphRun.State
    FAILED: GraphRun.State
    CANCELLED: GraphRun.State
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    STARTED_MS_FIELD_NUMBER: _ClassVar[int]
    FINISHED_MS_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    NAMED_FIELD_NUMBER: _ClassVar[int]
    SERVED_POOLS_FIELD_NUMBER: _ClassVar[int]
    STORED_BYTES_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    state: GraphRun.State
    job_id: str
    steps: int
    booking: str
    workers: int
    duration_ms: int
    added_ms: int
    started_ms: int
    finished_ms: int
    cause: str
    error: _common_pb2.Error
    failures: _containers.RepeatedCompositeFieldContainer[StepFailure]
    progress: GraphProgress
    named: bool
    served_pools: _containers.RepeatedScalarFieldContainer[int]
    stored_bytes: int
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[GraphRun.State, str]] = ..., job_id: _Optional[str] = ..., steps: _Optional[int] = ..., booking: _Optional[str] = ..., workers: _Optional[int] = ..., duration_ms: _Optional[int] = ..., added_ms: _Optional[int] = ..., started_ms: _Optional[int] = ..., finished_ms: _Optional[int] = ..., cause: _Optional[str] = ..., error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., failures: _Optional[_Iterable[_Union[StepFailure, _Mapping]]] = ..., progress: _Optional[_Union[GraphProgress, _Mapping]] = ..., named: _Optional[bool] = ..., served_pools: _Optional[_Iterable[int]] = ..., stored_bytes: _Optional[int] = ..., redacted: _Optional[bool] = ...) -> None: ...

class GraphProgress(_message.Message):
    __slots__ = ("pending", "running", "finished", "failed", "skipped", "workers", "reason")
    PENDING_FIELD_NUMBER: _ClassVar[int]
    RUNNING_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    pending: int
    running: int
    finished: int
    failed: int
    skipped: int
    workers: int
    reason: str
    def __init__(self, pending: _Optional[int] = ..., running: _Optional[int] = ..., finished: _Optional[int] = ..., failed: _Optional[int] = ..., skipped: _Optional[int] = ..., workers: _Optional[int] = ..., reason: _Optional[str] = ...) -> None: ...

class StepFailure(_message.Message):
    __slots__ = ("name", "cause", "failure", "printed", "node_id", "blocked", "blocked_count")
    NAME_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    PRINTED_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_FIELD_NUMBER: _ClassVar[int]
    BLOCKED_COUNT_FIELD_NUMBER: _ClassVar[int]
    name: str
    cause: str
    failure: str
    printed: str
    node_id: str
    blocked: _containers.RepeatedScalarFieldContainer[str]
    blocked_count: int
    def __init__(self, name: _Optional[str] = ..., cause: _Optional[str] = ..., failure: _Optional[str] = ..., printed: _Optional[str] = ..., node_id: _Optional[str] = ..., blocked: _Optional[_Iterable[str]] = ..., blocked_count: _Optional[int] = ...) -> None: ...

class WorkerPool(_message.Message):
    __slots__ = ("resources",)
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    resources: _containers.ScalarMap[str, float]
    def __init__(self, resources: _Optional[_Mapping[str, float]] = ...) -> None: ...

class RecallRequest(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, keys: _Optional[_Iterable[str]] = ...) -> None: ...

class RecallReply(_message.Message):
    __slots__ = ("known", "revision")
    KNOWN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    known: _containers.RepeatedScalarFieldContainer[bool]
    revision: int
    def __init__(self, known: _Optional[_Iterable[bool]] = ..., revision: _Optional[int] = ...) -> None: ...

class CreateGraphRequest(_message.Message):
    __slots__ = ("worker", "pools", "steps", "booking", "workers", "duration_ms", "named")
    WORKER_FIELD_NUMBER: _ClassVar[int]
    POOLS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    WORKERS_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    NAMED_FIELD_NUMBER: _ClassVar[int]
    worker: _runs_pb2.Process
    pools: _containers.RepeatedCompositeFieldContainer[WorkerPool]
    steps: int
    booking: str
    workers: int
    duration_ms: int
    named: bool
    def __init__(self, worker: _Optional[_Union[_runs_pb2.Process, _Mapping]] = ..., pools: _Optional[_Iterable[_Union[WorkerPool, _Mapping]]] = ..., steps: _Optional[int] = ..., booking: _Optional[str] = ..., workers: _Optional[int] = ..., duration_ms: _Optional[int] = ..., named: _Optional[bool] = ...) -> None: ...

class AddStepsRequest(_message.Message):
    __slots__ = ("id", "parts", "steps")
    ID_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    id: str
    parts: _containers.RepeatedScalarFieldContainer[bytes]
    steps: _containers.RepeatedCompositeFieldContainer[_steps_pb2.GraphStep]
    def __init__(self, id: _Optional[str] = ..., parts: _Optional[_Iterable[bytes]] = ..., steps: _Optional[_Iterable[_Union[_steps_pb2.GraphStep, _Mapping]]] = ...) -> None: ...

class GetGraphRequest(_message.Message):
    __slots__ = ("id", "wait_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    wait_ms: int
    def __init__(self, id: _Optional[str] = ..., wait_ms: _Optional[int] = ...) -> None: ...

class RetryGraphRequest(_message.Message):
    __slots__ = ("id", "lost", "duration_ms", "booking")
    ID_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    id: str
    lost: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepTry]
    duration_ms: int
    booking: str
    def __init__(self, id: _Optional[str] = ..., lost: _Optional[_Iterable[_Union[_steps_pb2.StepTry, _Mapping]]] = ..., duration_ms: _Optional[int] = ..., booking: _Optional[str] = ...) -> None: ...

class GetOutputsRequest(_message.Message):
    __slots__ = ("id", "first")
    ID_FIELD_NUMBER: _ClassVar[int]
    FIRST_FIELD_NUMBER: _ClassVar[int]
    id: str
    first: int
    def __init__(self, id: _Optional[str] = ..., first: _Optional[int] = ...) -> None: ...

class StepResults(_message.Message):
    __slots__ = ("results", "more", "user", "node_id", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepResult]
    more: bool
    user: str
    node_id: str
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[_steps_pb2.StepResult, _Mapping]]] = ..., more: _Optional[bool] = ..., user: _Optional[str] = ..., node_id: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ReadResultRequest(_message.Message):
    __slots__ = ("id", "number", "node_id", "offset", "limit")
    ID_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    id: str
    number: int
    node_id: str
    offset: int
    limit: int
    def __init__(self, id: _Optional[str] = ..., number: _Optional[int] = ..., node_id: _Optional[str] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ...) -> None: ...

class ResultRange(_message.Message):
    __slots__ = ("data", "offset", "size", "complete")
    DATA_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    offset: int
    size: int
    complete: bool
    def __init__(self, data: _Optional[bytes] = ..., offset: _Optional[int] = ..., size: _Optional[int] = ..., complete: _Optional[bool] = ...) -> None: ...

class GraphReply(_message.Message):
    __slots__ = ("graph", "revision")
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    graph: GraphRun
    revision: int
    def __init__(self, graph: _Optional[_Union[GraphRun, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListGraphsRequest(_message.Message):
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
    state: GraphRun.State
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[GraphRun.State, str]] = ...) -> None: ...

class GraphPage(_message.Message):
    __slots__ = ("graphs", "next_page_token", "revision")
    GRAPHS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    graphs: _containers.RepeatedCompositeFieldContainer[GraphRun]
    next_page_token: str
    revision: int
    def __init__(self, graphs: _Optional[_Iterable[_Union[GraphRun, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class GraphEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "graph")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    GRAPH_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    graph: GraphRun
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., graph: _Optional[_Union[GraphRun, _Mapping]] = ...) -> None: ...

class GraphEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[GraphEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[GraphEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class GraphSetting(_message.Message):
    __slots__ = ("id", "worker", "pools")
    ID_FIELD_NUMBER: _ClassVar[int]
    WORKER_FIELD_NUMBER: _ClassVar[int]
    POOLS_FIELD_NUMBER: _ClassVar[int]
    id: str
    worker: _runs_pb2.Process
    pools: _containers.RepeatedCompositeFieldContainer[WorkerPool]
    def __init__(self, id: _Optional[str] = ..., worker: _Optional[_Union[_runs_pb2.Process, _Mapping]] = ..., pools: _Optional[_Iterable[_Union[WorkerPool, _Mapping]]] = ...) -> None: ...

class GraphPart(_message.Message):
    __slots__ = ("id", "user", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    data: bytes
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...
