"""Pickles in which the user's own functions travel whole, so that a worker runs the code that the client holds.

Libraries travel by name. So do the user's importable classes and modules, which keeps a class the same class when an
instance of it comes back.
"""

import functools
import io
import pickle
import sys
import threading
from collections.abc import Callable, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

import cloudpickle

from muster.graph import project
from muster.graph.errors import GraphError

if TYPE_CHECKING:
    from muster.graph.graph import Graph

CACHED_FUNCTION = type(functools.cache(len))
_NAMED = FunctionType, ModuleType, type
# cloudpickle keeps one list, for the whole process, of the modules that it copies.
_REGISTRY = threading.Lock()


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: Any, buffer_callback: Callable[[pickle.PickleBuffer], bool] | None = None) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL, buffer_callback)
        # The user's top-level packages, from which the reader will import something.
        self.imported: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CACHED_FUNCTION) and project.is_own(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, CodeType):
            # cloudpickle drops the file's name, without which a traceback shows no lines.
            return _in_file, (*self.dispatch_table[CodeType](value), value.co_filename)
        if not isinstance(value, _NAMED):
            return NotImplemented
        if isinstance(value, FunctionType) and "<" in value.__qualname__:
            # A lambda or an inner function travels whole in any case.
            return super().reducer_override(value)
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if not project.is_own(name):
            return super().reducer_override(value)
        if not isinstance(value, FunctionType) and project.is_importable(name):
            self.imported.add(name.partition(".")[0])
            return super().reducer_override(value)
        with _REGISTRY:
            is_listed = name in cloudpickle.list_registry_pickle_by_value()
            cloudpickle.register_pickle_by_value(sys.modules[name])
            try:
                reduce = self.dispatch_table[ModuleType] if isinstance(value, ModuleType) else super().reducer_override
                return reduce(value)
            finally:
                if not is_listed:
                    cloudpickle.unregister_pickle_by_value(sys.modules[name])


def dumps(value: Any) -> bytes:
    Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def dump_operators(graph: "Graph", operators: Mapping[Any, Any], whole: Any) -> bytes:
    """Return `whole` as a pickle. If there can be none, name the node whose operator is to blame."""
    try:
        return dumps(whole)
    except Exception:
        for node, operator in operators.items():
            try:
                dumps(operator)
            except Exception as error:
                raise GraphError(
                    f"{graph.describe(node)} cannot be pickled: {error}",
                    fix="Make locks, connections and open files inside the step that uses them.",
                ) from error
        raise


def _in_file(make: Any, arguments: tuple[Any, ...], file: str) -> Any:
    return make(*arguments).replace(co_filename=file)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
