import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from muster.cli.output import Json, print_json, print_table
from muster.context import Context, admin_context_path, chosen_context_path, default_data_dir
from muster.errors import AlreadyExists, Invalid, NotFound
from muster.host.context_files import authority_beside, write_context

command = App(help="Keep several clusters or logins, and switch between them. MUSTER_CONTEXT overrides the choice.")

_LOCAL = "local"


@command.command
def add(name: str, file: Path, /, *, force: Annotated[bool, Parameter(negative="")] = False) -> None:
    """Keep a copy of a context under a name, and use it from now on.

    ```
    muster context add lab ~/Downloads/ada.json
    ```

    Args:
        name: What you will call it.
        file: As `muster user add` wrote it, with its authority beside it if it has one.
        force: Replace the context of this name.
    """
    context, path = Context.read(file), _path(name)
    if name == _LOCAL or (path.exists() and not force):
        fix = "Choose another name." if name == _LOCAL else "Choose another name, or replace it with --force."
        raise AlreadyExists(f"there is already a context {name!r}", fix=fix)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_context(path, replace(context, ca=""), Path(context.ca).read_bytes() if context.ca else b"")
    use(name)


@command.command
def use(name: str, /) -> None:
    """Choose the context for later commands and for the Python client.

    ```
    muster context use lab
    muster context use local
    ```

    Args:
        name: From `muster context list`. `local` is the admin of this machine's own cluster.
    """
    chosen = chosen_context_path()
    if name == _LOCAL:
        chosen.unlink(missing_ok=True)
    else:
        # Replaced at once, so that no command meanwhile falls back to the local cluster.
        link = chosen.with_name(f".{os.getpid()}")
        link.symlink_to(_require(name).name)
        link.replace(chosen)
    print(f"Using {name}.")
    if os.environ.get("MUSTER_CONTEXT"):
        print("MUSTER_CONTEXT is set, and overrides that in this shell.", file=sys.stderr)


@command.command(name="list")
def list_contexts(*, json: Json = False) -> None:
    """List the contexts, and mark the one in use.

    ```
    muster context list
    ```
    """
    paths = {_LOCAL: admin_context_path(default_data_dir())}
    paths |= {path.stem: path for path in sorted(chosen_context_path().parent.glob("*.json"))}
    if named := os.environ.get("MUSTER_CONTEXT"):
        paths["$MUSTER_CONTEXT"] = Path(named).expanduser()
    in_use = "$MUSTER_CONTEXT" if named else _chosen()
    contexts = {name: Context.read(path) for name, path in paths.items() if path.exists()}
    rows = [{"name": name, "user": it.user, "url": it.url, "in_use": name == in_use} for name, it in contexts.items()]
    if json:
        print_json(rows)
    else:
        cells = ([row["name"], row["user"], row["url"], "*" if row["in_use"] else ""] for row in rows)
        print_table(["name", "user", "url", "in use"], cells)


@command.command
def remove(name: str, /) -> None:
    """Delete a context. If that was the only copy of its password, an admin must issue another.

    ```
    muster context remove lab
    ```
    """
    path = _require(name)
    if name == _chosen():
        use(_LOCAL)
    path.unlink()
    authority_beside(path).unlink(missing_ok=True)
    print(f"Removed {name}.")


def _chosen() -> str:
    chosen = chosen_context_path()
    return chosen.readlink().stem if chosen.is_symlink() else _LOCAL


def _path(name: str) -> Path:
    if not re.fullmatch(r"\w[\w-]{0,62}", name):
        raise Invalid(f"{name!r} cannot name a context", fix="Use letters, digits, _ and -.")
    return chosen_context_path().with_name(f"{name}.json")


def _require(name: str) -> Path:
    if not (path := _path(name)).exists():
        raise NotFound(f"no context {name!r} has been added", fix="See `muster context list` and `muster context add`.")
    return path
