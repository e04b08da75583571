from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Audience(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ADMINS: _ClassVar[Audience]
    MEMBERS: _ClassVar[Audience]
    NODES: _ClassVar[Audience]
    MEMBERS_AND_NODES: _ClassVar[Audience]
    EVERYONE: _ClassVar[Audience]
    INVITED: _ClassVar[Audience]

class Privacy(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PUBLIC: _ClassVar[Privacy]
    PRIVATE: _ClassVar[Privacy]
    OWNER: _ClassVar[Privacy]
    RUNNER: _ClassVar[Privacy]
    SCOPED: _ClassVar[Privacy]
ADMINS: Audience
MEMBERS: Audience
NODES: Audience
MEMBERS_AND_NODES: Audience
EVERYONE: Audience
INVITED: Audience
PUBLIC: Privacy
PRIVATE: Privacy
OWNER: Privacy
RUNNER: Privacy
SCOPED: Privacy
SERVED_BY_FIELD_NUMBER: _ClassVar[int]
served_by: _descriptor.FieldDescriptor
BULK_FIELD_NUMBER: _ClassVar[int]
bulk: _descriptor.FieldDescriptor
ALLOW_FIELD_NUMBER: _ClassVar[int]
allow: _descriptor.FieldDescriptor
WRITES_FIELD_NUMBER: _ClassVar[int]
writes: _descriptor.FieldDescriptor
BATCH_FIELD_NUMBER: _ClassVar[int]
batch: _descriptor.FieldDescriptor
AUDITED_FIELD_NUMBER: _ClassVar[int]
audited: _descriptor.FieldDescriptor
RULES_FIELD_NUMBER: _ClassVar[int]
rules: _descriptor.FieldDescriptor
PRIVACY_FIELD_NUMBER: _ClassVar[int]
privacy: _descriptor.FieldDescriptor
JSON_OF_FIELD_NUMBER: _ClassVar[int]
json_of: _descriptor.FieldDescriptor

class Rules(_message.Message):
    __slots__ = ("required", "id", "min", "max", "limit", "pattern", "expect", "resources")
    REQUIRED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    MIN_FIELD_NUMBER: _ClassVar[int]
    MAX_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    EXPECT_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    required: bool
    id: bool
    min: int
    max: int
    limit: int
    pattern: str
    expect: str
    resources: bool
    def __init__(self, required: _Optional[bool] = ..., id: _Optional[bool] = ..., min: _Optional[int] = ..., max: _Optional[int] = ..., limit: _Optional[int] = ..., pattern: _Optional[str] = ..., expect: _Optional[str] = ..., resources: _Optional[bool] = ...) -> None: ...
