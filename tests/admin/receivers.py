"""A webhook and a mail server on loopback, which keep what they are sent."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.lab import free_port


class Webhook(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Hook)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status = 200
        # The path and the body of each request that it accepted, and the paths of all.
        self.posts, self.paths = [], []

    def kinds(self):
        return [notice["kind"] for _path, body in self.posts for notice in body["notices"]]


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.status
        self.server.paths.append(self.path)
        if status == 200:
            self.server.posts.append((self.path, body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_arguments):
        pass


@contextmanager
def webhook():
    with Webhook() as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()


class Mailbox:
    def __init__(self):
        self.port = free_port()
        self.recipients, self.messages, self.logins = [], [], []

    async def handle_DATA(self, _server, _session, envelope):  # noqa: N802
        self.recipients += envelope.rcpt_tos
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def authenticate(self, _server, _session, _envelope, _mechanism, login):
        self.logins.append((login.login, login.password))
        return AuthResult(success=True)


@contextmanager
def mail_server(**options):
    mailbox = Mailbox()
    controller = Controller(mailbox, "127.0.0.1", mailbox.port, authenticator=mailbox.authenticate, **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
