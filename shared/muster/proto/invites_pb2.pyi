from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from muster.proto import users_pb2 as _users_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Invite(_message.Message):
    __slots__ = ("id", "name_prefix", "uses_left", "expires_ms", "user")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_PREFIX_FIELD_NUMBER: _ClassVar[int]
    USES_LEFT_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_MS_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    id: str
    name_prefix: str
    uses_left: int
    expires_ms: int
    user: str
    def __init__(self, id: _Optional[str] = ..., name_prefix: _Optional[str] = ..., uses_left: _Optional[int] = ..., expires_ms: _Optional[int] = ..., user: _Optional[str] = ...) -> None: ...

class CreateInviteRequest(_message.Message):
    __slots__ = ("name_prefix", "uses", "ttl_ms", "password_hash")
    NAME_PREFIX_FIELD_NUMBER: _ClassVar[int]
    USES_FIELD_NUMBER: _ClassVar[int]
    TTL_MS_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_HASH_FIELD_NUMBER: _ClassVar[int]
    name_prefix: str
    uses: int
    ttl_ms: int
    password_hash: str
    def __init__(self, name_prefix: _Optional[str] = ..., uses: _Optional[int] = ..., ttl_ms: _Optional[int] = ..., password_hash: _Optional[str] = ...) -> None: ...

class RedeemInviteRequest(_message.Message):
    __slots__ = ("node_id", "password_hash")
    NODE_ID_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_HASH_FIELD_NUMBER: _ClassVar[int]
    node_id: str
    password_hash: str
    def __init__(self, node_id: _Optional[str] = ..., password_hash: _Optional[str] = ...) -> None: ...

class InviteReply(_message.Message):
    __slots__ = ("invite", "revision")
    INVITE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    invite: Invite
    revision: int
    def __init__(self, invite: _Optional[_Union[Invite, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class InvitePage(_message.Message):
    __slots__ = ("invites", "next_page_token", "revision")
    INVITES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    invites: _containers.RepeatedCompositeFieldContainer[Invite]
    next_page_token: str
    revision: int
    def __init__(self, invites: _Optional[_Iterable[_Union[Invite, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class InviteEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "invite")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    INVITE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    invite: Invite
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., invite: _Optional[_Union[Invite, _Mapping]] = ...) -> None: ...

class InviteEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[InviteEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[InviteEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
