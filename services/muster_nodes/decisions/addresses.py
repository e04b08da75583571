"""Mail addresses and webhooks' URLs, and which of them a destination covers. Each has one plain spelling."""

import re

_HOST = r"(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])"
_PORT = r"(?::(?:[1-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]))?"
# No `%` or `!` before the `@`, by which some relays pass mail on to another domain.
_MAILBOX = re.compile(r"[A-Za-z0-9_+'-]+(?:\.[A-Za-z0-9_+'-]+)*@[A-Za-z0-9.-]+")
_DOMAIN = re.compile(r"@[A-Za-z0-9.-]+")
# No escapes in the path and no segment of dots, either of which a server could read as leaving a destination.
_WEBHOOK = re.compile(
    rf"https?://{_HOST}{_PORT}(?:/(?!\.\.?(?:[/?]|$))[\w.~:@+=,-]*)*(?:\?[\w.~:@+=,&%/-]*)?", re.ASCII
)
_MAIL_SERVER = re.compile(rf"(?:smtp|smtps|starttls)://{_HOST}{_PORT}/?")


def is_mailbox(text: str) -> bool:
    return bool(_MAILBOX.fullmatch(text))


def is_domain(text: str) -> bool:
    return bool(_DOMAIN.fullmatch(text))


def is_webhook(text: str) -> bool:
    return bool(_WEBHOOK.fullmatch(text))


def is_mail_server(text: str) -> bool:
    return bool(_MAIL_SERVER.fullmatch(text))


def covers(destination: str, address: str) -> bool:
    if is_mailbox(address):
        return destination.lower() in (address.lower(), address[address.index("@") :].lower())
    if not (is_webhook(address) and is_webhook(destination)):
        return False
    root = destination.rstrip("/")
    return address in (root, destination) or ("?" not in root and address.startswith((f"{root}/", f"{root}?")))
