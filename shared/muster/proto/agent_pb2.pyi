from muster.proto import options_pb2 as _options_pb2
from muster.proto import runs_pb2 as _runs_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReadOutputRequest(_message.Message):
    __slots__ = ("id", "stream", "offset", "limit", "wait_ms", "attempt")
    class Stream(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STDOUT: _ClassVar[ReadOutputRequest.Stream]
        STDERR: _ClassVar[ReadOutputRequest.Stream]
    STDOUT: ReadOutputRequest.Stream
    STDERR: ReadOutputRequest.Stream
    ID_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    id: str
    stream: ReadOutputRequest.Stream
    offset: int
    limit: int
    wait_ms: int
    attempt: int
    def __init__(self, id: _Optional[str] = ..., stream: _Optional[_Union[ReadOutputRequest.Stream, str]] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ..., wait_ms: _Optional[int] = ..., attempt: _Optional[int] = ...) -> None: ...

class OutputRange(_message.Message):
    __slots__ = ("data", "offset", "size", "complete", "user")
    DATA_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    COMPLETE_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    offset: int
    size: int
    complete: bool
    user: str
    def __init__(self, data: _Optional[bytes] = ..., offset: _Optional[int] = ..., size: _Optional[int] = ..., complete: _Optional[bool] = ..., user: _Optional[str] = ...) -> None: ...

class WriteInputRequest(_message.Message):
    __slots__ = ("id", "keys", "terminal", "token")
    ID_FIELD_NUMBER: _ClassVar[int]
    KEYS_FIELD_NUMBER: _ClassVar[int]
    TERMINAL_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    id: str
    keys: bytes
    terminal: _runs_pb2.TerminalSize
    token: str
    def __init__(self, id: _Optional[str] = ..., keys: _Optional[bytes] = ..., terminal: _Optional[_Union[_runs_pb2.TerminalSize, _Mapping]] = ..., token: _Optional[str] = ...) -> None: ...

class InputTaken(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class WritePortRequest(_message.Message):
    __slots__ = ("id", "connection", "port", "offset", "data", "last", "close")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONNECTION_FIELD_NUMBER: _ClassVar[int]
    PORT_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    id: str
    connection: str
    port: int
    offset: int
    data: bytes
    last: bool
    close: bool
    def __init__(self, id: _Optional[str] = ..., connection: _Optional[str] = ..., port: _Optional[int] = ..., offset: _Optional[int] = ..., data: _Optional[bytes] = ..., last: _Optional[bool] = ..., close: _Optional[bool] = ...) -> None: ...

class PortWritten(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReadPortRequest(_message.Message):
    __slots__ = ("id", "connection", "offset", "wait_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    CONNECTION_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    connection: str
    offset: int
    wait_ms: int
    def __init__(self, id: _Optional[str] = ..., connection: _Optional[str] = ..., offset: _Optional[int] = ..., wait_ms: _Optional[int] = ...) -> None: ...
