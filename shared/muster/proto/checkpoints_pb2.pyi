from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Checkpoint(_message.Message):
    __slots__ = ("id", "actor_id", "user", "added_ms", "size", "part_ids", "data", "node_id", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    ACTOR_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    PART_IDS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    actor_id: str
    user: str
    added_ms: int
    size: int
    part_ids: _containers.RepeatedScalarFieldContainer[str]
    data: bytes
    node_id: str
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., actor_id: _Optional[str] = ..., user: _Optional[str] = ..., added_ms: _Optional[int] = ..., size: _Optional[int] = ..., part_ids: _Optional[_Iterable[str]] = ..., data: _Optional[bytes] = ..., node_id: _Optional[str] = ..., redacted: _Optional[bool] = ...) -> None: ...

class AddCheckpointRequest(_message.Message):
    __slots__ = ("actor_id", "data", "part_ids", "node_id", "incarnation")
    ACTOR_ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    PART_IDS_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    actor_id: str
    data: bytes
    part_ids: _containers.RepeatedScalarFieldContainer[str]
    node_id: str
    incarnation: int
    def __init__(self, actor_id: _Optional[str] = ..., data: _Optional[bytes] = ..., part_ids: _Optional[_Iterable[str]] = ..., node_id: _Optional[str] = ..., incarnation: _Optional[int] = ...) -> None: ...

class AddCheckpointPartRequest(_message.Message):
    __slots__ = ("actor_id", "data")
    ACTOR_ID_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    actor_id: str
    data: bytes
    def __init__(self, actor_id: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class CheckpointPartReply(_message.Message):
    __slots__ = ("part_id", "revision")
    PART_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    part_id: str
    revision: int
    def __init__(self, part_id: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class GetCheckpointRequest(_message.Message):
    __slots__ = ("id", "part")
    ID_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    id: str
    part: int
    def __init__(self, id: _Optional[str] = ..., part: _Optional[int] = ...) -> None: ...

class CheckpointReply(_message.Message):
    __slots__ = ("checkpoint", "revision")
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    checkpoint: Checkpoint
    revision: int
    def __init__(self, checkpoint: _Optional[_Union[Checkpoint, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListCheckpointsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "actor_id")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    ACTOR_ID_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    actor_id: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., actor_id: _Optional[str] = ...) -> None: ...

class WatchCheckpointsRequest(_message.Message):
    __slots__ = ("after_revision", "wait_ms", "ids", "kinds", "prefix", "actor_id")
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    ACTOR_ID_FIELD_NUMBER: _ClassVar[int]
    after_revision: int
    wait_ms: int
    ids: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    prefix: str
    actor_id: str
    def __init__(self, after_revision: _Optional[int] = ..., wait_ms: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., prefix: _Optional[str] = ..., actor_id: _Optional[str] = ...) -> None: ...

class CheckpointPage(_message.Message):
    __slots__ = ("checkpoints", "next_page_token", "revision")
    CHECKPOINTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    checkpoints: _containers.RepeatedCompositeFieldContainer[Checkpoint]
    next_page_token: str
    revision: int
    def __init__(self, checkpoints: _Optional[_Iterable[_Union[Checkpoint, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class CheckpointEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "checkpoint")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    CHECKPOINT_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    checkpoint: Checkpoint
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., checkpoint: _Optional[_Union[Checkpoint, _Mapping]] = ...) -> None: ...

class CheckpointEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[CheckpointEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[CheckpointEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class CheckpointPart(_message.Message):
    __slots__ = ("id", "user", "data")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    data: bytes
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class CheckpointUpload(_message.Message):
    __slots__ = ("id", "actor_id", "size", "due_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    ACTOR_ID_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    DUE_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    actor_id: str
    size: int
    due_ms: int
    def __init__(self, id: _Optional[str] = ..., actor_id: _Optional[str] = ..., size: _Optional[int] = ..., due_ms: _Optional[int] = ...) -> None: ...
