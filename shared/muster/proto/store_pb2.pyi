from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Changes(_message.Message):
    __slots__ = ("tables", "ids", "kinds", "records", "details", "removals")
    TABLES_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    RECORDS_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    REMOVALS_FIELD_NUMBER: _ClassVar[int]
    tables: _containers.RepeatedScalarFieldContainer[str]
    ids: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    records: _containers.RepeatedScalarFieldContainer[bytes]
    details: _containers.RepeatedScalarFieldContainer[bytes]
    removals: _containers.RepeatedScalarFieldContainer[bool]
    def __init__(self, tables: _Optional[_Iterable[str]] = ..., ids: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., records: _Optional[_Iterable[bytes]] = ..., details: _Optional[_Iterable[bytes]] = ..., removals: _Optional[_Iterable[bool]] = ...) -> None: ...

class Receipts(_message.Message):
    __slots__ = ("keys", "requests", "replies")
    KEYS_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    keys: _containers.RepeatedScalarFieldContainer[bytes]
    requests: _containers.RepeatedScalarFieldContainer[bytes]
    replies: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, keys: _Optional[_Iterable[bytes]] = ..., requests: _Optional[_Iterable[bytes]] = ..., replies: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Commit(_message.Message):
    __slots__ = ("revision", "serial", "at_ms", "changes", "receipts", "previous")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    AT_MS_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    RECEIPTS_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    revision: int
    serial: int
    at_ms: int
    changes: bytes
    receipts: bytes
    previous: bytes
    def __init__(self, revision: _Optional[int] = ..., serial: _Optional[int] = ..., at_ms: _Optional[int] = ..., changes: _Optional[bytes] = ..., receipts: _Optional[bytes] = ..., previous: _Optional[bytes] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("offset", "size", "part", "gap_s")
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    GAP_S_FIELD_NUMBER: _ClassVar[int]
    offset: int
    size: int
    part: bytes
    gap_s: float
    def __init__(self, offset: _Optional[int] = ..., size: _Optional[int] = ..., part: _Optional[bytes] = ..., gap_s: _Optional[float] = ...) -> None: ...

class Mark(_message.Message):
    __slots__ = ("id", "value")
    ID_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    id: str
    value: int
    def __init__(self, id: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...

class PageToken(_message.Message):
    __slots__ = ("collection", "revision", "last_id")
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    LAST_ID_FIELD_NUMBER: _ClassVar[int]
    collection: str
    revision: int
    last_id: str
    def __init__(self, collection: _Optional[str] = ..., revision: _Optional[int] = ..., last_id: _Optional[str] = ...) -> None: ...
