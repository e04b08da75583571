"""What a browser or a calendar shows in place of a password.

The server stores nothing, so a pass is the user's own login, sealed: it outlives a restart, and ends with that login.
"""

import base64
import hmac
import secrets
import time
from dataclasses import replace

import orjson
from cryptography.fernet import Fernet, InvalidToken

from muster.context import Context
from muster.errors import Busy, Forbidden

SESSION_S = 30 * 24 * 3600
TICKET_S = 600
MOST_TICKETS = 1000


class Seal:
    """Makes and opens the passes of one purpose, which are good for no other."""

    def __init__(self, cluster: Context, secret: str, purpose: str, life_s: int | None) -> None:
        self._cluster = cluster
        self._fernet = Fernet(base64.urlsafe_b64encode(hmac.digest(secret.encode(), purpose.encode(), "sha256")))
        self._purpose = purpose
        self._life_s = life_s

    def make(self, login: Context) -> str:
        return self._fernet.encrypt(orjson.dumps([login.user, login.password])).decode()

    def open(self, sealed: str) -> Context:
        try:
            user, password = orjson.loads(self._fernet.decrypt(sealed, self._life_s))
        except (InvalidToken, ValueError):
            raise Forbidden(
                f"this {self._purpose} has ended, or is another dashboard's", fix="Run `muster dashboard`."
            ) from None
        return replace(self._cluster, user=user, password=password)


class Passes:
    def __init__(self, cluster: Context, secret: str) -> None:
        self.sessions = Seal(cluster, secret, "session", SESSION_S)
        self.feeds = Seal(cluster, secret, "feed", None)
        self._tickets: dict[str, tuple[float, Context]] = {}

    def issue_ticket(self, login: Context) -> str:
        """Return what a link may carry: it works once, since terminals and a browser's history keep links."""
        now = time.monotonic()
        self._tickets = {ticket: held for ticket, held in self._tickets.items() if held[0] > now}
        if sum(holder.user == login.user for _, holder in self._tickets.values()) >= MOST_TICKETS:
            raise Busy(f"{login.user} has {MOST_TICKETS:,} unused sign-in links", fix="Use one, or wait ten minutes.")
        self._tickets[ticket := secrets.token_urlsafe(24)] = now + TICKET_S, login
        return ticket

    def redeem(self, ticket: str) -> str:
        """Return a session for a ticket."""
        held = self._tickets.pop(ticket, None)
        if held is None or held[0] <= time.monotonic():
            raise Forbidden("this sign-in link has been used, or has expired", fix="Run `muster dashboard` again.")
        return self.sessions.make(held[1])
