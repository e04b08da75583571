"""TCP and HTTP checks."""

import asyncio
import os
import re
from contextlib import closing
from urllib.parse import quote

from muster.proto.bbs_pb2 import Check
from muster_agent.instances.conductor.failures import Failed

_DEFAULT_TIMEOUT_MS = 1000
_STATUS_LINE = re.compile(rb"HTTP/\d(?:\.\d)? (\d{3})")


def port_of(check: Check) -> int:
    return check.http_check.port or check.tcp_check.port


async def probe(check: Check, address: str, port: int) -> None:
    is_http = check.HasField("http_check")
    timeout_ms = check.http_check.request_timeout_ms or check.tcp_check.connect_timeout_ms or _DEFAULT_TIMEOUT_MS
    name = f"the {'HTTP' if is_http else 'TCP'} check of port {port}"
    try:
        async with asyncio.timeout(timeout_ms / 1000):
            reader, writer = await asyncio.open_connection(address, port)
            with closing(writer):
                if is_http:
                    path = quote("/" + check.http_check.path.removeprefix("/"), safe="/?=&%:@+,;")
                    writer.write(f"GET {path} HTTP/1.1\r\nHost: {address}:{port}\r\nConnection: close\r\n\r\n".encode())
                    _require_success(await reader.readline(), name)
                    await _hear_out(reader)
    except TimeoutError:
        raise Failed(f"{name} had no answer in {timeout_ms:,} ms") from None
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None)
        raise Failed(f"{name} failed: {os.strerror(number) if number else error}") from None


def _require_success(first_line: bytes, name: str) -> None:
    if not (status := _STATUS_LINE.match(first_line)):
        raise Failed(f"{name} got no HTTP answer")
    if not 200 <= int(status[1]) < 400:
        raise Failed(f"{name} got the status {int(status[1])}")


async def _hear_out(reader: asyncio.StreamReader) -> None:
    """Read the rest if it comes soon, or many a server would log a broken pipe."""
    try:
        async with asyncio.timeout(0.05):
            while await reader.read(64 * 1024):
                pass
    except OSError:
        return
