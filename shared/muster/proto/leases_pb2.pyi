from muster.proto import common_pb2 as _common_pb2
from muster.proto import namespaces_pb2 as _namespaces_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Lease(_message.Message):
    __slots__ = ("id", "name", "namespace", "token", "ttl_ms", "holder", "payload", "node_id", "incarnation", "user", "acquired_ms", "ticket", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    TTL_MS_FIELD_NUMBER: _ClassVar[int]
    HOLDER_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ACQUIRED_MS_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    namespace: str
    token: int
    ttl_ms: int
    holder: str
    payload: bytes
    node_id: str
    incarnation: int
    user: str
    acquired_ms: int
    ticket: str
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ..., token: _Optional[int] = ..., ttl_ms: _Optional[int] = ..., holder: _Optional[str] = ..., payload: _Optional[bytes] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., user: _Optional[str] = ..., acquired_ms: _Optional[int] = ..., ticket: _Optional[str] = ..., redacted: _Optional[bool] = ...) -> None: ...

class AcquireLeaseRequest(_message.Message):
    __slots__ = ("name", "namespace", "ttl_ms", "holder", "payload", "wait_ms", "node_id", "incarnation", "ticket")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    TTL_MS_FIELD_NUMBER: _ClassVar[int]
    HOLDER_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    name: str
    namespace: str
    ttl_ms: int
    holder: str
    payload: bytes
    wait_ms: int
    node_id: str
    incarnation: int
    ticket: str
    def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., ttl_ms: _Optional[int] = ..., holder: _Optional[str] = ..., payload: _Optional[bytes] = ..., wait_ms: _Optional[int] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ..., ticket: _Optional[str] = ...) -> None: ...

class LeaseTokenRequest(_message.Message):
    __slots__ = ("name", "token", "namespace")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    name: str
    token: int
    namespace: str
    def __init__(self, name: _Optional[str] = ..., token: _Optional[int] = ..., namespace: _Optional[str] = ...) -> None: ...

class WithdrawRequest(_message.Message):
    __slots__ = ("name", "namespace", "ticket")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    TICKET_FIELD_NUMBER: _ClassVar[int]
    name: str
    namespace: str
    ticket: str
    def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., ticket: _Optional[str] = ...) -> None: ...

class LeaseReply(_message.Message):
    __slots__ = ("lease", "revision")
    LEASE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    lease: Lease
    revision: int
    def __init__(self, lease: _Optional[_Union[Lease, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class LeasePage(_message.Message):
    __slots__ = ("leases", "next_page_token", "revision")
    LEASES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    leases: _containers.RepeatedCompositeFieldContainer[Lease]
    next_page_token: str
    revision: int
    def __init__(self, leases: _Optional[_Iterable[_Union[Lease, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class LeaseEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "lease", "cause")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LEASE_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    lease: Lease
    cause: str
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., lease: _Optional[_Union[Lease, _Mapping]] = ..., cause: _Optional[str] = ...) -> None: ...

class LeaseEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[LeaseEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[LeaseEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
