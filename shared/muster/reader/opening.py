"""Chooses the source for what a FileReader is given."""

import os
import re
from pathlib import Path
from typing import Any

from muster.reader import local
from muster.reader.failures import place
from muster.reader.sources import Source
from muster.reader.window import Shared

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")


def share(target: Any, pos: int, *, owned: bool, growing: bool) -> Shared:
    if isinstance(target, str | bytes | os.PathLike):
        try:
            return Shared(_open(target, growing=growing), owned=True, growing=growing)
        except (OSError, ValueError) as error:
            place(error, "open", os.fsdecode(target), pos)
            raise
    if isinstance(target, Source):
        return Shared(target, owned=owned, growing=growing)
    if hasattr(target, "read"):
        return Shared(local.source_of(target), owned=owned, growing=growing)
    raise TypeError(f"cannot read a {type(target).__name__}. Pass a path, a URL, an open binary file or a Source.")


def _open(target: str | bytes | os.PathLike[Any], *, growing: bool) -> Source:
    url = _SCHEME.match(target) if isinstance(target, str) else None
    if not url:
        return local.source_of(Path(os.fsdecode(target)).open("rb", buffering=0), name=os.fsdecode(target))
    # The clients are imported late: they are slow to load, and S3's is optional.
    match url[1].lower():
        case "http" | "https":
            from muster.reader.http import open_url

            return open_url(url.string, growing=growing)
        case "s3":
            from muster.reader.s3 import S3Object

            return S3Object(url.string, growing=growing)
    raise ValueError(f"the scheme {url[1]!r} is unknown. Use http, https, s3 or a plain path")
