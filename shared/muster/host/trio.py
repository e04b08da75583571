"""Three control hosts: where each is, and how their NATS servers find each other."""

import re
from dataclasses import dataclass
from typing import Any

from muster.errors import Invalid
from muster.host.layout import Layout
from muster.host.network import host_and_port

_ROUTE_OFFSET = 2000
_ROUTE_USER = "route"
_HOST_AND_PORT = re.compile(r"(?:\[([^]]+)\]|([^:\s]+)):([0-9]{1,5})")
_FIX = "Give --replicas three different ones, as in a.example.org:4222,b.example.org:4222,c.example.org:4222."


@dataclass(frozen=True)
class ControlHost:
    name: str
    port: int
    # Of the agent that `muster up` runs there.
    node_id: str

    @property
    def route_port(self) -> int:
        return self.port + _ROUTE_OFFSET


@dataclass(frozen=True)
class Trio:
    hosts: tuple[ControlHost, ...]
    route_password: str
    # Which of them a folder is, from 1; 0 for the folder that the three were made from.
    number: int = 0

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "Trio":
        return cls(tuple(ControlHost(**host) for host in document.pop("hosts")), **document)

    @property
    def own(self) -> ControlHost | None:
        return self.hosts[self.number - 1] if self.number else None

    def require_own(self, layout: Layout) -> ControlHost:
        if not self.own:
            raise Invalid(
                f"{layout.root} holds the folders of three control hosts",
                fix=f"Give --data one of them, such as {layout.root / '1'}.",
            )
        return self.own

    def nats_settings(self, address: str, tls: dict[str, Any]) -> dict[str, Any]:
        own = self.own or self.hosts[0]
        cluster = {
            "name": "muster",
            "listen": host_and_port(address, own.route_port),
            "advertise": host_and_port(own.name, own.route_port),
            # Contexts name all three.
            "no_advertise": True,
            "authorization": {"user": _ROUTE_USER, "password": self.route_password, "timeout": 5},
            "tls": tls | {"verify": True},
            "routes": [
                f"nats://{_ROUTE_USER}:{self.route_password}@{host_and_port(host.name, host.route_port)}"
                for host in self.hosts
            ],
            # So that a route over a link that was cut is made again soon after the link is back.
            "ping_interval": "2s",
            "ping_max": 3,
        }
        return {"server_name": f"muster-{self.number}", "cluster": cluster}


def read_hosts(text: str) -> tuple[ControlHost, ...]:
    places = []
    for word in text.split(","):
        if not (found := _HOST_AND_PORT.fullmatch(word.strip())):
            raise Invalid(f"{word.strip()!r} is not HOST:PORT", fix=_FIX)
        places.append((found[1] or found[2], int(found[3])))
    if len(places) != 3:
        raise Invalid(f"--replicas names {len(places)} hosts", fix=_FIX)
    if len({(name, port + offset) for name, port in places for offset in (0, _ROUTE_OFFSET)}) < 6:
        raise Invalid(f"two hosts would share a port; each takes PORT and PORT + {_ROUTE_OFFSET}", fix=_FIX)
    names = [name for name, _port in places]
    return tuple(
        ControlHost(name, port, name if names.count(name) == 1 else f"{name}-{number}")
        for number, (name, port) in enumerate(places, 1)
    )
