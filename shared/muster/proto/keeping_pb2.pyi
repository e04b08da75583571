from muster.proto import runs_pb2 as _runs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Launch(_message.Message):
    __slots__ = ("argv", "directory", "environment", "account", "devices", "limits", "container", "at_most_one", "terminal", "work_folder", "snapshot_file", "tasks", "tasks_ms", "notes", "shares_devices", "own_container", "id", "node_id", "output_folder", "output_allowance", "cgroups")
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
    ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    CONTAINER_FIELD_NUMBER: _ClassVar[int]
    AT_MOST_ONE_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_FIELD_NUMBER: _ClassVar[int]
    WORK_FOLDER_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FILE_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    TASKS_MS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    SHARES_DEVICES_FIELD_NUMBER: _ClassVar[int]
    OWN_CONTAINER_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FOLDER_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_ALLOWANCE_FIELD_NUMBER: _ClassVar[int]
    CGROUPS_FIELD_NUMBER: _ClassVar[int]
    argv: _containers.RepeatedScalarFieldContainer[str]
    directory: str
    environment: _containers.ScalarMap[str, str]
    account: Account
    devices: _containers.RepeatedScalarFieldContainer[str]
    limits: Limits
    container: Container
    at_most_one: bool
    terminal: _runs_pb2.TerminalSize
    work_folder: str
    snapshot_file: str
    tasks: _containers.RepeatedScalarFieldContainer[int]
    tasks_ms: int
    notes: _containers.RepeatedScalarFieldContainer[str]
    shares_devices: bool
    own_container: Container
    id: str
    node_id: str
    output_folder: str
    output_allowance: int
    cgroups: _containers.RepeatedCompositeFieldContainer[Cgroup]
    def __init__(self, argv: _Optional[_Iterable[str]] = ..., directory: _Optional[str] = ..., environment: _Optional[_Mapping[str, str]] = ..., account: _Optional[_Union[Account, _Mapping]] = ..., devices: _Optional[_Iterable[str]] = ..., limits: _Optional[_Union[Limits, _Mapping]] = ..., container: _Optional[_Union[Container, _Mapping]] = ..., at_most_one: _Optional[bool] = ..., terminal: _Optional[_Union[_runs_pb2.TerminalSize, _Mapping]] = ..., work_folder: _Optional[str] = ..., snapshot_file: _Optional[str] = ..., tasks: _Optional[_Iterable[int]] = ..., tasks_ms: _Optional[int] = ..., notes: _Optional[_Iterable[str]] = ..., shares_devices: _Optional[bool] = ..., own_container: _Optional[_Union[Container, _Mapping]] = ..., id: _Optional[str] = ..., node_id: _Optional[str] = ..., output_folder: _Optional[str] = ..., output_allowance: _Optional[int] = ..., cgroups: _Optional[_Iterable[_Union[Cgroup, _Mapping]]] = ...) -> None: ...

class Account(_message.Message):
    __slots__ = ("name", "uid", "gid", "groups", "home", "path")
    NAME_FIELD_NUMBER: _ClassVar[int]
    UID_FIELD_NUMBER: _ClassVar[int]
    GID_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    HOME_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    name: str
    uid: int
    gid: int
    groups: _containers.RepeatedScalarFieldContainer[int]
    home: str
    path: str
    def __init__(self, name: _Optional[str] = ..., uid: _Optional[int] = ..., gid: _Optional[int] = ..., groups: _Optional[_Iterable[int]] = ..., home: _Optional[str] = ..., path: _Optional[str] = ...) -> None: ...

class Limits(_message.Message):
    __slots__ = ("cpus", "memory_mb", "processes")
    CPUS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_MB_FIELD_NUMBER: _ClassVar[int]
    PROCESSES_FIELD_NUMBER: _ClassVar[int]
    cpus: float
    memory_mb: int
    processes: int
    def __init__(self, cpus: _Optional[float] = ..., memory_mb: _Optional[int] = ..., processes: _Optional[int] = ...) -> None: ...

class Container(_message.Message):
    __slots__ = ("image", "mounts", "ports", "privileged", "engine", "name")
    class Mount(_message.Message):
        __slots__ = ("source", "target", "read_only")
        SOURCE_FIELD_NUMBER: _ClassVar[int]
        TARGET_FIELD_NUMBER: _ClassVar[int]
        READ_ONLY_FIELD_NUMBER: _ClassVar[int]
        source: str
        target: str
        read_only: bool
        def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ..., read_only: _Optional[bool] = ...) -> None: ...
    class PortsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    MOUNTS_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    PRIVILEGED_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    image: str
    mounts: _containers.RepeatedCompositeFieldContainer[Container.Mount]
    ports: _containers.ScalarMap[int, int]
    privileged: bool
    engine: str
    name: str
    def __init__(self, image: _Optional[str] = ..., mounts: _Optional[_Iterable[_Union[Container.Mount, _Mapping]]] = ..., ports: _Optional[_Mapping[int, int]] = ..., privileged: _Optional[bool] = ..., engine: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class Cgroup(_message.Message):
    __slots__ = ("path", "settings")
    class Setting(_message.Message):
        __slots__ = ("file", "value")
        FILE_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        file: str
        value: str
        def __init__(self, file: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PATH_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    path: str
    settings: _containers.RepeatedCompositeFieldContainer[Cgroup.Setting]
    def __init__(self, path: _Optional[str] = ..., settings: _Optional[_Iterable[_Union[Cgroup.Setting, _Mapping]]] = ...) -> None: ...

class Deadline(_message.Message):
    __slots__ = ("warn_ms", "term_ms", "kill_ms", "cause")
    WARN_MS_FIELD_NUMBER: _ClassVar[int]
    TERM_MS_FIELD_NUMBER: _ClassVar[int]
    KILL_MS_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    warn_ms: int
    term_ms: int
    kill_ms: int
    cause: str
    def __init__(self, warn_ms: _Optional[int] = ..., term_ms: _Optional[int] = ..., kill_ms: _Optional[int] = ..., cause: _Optional[str] = ...) -> None: ...

class Order(_message.Message):
    __slots__ = ("deadline", "lease", "terminal")
    DEADLINE_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_FIELD_NUMBER: _ClassVar[int]
    deadline: Deadline
    lease: Deadline
    terminal: _runs_pb2.TerminalSize
    def __init__(self, deadline: _Optional[_Union[Deadline, _Mapping]] = ..., lease: _Optional[_Union[Deadline, _Mapping]] = ..., terminal: _Optional[_Union[_runs_pb2.TerminalSize, _Mapping]] = ...) -> None: ...

class Ending(_message.Message):
    __slots__ = ("outcome", "tasks")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    outcome: _runs_pb2.Outcome
    tasks: _runs_pb2.TaskEnds
    def __init__(self, outcome: _Optional[_Union[_runs_pb2.Outcome, _Mapping]] = ..., tasks: _Optional[_Union[_runs_pb2.TaskEnds, _Mapping]] = ...) -> None: ...
