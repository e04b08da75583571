"""What a service tells the kit about itself. Each service's `service.py` builds one `Service`."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from muster.kit.callers import Caller
from muster.kit.state import Draft, R, State, Table

S = TypeVar("S", bound=State)

# (state, request, draft) -> reply. For a batch: (state, item, draft) -> its result, or None for a plain success.
Decision = Callable[[S, Any, Draft], Any]
# A decision that nobody asks for. It runs ten times a second, and again at once while it changes something.
Chore = Callable[[S, Draft], None]

_NOT_FILTERS = frozenset(("page_size", "page_token", "after_revision", "wait_ms", "ids", "kinds", "prefix"))


class View:
    """How a collection's `list` and `watch` choose and show records. Subclass it where the defaults do not do."""

    def scope(self, request: Any, caller: Caller) -> str:
        """Return the start of the stored ids that this request is about, such as a namespace. It may refuse.

        The request's `ids` and `prefix`, and its events' `id`, are what follows it.
        """
        return ""

    def selector(self, request: Any, caller: Caller) -> Callable[[Any], bool] | None:
        """Return the test that records must pass, if any. By default each filter names a field of the record."""
        filters = [(field.name, value) for field, value in request.ListFields() if field.name not in _NOT_FILTERS]
        if not filters:
            return None
        return lambda record: all(_matches(getattr(record, name), wanted) for name, wanted in filters)

    def present(self, record: Any) -> None:
        """Add, to a record in a page, what is known but not stored."""

    def complete(self, event: Any) -> None:
        """Add, to an event, what follows from its record and so need not be stored."""


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping):
        return all(key in value and value[key] == wanted[key] for key in wanted)
    return bool(value == wanted)


@dataclass(frozen=True)
class Mirror(Generic[S, R]):
    """Keeps `table` a copy of another service's collection, by following its watch."""

    collection: str
    table: Table[R]
    # (state, record before, record after, draft): the effect of one change, saved in the same commit as the copy.
    on_change: Callable[[S, R | None, R | None, Draft], None] | None = None
    # Whether decisions refuse what this copy lacks. If not, no request ever waits for it to catch up.
    vouches: bool = True
    # Only the records whose ids start with this are copied.
    prefix: str = ""
    # How far behind it may be. Changes are then fetched together, which spares a busy source a request for each.
    lag_s: float = 0


@dataclass(frozen=True)
class StandbyDuty(Generic[S]):
    """What a service does on hosts where it does not lead: `run(folder, state)`, with tables that are kept current."""

    make_state: Callable[[], S]
    run: Callable[[Path, S], Awaitable[None]]


@dataclass(frozen=True)
class Service(Generic[S]):
    name: str
    state: S
    # By endpoint, such as "nodes.register". The kit itself answers `list` and `watch`.
    decisions: Mapping[str, Decision[S]]
    # Endpoints that wait for something: `async def relay(runtime: Runtime, request, call: Call) -> reply`.
    relays: Mapping[str, Callable[[Any, Any, Any], Awaitable[Any]]] = field(default_factory=dict)
    views: Mapping[str, View] = field(default_factory=dict)
    mirrors: Sequence[Mirror[S, Any]] = ()
    chores: Sequence[Chore[S]] = ()
    # Background work with I/O: `async def task(runtime: Runtime)`. If one fails, the service exits.
    tasks: Sequence[Callable[[Any], Awaitable[None]]] = ()
    # Decided and saved once on each start, before any request.
    on_start: Chore[S] | None = None
    # Decided before that, on the first start after a restore from a backup.
    on_restore: Chore[S] | None = None
    on_standby: StandbyDuty[Any] | None = None

    def view(self, collection: str) -> View:
        return self.views.get(collection) or View()
