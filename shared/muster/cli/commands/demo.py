import asyncio
import logging
import shlex
import tempfile
from pathlib import Path

from muster.cli import browser as browsers
from muster.client import connect
from muster.client.background import in_background
from muster.context import Context
from muster.host import nats_server
from muster.host.layout import Layout
from muster.host.network import LOOPBACK, listen_on
from muster.host.prepare import set_up
from muster.host.settings import Settings
from muster.host.supervisor import Supervisor
from muster.kit.retention import Retention


def command(*, http_port: int = 0, browser: bool = True) -> None:
    """Run a scratch cluster with simulated GPU nodes and bookings, and open its dashboard. Ctrl-C deletes it.

    ```
    muster demo
    muster demo --http-port 8300 --no-browser
    ```

    It touches no other cluster. This machine is its one real node, and runs a few small examples.

    Args:
        http_port: The dashboard's port. 0 is any free one.
        browser: Whether to open the sign-in link as well as print it.
    """
    logging.basicConfig(format="%(asctime)s demo %(levelname)s %(message)s")
    program = nats_server.find()
    with tempfile.TemporaryDirectory(prefix="muster-demo-") as folder:
        layout = Layout(Path(folder))
        with listen_on(LOOPBACK, 0, "--http-port") as nats, listen_on(LOOPBACK, 0, "--http-port") as http:
            port, spare_port = nats.getsockname()[1], http.getsockname()[1]
        settings = Settings.of(layout, port=port, http_port=http_port or spare_port)
        listen_on(LOOPBACK, settings.http_port, "--http-port").close()
        set_up(layout, settings)
        supervisor = Supervisor(layout, settings, program, Retention(), agent=True, verbose=False)
        asyncio.run(_run(supervisor, layout, settings, browser))


async def _run(supervisor: Supervisor, layout: Layout, settings: Settings, browser: bool) -> None:
    # Help imports every command, and graphs are slow to import.
    from muster.demo import lab, work

    ready = asyncio.Event()

    async def fill() -> None:
        await ready.wait()
        admin = Context.read(layout.admin_context)
        async with connect(admin) as cluster:
            await lab.furnish(cluster, layout.admin_context.parent)
            await work.start(cluster, settings.node_id)
            ticket = await asyncio.to_thread(browsers.ask_for_ticket, settings.http_url, admin)
            link = browsers.link(settings.http_url, ticket)
            print(_welcome(link, layout), flush=True)
            if browser:
                browsers.show(link)
            await lab.pretend_to_compute(cluster)

    async with in_background(fill):
        await supervisor.run(ready.set)


def _welcome(link: str, layout: Layout) -> str:
    return "\n".join(
        [
            "The demo is ready. Its sim-* nodes, their GPUs and its members are made up.",
            f"  {link}",
            "That link signs you in as its admin, once. Ctrl-C deletes the cluster. In another terminal:",
            f"  export MUSTER_CONTEXT={shlex.quote(str(layout.admin_context))}",
            "  muster free --gpus 4 --model h100 --for 6h",
            "  muster dashboard",
            "To be a member, use ada.json or another context in that folder.",
        ]
    )
