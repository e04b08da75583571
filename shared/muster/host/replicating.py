"""Makes the folders of three control hosts out of one, which may be new or have run on its own."""

import asyncio
import secrets
import shutil
from dataclasses import replace
from pathlib import Path

from muster.errors import Conflict, Invalid
from muster.host.layout import SERVICES, Layout
from muster.host.network import Network, address_of
from muster.host.prepare import set_up
from muster.host.settings import Settings, explaining
from muster.host.trio import ControlHost, Trio, read_hosts
from muster.kit.store import Store


def replicate(origin: Layout, settings: Settings, replicas: str | None) -> dict[Path, ControlHost]:
    """Write the folders that are missing, so that repeating this replaces a lost host's."""
    trio = _trio(origin, settings, replicas)
    hosts = {origin.root / str(number): _of_host(settings, trio, number) for number in (1, 2, 3)}
    for own in hosts.values():
        own.check()
    # From here on the origin refuses to run, so its stores never part ways with the three copies.
    set_up(origin, replace(settings, trio=trio, network=hosts[origin.root / "1"].network))
    for folder, own in hosts.items():
        if not folder.exists():
            with explaining(origin):
                _write(origin, folder, own)
    return dict(zip(hosts, trio.hosts, strict=True))


def _trio(origin: Layout, settings: Settings, replicas: str | None) -> Trio:
    hosts = read_hosts(replicas) if replicas else ()
    if known := settings.trio:
        if known.own or (hosts and _places(hosts) != _places(known.hosts)):
            raise Conflict(
                f"{origin.root} already belongs to the control hosts {', '.join(_places(known.hosts))}",
                fix="To change them, restore a backup into a new folder, and give that one.",
            )
        return known
    if settings.network.cert:
        raise Invalid("one certificate cannot serve three hosts", fix="Give --ca with --ca-key instead of --cert.")
    if origin.store("nodes").exists():
        # Its bookings depend on its node's id.
        hosts = (replace(hosts[0], node_id=settings.node_id), *hosts[1:])
    if len({host.node_id for host in hosts}) < len(hosts):
        raise Invalid(f"{settings.node_id} is the host that has run so far", fix="Name it first in --replicas.")
    return Trio(hosts, secrets.token_hex(24))


def _places(hosts: tuple[ControlHost, ...]) -> list[str]:
    return [f"{host.name}:{host.port}" for host in hosts]


def _of_host(settings: Settings, trio: Trio, number: int) -> Settings:
    host = trio.hosts[number - 1]
    network = Network(ca=settings.network.ca, ca_key=settings.network.ca_key)
    if all(map(_is_loopback, trio.hosts)) and not settings.network.has_tls:
        network = replace(network, listen=host.name if address_of(host.name) else None)
    else:
        network = replace(network, listen="::" if ":" in host.name else "0.0.0.0", advertise=(host.name,))
    return Settings(host.node_id, host.port, network=network, trio=replace(trio, number=number))


def _is_loopback(host: ControlHost) -> bool:
    return address.is_loopback if (address := address_of(host.name)) else host.name == "localhost"


def _write(origin: Layout, folder: Path, settings: Settings) -> None:
    """A folder appears whole or not at all. Its contexts then get their final paths."""
    draft = Layout(folder.with_name(f".{folder.name}"))
    shutil.rmtree(draft.root, ignore_errors=True)
    draft.root.mkdir(mode=0o700)
    for path in origin.credentials:
        if path.exists():
            copy = draft.root / path.relative_to(origin.root)
            copy.parent.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(path, copy)
    for service in SERVICES:
        if origin.store(service).exists():
            asyncio.run(_copy_store(origin.store(service), draft.store(service)))
    set_up(draft, settings)
    draft.root.rename(folder)
    set_up(Layout(folder), settings)


async def _copy_store(source: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700)
    target.touch(0o600)
    async with Store.open(source) as store:
        store.copy_to(target)
