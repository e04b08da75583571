"""A context: where a cluster is and who we are there, in the `nats` CLI's file format."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from muster.errors import Invalid, NotFound
from muster.files import write_private


def default_data_dir() -> Path:
    """Return where `muster up` keeps the local cluster unless told."""
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "muster"


def admin_context_path(data_dir: Path) -> Path:
    return data_dir / "contexts" / "admin.json"


def chosen_context_path() -> Path:
    """Return the link that `muster context use` makes, among the contexts that `muster context add` has kept."""
    return default_data_dir().with_name("muster-contexts") / "chosen"


@dataclass(frozen=True)
class Context:
    # Comma-separated if there are several servers.
    url: str
    user: str
    password: str = field(repr=False)
    # The path of the authority that signed the servers' certificate. With it, only TLS is spoken.
    ca: str = ""

    @classmethod
    def find(cls) -> "Context":
        return cls.read(cls.path())

    @staticmethod
    def path() -> Path:
        """Return the file that `MUSTER_CONTEXT` names, or else the chosen context, or else the local cluster's."""
        if named := os.environ.get("MUSTER_CONTEXT"):
            return Path(named)
        if chosen_context_path().is_symlink():
            return chosen_context_path().resolve()
        local = admin_context_path(default_data_dir())
        if not local.exists():
            raise NotFound(
                f"there is no local cluster in {default_data_dir()}",
                fix="Start one with `muster up`, or set MUSTER_CONTEXT to a context file.",
            )
        return local

    @classmethod
    def read(cls, path: Path) -> "Context":
        fix = "An admin makes a context with `muster user add NAME --output FILE`."
        try:
            document = json.loads(path.expanduser().read_bytes())
        except OSError as error:
            raise NotFound(f"cannot read the context {path}: {error.strerror}", fix=fix) from None
        except ValueError as error:
            raise Invalid(f"the context {path} is not JSON: {error}", fix=fix) from None
        fields = document if isinstance(document, dict) else {}
        missing = [key for key in ("url", "user", "password") if not (isinstance(fields.get(key), str) and fields[key])]
        if missing:
            raise Invalid(f"the context {path} has no {' or '.join(missing)}", fix=fix)
        ca = path.expanduser().parent / Path(str(fields.get("ca") or "")).expanduser()
        if not ca.exists():
            # The context and its authority were copied here together.
            ca = path.expanduser().parent / ca.name
        return cls(fields["url"], fields["user"], fields["password"], str(ca) if fields.get("ca") else "")

    def write(self, path: Path) -> None:
        document = {key: value for key, value in asdict(self).items() if value}
        write_private(path, json.dumps(document, indent=2) + "\n")

    @property
    def servers(self) -> list[str]:
        return [url.strip() for url in self.url.split(",") if url.strip()]
