"""A service's state, and the draft in which a decision proposes changes to it.

A decision is `decide(state, request, draft) -> reply`. It only reads the state. Who is asking, the time and
new ids come from the draft, and its changes go there. If it raises, the draft is thrown away.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from muster.errors import NotFound, TooLarge
from muster.kit import json_out, limits
from muster.kit.callers import Caller
from muster.kit.faults import Fault
from muster.proto.store_pb2 import Mark

R = TypeVar("R", bound=Message)

# Table, id, kind, record, event detail, and whether it is a removal: the columns of store.proto's Changes.
Change = tuple[str, str, str, bytes, bytes, bool]
# Hears of each change to a table: the id, the record before and the record after.
Observer = Callable[[str, R | None, R | None], None]

# A smaller record fits a message in any encoding.
_SURELY_FITS = 8 * limits.KIB


class Table(Generic[R]):
    """Records by id, their first field. They are held as bytes, so each reader gets a copy and a million stay small."""

    def __init__(self, name: str, record_type: type[R], *, saved: bool = True) -> None:
        self.name = name
        self.record_type = record_type
        self.key: str = record_type.DESCRIPTOR.fields[0].name
        self.saved = saved
        self.rows: dict[str, bytes] = {}
        self.parse: Callable[[bytes], R] = record_type.FromString
        self._observers: list[Observer[R]] = []

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, id: str) -> bool:
        return id in self.rows

    def __getitem__(self, id: str) -> R:
        return self.parse(self.rows[id])

    def get(self, id: str) -> R | None:
        row = self.rows.get(id)
        return None if row is None else self.parse(row)

    def require(self, id: str) -> R:
        """Return a record, or refuse the request with `not_found`."""
        if id not in self.rows:
            noun = self.record_type.DESCRIPTOR.name.lower()
            raise NotFound(f"{noun} {id!r} does not exist", fix=f"Check the id against the list of {self.name}.")
        return self[id]

    def values(self) -> Iterator[R]:
        return map(self.parse, self.rows.values())

    def observe(self, observer: Observer[R]) -> None:
        """Tell `observer` of every change from now on, loading included. It must not change the records."""
        self._observers.append(observer)

    def apply(self, id: str, row: bytes | None) -> None:
        """Set or remove a row. Only the kit calls this."""
        old_row = self.rows.get(id)
        if row is None:
            self.rows.pop(id, None)
        else:
            self.rows[id] = row
        if self._observers:
            old = None if old_row is None else self.parse(old_row)
            new = None if row is None else self.parse(row)
            for observer in self._observers:
                observer(id, old, new)


class State:
    """A service's tables. A subclass adds its own, and the indexes over them."""

    def __init__(self) -> None:
        self.tables: dict[str, Table[Any]] = {}
        self.marks = self.table("marks", Mark)
        # By subject: who takes the hints that other services send ahead of their watches. One may be lost.
        self.hints: dict[str, Callable[[bytes], None]] = {}

    def table(self, name: str, record_type: type[R], *, saved: bool = True) -> Table[R]:
        """Add a table. One named after a collection of this service is listed, watched and published."""
        table = self.tables[name] = Table(name, record_type, saved=saved)
        return table

    def apply(self, changes: list[Change]) -> None:
        tables = self.tables
        for table, id, _kind, row, _detail, removes in changes:
            tables[table].apply(id, None if removes else row)


class Freshness(Enum):
    """How the service's mirrors stand to the services that they follow."""

    UNCHECKED = auto()
    CAUGHT_UP = auto()
    UNREACHABLE = auto()


class Behind(Exception):
    """Raised by a decision that meets something newer than its mirrors. The kit catches up and asks again."""


class Draft:
    """The circumstances of one decision, and the changes that it proposes."""

    __slots__ = (
        "_pending",
        "awake_ms",
        "bulk_bytes",
        "caller",
        "changes",
        "freshness",
        "new_id",
        "now_ms",
        "revision",
        "unread",
        "unsaved",
    )

    def __init__(
        self,
        caller: Caller,
        now_ms: int,
        awake_ms: int,
        revision: int,
        new_id: Callable[[], str],
        freshness: Freshness = Freshness.UNCHECKED,
    ) -> None:
        self.caller = caller
        self.now_ms = now_ms
        # Time since the service started, less its stalls and the bus's. Measure silence with this.
        self.awake_ms = awake_ms
        # The store's revision before this draft.
        self.revision = revision
        self.new_id = new_id
        self.freshness = freshness
        self.changes: list[Change] = []
        # Changes to tables that are not saved, which take no revision.
        self.unsaved: list[Change] = []
        # The size of the large records proposed, which a small request can rewrite.
        self.bulk_bytes = 0
        # By index: what could not be decoded of a batch's items.
        self.unread: dict[int, list[Fault]] = {}
        self._pending: defaultdict[str, dict[str, bytes | None]] = defaultdict(dict)

    @property
    def next_revision(self) -> int:
        """The revision that the next change will get."""
        return self.revision + len(self.changes) + 1

    def get(self, table: Table[R], id: str) -> R | None:
        """Return a record as this draft would leave it. Tables and indexes show only what came before it."""
        pending = self._pending.get(table.name)
        row = pending[id] if pending and id in pending else table.rows.get(id)
        return None if row is None else table.parse(row)

    def put(self, table: Table[R], record: R, kind: str = "", detail: Message | None = None) -> None:
        """Propose to add or replace a record. `detail` is an event that holds any further fields for watchers."""
        id = getattr(record, table.key)
        if not kind:
            kind = "added" if self._pending[table.name].get(id, table.rows.get(id)) is None else "updated"
        row, more = record.SerializeToString(), detail.SerializeToString() if detail else b""
        if len(row) + len(more) > _SURELY_FITS:
            _check_size(record, detail)
            self.bulk_bytes += len(row)
        (self.changes if table.saved else self.unsaved).append((table.name, id, kind, row, more, False))
        self._pending[table.name][id] = row

    def remove(self, table: Table[R], record: R, detail: Message | None = None) -> None:
        """Propose to remove a record. Watchers see it as given here, in an event of the kind `removed`."""
        id = getattr(record, table.key)
        row, more = record.SerializeToString(), detail.SerializeToString() if detail else b""
        (self.changes if table.saved else self.unsaved).append((table.name, id, "removed", row, more, True))
        self._pending[table.name][id] = None

    def rewind(self, changes: int, unsaved: int) -> None:
        """Take back all but the first so many proposals, as when one item of a batch is refused."""
        if changes < len(self.changes) or unsaved < len(self.unsaved):
            del self.changes[changes:], self.unsaved[unsaved:]
            self._pending.clear()
            for table, id, _kind, row, _detail, removes in self.changes + self.unsaved:
                self._pending[table][id] = None if removes else row


def _check_size(record: Message, detail: Message | None) -> None:
    noun = record.DESCRIPTOR.name.lower()
    fix = "Keep large data elsewhere, and store a reference to it."
    if (size := record.ByteSize()) > limits.RECORD_BYTES:
        raise TooLarge(f"the {noun} would take {size:,} bytes, over the limit of 512 KiB for a record", fix=fix)
    # Escapes can make JSON six times larger, and an event that fits no message would stop every watcher.
    size = len(json_out.encode(record)) + (len(json_out.encode(detail)) if detail else 0)
    if size > limits.BODY_BYTES - _SURELY_FITS:
        raise TooLarge(f"the {noun} would take {size:,} bytes as JSON, over the limit of 1 MiB for a message", fix=fix)
