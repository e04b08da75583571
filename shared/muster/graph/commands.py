"""An operator that runs a program. Its inputs are files, and its result is what it writes to standard output."""

import hashlib
import json
import os
import shlex
import subprocess
import tempfile
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from muster.graph.errors import GraphError

# Pieces of text, and numbers that stand for the paths of those inputs.
Word = tuple[str | int, ...]


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Command:
    """`Command(["sort", "-u", 0])` sorts its first input. Bytes and text are written as they are, the rest as JSON.

    Args:
        argv: Each word is text, the number of an input whose path goes there, or a tuple of both to be joined.
        stdin: The number of the input to read as standard input.
        shell: The words are joined into a script for `sh`, in which only the paths are quoted.
        files: Files that it reads without naming them in a word, whose contents decide if a result can be reused.
    """

    argv: Any
    _: KW_ONLY
    stdin: int | None = None
    shell: bool = False
    files: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.argv, str) or not self.argv:
            raise GraphError("a command needs a list of words", fix='Write Command(["program", "argument"]).')
        words = [word if isinstance(word, tuple) else (word,) for word in self.argv]
        plain = tuple(tuple(part if type(part) is int else os.fspath(part) for part in word) for word in words)
        object.__setattr__(self, "argv", plain)

    @property
    def __name__(self) -> str:
        return Path(next(iter(self._texts()), "command")).name

    def __call__(self, *values: Any) -> bytes:
        with tempfile.TemporaryDirectory(prefix="muster-step-") as folder, ExitStack() as files:
            paths = [Path(folder, f"input-{number}") for number in range(len(values))]
            for path, value in zip(paths, values, strict=True):
                path.write_bytes(_as_bytes(value))
            places = [shlex.quote(str(path)) if self.shell else str(path) for path in paths]
            words = ["".join(places[part] if isinstance(part, int) else part for part in word) for word in self.argv]
            stdin = subprocess.DEVNULL if self.stdin is None else files.enter_context(paths[self.stdin].open("rb"))
            argv = ["/bin/sh", "-ec", " ".join(words)] if self.shell else words
            try:
                ended = subprocess.run(argv, stdin=stdin, stdout=subprocess.PIPE, check=False)
            except OSError as error:
                raise CommandFailed(f"cannot execute {argv[0]!r}: {error.strerror}") from None
        if code := ended.returncode:
            how = f"exited with code {code}" if code > 0 else f"was killed by signal {-code}"
            raise CommandFailed(f"`{' '.join(words) if self.shell else shlex.join(words)}` {how}")
        return ended.stdout

    def identity(self) -> tuple[Any, ...]:
        """Return all that its result depends on. A script that it names is its code."""
        named = [name for name in self._texts() if os.path.isfile(name)]  # noqa: PTH113 (any text must do)
        return self.argv, self.stdin, self.shell, [_file_digest(name) for name in (*named, *self.files)]

    def scripts(self) -> dict[str, bytes]:
        """Return digests of `files`, and of any that its first two words name. Later words may name its outputs."""
        texts = [part for word in self.argv for part in word if isinstance(part, str)]
        first = (" ".join(texts).split() if self.shell else texts)[:2]
        return {name: _file_digest(name) for name in (*first, *self.files) if os.path.isfile(name)}  # noqa: PTH113

    def _texts(self) -> list[str]:
        texts = [part for word in self.argv for part in word if isinstance(part, str)]
        if self.shell:
            return [piece.strip("'\";<>|&()") for text in texts for piece in text.split()]
        return texts + [text.partition("=")[2] for text in texts if "=" in text]


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    return (value if isinstance(value, str) else json.dumps(value)).encode()


def _file_digest(name: str) -> bytes:
    with Path(name).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
