"""Where workers and results are kept. Several agents on one machine may share a work folder."""

from pathlib import Path

from muster.proto.keeping_pb2 import Account
from muster_agent import accounts
from muster_agent.host import Host
from muster_agent.trees import key_of

WORKERS, RESULTS = "graph-workers", "graph-results"


def make(host: Host, account: Account, kind: str) -> Path:
    """Return a folder of ours that the account can pass through."""
    folder = host.work_folder(account) / _name(host, kind)
    folder.mkdir(exist_ok=True)
    folder.chmod(0o711)
    return folder


def in_use(host: Host, kind: str) -> list[Path]:
    folders = (above / _name(host, kind) for above in accounts.work_folders(host.settings.work_folder))
    return [folder for folder in folders if folder.is_dir()]


def _name(host: Host, kind: str) -> str:
    return f"{kind}-{key_of(str(host.folder))[:8]}"
