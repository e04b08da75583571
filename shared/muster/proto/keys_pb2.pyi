from muster.proto import common_pb2 as _common_pb2
from muster.proto import namespaces_pb2 as _namespaces_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Key(_message.Message):
    __slots__ = ("id", "name", "namespace", "value", "revision", "lease_token", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    LEASE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    namespace: str
    value: bytes
    revision: int
    lease_token: int
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., namespace: _Optional[str] = ..., value: _Optional[bytes] = ..., revision: _Optional[int] = ..., lease_token: _Optional[int] = ..., redacted: _Optional[bool] = ...) -> None: ...

class KeyPut(_message.Message):
    __slots__ = ("name", "namespace", "if_revision", "if_token", "value", "lease_token")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    IF_REVISION_FIELD_NUMBER: _ClassVar[int]
    IF_TOKEN_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    LEASE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    name: str
    namespace: str
    if_revision: int
    if_token: int
    value: bytes
    lease_token: int
    def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., if_revision: _Optional[int] = ..., if_token: _Optional[int] = ..., value: _Optional[bytes] = ..., lease_token: _Optional[int] = ...) -> None: ...

class KeyCheck(_message.Message):
    __slots__ = ("name", "namespace", "if_revision", "if_token")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    IF_REVISION_FIELD_NUMBER: _ClassVar[int]
    IF_TOKEN_FIELD_NUMBER: _ClassVar[int]
    name: str
    namespace: str
    if_revision: int
    if_token: int
    def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., if_revision: _Optional[int] = ..., if_token: _Optional[int] = ...) -> None: ...

class PutKeysRequest(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedCompositeFieldContainer[KeyPut]
    def __init__(self, keys: _Optional[_Iterable[_Union[KeyPut, _Mapping]]] = ...) -> None: ...

class KeyPutResult(_message.Message):
    __slots__ = ("error", "revision")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    revision: int
    def __init__(self, error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class PutKeysReply(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[KeyPutResult]
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[KeyPutResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class GetKeysRequest(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedCompositeFieldContainer[_namespaces_pb2.NameRequest]
    def __init__(self, keys: _Optional[_Iterable[_Union[_namespaces_pb2.NameRequest, _Mapping]]] = ...) -> None: ...

class KeyResult(_message.Message):
    __slots__ = ("error", "key")
    ERROR_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    error: _common_pb2.Error
    key: Key
    def __init__(self, error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ..., key: _Optional[_Union[Key, _Mapping]] = ...) -> None: ...

class GetKeysReply(_message.Message):
    __slots__ = ("results", "revision")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[KeyResult]
    revision: int
    def __init__(self, results: _Optional[_Iterable[_Union[KeyResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class DeleteKeysRequest(_message.Message):
    __slots__ = ("keys",)
    KEYS_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedCompositeFieldContainer[KeyCheck]
    def __init__(self, keys: _Optional[_Iterable[_Union[KeyCheck, _Mapping]]] = ...) -> None: ...

class CommitKeysRequest(_message.Message):
    __slots__ = ("checks", "puts", "deletes")
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    PUTS_FIELD_NUMBER: _ClassVar[int]
    DELETES_FIELD_NUMBER: _ClassVar[int]
    checks: _containers.RepeatedCompositeFieldContainer[KeyCheck]
    puts: _containers.RepeatedCompositeFieldContainer[KeyPut]
    deletes: _containers.RepeatedCompositeFieldContainer[KeyCheck]
    def __init__(self, checks: _Optional[_Iterable[_Union[KeyCheck, _Mapping]]] = ..., puts: _Optional[_Iterable[_Union[KeyPut, _Mapping]]] = ..., deletes: _Optional[_Iterable[_Union[KeyCheck, _Mapping]]] = ...) -> None: ...

class KeyPage(_message.Message):
    __slots__ = ("keys", "next_page_token", "revision")
    KEYS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedCompositeFieldContainer[Key]
    next_page_token: str
    revision: int
    def __init__(self, keys: _Optional[_Iterable[_Union[Key, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class KeyEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "key")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    key: Key
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., key: _Optional[_Union[Key, _Mapping]] = ...) -> None: ...

class KeyEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[KeyEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[KeyEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
