"""Where a cluster listens, and the names by which it is reached."""

import errno
import ipaddress
import os
import re
import socket
from dataclasses import dataclass
from pathlib import Path

from muster.errors import Conflict, Invalid

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 4222

_HOST_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,252}")

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


@dataclass(frozen=True)
class Network:
    """How the cluster is reached.

    Args:
        listen: The address to listen on, such as 0.0.0.0. Any but loopback turns TLS on. At first 127.0.0.1.
        advertise: A name or address by which others reach this host; repeat it for more. Contexts get the first.
        nats_host: The name by which Muster's own parts reach NATS, if they run in containers of their own.
        monitor_port: A port on loopback for NATS's own monitoring, which asks for no credentials. Off unless given.
        ca: Your own authority's certificate, instead of a generated one. It needs --ca-key, or --cert and --key.
        ca_key: That authority's key, with which Muster issues the server's certificate.
        cert: A server certificate that the authority has issued for the advertised name.
        key: That certificate's key.
    """

    listen: str | None = None
    advertise: tuple[str, ...] = ()
    nats_host: str | None = None
    monitor_port: int | None = None
    ca: Path | None = None
    ca_key: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    def check(self) -> None:
        if address_of(self.address) is None:
            raise Invalid(f"--listen {self.address!r} is not an IP address", fix="Use 0.0.0.0 for every interface.")
        for name in self.names:
            if not (_HOST_NAME.fullmatch(name) or address_of(name)):
                raise Invalid(f"{name!r} is not a host name or an IP address", fix="Give it without a scheme or port.")
        given = {option for option in ("ca", "ca_key", "cert", "key") if getattr(self, option)}
        if given not in (set(), {"ca", "ca_key"}, {"ca", "cert", "key"}):
            raise Invalid(
                "the TLS options do not fit together", fix="Give --ca with --ca-key, or with --cert and --key."
            )

    @property
    def address(self) -> str:
        return self.listen or LOOPBACK

    @property
    def has_tls(self) -> bool:
        # An advertised name means that something, such as a tunnel, carries the traffic over a network.
        return not ipaddress.ip_address(self.address).is_loopback or bool(self.advertise or self.ca)

    @property
    def public_host(self) -> str:
        """The name in people's contexts."""
        if self.advertise:
            return self.advertise[0]
        return socket.gethostname() if self._is_everywhere else self.address

    @property
    def inner_host(self) -> str:
        """The name in the contexts of Muster's own parts, which should not depend on DNS."""
        if self.nats_host or self.cert:
            return self.nats_host or self.public_host
        return LOOPBACK if self._is_everywhere else self.address

    @property
    def names(self) -> list[str]:
        """Every name that the server's certificate must carry."""
        own = _own_addresses() if self._is_everywhere else [self.address]
        return list(dict.fromkeys([self.public_host, *self.advertise, self.inner_host, "localhost", LOOPBACK, *own]))

    def url(self, host: str, port: int) -> str:
        return f"{'tls' if self.has_tls else 'nats'}://{host_and_port(host, port)}"

    @property
    def _is_everywhere(self) -> bool:
        return ipaddress.ip_address(self.address).is_unspecified


def _own_addresses() -> list[str]:
    # Only a cluster on a network needs it, and every service imports this module.
    import psutil

    found = (entry.address for entries in psutil.net_if_addrs().values() for entry in entries)
    return [address for address in found if "%" not in address and address_of(address)]


def address_of(name: str) -> Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def listen_on(address: str, port: int, option: str) -> socket.socket:
    """Return a listening socket, or say why there is none. `option` is the one that chooses the port."""
    try:
        return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Conflict(
                f"port {port} is already in use on {address}",
                fix=f"Stop what uses it, or choose another with {option}.",
            ) from None
        raise Invalid(
            f"cannot listen on {host_and_port(address, port)}: {os.strerror(error.errno or 0)}",
            fix=f"Choose one of this machine's addresses with --listen, or another port with {option}.",
        ) from None
