from muster.proto import options_pb2 as _options_pb2
from muster.proto import tasks_pb2 as _tasks_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ErrorReport(_message.Message):
    __slots__ = ("id", "job_id", "user", "type", "message", "reporter", "added_ms", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    REPORTER_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    job_id: str
    user: str
    type: str
    message: str
    reporter: str
    added_ms: int
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., job_id: _Optional[str] = ..., user: _Optional[str] = ..., type: _Optional[str] = ..., message: _Optional[str] = ..., reporter: _Optional[str] = ..., added_ms: _Optional[int] = ..., redacted: _Optional[bool] = ...) -> None: ...

class ReportErrorRequest(_message.Message):
    __slots__ = ("job_id", "type", "message")
    JOB_ID_FIELD_NUMBER: _ClassVar[int]
    TYPE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    job_id: str
    type: str
    message: str
    def __init__(self, job_id: _Optional[str] = ..., type: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

class IdReply(_message.Message):
    __slots__ = ("id", "revision")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ErrorReportPage(_message.Message):
    __slots__ = ("errors", "next_page_token", "revision")
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    errors: _containers.RepeatedCompositeFieldContainer[ErrorReport]
    next_page_token: str
    revision: int
    def __init__(self, errors: _Optional[_Iterable[_Union[ErrorReport, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ErrorReportEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "error")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    error: ErrorReport
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., error: _Optional[_Union[ErrorReport, _Mapping]] = ...) -> None: ...

class ErrorReportEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[ErrorReportEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[ErrorReportEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
