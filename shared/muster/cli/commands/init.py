from pathlib import Path

from muster.context import default_data_dir
from muster.host.layout import Layout
from muster.host.options import NetworkOptions
from muster.host.prepare import set_up
from muster.host.replicating import replicate
from muster.host.settings import Settings, locked


def command(
    *,
    data: Path | None = None,
    port: int | None = None,
    http_port: int | None = None,
    node_id: str | None = None,
    replicas: str | None = None,
    network: NetworkOptions = None,
) -> None:
    """Make a cluster's credentials and NATS's configuration, and start nothing. Repeating it keeps the passwords.

    ```
    muster init --data /var/lib/muster --listen 0.0.0.0
    muster init --data hosts --replicas a:4222,b:4222,c:4222
    ```

    Args:
        data: The folder for the cluster's records and credentials. By default ~/.local/share/muster.
        port: The port of NATS. At first 4222.
        http_port: The port of the dashboard and /metrics. At first 4000 above --port.
        node_id: The id of the folder's own agent. By default the host name.
        replicas: HOST:PORT,HOST:PORT,HOST:PORT. Write a folder for each of three control hosts, with any records here.
    """
    layout = Layout((data or default_data_dir()).expanduser().absolute())
    with locked(layout):
        settings = Settings.of(layout, node_id=node_id, port=port, http_port=http_port, network=network)
        if replicas or (settings.trio and not settings.trio.own):
            for folder, host in replicate(layout, settings, replicas).items():
                print(f"Copy {folder} to {host.name}, and run `muster up --data` with it there.")
        else:
            set_up(layout, settings)
            print(f"NATS's configuration is {layout.nats_config}")
    print(f"The admin's context is {layout.admin_context}")
