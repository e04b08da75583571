"""Signs a browser in to a dashboard."""

import os
import sys
import threading
import webbrowser
from contextlib import suppress
from urllib.parse import urlsplit

import orjson
import urllib3

from muster.context import Context
from muster.errors import Invalid, Unavailable, from_code
from muster.host.network import address_of

_TIMEOUT_S = 10


def ask_for_ticket(url: str, context: Context) -> str:
    """Trade a login for a ticket, at a dashboard that can be trusted with the password."""
    _require_private(url)
    login = {"user": context.user, "password": context.password}
    try:
        # No redirect is followed, since it would carry the password elsewhere.
        response = urllib3.request("POST", f"{url}/api/tickets", json=login, retries=False, timeout=_TIMEOUT_S)
    except urllib3.exceptions.HTTPError as error:
        cause = error.__cause__ or error
        raise Unavailable(
            f"cannot reach the dashboard at {url} ({cause})", fix="Check that the cluster runs."
        ) from None
    with suppress(ValueError, LookupError, TypeError):
        reply = orjson.loads(response.data)
        if response.status != 200:
            raise from_code(**reply["error"])
        return str(reply["ticket"])
    raise Invalid(f"{url} answers {response.status}, and not as a dashboard would", fix="Check its address.")


def link(url: str, ticket: str) -> str:
    # A browser sends a fragment to no server, so it is in no proxy's log.
    return f"{url}/#ticket={ticket}"


def show(link: str) -> None:
    """Open a link, where there is a screen. Without one, a text browser would take the terminal and use the link up."""
    if sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        # Opening can last as long as the browser does, and that may need us to serve it.
        threading.Thread(target=webbrowser.open, args=[link]).start()


def _require_private(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        address = address_of(parts.hostname or "")
        is_local = parts.hostname == "localhost" or (address and address.is_loopback)
        if parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and is_local)):
            return
    raise Invalid(
        f"{url!r} is neither an https address nor one on this machine, and signing in sends your password",
        fix="Give one such as https://muster.example.org or http://127.0.0.1:8222, or leave --url out.",
    )
