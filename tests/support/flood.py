"""A member's program gone wrong: `python flood.py CONTEXT NAME BODY MODE` repeats one request without pause.

It sends bytes that it made beforehand, which is many times faster than a service can answer. With the mode `reading` it
prints `busy` when it first gets that answer; with `deaf` it never reads. Cut off, it connects again.
"""

import json
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit


def read(connection):
    with suppress(OSError):
        while b'"busy"' not in (data := connection.recv(1 << 20)) and data:
            pass
        if data:
            print("busy", flush=True)
        while connection.recv(1 << 20):
            pass


def flood(context, name, body, mode):
    url, login = urlsplit(context["url"]), {"user": context["user"], "pass": context["password"]}
    greeting = f"CONNECT {json.dumps(login | {'verbose': False, 'headers': True})}\r\nSUB replies 1\r\n".encode()
    requests = f"PUB muster.v1.{name} replies {len(body)}\r\n{body}\r\n".encode() * (1 + 100_000 // len(body))
    while True:
        with suppress(ConnectionError), socket.create_connection((url.hostname, url.port)) as connection:
            connection.sendall(greeting)
            if mode == "reading":
                threading.Thread(target=read, args=[connection], daemon=True).start()
            while True:
                connection.sendall(requests)


if __name__ == "__main__":
    flood(json.loads(Path(sys.argv[1]).read_text()), *sys.argv[2:])
