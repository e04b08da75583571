"""Sends notices by webhook and by mail: at least once, in order, and only once they are saved."""

import asyncio
import html
import smtplib
import ssl
from concurrent.futures import ThreadPoolExecutor
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import partial
from urllib.parse import urlsplit

import orjson
import urllib3

from muster.kit import json_out
from muster.kit.clock import now_ms
from muster.kit.faults import shorten
from muster.kit.runtime import Runtime
from muster.text import printable
from muster_nodes.decisions import addresses, subscriptions
from muster_nodes.decisions.state import Registry
from muster_nodes.decisions.subscriptions import Parcel

_AT_A_TIME = 8
_TIMEOUT_S = 10
_MAIL_PORTS = {"smtp": 25, "starttls": 587, "smtps": 465}


async def deliver(runtime: Runtime[Registry]) -> None:
    sending: set[str] = set()
    # Threads of its own, so that slow receivers hold up nothing else.
    threads = ThreadPoolExecutor(_AT_A_TIME)

    async def attempt(parcel: Parcel) -> None:
        await runtime.saved()
        error = await asyncio.get_running_loop().run_in_executor(threads, _send, parcel) if parcel.notices else ""
        runtime.propose(partial(subscriptions.record_attempt, parcel, error))
        sending.remove(parcel.subscription.id)

    async with asyncio.TaskGroup() as attempts:
        while True:
            for id in runtime.state.due_subscriptions.due(now_ms(), 2 * _AT_A_TIME):
                if id not in sending and len(sending) < _AT_A_TIME:
                    sending.add(id)
                    attempts.create_task(attempt(subscriptions.parcel_for(runtime.state, id)))
            await runtime.clock.tick()


def _send(parcel: Parcel) -> str:
    """Return what went wrong, if anything did."""
    try:
        return _mail(parcel) if addresses.is_mailbox(parcel.subscription.address) else _post(parcel)
    except Exception as error:
        # Whatever a receiver makes these libraries raise is that receiver's failure, and must not stop the registry.
        return shorten(f"{type(error).__name__}: {error}", 300)


def _lines(parcel: Parcel) -> list[str]:
    return [printable(notice.text) for notice in parcel.notices]


def _post(parcel: Parcel) -> str:
    # Chat services show `text`, in which `<` would start a link or a mention.
    text = html.escape("\n".join(_lines(parcel)), quote=False)
    body = orjson.dumps({"text": text, "notices": list(map(json_out.to_dict, parcel.notices))})
    # No redirects, which could lead where no admin has allowed.
    with urllib3.PoolManager(timeout=_TIMEOUT_S, retries=False) as pool:
        headers = {"Content-Type": "application/json"}
        answer = pool.request(
            "POST", parcel.subscription.address, body=body, headers=headers, redirect=False, preload_content=False
        )
        answer.close()
    return "" if 200 <= answer.status < 300 else f"the webhook answered with status {answer.status}"


def _mail(parcel: Parcel) -> str:
    server, lines, message = parcel.mail_server, _lines(parcel), EmailMessage()
    message["From"], message["To"] = server.sender, parcel.subscription.address
    # Only our own words, since a mail program would decode a name such as `=?utf-8?q?...?=` in a header.
    kinds = ", ".join(dict.fromkeys(notice.kind for notice in parcel.notices))
    message["Subject"] = f"[Muster] {len(lines)} notice{'s' * (len(lines) > 1)}: {kinds}"
    message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=server.sender.partition("@")[2])
    message["Auto-Submitted"] = "auto-generated"
    message.set_content("\n".join(lines), cte="quoted-printable")

    url, tls = urlsplit(server.url), ssl.create_default_context()
    connect = partial(smtplib.SMTP_SSL, context=tls) if url.scheme == "smtps" else smtplib.SMTP
    with connect(url.hostname or "", url.port or _MAIL_PORTS[url.scheme], timeout=_TIMEOUT_S) as smtp:
        if url.scheme == "starttls":
            smtp.starttls(context=tls)
        if server.login:
            smtp.login(server.login, server.password)
        smtp.send_message(message)
    return ""
