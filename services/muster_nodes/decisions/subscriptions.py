"""Where notices are sent: what admins allow, what users choose within that, and how far each has got."""

from dataclasses import dataclass

from muster.errors import Forbidden, Invalid, TooLarge
from muster.kit.state import Draft
from muster.proto.common_pb2 import IdRequest
from muster.proto.notices_pb2 import (
    AllowDestinationRequest,
    Destination,
    DestinationReply,
    MailPassword,
    MailServer,
    Notice,
    SubscribeRequest,
    Subscription,
    SubscriptionReply,
)
from muster_nodes.decisions import addresses, notices
from muster_nodes.decisions.state import Registry

_MOST_SUBSCRIPTIONS = 10
_NOTICES_AT_A_TIME = 100
_FIRST_PAUSE_MS, _LONGEST_PAUSE_MS = 1000, 900_000
_SUBSCRIBED = "subscribed"


@dataclass(frozen=True)
class Parcel:
    """What one attempt sends."""

    subscription: Subscription
    mail_server: MailServer
    notices: list[Notice]
    # The last notice that was considered for it.
    through: str


def allow(state: Registry, request: AllowDestinationRequest, draft: Draft) -> DestinationReply:
    destination, server = Destination(id=request.id), request.mail_server
    if addresses.is_mailbox(request.id) or addresses.is_domain(request.id):
        _check_mail_server(server)
        destination.mail_server.CopyFrom(server)
        draft.put(state.mail_passwords, MailPassword(id=request.id, password=server.password))
        destination.mail_server.ClearField("password")
    elif not addresses.is_webhook(request.id):
        fix = "Give a URL such as https://hooks.example.org/services, a mail address, or @ and a domain."
        raise Invalid(f"{request.id!r} is not a destination", fix=fix, fields=["id"])
    elif request.HasField("mail_server"):
        raise Invalid("a webhook has no mail server", fix="Leave it out.", fields=["mail_server"])
    draft.put(state.destinations, destination)
    return DestinationReply(destination=destination)


def disallow(state: Registry, request: IdRequest, draft: Draft) -> DestinationReply:
    destination = state.destinations.require(request.id)
    draft.remove(state.destinations, destination)
    if destination.id in state.mail_passwords:
        draft.remove(state.mail_passwords, MailPassword(id=destination.id))
    for subscription in state.subscriptions.values():
        if _covering(state, subscription.address) == [destination.id]:
            draft.remove(state.subscriptions, subscription)
    return DestinationReply(destination=destination)


def subscribe(state: Registry, request: SubscribeRequest, draft: Draft) -> SubscriptionReply:
    user, address = draft.caller.user, request.address
    if not (addresses.is_mailbox(address) or addresses.is_webhook(address)):
        fix = "Give a mail address, or an http or https URL with no login, dot segment or % in its path."
        raise Invalid("that is not an address to which notices can go", fix=fix, fields=["address"])
    if not _covering(state, address):
        fix = "See `muster notices destinations`. An admin adds one with `muster notices allow`."
        raise Forbidden("no admin has allowed notices to go there", fix=fix, fields=["address"])
    own = [state.subscriptions[id] for id in state.subscriptions_of[user]]
    subscription = next((known for known in own if known.address == address), None)
    if subscription is None:
        if len(own) >= _MOST_SUBSCRIPTIONS:
            raise TooLarge(f"{user} has reached the limit of {_MOST_SUBSCRIPTIONS} subscriptions", fix="End one.")
        subscription = Subscription(
            id=f"{user}/{draft.new_id()}", user=user, address=address, sent_through=f"{draft.revision:020}"
        )
        text = "Muster sends your notices here from now on."
        notices.tell(state, Notice(user=user, kind=_SUBSCRIBED, text=text, record_id=subscription.id, read=True), draft)
    subscription.kinds[:], subscription.due_ms = dict.fromkeys(request.kinds), draft.now_ms
    draft.put(state.subscriptions, subscription)
    return SubscriptionReply(subscription=subscription)


def unsubscribe(state: Registry, request: IdRequest, draft: Draft) -> SubscriptionReply:
    subscription = state.subscriptions.require(request.id)
    draft.caller.require_owner(subscription.user, f"subscription {subscription.id!r}")
    draft.remove(state.subscriptions, subscription)
    return SubscriptionReply(subscription=subscription)


def end_all(state: Registry, user: str, draft: Draft) -> None:
    for id in state.subscriptions_of[user]:
        draft.remove(state.subscriptions, state.subscriptions[id])


def parcel_for(state: Registry, id: str) -> Parcel:
    subscription = state.subscriptions[id]
    unsent = [state.notices[id] for id in _unsent(state, subscription)[:_NOTICES_AT_A_TIME]]
    for notice in unsent:
        notice.id = notices.number_of(notice.id)
    destination = state.destinations[_covering(state, subscription.address)[0]]
    if secret := state.mail_passwords.get(destination.id):
        destination.mail_server.password = secret.password
    wanted = [notice for notice in unsent if _wants(subscription, notice)]
    return Parcel(subscription, destination.mail_server, wanted, unsent[-1].id if unsent else subscription.sent_through)


def record_attempt(parcel: Parcel, error: str, state: Registry, draft: Draft) -> None:
    subscription = state.subscriptions.get(parcel.subscription.id)
    if subscription is None:
        return
    if error:
        pause_ms = min(_FIRST_PAUSE_MS << min(subscription.failures, 20), _LONGEST_PAUSE_MS)
        subscription.failures, subscription.due_ms = subscription.failures + 1, draft.now_ms + pause_ms
    else:
        subscription.failures, subscription.sent_through = 0, parcel.through
        subscription.due_ms = draft.now_ms if _unsent(state, subscription) else 0
    subscription.last_error = error
    draft.put(state.subscriptions, subscription)


def _wants(subscription: Subscription, notice: Notice) -> bool:
    if notice.kind == _SUBSCRIBED:
        return notice.record_id == subscription.id
    return not subscription.kinds or notice.kind in subscription.kinds


def _unsent(state: Registry, subscription: Subscription) -> list[str]:
    return sorted(id for id in state.notices_of[subscription.user] if notices.number_of(id) > subscription.sent_through)


def _covering(state: Registry, address: str) -> list[str]:
    """Return the destinations that cover an address, the most specific first."""
    return sorted((id for id in state.destinations.rows if addresses.covers(id, address)), key=len, reverse=True)


def _check_mail_server(server: MailServer) -> None:
    for is_wrong, field, problem, fix in (
        (
            not addresses.is_mail_server(server.url),
            "url",
            "mail needs a server",
            "Give smtps://HOST, starttls://HOST or smtp://HOST, with a port if need be.",
        ),
        (
            not addresses.is_mailbox(server.sender),
            "sender",
            "mail needs a sender",
            "Give a plain address, such as muster@example.org.",
        ),
        (
            server.login and server.url.startswith("smtp:"),
            "login",
            "smtp:// would send the password in the clear",
            "Use smtps:// or starttls://.",
        ),
    ):
        if is_wrong:
            raise Invalid(problem, fix=fix, fields=[f"mail_server.{field}"])
