"""The endpoints and collections that the `.proto` files declare."""

import pkgutil
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

import muster.proto
from muster.kit.callers import ADMIN, INVITE, MEMBER, NODE, SERVICE, VIEWER
from muster.naming import snake_case
from muster.proto import options_pb2

PREFIX = "muster.v1."
EVENTS = f"{PREFIX}events"
HEARTBEATS = f"{PREFIX}heartbeats"
# A service that has started says its name here, so that clients resend what its predecessor never answered.
STARTED = f"{PREFIX}started"

_ROLES = {
    options_pb2.ADMINS: (),
    options_pb2.MEMBERS: (MEMBER,),
    options_pb2.NODES: (NODE,),
    options_pb2.MEMBERS_AND_NODES: (MEMBER, NODE),
    options_pb2.EVERYONE: (MEMBER, NODE, VIEWER),
    options_pb2.INVITED: (INVITE,),
}

# The stubs tell protobuf's Python and C descriptors apart, though they behave alike.
Descriptor = Any
FieldDescriptor = Any


def option(descriptor: Descriptor, extension: FieldDescriptor) -> Any:
    """Return one of the options in options.proto, as set on a service, method or field."""
    return descriptor.GetOptions().Extensions[extension]


def is_map(field: FieldDescriptor) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


class Endpoint:
    """One call, such as `nodes.register`."""

    def __init__(self, collection: "Collection", method: MethodDescriptor) -> None:
        self.collection = collection
        self.method = method
        self.verb = snake_case(method.name)
        self.name = f"{collection.name}.{self.verb}"
        # In a collection that each service has a share in, the verb names the service.
        self.service = self.verb if collection.service == "each" else collection.service
        self.subject = PREFIX + self.name
        self.request: type[Any] = GetMessageClass(method.input_type)
        self.reply: type[Any] = GetMessageClass(method.output_type)
        self.roles = frozenset((ADMIN, SERVICE, *_ROLES[option(method, options_pb2.allow)]))
        self.writes: bool = option(method, options_pb2.writes)
        self.batch: bool = option(method, options_pb2.batch)
        self.audited: bool = option(method, options_pb2.audited)
        self.has_revision = "revision" in method.output_type.fields_by_name


@dataclass(frozen=True)
class Collection:
    """One proto service. Its page starts with the records, and its event has the record fourth."""

    descriptor: ServiceDescriptor

    @cached_property
    def name(self) -> str:
        return snake_case(self.descriptor.name)

    @cached_property
    def service(self) -> str:
        return str(option(self.descriptor, options_pb2.served_by))

    @cached_property
    def bulk(self) -> bool:
        return bool(option(self.descriptor, options_pb2.bulk))

    @cached_property
    def endpoints(self) -> dict[str, Endpoint]:
        """The calls, by verb."""
        found = (Endpoint(self, method) for method in self.descriptor.methods)
        return {endpoint.verb: endpoint for endpoint in found}

    @cached_property
    def event(self) -> type[Any]:
        return GetMessageClass(self.endpoints["watch"].reply.DESCRIPTOR.fields_by_name["events"].message_type)

    @cached_property
    def singular(self) -> str:
        """The field of an event that holds the record."""
        return str(self.event.DESCRIPTOR.fields[3].name)

    @cached_property
    def record(self) -> type[Any]:
        return GetMessageClass(self.event.DESCRIPTOR.fields[3].message_type)


def first_field(message: type[Message]) -> FieldDescriptor:
    """Return the list that a batch, a page or a watch's reply starts with."""
    return message.DESCRIPTOR.fields[0]


@cache
def declared_in(module: str) -> dict[str, Collection]:
    """Return the collections of one generated module, such as `nodes_pb2`, by name."""
    services = import_module(f"muster.proto.{module}").DESCRIPTOR.services_by_name.values()
    return {collection.name: collection for collection in map(Collection, services)}


@cache
def collections() -> dict[str, Collection]:
    """Return every collection that users can call, by name. An agent's own calls are for services alone."""
    modules = sorted(module.name for module in pkgutil.iter_modules(muster.proto.__path__))
    found = {name: collection for module in modules for name, collection in declared_in(module).items()}
    return {name: found[name] for name in sorted(found) if found[name].service != "agent"}


def endpoints() -> list[Endpoint]:
    return [endpoint for collection in collections().values() for endpoint in collection.endpoints.values()]
