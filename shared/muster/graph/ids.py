"""The three kinds of id in a graph. Each reads as it prints, such as `node 3`, so two kinds are never equal."""

from collections.abc import Iterable
from typing import TypeVar


class _Id(str):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"<{self}>"


class SourceId(_Id):
    __slots__ = ()


class NodeId(_Id):
    __slots__ = ()


class SinkId(_Id):
    __slots__ = ()


Dependency = NodeId | SourceId
Id = TypeVar("Id", bound=str)


def oldest_first(ids: Iterable[Id]) -> list[Id]:
    """Sort ids of one kind by their numbers."""
    return sorted(sorted(ids), key=len)
