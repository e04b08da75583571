from muster.proto import claims_pb2 as _claims_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import runs_pb2 as _runs_pb2
from muster.proto import tasks_pb2 as _tasks_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Actor(_message.Message):
    __slots__ = ("id", "job_id", "name", "namespace", "user", "state", "detached", "node_id", "incarnation", "max_restarts", "restarts", "address", "payload", "cause", "revision", "added_ms", "ended_ms", "managed", "pid", "reason", "outcome", "redacted")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Actor.State]
        PENDING: _ClassVar[Actor.State]
        ALIVE: _ClassVar[Actor.State]
        RESTARTING: _ClassVar[Actor.State]
        DEAD: _ClassVar[Actor.State]
    STATE_UNSPECIFIED: Actor.State
    PENDING: Actor.State
    ALIVE: Actor.State
    RESTARTING: Actor.State
    DEAD: Actor.State
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    DETACHED_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    MAX_RESTARTS_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    ENDED_MS_FIELD_NUMBER: _ClassVar[int]
    MANAGED_FIELD_NUMBER: _ClassVar[int]
    PID_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    name: str
    namespace: str
    user: str
    state: Actor.State
    detached: bool
    node_id: str
    incarnation: int
    max_restarts: int
    restarts: int
    address: str
    payload: bytes
    cause: str
    revision: int
    added_ms: int
    ended_ms: int
    managed: bool
    pid: int
    reason: str
    outcome: _runs_pb2.Outcome
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Actor.State, str]] = ..., detached: _Optional[bool] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., max_restarts: _Optional[int] = ..., restarts: _Optional[int] = ..., address: _Optional[str] = ..., payload: _Optional[bytes] = ..., cause: _Optional[str] = ..., revision: _Optional[int] = ..., added_ms: _Optional[int] = ..., ended_ms: _Optional[int] = ..., managed: _Optional[bool] = ..., pid: _Optional[int] = ..., reason: _Optional[str] = ..., outcome: _Optional[_Union[_runs_pb2.Outcome, _Mapping]] = ..., redacted: _Optional[bool] = ...) -> None: ...

class RegisterActorRequest(_message.Message):
    __slots__ = ("id", "job_id", "name", "namespace", "get_if_exists", "detached", "max_restarts", "payload", "node_id", "incarnation", "address")
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    GET_IF_EXISTS_FIELD_NUMBER: _ClassVar[int]
    DETACHED_FIELD_NUMBER: _ClassVar[int]
    MAX_RESTARTS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    name: str
    namespace: str
    get_if_exists: bool
    detached: bool
    max_restarts: int
    payload: bytes
    node_id: str
    incarnation: int
    address: str
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ..., get_if_exists: _Optional[bool] = ..., detached: _Optional[bool] = ..., max_restarts: _Optional[int] = ..., payload: _Optional[bytes] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., address: _Optional[str] = ...) -> None: ...

class CreateActorRequest(_message.Message):
    __slots__ = ("id", "job_id", "name", "namespace", "get_if_exists", "detached", "max_restarts", "payload", "command", "resources", "booking")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    GET_IF_EXISTS_FIELD_NUMBER: _ClassVar[int]
    DETACHED_FIELD_NUMBER: _ClassVar[int]
    MAX_RESTARTS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    BOOKING_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    name: str
    namespace: str
    get_if_exists: bool
    detached: bool
    max_restarts: int
    payload: bytes
    command: _runs_pb2.Process
    resources: _containers.ScalarMap[str, float]
    booking: str
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ..., get_if_exists: _Optional[bool] = ..., detached: _Optional[bool] = ..., max_restarts: _Optional[int] = ..., payload: _Optional[bytes] = ..., command: _Optional[_Union[_runs_pb2.Process, _Mapping]] = ..., resources: _Optional[_Mapping[str, float]] = ..., booking: _Optional[str] = ...) -> None: ...

class NewActorReply(_message.Message):
    __slots__ = ("actor", "created", "revision")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    actor: Actor
    created: bool
    revision: int
    def __init__(self, actor: _Optional[_Union[Actor, _Mapping]] = ..., created: _Optional[bool] = ..., revision: _Optional[int] = ...) -> None: ...

class UpdateActorRequest(_message.Message):
    __slots__ = ("id", "if_revision", "node_id", "incarnation", "address", "payload")
    ID_FIELD_NUMBER: _ClassVar[int]
    IF_REVISION_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    id: str
    if_revision: int
    node_id: str
    incarnation: int
    address: str
    payload: bytes
    def __init__(self, id: _Optional[str] = ..., if_revision: _Optional[int] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., address: _Optional[str] = ..., payload: _Optional[bytes] = ...) -> None: ...

class GetActorRequest(_message.Message):
    __slots__ = ("id", "name", "namespace")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    namespace: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ...) -> None: ...

class KillActorRequest(_message.Message):
    __slots__ = ("id", "name", "namespace", "restart")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    RESTART_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    namespace: str
    restart: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ..., restart: _Optional[bool] = ...) -> None: ...

class ActorReply(_message.Message):
    __slots__ = ("actor", "revision")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    actor: Actor
    revision: int
    def __init__(self, actor: _Optional[_Union[Actor, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListActorsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "job_id", "state", "namespace")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    job_id: str
    state: Actor.State
    namespace: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., job_id: _Optional[str] = ..., state: _Optional[_Union[Actor.State, str]] = ..., namespace: _Optional[str] = ...) -> None: ...

class ActorPage(_message.Message):
    __slots__ = ("actors", "next_page_token", "revision")
    ACTORS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    actors: _containers.RepeatedCompositeFieldContainer[Actor]
    next_page_token: str
    revision: int
    def __init__(self, actors: _Optional[_Iterable[_Union[Actor, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ActorEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "actor")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    actor: Actor
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., actor: _Optional[_Union[Actor, _Mapping]] = ...) -> None: ...

class ActorEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[ActorEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[ActorEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class ActorSpec(_message.Message):
    __slots__ = ("id", "process", "claim", "work_id", "replacing", "started_ms", "early_ends", "due_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    PROCESS_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    WORK_ID_FIELD_NUMBER: _ClassVar[int]
    REPLACING_FIELD_NUMBER: _ClassVar[int]
    STARTED_MS_FIELD_NUMBER: _ClassVar[int]
    EARLY_ENDS_FIELD_NUMBER: _ClassVar[int]
    DUE_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    process: _runs_pb2.Process
    claim: _claims_pb2.ClaimRequest
    work_id: str
    replacing: bool
    started_ms: int
    early_ends: int
    due_ms: int
    def __init__(self, id: _Optional[str] = ..., process: _Optional[_Union[_runs_pb2.Process, _Mapping]] = ..., claim: _Optional[_Union[_claims_pb2.ClaimRequest, _Mapping]] = ..., work_id: _Optional[str] = ..., replacing: _Optional[bool] = ..., started_ms: _Optional[int] = ..., early_ends: _Optional[int] = ..., due_ms: _Optional[int] = ...) -> None: ...
