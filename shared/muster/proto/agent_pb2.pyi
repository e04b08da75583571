from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReadOutputRequest(_message.Message):
    __slots__ = ("id", "stream", "offset", "limit", "wait_ms")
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
    id: str
    stream: ReadOutputRequest.Stream
    offset: int
    limit: int
    wait_ms: int
    def __init__(self, id: _Optional[str] = ..., stream: _Optional[_Union[ReadOutputRequest.Stream, str]] = ..., offset: _Optional[int] = ..., limit: _Optional[int] = ..., wait_ms: _Optional[int] = ...) -> None: ...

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
