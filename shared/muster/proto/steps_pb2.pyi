from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GraphStep(_message.Message):
    __slots__ = ("name", "needs", "pool", "first_part", "part_count", "place", "outputs", "key", "use", "fused", "once", "retries", "time_limit_ms")
    class Use(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        RUN: _ClassVar[GraphStep.Use]
        REUSE: _ClassVar[GraphStep.Use]
        SPARE: _ClassVar[GraphStep.Use]
    RUN: GraphStep.Use
    REUSE: GraphStep.Use
    SPARE: GraphStep.Use
    NAME_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    POOL_FIELD_NUMBER: _ClassVar[int]
    FIRST_PART_FIELD_NUMBER: _ClassVar[int]
    PART_COUNT_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    USE_FIELD_NUMBER: _ClassVar[int]
    FUSED_FIELD_NUMBER: _ClassVar[int]
    ONCE_FIELD_NUMBER: _ClassVar[int]
    RETRIES_FIELD_NUMBER: _ClassVar[int]
    TIME_LIMIT_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    needs: _containers.RepeatedScalarFieldContainer[int]
    pool: int
    first_part: int
    part_count: int
    place: int
    outputs: _containers.RepeatedScalarFieldContainer[str]
    key: str
    use: GraphStep.Use
    fused: bool
    once: bool
    retries: int
    time_limit_ms: int
    def __init__(self, name: _Optional[str] = ..., needs: _Optional[_Iterable[int]] = ..., pool: _Optional[int] = ..., first_part: _Optional[int] = ..., part_count: _Optional[int] = ..., place: _Optional[int] = ..., outputs: _Optional[_Iterable[str]] = ..., key: _Optional[str] = ..., use: _Optional[_Union[GraphStep.Use, str]] = ..., fused: _Optional[bool] = ..., once: _Optional[bool] = ..., retries: _Optional[int] = ..., time_limit_ms: _Optional[int] = ...) -> None: ...

class StepState(_message.Message):
    __slots__ = ("claim_id", "failures", "losses", "value", "size", "printed")
    CLAIM_ID_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    LOSSES_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    PRINTED_FIELD_NUMBER: _ClassVar[int]
    claim_id: str
    failures: int
    losses: int
    value: bytes
    size: int
    printed: str
    def __init__(self, claim_id: _Optional[str] = ..., failures: _Optional[int] = ..., losses: _Optional[int] = ..., value: _Optional[bytes] = ..., size: _Optional[int] = ..., printed: _Optional[str] = ...) -> None: ...

class StepResult(_message.Message):
    __slots__ = ("number", "attempt", "value", "object_id", "outputs")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    OBJECT_ID_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    number: int
    attempt: int
    value: bytes
    object_id: str
    outputs: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, number: _Optional[int] = ..., attempt: _Optional[int] = ..., value: _Optional[bytes] = ..., object_id: _Optional[str] = ..., outputs: _Optional[_Iterable[str]] = ...) -> None: ...

class StepOrder(_message.Message):
    __slots__ = ("number", "attempt", "step", "object_id", "follows")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    OBJECT_ID_FIELD_NUMBER: _ClassVar[int]
    FOLLOWS_FIELD_NUMBER: _ClassVar[int]
    number: int
    attempt: int
    step: GraphStep
    object_id: str
    follows: bool
    def __init__(self, number: _Optional[int] = ..., attempt: _Optional[int] = ..., step: _Optional[_Union[GraphStep, _Mapping]] = ..., object_id: _Optional[str] = ..., follows: _Optional[bool] = ...) -> None: ...

class StepTry(_message.Message):
    __slots__ = ("number", "attempt")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    number: int
    attempt: int
    def __init__(self, number: _Optional[int] = ..., attempt: _Optional[int] = ...) -> None: ...

class StepEnd(_message.Message):
    __slots__ = ("number", "attempt", "cause", "failure", "value", "size", "printed", "lost")
    class Cause(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        SUCCEEDED: _ClassVar[StepEnd.Cause]
        RAISED: _ClassVar[StepEnd.Cause]
        TIME_LIMIT: _ClassVar[StepEnd.Cause]
        WORKER_LOST: _ClassVar[StepEnd.Cause]
        INPUT_LOST: _ClassVar[StepEnd.Cause]
    SUCCEEDED: StepEnd.Cause
    RAISED: StepEnd.Cause
    TIME_LIMIT: StepEnd.Cause
    WORKER_LOST: StepEnd.Cause
    INPUT_LOST: StepEnd.Cause
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    PRINTED_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    number: int
    attempt: int
    cause: StepEnd.Cause
    failure: str
    value: bytes
    size: int
    printed: str
    lost: StepTry
    def __init__(self, number: _Optional[int] = ..., attempt: _Optional[int] = ..., cause: _Optional[_Union[StepEnd.Cause, str]] = ..., failure: _Optional[str] = ..., value: _Optional[bytes] = ..., size: _Optional[int] = ..., printed: _Optional[str] = ..., lost: _Optional[_Union[StepTry, _Mapping]] = ...) -> None: ...
