from muster.proto import steps_pb2 as _steps_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Batch(_message.Message):
    __slots__ = ("serial", "orders", "inputs", "began_ms", "slot_id", "graph_id")
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    ORDERS_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    BEGAN_MS_FIELD_NUMBER: _ClassVar[int]
    SLOT_ID_FIELD_NUMBER: _ClassVar[int]
    GRAPH_ID_FIELD_NUMBER: _ClassVar[int]
    serial: int
    orders: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepOrder]
    inputs: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepResult]
    began_ms: int
    slot_id: str
    graph_id: str
    def __init__(self, serial: _Optional[int] = ..., orders: _Optional[_Iterable[_Union[_steps_pb2.StepOrder, _Mapping]]] = ..., inputs: _Optional[_Iterable[_Union[_steps_pb2.StepResult, _Mapping]]] = ..., began_ms: _Optional[int] = ..., slot_id: _Optional[str] = ..., graph_id: _Optional[str] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("end", "last", "at_ms")
    END_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    AT_MS_FIELD_NUMBER: _ClassVar[int]
    end: _steps_pb2.StepEnd
    last: bool
    at_ms: int
    def __init__(self, end: _Optional[_Union[_steps_pb2.StepEnd, _Mapping]] = ..., last: _Optional[bool] = ..., at_ms: _Optional[int] = ...) -> None: ...
