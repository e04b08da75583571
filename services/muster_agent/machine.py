"""What this machine has to offer, and where it is."""

import ipaddress
import os
import shutil
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import psutil

from muster.errors import NotFound
from muster.kit.limits import MIB
from muster.proto.nodes_pb2 import RegisterNodeRequest
from muster.runs import CONTAINERS_LABEL, ISOLATION_LABEL
from muster_agent import nvml
from muster_agent.host import Host


def describe(host: Host) -> RegisterNodeRequest:
    settings, gpus = host.settings, nvml.devices()
    resources = {"cpu": len(os.sched_getaffinity(0)), "memory_mb": psutil.virtual_memory().total // MIB}
    labels = {**settings.labels, ISOLATION_LABEL: host.trees.hierarchy.isolation}
    if gpus:
        resources["gpu"] = len(gpus)
    if host.trees.engine:
        labels[CONTAINERS_LABEL] = "true"
    return RegisterNodeRequest(
        id=host.node_id,
        resources=resources,
        devices=gpus,
        labels=labels,
        runs_work=True,
        address=settings.address or _address_towards(settings.context.servers[0]),
        ttl_ms=settings.ttl_ms,
    )


def find_engine(named: str) -> str:
    found = shutil.which(named) if named else shutil.which("docker") or shutil.which("podman")
    if named and not found:
        raise NotFound(f"the container engine {named!r} is not installed", fix="Install it, or leave --engine out.")
    return found or ""


def interface_of(address: str) -> str:
    """Return the name of the network interface that has an address, if any does."""
    return next((name for name, owns in psutil.net_if_addrs().items() if any(o.address == address for o in owns)), "")


def _address_towards(url: str) -> str:
    """Return the address from which we reach the cluster. Host names often lead nowhere, or to the loopback."""
    with suppress(OSError, ValueError):
        server = urlsplit(url if "//" in url else f"//{url}")
        family, _type, _protocol, _name, place = socket.getaddrinfo(server.hostname, server.port or 4222)[0]
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            # Nothing is sent.
            probe.connect(place)
            if not ipaddress.ip_address(own := probe.getsockname()[0]).is_loopback:
                return str(own)
    # The cluster is on this machine.
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    owned = (own for name, owns in psutil.net_if_addrs().items() if name in up for own in owns)
    addresses = (own.address for own in owned if own.family == socket.AF_INET)
    return next((address for address in addresses if not ipaddress.ip_address(address).is_loopback), "127.0.0.1")
