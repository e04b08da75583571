"""Keeps a result from being stored under a key that was made from other source than its worker has imported."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from muster.graph import project
from muster.graph.commands import Command
from muster.graph.operators import Operator

# By real path, the digest of each of the user's files as this process imported it.
_IMPORTED: dict[str, bytes] = {}


class SourceChanged(Exception):
    def __init__(self, file: str) -> None:
        super().__init__(
            f"{file} is not what it was when this run was submitted, so a pure step's result cannot be kept. "
            "Submit the run again, or undo the edit and retry it. With reuse off, a run does not check this."
        )


@dataclass(frozen=True)
class Keyed:
    """An operator whose result may be reused, with the digests of the files that its run's keys cover."""

    operator: Operator
    sources: Mapping[str, bytes]

    @classmethod
    def of(cls, operator: Operator, sources: Mapping[str, bytes]) -> "Keyed":
        return cls(operator, operator.scripts() if isinstance(operator, Command) else sources)

    def __call__(self, *values: Any) -> Any:
        self._check(self.operator.scripts() if isinstance(self.operator, Command) else _IMPORTED)
        result = self.operator(*values)
        # It may have imported more.
        self._check(_IMPORTED)
        return result

    def _check(self, found: Mapping[str, bytes]) -> None:
        for file, digest in [*found.items()]:
            if self.sources.get(file, digest) != digest:
                raise SourceChanged(file)


def watch() -> None:
    """From now on, compile the user's modules from their source, and note what it was.

    Python's cached bytecode would miss an edit that keeps a file's size and falls in the same second.
    """
    cached = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        if project.is_library(loader.path):
            return cached(loader, fullname)
        source = loader.get_data(loader.path)
        _IMPORTED[str(Path(loader.path).resolve())] = hashlib.sha256(source).digest()
        return loader.source_to_code(source, loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment, method-assign]
