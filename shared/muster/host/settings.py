"""What a data folder remembers, so that starting it again without options breaks nobody's context."""

import json
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from muster.errors import Conflict, Invalid
from muster.files import exclusive, write_private
from muster.host.layout import Layout
from muster.host.network import DEFAULT_PORT, LOOPBACK, Network
from muster.host.trio import Trio
from muster.kit import limits

_PORTS = range(1, 65536)
# As in NATS's own 4222 and 8222, so that a second cluster needs only another --port.
_HTTP_OFFSET = 4000
_FILES = ("ca", "ca_key", "cert", "key")


@dataclass(frozen=True)
class Settings:
    node_id: str
    port: int = DEFAULT_PORT
    chosen_http_port: int | None = None
    network: Network = field(default_factory=Network)
    # With three control hosts.
    trio: Trio | None = None

    @property
    def http_port(self) -> int:
        return self.port + _HTTP_OFFSET if self.chosen_http_port is None else self.chosen_http_port

    @property
    def http_url(self) -> str:
        return f"http://{LOOPBACK}:{self.http_port}"

    @classmethod
    def of(
        cls,
        layout: Layout,
        *,
        node_id: str | None = None,
        port: int | None = None,
        http_port: int | None = None,
        network: Network | None = None,
    ) -> "Settings":
        """Return the folder's settings, overridden by those given. Any network option replaces all of them."""
        kept = cls._read(layout.settings) if layout.settings.exists() else cls(node_id or socket.gethostname())
        if node_id not in (None, kept.node_id):
            raise Conflict(
                f"the node of {layout.root} is called {kept.node_id!r}, and its bookings depend on that",
                fix="Leave --node-id out, or use another --data folder.",
            )
        if kept.trio and kept.trio.own and port not in (None, kept.port):
            raise Conflict(f"the other control hosts know this one by port {kept.port}", fix="Leave --port out.")
        network = None if network == Network() else network
        given: dict[str, Any] = {"port": port, "chosen_http_port": http_port, "network": network}
        settings = replace(kept, **{name: value for name, value in given.items() if value is not None})
        settings.check()
        return settings

    def save(self, layout: Layout) -> None:
        write_private(layout.settings, json.dumps(asdict(self), indent=2, default=lambda file: str(file.absolute())))

    @classmethod
    def _read(cls, path: Path) -> "Settings":
        try:
            document = json.loads(path.read_bytes())
            network = document.pop("network")
            network |= {name: Path(network[name]) for name in _FILES if network[name]}
            network["advertise"] = tuple(network["advertise"])
            trio = document.pop("trio", None)
            return cls(**document, network=Network(**network), trio=trio and Trio.from_document(trio))
        except (OSError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise Invalid(
                f"cannot read the settings in {path}: {error}",
                fix="If a newer Muster wrote them, upgrade; otherwise delete the file and give the options again.",
            ) from None

    def check(self) -> None:
        ports = {"--port": self.port, "--http-port": self.http_port, "--monitor-port": self.network.monitor_port}
        if self.trio and self.trio.own:
            ports["the route port"] = self.trio.own.route_port
        for option, port in ports.items():
            if port is not None and port not in _PORTS:
                raise Invalid(f"{port} is not a port", fix=f"Give {option} a number from 1 to 65535.")
            if port and len(sharing := [name for name in ports if ports[name] == port]) > 1:
                raise Invalid(f"{' and '.join(sharing)} are the same, {port}", fix="Give each its own.")
        if len(self.node_id.encode()) > limits.ID_BYTES:
            raise Invalid(f"the node id is over {limits.ID_BYTES} bytes", fix="Give --node-id a shorter one.")
        self.network.check()


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    """Make the data folder if need be, and keep any other `muster up` or `muster init` out of it."""
    with ExitStack() as stack:
        with explaining(layout):
            layout.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            layout.lock.parent.mkdir(mode=0o700, exist_ok=True)
            layout.lock.touch(0o600)
            stack.enter_context(exclusive(layout.lock, f"the data folder {layout.root}"))
        yield


@contextmanager
def explaining(layout: Layout) -> Iterator[None]:
    """Turn a failure to write the data folder into a sentence."""
    try:
        yield
    except OSError as error:
        raise Invalid(
            f"cannot write {error.filename or layout.root}: {error.strerror}",
            fix="Check the folder's owner and free space, or use another --data folder.",
        ) from None
