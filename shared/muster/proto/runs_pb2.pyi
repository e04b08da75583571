from muster.proto import claims_pb2 as _claims_pb2
from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Process(_message.Message):
    __slots__ = ("argv", "directory", "environment", "image", "snapshot", "terminal")
    class EnvironmentEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ARGV_FIELD_NUMBER: _ClassVar[int]
    DIRECTORY_FIELD_NUMBER: _ClassVar[int]
    ENVIRONMENT_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_FIELD_NUMBER: _ClassVar[int]
    argv: _containers.RepeatedScalarFieldContainer[str]
    directory: str
    environment: _containers.ScalarMap[str, str]
    image: str
    snapshot: str
    terminal: TerminalSize
    def __init__(self, argv: _Optional[_Iterable[str]] = ..., directory: _Optional[str] = ..., environment: _Optional[_Mapping[str, str]] = ..., image: _Optional[str] = ..., snapshot: _Optional[str] = ..., terminal: _Optional[_Union[TerminalSize, _Mapping]] = ...) -> None: ...

class TerminalSize(_message.Message):
    __slots__ = ("rows", "columns")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    rows: int
    columns: int
    def __init__(self, rows: _Optional[int] = ..., columns: _Optional[int] = ...) -> None: ...

class TaskEnds(_message.Message):
    __slots__ = ("exit_codes", "stdout_ends", "stderr_ends")
    EXIT_CODES_FIELD_NUMBER: _ClassVar[int]
    STDOUT_ENDS_FIELD_NUMBER: _ClassVar[int]
    STDERR_ENDS_FIELD_NUMBER: _ClassVar[int]
    exit_codes: _containers.RepeatedScalarFieldContainer[int]
    stdout_ends: _containers.RepeatedScalarFieldContainer[int]
    stderr_ends: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, exit_codes: _Optional[_Iterable[int]] = ..., stdout_ends: _Optional[_Iterable[int]] = ..., stderr_ends: _Optional[_Iterable[int]] = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("cause", "exit_code", "error", "last_stdout", "last_stderr", "warned")
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    EXIT_CODE_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    LAST_STDOUT_FIELD_NUMBER: _ClassVar[int]
    LAST_STDERR_FIELD_NUMBER: _ClassVar[int]
    WARNED_FIELD_NUMBER: _ClassVar[int]
    cause: str
    exit_code: int
    error: _common_pb2.Error
    last_stdout: str
    last_stderr: str
    warned: bool
    def __init__(self, cause: _Optional[str] = ..., exit_code: _Optional[int] = ..., error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., last_stdout: _Optional[str] = ..., last_stderr: _Optional[str] = ..., warned: _Optional[bool] = ...) -> None: ...

class Run(_message.Message):
    __slots__ = ("id", "user", "node_id", "incarnation", "unix_account", "process", "devices", "start_ms", "end_ms", "stop_cause", "redacted", "resources", "at_most_one", "tasks", "tasks_ms", "hosts_ranks", "shares_devices", "workspace", "end_cause", "notice_ms", "borrows")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    UNIX_ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    PROCESS_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    STOP_CAUSE_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    AT_MOST_ONE_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    TASKS_MS_FIELD_NUMBER: _ClassVar[int]
    HOSTS_RANKS_FIELD_NUMBER: _ClassVar[int]
    SHARES_DEVICES_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    END_CAUSE_FIELD_NUMBER: _ClassVar[int]
    NOTICE_MS_FIELD_NUMBER: _ClassVar[int]
    BORROWS_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    node_id: str
    incarnation: int
    unix_account: str
    process: Process
    devices: _containers.RepeatedScalarFieldContainer[str]
    start_ms: int
    end_ms: int
    stop_cause: str
    redacted: bool
    resources: _containers.ScalarMap[str, float]
    at_most_one: bool
    tasks: _containers.RepeatedScalarFieldContainer[int]
    tasks_ms: int
    hosts_ranks: bool
    shares_devices: bool
    workspace: str
    end_cause: str
    notice_ms: int
    borrows: bool
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., unix_account: _Optional[str] = ..., process: _Optional[_Union[Process, _Mapping]] = ..., devices: _Optional[_Iterable[str]] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ..., stop_cause: _Optional[str] = ..., redacted: _Optional[bool] = ..., resources: _Optional[_Mapping[str, float]] = ..., at_most_one: _Optional[bool] = ..., tasks: _Optional[_Iterable[int]] = ..., tasks_ms: _Optional[int] = ..., hosts_ranks: _Optional[bool] = ..., shares_devices: _Optional[bool] = ..., workspace: _Optional[str] = ..., end_cause: _Optional[str] = ..., notice_ms: _Optional[int] = ..., borrows: _Optional[bool] = ...) -> None: ...

class ReadSnapshotRequest(_message.Message):
    __slots__ = ("id", "offset")
    ID_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    id: str
    offset: int
    def __init__(self, id: _Optional[str] = ..., offset: _Optional[int] = ...) -> None: ...

class SnapshotPart(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class RunReport(_message.Message):
    __slots__ = ("id", "node_id", "incarnation", "pid", "outcome", "tasks", "port", "copy")
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    PORT_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    id: str
    node_id: str
    incarnation: int
    pid: int
    outcome: Outcome
    tasks: TaskEnds
    port: int
    copy: str
    def __init__(self, id: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., pid: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ..., tasks: _Optional[_Union[TaskEnds, _Mapping]] = ..., port: _Optional[int] = ..., copy: _Optional[str] = ...) -> None: ...

class RunReportBatch(_message.Message):
    __slots__ = ("reports",)
    REPORTS_FIELD_NUMBER: _ClassVar[int]
    reports: _containers.RepeatedCompositeFieldContainer[RunReport]
    def __init__(self, reports: _Optional[_Iterable[_Union[RunReport, _Mapping]]] = ...) -> None: ...

class RunPage(_message.Message):
    __slots__ = ("runs", "next_page_token", "revision")
    RUNS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    runs: _containers.RepeatedCompositeFieldContainer[Run]
    next_page_token: str
    revision: int
    def __init__(self, runs: _Optional[_Iterable[_Union[Run, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class RunEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "run")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    run: Run
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., run: _Optional[_Union[Run, _Mapping]] = ...) -> None: ...

class RunEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[RunEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[RunEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class Work(_message.Message):
    __slots__ = ("id", "table", "record_id", "state", "claim", "process", "patience_ms", "reason", "run_id", "node_id", "incarnation", "devices", "end_ms", "pid", "stop_cause", "lost_ms", "outcome", "at_most_one", "end_cause", "promised_ms", "tasks", "port", "copy")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Work.State]
        WAITING: _ClassVar[Work.State]
        PLACED: _ClassVar[Work.State]
        RUNNING: _ClassVar[Work.State]
        SILENT: _ClassVar[Work.State]
        ENDED: _ClassVar[Work.State]
    STATE_UNSPECIFIED: Work.State
    WAITING: Work.State
    PLACED: Work.State
    RUNNING: Work.State
    SILENT: Work.State
    ENDED: Work.State
    ID_FIELD_NUMBER: _ClassVar[int]
    TABLE_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    PROCESS_FIELD_NUMBER: _ClassVar[int]
    PATIENCE_MS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    STOP_CAUSE_FIELD_NUMBER: _ClassVar[int]
    LOST_MS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    AT_MOST_ONE_FIELD_NUMBER: _ClassVar[int]
    END_CAUSE_FIELD_NUMBER: _ClassVar[int]
    PROMISED_MS_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    PORT_FIELD_NUMBER: _ClassVar[int]
    COPY_FIELD_NUMBER: _ClassVar[int]
    id: str
    table: str
    record_id: str
    state: Work.State
    claim: _claims_pb2.ClaimRequest
    process: Process
    patience_ms: int
    reason: str
    run_id: str
    node_id: str
    incarnation: int
    devices: _containers.RepeatedScalarFieldContainer[str]
    end_ms: int
    pid: int
    stop_cause: str
    lost_ms: int
    outcome: Outcome
    at_most_one: bool
    end_cause: str
    promised_ms: int
    tasks: TaskEnds
    port: int
    copy: str
    def __init__(self, id: _Optional[str] = ..., table: _Optional[str] = ..., record_id: _Optional[str] = ..., state: _Optional[_Union[Work.State, str]] = ..., claim: _Optional[_Union[_claims_pb2.ClaimRequest, _Mapping]] = ..., process: _Optional[_Union[Process, _Mapping]] = ..., patience_ms: _Optional[int] = ..., reason: _Optional[str] = ..., run_id: _Optional[str] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., devices: _Optional[_Iterable[str]] = ..., end_ms: _Optional[int] = ..., pid: _Optional[int] = ..., stop_cause: _Optional[str] = ..., lost_ms: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ..., at_most_one: _Optional[bool] = ..., end_cause: _Optional[str] = ..., promised_ms: _Optional[int] = ..., tasks: _Optional[_Union[TaskEnds, _Mapping]] = ..., port: _Optional[int] = ..., copy: _Optional[str] = ...) -> None: ...
