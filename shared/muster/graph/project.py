"""Tells the user's own code, which can change from one run to the next, from installed libraries."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, all_suffixes
from pathlib import Path

# Functions that import a module by its name.
IMPORTERS = ("import_module", "__import__")
_STANDARD = sysconfig.get_path("stdlib") + "/"
_INSTALLED = ("/site-packages/", "/dist-packages/")


def is_own(module_name: object) -> bool:
    """Return whether a module that is loaded is the user's."""
    module = sys.modules.get(module_name) if isinstance(module_name, str) else None
    if module is None or module.__name__.partition(".")[0] == "muster":
        return False
    # A namespace package has folders, and no file.
    place = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
    return isinstance(place, str) and not is_library(place)


def is_importable(module_name: str) -> bool:
    """Return whether a new process with our `sys.path` would find this loaded module."""
    file = getattr(sys.modules[module_name], "__file__", None)
    if module_name == "__main__" or not (spec := _find(module_name.partition(".")[0])):
        return False
    return not file or any(Path(file).resolve().is_relative_to(place.resolve()) for place in _places(spec))


def source_digests(package: str) -> dict[str, bytes]:
    """Return digests by real path: of a top-level module or package of the user's, and of theirs that it imports."""
    digests, seen, waiting = {}, {package}, [package]
    while waiting:
        for file in _files(waiting.pop()):
            source = file.read_bytes()
            digests[str(file.resolve())] = hashlib.sha256(source).digest()
            imported = _imports(source) - seen if file.suffix == ".py" else set()
            seen |= imported
            waiting += imported
    return digests


def libraries_digest() -> bytes:
    """Return a digest of Python's version and those of the installed distributions."""
    folders = [Path(entry) for entry in sys.path if is_library(entry + "/")]
    names = sorted(found.name for folder in folders for found in folder.glob("*-info"))
    return hashlib.sha256(repr((sys.version, names)).encode()).digest()


def has_changed_since(time_ns: int) -> bool:
    """Return whether the file of any loaded module, outside the standard library, has been touched since."""
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] not in sys.stdlib_module_names:
            file = getattr(module, "__dict__", {}).get("__file__")
            with suppress(OSError):
                if isinstance(file, str) and Path(file).stat().st_ctime_ns >= time_ns:
                    return True
    return False


@cache
def is_library(path: str) -> bool:
    return path.startswith(_STANDARD) or any(folder in path for folder in _INSTALLED)


def _find(package: str) -> ModuleSpec | None:
    # importlib.util.find_spec would answer from what is loaded already.
    return next(filter(None, (finder.find_spec(package, None) for finder in sys.meta_path)), None)


def _places(spec: ModuleSpec) -> list[Path]:
    places: Iterable[str | None] = spec.submodule_search_locations or [spec.origin if spec.has_location else None]
    return [Path(place) for place in places if place]


def _files(package: str) -> Iterator[Path]:
    spec = None if package in ("muster", "__main__") else _find(package)
    suffixes = set(all_suffixes()) - {".pyc"}
    for place in _places(spec) if spec else ():
        if not is_library(str(place)):
            found = place.rglob("*") if place.is_dir() else [place]
            yield from (file for file in found if file.suffix in suffixes and file.is_file())


@lru_cache(4096)
def _imports(source: bytes) -> frozenset[str]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
            elif isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in IMPORTERS:
                names += (it.value for it in node.args if isinstance(it, ast.Constant) and isinstance(it.value, str))
    return frozenset(name.partition(".")[0] for name in names) - {""}
