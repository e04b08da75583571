import asyncio
import logging
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from muster.context import default_data_dir
from muster.host import nats_server
from muster.host.layout import Layout
from muster.host.network import LOOPBACK, listen_on
from muster.host.options import Keep, NetworkOptions
from muster.host.prepare import set_up
from muster.host.settings import Settings, locked
from muster.host.supervisor import Supervisor
from muster.kit.retention import Retention


def command(
    *,
    data: Path | None = None,
    port: int | None = None,
    http_port: int | None = None,
    agent: bool = True,
    verbose: Annotated[bool, Parameter(negative="")] = False,
    network: NetworkOptions = None,
    keep: Keep = Retention(),  # noqa: B008
) -> None:
    """Run a cluster on this machine, until Ctrl-C. The data folder remembers its ports and network options.

    ```
    muster up
    muster up --data ~/lab --listen 0.0.0.0 --advertise head.example.org
    ```

    Args:
        data: The folder for the cluster's records and credentials. By default ~/.local/share/muster.
        port: The port of NATS. At first 4222.
        http_port: The port of the dashboard and /metrics. At first 4000 above --port.
        agent: Whether this machine also runs work.
        verbose: Show all that the parts log, and not only their warnings.
    """
    logging.basicConfig(format="%(asctime)s up %(levelname)s %(message)s")
    layout = Layout((data or default_data_dir()).expanduser().absolute())
    with locked(layout):
        settings = Settings.of(layout, port=port, http_port=http_port, network=network)
        if settings.trio:
            listen_on(settings.network.address, settings.trio.require_own(layout).route_port, "`muster init`").close()
        listen_on(settings.network.address, settings.port, "--port").close()
        listen_on(LOOPBACK, settings.http_port, "--http-port").close()
        if settings.network.monitor_port:
            listen_on(LOOPBACK, settings.network.monitor_port, "--monitor-port").close()
        program = nats_server.find()
        set_up(layout, settings)
        supervisor = Supervisor(layout, settings, program, keep, agent=agent, verbose=verbose)
        asyncio.run(supervisor.run(lambda: print(_welcome(layout, settings, agent), flush=True)))


def _welcome(layout: Layout, settings: Settings, agent: bool) -> str:
    network = settings.network
    steps = ["muster dashboard", "muster nodes", *(["muster run -- hostname"] if agent else [])]
    if layout.root != default_data_dir():
        steps.insert(0, f"export MUSTER_CONTEXT={shlex.quote(str(layout.admin_context))}")
    programs = Path(sys.executable).parent
    if not shutil.which("muster") and (programs / "muster").exists():
        steps.insert(0, f'export PATH={shlex.quote(str(programs))}:"$PATH"')
    return "\n".join(
        [
            f"muster is ready at {network.url(network.public_host, settings.port)}",
            f"  data       {layout.root}",
            f"  dashboard  {settings.http_url}",
            f"  metrics    {settings.http_url}/metrics",
            "Ctrl-C stops it. In another terminal:",
            *(f"  {step}" for step in steps),
        ]
    )
