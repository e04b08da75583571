"""A local web server whose manners a test can change."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Web(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {}
        self.requests = []
        self.connections = 0
        # Changes an honest answer: (status, headers, body, whole file) -> (status, headers, body).
        self.twist = None

    @classmethod
    @contextmanager
    def running(cls):
        with cls() as web:
            threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
            yield web
            web.shutdown()

    def put(self, data, path="/file"):
        self.files[path] = data
        return f"http://127.0.0.1:{self.server_port}{path}"


def ignoring_ranges(_status, _headers, _body, whole):
    return 200, {}, whole


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        self.server.requests.append(self.headers)
        whole = self.server.files.get(self.path)
        status, headers, body = self._honest_answer(whole)
        if self.server.twist:
            status, headers, body = self.server.twist(status, headers, body, whole)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def _honest_answer(self, whole):
        if whole is None:
            return 404, {}, b"no such file"
        first, last = map(int, re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"]).groups())
        if first >= len(whole):
            return 416, {"Content-Range": f"bytes */{len(whole)}"}, b"past the end"
        body = whole[first : last + 1]
        sent = f"bytes {first}-{first + len(body) - 1}/{len(whole)}"
        return 206, {"Content-Range": sent, "ETag": f'"{hash(whole)}"'}, body

    def log_message(self, *_):
        pass
