from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class User(_message.Message):
    __slots__ = ("id", "role", "unix_account", "revoked", "builtin", "added_ms", "team")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    UNIX_ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    REVOKED_FIELD_NUMBER: _ClassVar[int]
    BUILTIN_FIELD_NUMBER: _ClassVar[int]
    ADDED_MS_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    id: str
    role: str
    unix_account: str
    revoked: bool
    builtin: bool
    added_ms: int
    team: str
    def __init__(self, id: _Optional[str] = ..., role: _Optional[str] = ..., unix_account: _Optional[str] = ..., revoked: _Optional[bool] = ..., builtin: _Optional[bool] = ..., added_ms: _Optional[int] = ..., team: _Optional[str] = ...) -> None: ...

class Login(_message.Message):
    __slots__ = ("id", "role", "password_hash")
    ID_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_HASH_FIELD_NUMBER: _ClassVar[int]
    id: str
    role: str
    password_hash: str
    def __init__(self, id: _Optional[str] = ..., role: _Optional[str] = ..., password_hash: _Optional[str] = ...) -> None: ...

class AddUserRequest(_message.Message):
    __slots__ = ("name", "role", "password_hash", "unix_account", "team")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_HASH_FIELD_NUMBER: _ClassVar[int]
    UNIX_ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    name: str
    role: str
    password_hash: str
    unix_account: str
    team: str
    def __init__(self, name: _Optional[str] = ..., role: _Optional[str] = ..., password_hash: _Optional[str] = ..., unix_account: _Optional[str] = ..., team: _Optional[str] = ...) -> None: ...

class UpdateUserRequest(_message.Message):
    __slots__ = ("id", "unix_account", "team")
    ID_FIELD_NUMBER: _ClassVar[int]
    UNIX_ACCOUNT_FIELD_NUMBER: _ClassVar[int]
    TEAM_FIELD_NUMBER: _ClassVar[int]
    id: str
    unix_account: str
    team: str
    def __init__(self, id: _Optional[str] = ..., unix_account: _Optional[str] = ..., team: _Optional[str] = ...) -> None: ...

class RotatePasswordRequest(_message.Message):
    __slots__ = ("id", "password_hash")
    ID_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_HASH_FIELD_NUMBER: _ClassVar[int]
    id: str
    password_hash: str
    def __init__(self, id: _Optional[str] = ..., password_hash: _Optional[str] = ...) -> None: ...

class UserReply(_message.Message):
    __slots__ = ("user", "revision")
    USER_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    user: User
    revision: int
    def __init__(self, user: _Optional[_Union[User, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class UserPage(_message.Message):
    __slots__ = ("users", "next_page_token", "revision")
    USERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    users: _containers.RepeatedCompositeFieldContainer[User]
    next_page_token: str
    revision: int
    def __init__(self, users: _Optional[_Iterable[_Union[User, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class UserEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "user")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    user: User
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., user: _Optional[_Union[User, _Mapping]] = ...) -> None: ...

class UserEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[UserEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[UserEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
