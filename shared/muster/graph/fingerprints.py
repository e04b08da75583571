"""Digests of operators and values. Equal digests mean equal behaviour; the reverse is only likely.

A function's digest covers its code, its defaults, its closure and the globals that it uses, helpers included, but not
where in its file it stands. Anything else is digested as its pickle, with the sources that its reader would import.
"""

import dis
import hashlib
import sys
from functools import cache, lru_cache, partial
from types import CellType, CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from muster.graph import project
from muster.graph.operators import Step
from muster.graph.pickling import CACHED_FUNCTION, Pickler

_BY_REPR = frozenset((type(None), bool, int, float, complex, str, bytes, type(...)))
_SHORT_BYTES = 256


class Fingerprints:
    """Remembers what it has seen, so make a new one whenever code or data may have changed."""

    def __init__(self) -> None:
        # By id, with the object, which keeps that id from being reused.
        self._known: dict[int, tuple[bytes, Any]] = {}
        # The depth of each object that is being digested, and how often one of them has been met again.
        self._open: dict[int, int] = {}
        self._loops = 0
        self._sources = cache(self._read_sources)
        # By real path, the user's files that the digests so far cover.
        self.files: dict[str, bytes] = {}

    def of(self, value: Any) -> bytes | None:
        """Return None for what cannot be digested, and so equals nothing."""
        try:
            return hashlib.sha256(self._digest(value)).digest()
        except Exception:
            self._open.clear()
            return None

    def _digest(self, value: Any) -> bytes:
        if type(value) in _BY_REPR and sys.getsizeof(value) < _SHORT_BYTES:
            return repr(value).encode()
        if known := self._known.get(id(value)):
            return known[0]
        if id(value) in self._open:
            self._loops += 1
            return b"^%d" % (len(self._open) - self._open[id(value)])
        self._open[id(value)], loops = len(self._open), self._loops
        digest = b"#" + hashlib.sha256(repr(self._parts(value)).encode()).digest()
        del self._open[id(value)]
        # Within a loop, a digest depends on where the loop was entered.
        if loops == self._loops:
            self._known[id(value)] = digest, value
        return digest

    def _parts(self, value: Any) -> list[Any]:
        kind, digest = type(value), self._digest
        if kind is FunctionType and not _is_library_function(value):
            return self._function(value)
        if kind is tuple or kind is list:
            return [kind.__name__, *map(digest, value)]
        if kind is dict:
            return ["dict", *map(digest, value), *map(digest, value.values())]
        if kind is set or kind is frozenset:
            return [kind.__name__, *sorted(map(digest, value))]
        if kind is CodeType:
            return ["code", _inspect(value).shape, digest(value.co_consts)]
        if kind is partial:
            return ["partial", digest(value.func), digest(value.args), digest(value.keywords)]
        if kind is CACHED_FUNCTION:
            return ["cached", digest(value.__wrapped__)]
        if isinstance(value, Step):
            return [kind.__name__, digest(value.function)]
        if kind.__module__.startswith("muster.graph.") and hasattr(value, "identity"):
            return [kind.__name__, *map(digest, value.identity())]
        return self._pickled(value)

    def _function(self, function: FunctionType) -> list[Any]:
        code, digest, scope = _inspect(function.__code__), self._digest, function.__globals__
        packages = (name or str(scope.get("__package__")).partition(".")[0] for name in code.imports)
        return [
            function.__name__,
            digest(function.__code__),
            [digest(part or None) for part in (function.__defaults__, function.__kwdefaults__, vars(function))],
            [self._cell(cell) for cell in function.__closure__ or ()],
            [(name, digest(scope[name])) for name in code.globals if name in scope],
            [self._sources(package) for package in packages],
        ]

    def _read_sources(self, package: str) -> bytes:
        digests = project.source_digests(package)
        self.files |= digests
        return hashlib.sha256(repr(sorted(digests.items())).encode()).digest()

    def _cell(self, cell: CellType) -> bytes | None:
        try:
            contents = cell.cell_contents
        except ValueError:
            return None
        return self._digest(contents)

    def _pickled(self, value: Any) -> list[Any]:
        digest = hashlib.sha256()
        pickler = _Inspector(SimpleNamespace(write=lambda data: digest.update(_flat(data))))
        pickler.dump(value)
        return ["pickle", digest.digest(), *map(self._sources, sorted(pickler.imported))]


class _Inspector(Pickler):
    """Also notes what the functions inside a pickle import as they run."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is FunctionType and not _is_library_function(value):
            own = str(value.__module__).partition(".")[0]
            self.imported.update(name or own for name in _inspect(value.__code__).imports)
        elif not isinstance(value, ModuleType | type) and project.is_own(type(value).__module__):
            # An instance may pickle itself as a bare name, without its class.
            self.imported.add(type(value).__module__.partition(".")[0])
        return super().reducer_override(value)


class _Code(NamedTuple):
    shape: bytes
    globals: tuple[str, ...]
    # Top-level packages. An empty name is the function's own.
    imports: tuple[str, ...]


@lru_cache(4096)
def _inspect(code: CodeType) -> _Code:
    names, imports = set(), set()
    instructions = [found for found in dis.get_instructions(code) if found.opname != "EXTENDED_ARG"]
    for at, instruction in enumerate(instructions):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            names.add(instruction.argval)
        elif instruction.opname == "IMPORT_NAME":
            is_relative = instructions[at - 2].argval != 0
            imports.add("" if is_relative else instruction.argval.partition(".")[0])
    if any(name in code.co_names for name in project.IMPORTERS):
        texts = (constant.partition(".")[0] for constant in code.co_consts if isinstance(constant, str))
        imports.update(text for text in texts if text.isidentifier())
    for inner in (_inspect(constant) for constant in code.co_consts if isinstance(constant, CodeType)):
        names.update(inner.globals)
        imports.update(inner.imports)
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    shape = signature, code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_freevars
    return _Code(repr(shape).encode(), tuple(sorted(names)), tuple(sorted(imports)))


def _is_library_function(function: FunctionType) -> bool:
    """Return whether its name says all there is to say about it."""
    name = function.__module__
    return (
        name != "__main__"
        and not project.is_own(name)
        and getattr(sys.modules.get(name), function.__name__, None) is function
    )


def _flat(data: Any) -> Any:
    # A large array comes as a PickleBuffer, perhaps in Fortran order.
    return data.raw() if hasattr(data, "raw") else data
