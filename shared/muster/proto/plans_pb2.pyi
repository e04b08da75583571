from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Plan(_message.Message):
    __slots__ = ("name", "step_ms", "capacity", "selector", "freeze_ms", "minimum_allocation", "maximum_allocation", "move_on_expiry", "default_limit_ms", "keep_ms", "created_revision", "idle_warn_ms", "idle_release_ms")
    class CapacityEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class SelectorEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class MinimumAllocationEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class MaximumAllocationEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    STEP_MS_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    SELECTOR_FIELD_NUMBER: _ClassVar[int]
    FREEZE_MS_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_ALLOCATION_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_ALLOCATION_FIELD_NUMBER: _ClassVar[int]
    MOVE_ON_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_LIMIT_MS_FIELD_NUMBER: _ClassVar[int]
    KEEP_MS_FIELD_NUMBER: _ClassVar[int]
    CREATED_REVISION_FIELD_NUMBER: _ClassVar[int]
    IDLE_WARN_MS_FIELD_NUMBER: _ClassVar[int]
    IDLE_RELEASE_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    step_ms: int
    capacity: _containers.ScalarMap[str, float]
    selector: _containers.ScalarMap[str, str]
    freeze_ms: int
    minimum_allocation: _containers.ScalarMap[str, float]
    maximum_allocation: _containers.ScalarMap[str, float]
    move_on_expiry: bool
    default_limit_ms: int
    keep_ms: int
    created_revision: int
    idle_warn_ms: int
    idle_release_ms: int
    def __init__(self, name: _Optional[str] = ..., step_ms: _Optional[int] = ..., capacity: _Optional[_Mapping[str, float]] = ..., selector: _Optional[_Mapping[str, str]] = ..., freeze_ms: _Optional[int] = ..., minimum_allocation: _Optional[_Mapping[str, float]] = ..., maximum_allocation: _Optional[_Mapping[str, float]] = ..., move_on_expiry: _Optional[bool] = ..., default_limit_ms: _Optional[int] = ..., keep_ms: _Optional[int] = ..., created_revision: _Optional[int] = ..., idle_warn_ms: _Optional[int] = ..., idle_release_ms: _Optional[int] = ...) -> None: ...

class CreatePlanRequest(_message.Message):
    __slots__ = ("name", "step_ms", "capacity", "selector", "freeze_ms", "minimum_allocation", "maximum_allocation", "move_on_expiry", "default_limit_ms", "keep_ms", "dry_run", "idle_warn_ms", "idle_release_ms")
    class CapacityEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class SelectorEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class MinimumAllocationEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class MaximumAllocationEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    STEP_MS_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    SELECTOR_FIELD_NUMBER: _ClassVar[int]
    FREEZE_MS_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_ALLOCATION_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_ALLOCATION_FIELD_NUMBER: _ClassVar[int]
    MOVE_ON_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_LIMIT_MS_FIELD_NUMBER: _ClassVar[int]
    KEEP_MS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    IDLE_WARN_MS_FIELD_NUMBER: _ClassVar[int]
    IDLE_RELEASE_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    step_ms: int
    capacity: _containers.ScalarMap[str, float]
    selector: _containers.ScalarMap[str, str]
    freeze_ms: int
    minimum_allocation: _containers.ScalarMap[str, float]
    maximum_allocation: _containers.ScalarMap[str, float]
    move_on_expiry: bool
    default_limit_ms: int
    keep_ms: int
    dry_run: bool
    idle_warn_ms: int
    idle_release_ms: int
    def __init__(self, name: _Optional[str] = ..., step_ms: _Optional[int] = ..., capacity: _Optional[_Mapping[str, float]] = ..., selector: _Optional[_Mapping[str, str]] = ..., freeze_ms: _Optional[int] = ..., minimum_allocation: _Optional[_Mapping[str, float]] = ..., maximum_allocation: _Optional[_Mapping[str, float]] = ..., move_on_expiry: _Optional[bool] = ..., default_limit_ms: _Optional[int] = ..., keep_ms: _Optional[int] = ..., dry_run: _Optional[bool] = ..., idle_warn_ms: _Optional[int] = ..., idle_release_ms: _Optional[int] = ...) -> None: ...

class UpdatePlanRequest(_message.Message):
    __slots__ = ("name", "capacity", "freeze_ms", "minimum_allocation", "maximum_allocation", "move_on_expiry", "default_limit_ms", "keep_ms", "dry_run", "idle_warn_ms", "idle_release_ms")
    class CapacityEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class MinimumAllocationEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class MaximumAllocationEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    FREEZE_MS_FIELD_NUMBER: _ClassVar[int]
    MINIMUM_ALLOCATION_FIELD_NUMBER: _ClassVar[int]
    MAXIMUM_ALLOCATION_FIELD_NUMBER: _ClassVar[int]
    MOVE_ON_EXPIRY_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_LIMIT_MS_FIELD_NUMBER: _ClassVar[int]
    KEEP_MS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    IDLE_WARN_MS_FIELD_NUMBER: _ClassVar[int]
    IDLE_RELEASE_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    capacity: _containers.ScalarMap[str, float]
    freeze_ms: int
    minimum_allocation: _containers.ScalarMap[str, float]
    maximum_allocation: _containers.ScalarMap[str, float]
    move_on_expiry: bool
    default_limit_ms: int
    keep_ms: int
    dry_run: bool
    idle_warn_ms: int
    idle_release_ms: int
    def __init__(self, name: _Optional[str] = ..., capacity: _Optional[_Mapping[str, float]] = ..., freeze_ms: _Optional[int] = ..., minimum_allocation: _Optional[_Mapping[str, float]] = ..., maximum_allocation: _Optional[_Mapping[str, float]] = ..., move_on_expiry: _Optional[bool] = ..., default_limit_ms: _Optional[int] = ..., keep_ms: _Optional[int] = ..., dry_run: _Optional[bool] = ..., idle_warn_ms: _Optional[int] = ..., idle_release_ms: _Optional[int] = ...) -> None: ...

class PlanRequest(_message.Message):
    __slots__ = ("name", "dry_run")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    name: str
    dry_run: bool
    def __init__(self, name: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class PlanReply(_message.Message):
    __slots__ = ("plan", "revision", "resources", "node_count", "last_end_ms", "moved_ids", "displaced_ids", "incomplete")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    PLAN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    NODE_COUNT_FIELD_NUMBER: _ClassVar[int]
    LAST_END_MS_FIELD_NUMBER: _ClassVar[int]
    MOVED_IDS_FIELD_NUMBER: _ClassVar[int]
    DISPLACED_IDS_FIELD_NUMBER: _ClassVar[int]
    INCOMPLETE_FIELD_NUMBER: _ClassVar[int]
    plan: Plan
    revision: int
    resources: _containers.ScalarMap[str, float]
    node_count: int
    last_end_ms: int
    moved_ids: _containers.RepeatedScalarFieldContainer[str]
    displaced_ids: _containers.RepeatedScalarFieldContainer[str]
    incomplete: bool
    def __init__(self, plan: _Optional[_Union[Plan, _Mapping]] = ..., revision: _Optional[int] = ..., resources: _Optional[_Mapping[str, float]] = ..., node_count: _Optional[int] = ..., last_end_ms: _Optional[int] = ..., moved_ids: _Optional[_Iterable[str]] = ..., displaced_ids: _Optional[_Iterable[str]] = ..., incomplete: _Optional[bool] = ...) -> None: ...

class ArchiveRequest(_message.Message):
    __slots__ = ("name", "at_ms", "dry_run")
    NAME_FIELD_NUMBER: _ClassVar[int]
    AT_MS_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    name: str
    at_ms: int
    dry_run: bool
    def __init__(self, name: _Optional[str] = ..., at_ms: _Optional[int] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class ArchiveReply(_message.Message):
    __slots__ = ("ids", "revision")
    IDS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    revision: int
    def __init__(self, ids: _Optional[_Iterable[str]] = ..., revision: _Optional[int] = ...) -> None: ...

class UsageRequest(_message.Message):
    __slots__ = ("name", "at_ms", "user")
    NAME_FIELD_NUMBER: _ClassVar[int]
    AT_MS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    name: str
    at_ms: int
    user: str
    def __init__(self, name: _Optional[str] = ..., at_ms: _Optional[int] = ..., user: _Optional[str] = ...) -> None: ...

class UsageReply(_message.Message):
    __slots__ = ("resources", "revision")
    class ResourcesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    resources: _containers.ScalarMap[str, float]
    revision: int
    def __init__(self, resources: _Optional[_Mapping[str, float]] = ..., revision: _Optional[int] = ...) -> None: ...

class PlanPage(_message.Message):
    __slots__ = ("plans", "next_page_token", "revision")
    PLANS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    plans: _containers.RepeatedCompositeFieldContainer[Plan]
    next_page_token: str
    revision: int
    def __init__(self, plans: _Optional[_Iterable[_Union[Plan, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class PlanEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "plan")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PLAN_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    plan: Plan
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., plan: _Optional[_Union[Plan, _Mapping]] = ...) -> None: ...

class PlanEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[PlanEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[PlanEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
