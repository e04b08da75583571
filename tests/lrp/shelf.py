"""An HTTP server on the loopback, for instances to download from and upload to, and things to put on it."""

import hashlib
import io
import tarfile
import threading
import zipfile
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Shelf(ThreadingHTTPServer):
    @classmethod
    @contextmanager
    def open(cls):
        with cls(("127.0.0.1", 0), _Handler) as shelf:
            shelf.files, shelf.fetches, shelf.url = {}, Counter(), f"http://127.0.0.1:{shelf.server_port}"
            threading.Thread(target=shelf.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield shelf
            finally:
                shelf.shutdown()

    def put(self, path, content):
        self.files[path] = content
        return self.url + path


def tgz(*members):
    """Each is a name and a content, or a name and a link's target as text."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as tar:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
            else:
                member.size, member.mode = len(content), 0o755
                tar.addfile(member, io.BytesIO(content))
    return file.getvalue()


def zipped(*members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members:
            archive.writestr(name, content)
    return file.getvalue()


def checksum(content, algorithm="sha256"):
    return {"checksum_algorithm": algorithm, "checksum_value": hashlib.new(algorithm, content).hexdigest()}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.fetches[path] += 1
        content = self.server.files.get(path)
        self._answer(404 if content is None else 200, content or b"")

    def do_POST(self):
        self.server.files[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(201, b"")

    def _answer(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_arguments):
        pass
