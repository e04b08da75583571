from muster.proto import jobs_pb2 as _jobs_pb2
from muster.proto import runs_pb2 as _runs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Submission(_message.Message):
    __slots__ = ("id", "request", "tasks", "at_a_time", "finished_ms", "succeeded")
    ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    AT_A_TIME_FIELD_NUMBER: _ClassVar[int]
    FINISHED_MS_FIELD_NUMBER: _ClassVar[int]
    SUCCEEDED_FIELD_NUMBER: _ClassVar[int]
    id: str
    request: _jobs_pb2.SubmitJobRequest
    tasks: bytes
    at_a_time: int
    finished_ms: int
    succeeded: bytes
    def __init__(self, id: _Optional[str] = ..., request: _Optional[_Union[_jobs_pb2.SubmitJobRequest, _Mapping]] = ..., tasks: _Optional[bytes] = ..., at_a_time: _Optional[int] = ..., finished_ms: _Optional[int] = ..., succeeded: _Optional[bytes] = ...) -> None: ...

class Progress(_message.Message):
    __slots__ = ("id", "slots", "awaited", "snapshot", "verdict", "result", "pending", "succeeded", "at_a_time", "turn_tasks", "first_attempt", "address", "port", "interrupted")
    class Slot(_message.Message):
        __slots__ = ("work_id", "attempt", "silent", "guests")
        WORK_ID_FIELD_NUMBER: _ClassVar[int]
        ATTEMPT_FIELD_NUMBER: _ClassVar[int]
        SILENT_FIELD_NUMBER: _ClassVar[int]
        GUESTS_FIELD_NUMBER: _ClassVar[int]
        work_id: str
        attempt: int
        silent: bool
        guests: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, work_id: _Optional[str] = ..., attempt: _Optional[int] = ..., silent: _Optional[bool] = ..., guests: _Optional[_Iterable[str]] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    AWAITED_FIELD_NUMBER: _ClassVar[int]
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    SUCCEEDED_FIELD_NUMBER: _ClassVar[int]
    AT_A_TIME_FIELD_NUMBER: _ClassVar[int]
    TURN_TASKS_FIELD_NUMBER: _ClassVar[int]
    FIRST_ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PORT_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    slots: _containers.RepeatedCompositeFieldContainer[Progress.Slot]
    awaited: _containers.RepeatedScalarFieldContainer[str]
    snapshot: str
    verdict: _runs_pb2.Outcome
    result: _runs_pb2.Outcome
    pending: bytes
    succeeded: bytes
    at_a_time: int
    turn_tasks: int
    first_attempt: int
    address: str
    port: int
    interrupted: bool
    def __init__(self, id: _Optional[str] = ..., slots: _Optional[_Iterable[_Union[Progress.Slot, _Mapping]]] = ..., awaited: _Optional[_Iterable[str]] = ..., snapshot: _Optional[str] = ..., verdict: _Optional[_Union[_runs_pb2.Outcome, _Mapping]] = ..., result: _Optional[_Union[_runs_pb2.Outcome, _Mapping]] = ..., pending: _Optional[bytes] = ..., succeeded: _Optional[bytes] = ..., at_a_time: _Optional[int] = ..., turn_tasks: _Optional[int] = ..., first_attempt: _Optional[int] = ..., address: _Optional[str] = ..., port: _Optional[int] = ..., interrupted: _Optional[bool] = ...) -> None: ...
