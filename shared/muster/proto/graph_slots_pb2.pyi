from muster.proto import common_pb2 as _common_pb2
from muster.proto import graphs_pb2 as _graphs_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import runs_pb2 as _runs_pb2
from muster.proto import steps_pb2 as _steps_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GraphSlot(_message.Message):
    __slots__ = ("id", "claim_id", "graph_id", "pool", "reason", "refused_ms", "run", "duration_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    CLAIM_ID_FIELD_NUMBER: _ClassVar[int]
    GRAPH_ID_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    REFUSED_MS_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    claim_id: str
    graph_id: str
    pool: int
    reason: str
    refused_ms: int
    run: _runs_pb2.Run
    duration_ms: int
    def __init__(self, id: _Optional[str] = ..., claim_id: _Optional[str] = ..., graph_id: _Optional[str] = ..., pool: _Optional[int] = ..., reason: _Optional[str] = ..., refused_ms: _Optional[int] = ..., run: _Optional[_Union[_runs_pb2.Run, _Mapping]] = ..., duration_ms: _Optional[int] = ...) -> None: ...

class ExchangeRequest(_message.Message):
    __slots__ = ("id", "incarnation", "ends", "kept", "unsure", "wanted", "failure")
    ID_FIELD_NUMBER: _ClassVar[int]
    INCARNATION_FIELD_NUMBER: _ClassVar[int]
    ENDS_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    UNSURE_FIELD_NUMBER: _ClassVar[int]
    WANTED_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    id: str
    incarnation: int
    ends: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepEnd]
    kept: _containers.RepeatedScalarFieldContainer[int]
    unsure: bool
    wanted: int
    failure: str
    def __init__(self, id: _Optional[str] = ..., incarnation: _Optional[int] = ..., ends: _Optional[_Iterable[_Union[_steps_pb2.StepEnd, _Mapping]]] = ..., kept: _Optional[_Iterable[int]] = ..., unsure: _Optional[bool] = ..., wanted: _Optional[int] = ..., failure: _Optional[str] = ...) -> None: ...

class ExchangeReply(_message.Message):
    __slots__ = ("orders", "inputs", "revision")
    ORDERS_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    orders: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepOrder]
    inputs: _containers.RepeatedCompositeFieldContainer[_steps_pb2.StepResult]
    revision: int
    def __init__(self, orders: _Optional[_Iterable[_Union[_steps_pb2.StepOrder, _Mapping]]] = ..., inputs: _Optional[_Iterable[_Union[_steps_pb2.StepResult, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class GetInputsRequest(_message.Message):
    __slots__ = ("id", "numbers")
    ID_FIELD_NUMBER: _ClassVar[int]
    NUMBERS_FIELD_NUMBER: _ClassVar[int]
    id: str
    numbers: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, id: _Optional[str] = ..., numbers: _Optional[_Iterable[int]] = ...) -> None: ...

class GetPartRequest(_message.Message):
    __slots__ = ("id", "number")
    ID_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    id: str
    number: int
    def __init__(self, id: _Optional[str] = ..., number: _Optional[int] = ...) -> None: ...

class ObjectIds(_message.Message):
    __slots__ = ("ids",)
    IDS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ids: _Optional[_Iterable[str]] = ...) -> None: ...

class GraphSlotPage(_message.Message):
    __slots__ = ("graph_slots", "next_page_token", "revision")
    GRAPH_SLOTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    graph_slots: _containers.RepeatedCompositeFieldContainer[GraphSlot]
    next_page_token: str
    revision: int
    def __init__(self, graph_slots: _Optional[_Iterable[_Union[GraphSlot, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class GraphSlotEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "graph_slot")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    GRAPH_SLOT_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    graph_slot: GraphSlot
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., graph_slot: _Optional[_Union[GraphSlot, _Mapping]] = ...) -> None: ...

class GraphSlotEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[GraphSlotEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[GraphSlotEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
