"""The schema as protoc describes it, with its comments. It does not need the generated code, which may be stale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass

from muster.naming import snake_case

# The field numbers, in a file's or a message's descriptor, under which protoc files the comments.
_FILE_MESSAGES, _FILE_SERVICES, _MEMBERS, _NESTED_MESSAGES = 4, 6, 2, 3


@dataclass(frozen=True)
class Collection:
    name: str
    # The generated module that declares it.
    module: str
    descriptor: Any

    @property
    def watch(self) -> Any:
        return self.descriptor.methods_by_name.get("Watch")


class Sources:
    def __init__(self, files: descriptor_pb2.FileDescriptorSet) -> None:
        self._pool = DescriptorPool()
        self._pool.AddSerializedFile(descriptor_pb2.DESCRIPTOR.serialized_pb)
        self._comments: dict[str, str] = {}
        self._files = []
        for file in files.file:
            self._files.append(self._pool.AddSerializedFile(file.SerializeToString()))
            comments = {tuple(place.path): place.leading_comments for place in file.source_code_info.location}
            for path, name in _names(file):
                self._comments[name] = " ".join(comments.get(path, "").split())

    def collections(self) -> list[Collection]:
        """Return the collections that users can call, by name."""
        found = [
            Collection(snake_case(service.name), module_of(service), service)
            for file in self._files
            for service in file.services_by_name.values()
            if self.option(service, "served_by") != "agent"
        ]
        return sorted(found, key=lambda collection: collection.name)

    def comment(self, descriptor: Any) -> str:
        return self._comments.get(descriptor.full_name, "")

    def option(self, descriptor: Any, name: str) -> Any:
        extension: Any = self._pool.FindExtensionByName(f"muster.v1.{name}")
        options: Any = GetMessageClass(extension.containing_type)()
        options.ParseFromString(descriptor.GetOptions().SerializeToString())
        return options.Extensions[extension]


def module_of(descriptor: Any) -> str:
    return f"{PurePath(descriptor.file.name).stem}_pb2"


def _names(file: descriptor_pb2.FileDescriptorProto) -> Iterator[tuple[tuple[int, ...], str]]:
    """Yield each service's, method's, message's and field's place in a file, and its full name."""
    for index, service in enumerate(file.service):
        path, name = (_FILE_SERVICES, index), f"{file.package}.{service.name}"
        yield path, name
        yield from (((*path, _MEMBERS, at), f"{name}.{method.name}") for at, method in enumerate(service.method))
    yield from _message_names(file.message_type, (_FILE_MESSAGES,), file.package)


def _message_names(
    messages: Sequence[Any], under: tuple[int, ...], scope: str
) -> Iterator[tuple[tuple[int, ...], str]]:
    for index, message in enumerate(messages):
        path, name = (*under, index), f"{scope}.{message.name}"
        yield path, name
        yield from (((*path, _MEMBERS, at), f"{name}.{field.name}") for at, field in enumerate(message.field))
        yield from _message_names(message.nested_type, (*path, _NESTED_MESSAGES), name)
