from muster.proto import common_pb2 as _common_pb2
from muster.proto import options_pb2 as _options_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Notice(_message.Message):
    __slots__ = ("id", "user", "kind", "at_ms", "text", "collection", "record_id", "read", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    AT_MS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    RECORD_ID_FIELD_NUMBER: _ClassVar[int]
    READ_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    kind: str
    at_ms: int
    text: str
    collection: str
    record_id: str
    read: bool
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., kind: _Optional[str] = ..., at_ms: _Optional[int] = ..., text: _Optional[str] = ..., collection: _Optional[str] = ..., record_id: _Optional[str] = ..., read: _Optional[bool] = ..., redacted: _Optional[bool] = ...) -> None: ...

class MarkReadRequest(_message.Message):
    __slots__ = ("through_id",)
    THROUGH_ID_FIELD_NUMBER: _ClassVar[int]
    through_id: str
    def __init__(self, through_id: _Optional[str] = ...) -> None: ...

class ListNoticesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "prefix", "user")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    prefix: str
    user: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., prefix: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class WatchNoticesRequest(_message.Message):
    __slots__ = ("after_revision", "wait_ms", "ids", "kinds", "prefix", "user")
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    WAIT_MS_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    after_revision: int
    wait_ms: int
    ids: _containers.RepeatedScalarFieldContainer[str]
    kinds: _containers.RepeatedScalarFieldContainer[str]
    prefix: str
    user: str
    def __init__(self, after_revision: _Optional[int] = ..., wait_ms: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ..., kinds: _Optional[_Iterable[str]] = ..., prefix: _Optional[str] = ..., user: _Optional[str] = ...) -> None: ...

class NoticePage(_message.Message):
    __slots__ = ("notices", "next_page_token", "revision")
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    notices: _containers.RepeatedCompositeFieldContainer[Notice]
    next_page_token: str
    revision: int
    def __init__(self, notices: _Optional[_Iterable[_Union[Notice, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class NoticeEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "notice")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    notice: Notice
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., notice: _Optional[_Union[Notice, _Mapping]] = ...) -> None: ...

class NoticeEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[NoticeEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[NoticeEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class Destination(_message.Message):
    __slots__ = ("id", "mail_server", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    MAIL_SERVER_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    mail_server: MailServer
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., mail_server: _Optional[_Union[MailServer, _Mapping]] = ..., redacted: _Optional[bool] = ...) -> None: ...

class MailServer(_message.Message):
    __slots__ = ("url", "sender", "login", "password")
    URL_FIELD_NUMBER: _ClassVar[int]
    SENDER_FIELD_NUMBER: _ClassVar[int]
    LOGIN_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    url: str
    sender: str
    login: str
    password: str
    def __init__(self, url: _Optional[str] = ..., sender: _Optional[str] = ..., login: _Optional[str] = ..., password: _Optional[str] = ...) -> None: ...

class MailPassword(_message.Message):
    __slots__ = ("id", "password")
    ID_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    id: str
    password: str
    def __init__(self, id: _Optional[str] = ..., password: _Optional[str] = ...) -> None: ...

class AllowDestinationRequest(_message.Message):
    __slots__ = ("id", "mail_server")
    ID_FIELD_NUMBER: _ClassVar[int]
    MAIL_SERVER_FIELD_NUMBER: _ClassVar[int]
    id: str
    mail_server: MailServer
    def __init__(self, id: _Optional[str] = ..., mail_server: _Optional[_Union[MailServer, _Mapping]] = ...) -> None: ...

class DestinationReply(_message.Message):
    __slots__ = ("destination", "revision")
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    destination: Destination
    revision: int
    def __init__(self, destination: _Optional[_Union[Destination, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class DestinationPage(_message.Message):
    __slots__ = ("destinations", "next_page_token", "revision")
    DESTINATIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    destinations: _containers.RepeatedCompositeFieldContainer[Destination]
    next_page_token: str
    revision: int
    def __init__(self, destinations: _Optional[_Iterable[_Union[Destination, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class DestinationEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "destination")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DESTINATION_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    destination: Destination
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., destination: _Optional[_Union[Destination, _Mapping]] = ...) -> None: ...

class DestinationEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[DestinationEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[DestinationEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...

class Subscription(_message.Message):
    __slots__ = ("id", "user", "address", "kinds", "sent_through", "due_ms", "failures", "last_error", "redacted")
    ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    SENT_THROUGH_FIELD_NUMBER: _ClassVar[int]
    DUE_MS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    LAST_ERROR_FIELD_NUMBER: _ClassVar[int]
    REDACTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    user: str
    address: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    sent_through: str
    due_ms: int
    failures: int
    last_error: str
    redacted: bool
    def __init__(self, id: _Optional[str] = ..., user: _Optional[str] = ..., address: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ..., sent_through: _Optional[str] = ..., due_ms: _Optional[int] = ..., failures: _Optional[int] = ..., last_error: _Optional[str] = ..., redacted: _Optional[bool] = ...) -> None: ...

class SubscribeRequest(_message.Message):
    __slots__ = ("address", "kinds")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    address: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, address: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ...) -> None: ...

class SubscriptionReply(_message.Message):
    __slots__ = ("subscription", "revision")
    SUBSCRIPTION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    subscription: Subscription
    revision: int
    def __init__(self, subscription: _Optional[_Union[Subscription, _Mapping]] = ..., revision: _Optional[int] = ...) -> None: ...

class SubscriptionPage(_message.Message):
    __slots__ = ("subscriptions", "next_page_token", "revision")
    SUBSCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    subscriptions: _containers.RepeatedCompositeFieldContainer[Subscription]
    next_page_token: str
    revision: int
    def __init__(self, subscriptions: _Optional[_Iterable[_Union[Subscription, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ...) -> None: ...

class SubscriptionEvent(_message.Message):
    __slots__ = ("revision", "id", "kind", "subscription")
    REVISION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SUBSCRIPTION_FIELD_NUMBER: _ClassVar[int]
    revision: int
    id: str
    kind: str
    subscription: Subscription
    def __init__(self, revision: _Optional[int] = ..., id: _Optional[str] = ..., kind: _Optional[str] = ..., subscription: _Optional[_Union[Subscription, _Mapping]] = ...) -> None: ...

class SubscriptionEvents(_message.Message):
    __slots__ = ("events", "revision")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[SubscriptionEvent]
    revision: int
    def __init__(self, events: _Optional[_Iterable[_Union[SubscriptionEvent, _Mapping]]] = ..., revision: _Optional[int] = ...) -> None: ...
