"""Fetches a copy of a service's store."""

import hashlib
from typing import IO

from muster.client import Cluster
from muster.errors import Unavailable

_WAIT_MS = 20_000


async def download_store(cluster: Cluster, service: str, file: IO[bytes]) -> str:
    """Write a new copy to an empty file, and return its SHA-256."""
    read, digest = getattr(cluster.stores, service), hashlib.sha256()
    part = await read(wait_ms=_WAIT_MS)
    while True:
        file.write(part.data)
        digest.update(part.data)
        if part.sha256 and file.tell() >= part.size:
            break
        part = await read(id=part.id, offset=file.tell(), wait_ms=_WAIT_MS)
    file.flush()
    if digest.hexdigest() != part.sha256:
        raise Unavailable(f"the copy of {service} was damaged on its way", fix="Try again.")
    return digest.hexdigest()
