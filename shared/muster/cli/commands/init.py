from pathlib import Path

from muster.context import default_data_dir
from muster.host.layout import Layout
from muster.host.options import NetworkOptions
from muster.host.prepare import set_up
from muster.host.settings import Settings, locked


def command(
    *,
    data: Path | None = None,
    port: int | None = None,
    http_port: int | None = None,
    node_id: str | None = None,
    network: NetworkOptions = None,
) -> None:
    """Make a cluster's credentials and NATS's configuration, and start nothing. Repeating it keeps the passwords.

    Args:
        data: The folder for the cluster's records and credentials. By default ~/.local/share/muster.
        port: The port of NATS. At first 4222.
        http_port: The port of the dashboard and /metrics. At first 4000 above --port.
        node_id: The id of the folder's own agent. By default the host name.
    """
    layout = Layout((data or default_data_dir()).expanduser().absolute())
    with locked(layout):
        set_up(layout, Settings.of(layout, node_id=node_id, port=port, http_port=http_port, network=network))
    print(f"NATS's configuration is {layout.nats_config}\nThe admin's context is {layout.admin_context}")
