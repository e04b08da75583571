from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Interpreter(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ALL: _ClassVar[Interpreter]
    ANY: _ClassVar[Interpreter]
    ORDER: _ClassVar[Interpreter]
    ORDER_NO_GAP: _ClassVar[Interpreter]
ALL: Interpreter
ANY: Interpreter
ORDER: Interpreter
ORDER_NO_GAP: Interpreter

class Stage(_message.Message):
    __slots__ = ("resources", "count", "gang", "duration_ms", "labels", "node_ids", "distinct_nodes", "device_models", "device_memory_mb", "device_ids")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    GANG_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    NODE_IDS_FIELD_NUMBER: _ClassVar[int]
    DISTINCT_NODES_FIELD_NUMBER: _ClassVar[int]
    DEVICE_MODELS_FIELD_NUMBER: _ClassVar[int]
    DEVICE_MEMORY_MB_FIELD_NUMBER: _ClassVar[int]
    DEVICE_IDS_FIELD_NUMBER: _ClassVar[int]
    resources: _containers.ScalarMap[str, float]
    count: int
    gang: int
    duration_ms: int
    labels: _containers.ScalarMap[str, str]
    node_ids: _containers.RepeatedScalarFieldContainer[str]
    distinct_nodes: bool
    device_models: _containers.RepeatedScalarFieldContainer[str]
    device_memory_mb: int
    device_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, resources: _Optional[_Mapping[str, float]] = ..., count: _Optional[int] = ..., gang: _Optional[int] = ..., duration_ms: _Optional[int] = ..., labels: _Optional[_Mapping[str, str]] = ..., node_ids: _Optional[_Iterable[str]] = ..., distinct_nodes: _Optional[bool] = ..., device_models: _Optional[_Iterable[str]] = ..., device_memory_mb: _Optional[int] = ..., device_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class Allocation(_message.Message):
    __slots__ = ("stage", "start_ms", "end_ms", "count", "node_id", "devices", "resources", "occurrence")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    STAGE_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    OCCURRENCE_FIELD_NUMBER: _ClassVar[int]
    stage: int
    start_ms: int
    end_ms: int
    count: int
    node_id: str
    devices: _containers.RepeatedScalarFieldContainer[str]
    resources: _containers.ScalarMap[str, float]
    occurrence: int
    def __init__(self, stage: _Optional[int] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ..., count: _Optional[int] = ..., node_id: _Optional[str] = ..., devices: _Optional[_Iterable[str]] = ..., resources: _Optional[_Mapping[str, float]] = ..., occurrence: _Optional[int] = ...) -> None: ...

class Repeat(_message.Message):
    __slots__ = ("every_ms", "every_days", "weekdays", "time_zone", "count", "until_ms")
    EVERY_MS_FIELD_NUMBER: _ClassVar[int]
    EVERY_DAYS_FIELD_NUMBER: _ClassVar[int]
    WEEKDAYS_FIELD_NUMBER: _ClassVar[int]
    TIME_ZONE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    UNTIL_MS_FIELD_NUMBER: _ClassVar[int]
    every_ms: int
    every_days: int
    weekdays: _containers.RepeatedScalarFieldContainer[int]
    time_zone: str
    count: int
    until_ms: int
    def __init__(self, every_ms: _Optional[int] = ..., every_days: _Optional[int] = ..., weekdays: _Optional[_Iterable[int]] = ..., time_zone: _Optional[str] = ..., count: _Optional[int] = ..., until_ms: _Optional[int] = ...) -> None: ...

class Reservation(_message.Message):
    __slots__ = ("id", "plan", "user", "state", "arrival_ms", "deadline_ms", "interpreter", "stages", "earliest", "pinned", "repeat", "name", "allocations", "lost_allocations", "maintenance", "accepted_ms", "ended_ms", "last_end_ms", "archive_ms")
    class State(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATE_UNSPECIFIED: _ClassVar[Reservation.State]
        BOOKED: _ClassVar[Reservation.State]
        DISPLACED: _ClassVar[Reservation.State]
        ENDED: _ClassVar[Reservation.State]
    STATE_UNSPECIFIED: Reservation.State
    BOOKED: Reservation.State
    DISPLACED: Reservation.State
    ENDED: Reservation.State
    ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    ARRIVAL_MS_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MS_FIELD_NUMBER: _ClassVar[int]
    INTERPRETER_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    EARLIEST_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    LOST_ALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    MAINTENANCE_FIELD_NUMBER: _ClassVar[int]
    ACCEPTED_MS_FIELD_NUMBER: _ClassVar[int]
    ENDED_MS_FIELD_NUMBER: _ClassVar[int]
    LAST_END_MS_FIELD_NUMBER: _ClassVar[int]
    ARCHIVE_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    plan: str
    user: str
    state: Reservation.State
    arrival_ms: int
    deadline_ms: int
    interpreter: Interpreter
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    earliest: bool
    pinned: bool
    repeat: Repeat
    name: str
    allocations: _containers.RepeatedCompositeFieldContainer[Allocation]
    lost_allocations: _containers.RepeatedCompositeFieldContainer[Allocation]
    maintenance: bool
    accepted_ms: int
    ended_ms: int
    last_end_ms: int
    archive_ms: int
    def __init__(self, id: _Optional[str] = ..., plan: _Optional[str] = ..., user: _Optional[str] = ..., state: _Optional[_Union[Reservation.State, str]] = ..., arrival_ms: _Optional[int] = ..., deadline_ms: _Optional[int] = ..., interpreter: _Optional[_Union[Interpreter, str]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ..., earliest: _Optional[bool] = ..., pinned: _Optional[bool] = ..., repeat: _Optional[_Union[Repeat, _Mapping]] = ..., name: _Optional[str] = ..., allocations: _Optional[_Iterable[_Union[Allocation, _Mapping]]] = ..., lost_allocations: _Optional[_Iterable[_Union[Allocation, _Mapping]]] = ..., maintenance: _Optional[bool] = ..., accepted_ms: _Optional[int] = ..., ended_ms: _Optional[int] = ..., last_end_ms: _Optional[int] = ..., archive_ms: _Optional[int] = ...) -> None: ...

class SubmitReservationRequest(_message.Message):
    __slots__ = ("id", "plan", "arrival_ms", "deadline_ms", "interpreter", "stages", "earliest", "pinned", "dry_run", "slack_ms", "repeat", "name", "user")
    ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    ARRIVAL_MS_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MS_FIELD_NUMBER: _ClassVar[int]
    INTERPRETER_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    EARLIEST_FIELD_NUMBER: _ClassVar[int]
    PINNED_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    SLACK_MS_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    id: str
    plan: str
    arrival_ms: int
    deadline_ms: int
    interpreter: Interpreter
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    earliest: bool
    pinned: bool
    dry_run: bool
    slack_ms: int
    repeat: Repeat
    name: str
    user: str
    def __init__(self, id: _Optional[str] = ..., plan: _Optional[str] = ..., arrival_ms: _Optional[int] = ..., deadline_ms: _Optional[int] = ..., interpreter: _Optional[_Union[Interpreter, str]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ..., earliest: _Optional[bool] = ..., pinned: _Optional[bool] = ..., dry_run: _Optional[bool] = ..., slack_ms: _Optional[int] = ..., repeat: _Optional[_Union[Repeat, _Mapping]] = ..., name: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class ExtendReservationRequest(_message.Message):
    __slots__ = ("id", "by_ms", "dry_run")
    ID_FIELD_NUMBER: _ClassVar[int]
    BY_MS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    id: str
    by_ms: int
    dry_run: bool
    def __init__(self, id: _Optional[str] = ..., by_ms: _Optional[int] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class AddReservationRequest(_message.Message):
    __slots__ = ("id", "plan", "user", "allocations", "replace", "dry_run")
    ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    REPLACE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    id: str
    plan: str
    user: str
    allocations: _containers.RepeatedCompositeFieldContainer[Allocation]
    replace: bool
    dry_run: bool
    def __init__(self, id: _Optional[str] = ..., plan: _Optional[str] = ..., user: _Optional[str] = ..., allocations: _Optional[_Iterable[_Union[Allocation, _Mapping]]] = ..., replace: _Optional[bool] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class MaintenanceRequest(_message.Message):
    __slots__ = ("id", "node_ids", "start_ms", "duration_ms", "name", "dry_run")
    ID_FIELD_NUMBER: _ClassVar[int]
    NODE_IDS_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    DURATION_MS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    id: str
    node_ids: _containers.RepeatedScalarFieldContainer[str]
    start_ms: int
    duration_ms: int
    name: str
    dry_run: bool
    def __init__(self, id: _Optional[str] = ..., node_ids: _Optional[_Iterable[str]] = ..., start_ms: _Optional[int] = ..., duration_ms: _Optional[int] = ..., name: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class TransferReservationRequest(_message.Message):
    __slots__ = ("id", "user")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class DeleteReservationRequest(_message.Message):
    __slots__ = ("id", "dry_run")
    ID_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    id: str
    dry_run: bool
    def __init__(self, id: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ReservationReply(_message.Message):
    __slots__ = ("reservation", "revision", "moved_ids", "displaced_ids", "evicted_claim_ids", "incomplete")
    RESERVATION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    MOVED_IDS_FIELD_NUMBER: _ClassVar[int]
    DISPLACED_IDS_FIELD_NUMBER: _ClassVar[int]
    EVICTED_CLAIM_IDS_FIELD_NUMBER: _ClassVar[int]
    INCOMPLETE_FIELD_NUMBER: _ClassVar[int]
    reservation: Reservation
    revision: int
    moved_ids: _containers.RepeatedScalarFieldContainer[str]
    displaced_ids: _containers.RepeatedScalarFieldContainer[str]
    evicted_claim_ids: _containers.RepeatedScalarFieldContainer[str]
    incomplete: bool
    def __init__(self, reservation: _Optional[_Union[Reservation, _Mapping]] = ..., revision: _Optional[int] = ..., moved_ids: _Optional[_Iterable[str]] = ..., displaced_ids: _Optional[_Iterable[str]] = ..., evicted_claim_ids: _Optional[_Iterable[str]] = ..., incomplete: _Optional[bool] = ...) -> None: ...

class FreeSlotsRequest(_message.Message):
    __slots__ = ("plan", "arrival_ms", "deadline_ms", "interpreter", "stages", "limit")
    PLAN_FIELD_NUMBER: _ClassVar[int]
    ARRIVAL_MS_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_MS_FIELD_NUMBER: _ClassVar[int]
    INTERPRETER_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    plan: str
    arrival_ms: int
    deadline_ms: int
    interpreter: Interpreter
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    limit: int
    def __init__(self, plan: _Optional[str] = ..., arrival_ms: _Optional[int] = ..., deadline_ms: _Optional[int] = ..., interpreter: _Optional[_Union[Interpreter, str]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ..., limit: _Optional[int] = ...) -> None: ...

class Slot(_message.Message):
    __slots__ = ("start_ms", "end_ms", "allocations")
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    ALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    start_ms: int
    end_ms: int
    allocations: _containers.RepeatedCompositeFieldContainer[Allocation]
    def __init__(self, start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ..., allocations: _Optional[_Iterable[_Union[Allocation, _Mapping]]] = ...) -> None: ...

class FreeSlots(_message.Message):
    __slots__ = ("slots", "revision")
    SLOTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    slots: _containers.RepeatedCompositeFieldContainer[Slot]
    revision: int
    def __init__(self, slots: _Optional[_Iterable[_Union[Slot, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class ListReservationsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "plan", "user", "start_ms", "end_ms", "maintenance")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    START_MS_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    MAINTENANCE_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    plan: str
    user: str
    start_ms: int
    end_ms: int
    maintenance: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., plan: _Optional[str] = ..., user: _Optional[str] = ..., start_ms: _Optional[int] = ..., end_ms: _Optional[int] = ..., maintenance: _Optional[bool] = ...) -> None: ...

class ReservationPage(_message.Message):
    __slots__ = ("reservations", "next_page_token", "revision")
    RESERVATIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    reservations: _containers.RepeatedCompositeFieldContainer[Reservation]
    next_page_token: str
    revision: int
    def __init__(self, reservations: _Optional[_Iterable[_Union[Reservation, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class ReservationEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "reservation", "cause", "previous_allocations")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    RESERVATION_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_ALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    reservation: Reservation
    cause: str
    previous_allocations: _containers.RepeatedCompositeFieldContainer[Allocation]
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., reservation: _Optional[_Union[Reservation, _Mapping]] = ..., cause: _Optional[str] = ..., previous_allocations: _Optional[_Iterable[_Union[Allocation, _Mapping]]] = ...) -> None: ...

class ReservationEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[ReservationEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[ReservationEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class Spent(_message.Message):
    __slots__ = ("id", "plan", "user", "allocations", "forget_ms")
    ID_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    FORGET_MS_FIELD_NUMBER: _ClassVar[int]
    id: str
    plan: str
    user: str
    allocations: _containers.RepeatedCompositeFieldContainer[Allocation]
    forget_ms: int
    def __init__(self, id: _Optional[str] = ..., plan: _Optional[str] = ..., user: _Optional[str] = ..., allocations: _Optional[_Iterable[_Union[Allocation, _Mapping]]] = ..., forget_ms: _Optional[int] = ...) -> None: ...
