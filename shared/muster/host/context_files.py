"""Writes contexts. A password exists only in its context, so no file is lost or replaced by surprise."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from muster.context import Context
from muster.errors import AlreadyExists, Internal, Invalid, MusterError, Unavailable
from muster.files import write_private


def authority_beside(context: Path) -> Path:
    """The path is absolute, because the `nats` CLI would look for a relative one in its working directory."""
    return context.absolute().with_name(f"{context.stem}.ca.pem")


def write_context(path: Path, context: Context, authority: bytes) -> None:
    if authority:
        write_private(authority_beside(path), authority)
    _naming_authority(context, path, authority).write(path)


@contextmanager
def issuing(path: Path, context: Context, authority: bytes, *, force: bool) -> Iterator[None]:
    """Put a context on disk before the block adds its user, and at `path` once it has."""
    _require_free(path, force=force)
    if authority:
        _require_free(authority_beside(path), force=force, unless_holding=authority)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(3)}")
    try:
        _naming_authority(context, path, authority).write(draft)
    except OSError as error:
        raise Invalid(f"cannot write {path}: {error.strerror}", fix="Choose another --output.") from None

    def keep(final: Path) -> None:
        if authority:
            write_private(authority_beside(path), authority)
        draft.replace(final)

    try:
        yield
    except (Internal, Unavailable) as error:
        keep(draft)
        fix = f"If `muster user list` shows the user, their context is {draft}; if not, delete it and try again."
        raise type(error)(error.message, fix=fix) from None
    except MusterError:
        draft.unlink()
        raise
    keep(path)


def _naming_authority(context: Context, path: Path, authority: bytes) -> Context:
    return replace(context, ca=str(authority_beside(path)) if authority else "")


def _require_free(path: Path, *, force: bool, unless_holding: bytes = b"") -> None:
    """An empty file, such as `mktemp` makes, holds nothing to lose."""
    if not os.path.lexists(path):
        return
    if path.is_symlink() or not path.is_file():
        raise Invalid(f"{path} is not a plain file", fix="Give --output the name of a file.")
    if not force and not (os.access(path, os.R_OK) and path.read_bytes() in (b"", unless_holding)):
        raise AlreadyExists(f"{path} already exists", fix="Choose another --output, or replace it with --force.")
