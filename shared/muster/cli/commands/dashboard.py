import logging
from functools import partial
from importlib import import_module
from typing import Annotated

from cyclopts import Parameter

from muster.cli import browser as browsers
from muster.context import Context
from muster.errors import Invalid
from muster.host.layout import Layout
from muster.host.settings import Settings
from muster.kit.process import run_until_stopped


def command(
    *,
    url: Annotated[str, Parameter(env_var="MUSTER_DASHBOARD", show_default=False)] = "",
    port: int | None = None,
    browser: bool = True,
) -> None:
    """Open the dashboard in your browser, signed in as you.

    ```
    muster dashboard
    muster dashboard --url https://muster.example.org
    muster dashboard --port 8300 --no-browser
    ```

    With the context that `muster up` wrote, this opens that cluster's dashboard. With any other, it serves the
    dashboard on this machine until Ctrl-C, and so works wherever `muster` does.

    Args:
        url: Sign in to the dashboard at this address.
        port: Serve it on this port of this machine, and not on any free one.
        browser: Whether to open the sign-in link as well as print it.
    """
    context = Context.find()

    def welcome(address: str, ticket: str, *, ending: str = "") -> None:
        link = browsers.link(address, ticket)
        print(f"{link}\nThis link signs {context.user} in, once and within ten minutes.{ending}", flush=True)
        if browser:
            browsers.show(link)

    if port is None and (url := url.rstrip("/") or _cluster_s_own()):
        welcome(url, browsers.ask_for_ticket(url, context))
        return
    if not 0 <= (port := port or 0) < 65536:
        raise Invalid(f"{port} is not a port", fix="Give --port a number from 1 to 65535.")
    logging.basicConfig(format="muster: %(message)s")
    serve = import_module("muster_dashboard.server").serve_personally
    run_until_stopped("dashboard", partial(serve, context, port, partial(welcome, ending=" Ctrl-C stops serving.")))


def _cluster_s_own() -> str:
    """Return the dashboard's address, if the context lies in a data folder. A guess could be a stranger's port."""
    path = Context.path().expanduser().absolute()
    layout = Layout(path.parent.parent)
    return Settings.of(layout).http_url if path == layout.admin_context and layout.settings.exists() else ""
