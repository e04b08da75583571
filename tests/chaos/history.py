"""What the clients did and saw. It is saved as JSON, so `python -m tests.chaos.checker FILE` can check it again."""

import json
from dataclasses import asdict, dataclass, field

# The node that runs the commands. No fault touches it.
WORKER = "worker"
OK, REFUSED, UNKNOWN = "ok", "refused", "unknown"


@dataclass
class Operation:
    # `put`, `get`, `acquire`, `renew` or `release`; or `add`, of a record that must be there at the end.
    verb: str
    collection: str
    name: str
    # On the clients' steady clock.
    began_s: float
    ended_s: float = 0
    outcome: str = UNKNOWN
    # What was written or read; for a lease, its holder. No two writes have the same.
    value: str | None = None
    if_revision: int | None = None
    # The lease that a put is guarded by, or that is renewed or released.
    token: int | None = None
    # The key's revision or the lease's token, as the reply gave it.
    revision: int = 0


@dataclass
class Event:
    revision: int
    name: str
    # None once it has gone. For a claim, the devices that it holds, parted by spaces.
    value: str | None
    cause: str = ""
    # When a watcher heard of it.
    heard_s: float = field(default=0, compare=False)


@dataclass
class History:
    lease_ttl_s: float
    operations: list[Operation] = field(default_factory=list)
    # By collection: what each watcher heard as it happened, and what a new one is told at the end.
    watched: dict[str, list[list[Event]]] = field(default_factory=dict)
    logs: dict[str, list[Event]] = field(default_factory=dict)
    # By collection: the ids in its list at the end.
    listed: dict[str, list[str]] = field(default_factory=dict)
    # The id of each command as it started on the worker, and of each that found its GPU locked by another.
    starts: list[str] = field(default_factory=list)
    collisions: list[str] = field(default_factory=list)

    def save(self, path):
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, path):
        def events(documents):
            return [Event(**document) for document in documents]

        history = cls(**json.loads(path.read_text()))
        history.operations = [Operation(**document) for document in history.operations]
        history.watched = {name: list(map(events, watchers)) for name, watchers in history.watched.items()}
        history.logs = {name: events(log) for name, log in history.logs.items()}
        return history
