"""Finds what a history breaks. It shares no code with the services.

The job store's log claims an order for the writes to keys and leases. They are linearizable if each operation has a
place in that order where its result is right, and that is not before the place of any that had already ended. Taking
the earliest such place is never a mistake, so one pass decides it, with no search.
"""

import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from heapq import heappop, heappush
from itertools import pairwise, zip_longest
from operator import attrgetter
from pathlib import Path

from tests.chaos.history import OK, REFUSED, UNKNOWN, Event, History

_ABSENT = Event(0, "", None)
_revision = attrgetter("revision")


def violations(history):
    checks = _lost_records, _broken_watches, _not_linearizable, _broken_leases, _devices_held_twice, _disturbed_work
    return [violation for check in checks for violation in check(history)]


def _lost_records(history):
    listed = {collection: set(ids) for collection, ids in history.listed.items()}
    for operation in history.operations:
        if (operation.verb, operation.outcome) == ("add", OK) and operation.name not in listed[operation.collection]:
            yield f"an acknowledged write is lost: {operation}"


def _broken_watches(history):
    for collection, log in history.logs.items():
        if any(earlier.revision >= later.revision for earlier, later in pairwise(log)):
            yield f"the revisions of {collection} do not rise"
        for heard in history.watched[collection]:
            if pair := next((pair for pair in zip_longest(heard[: len(log)], log) if pair[0] != pair[1]), None):
                yield f"a watch of {collection} gave {pair[0]} where the log has {pair[1]}"


class _Order:
    """The states that each key and lease went through."""

    def __init__(self, logs):
        self._states = defaultdict(lambda: [_ABSENT])
        self.writes = defaultdict(list)
        # By token: the revisions at which that lease was held.
        self._terms = {}
        for collection in "keys", "leases":
            for event in logs[collection]:
                states = self._states[collection, event.name]
                if event.value is not None:
                    self.writes[event.value].append(event)
                if collection == "leases":
                    if states[-1].value is not None:
                        self._terms[states[-1].revision] = range(states[-1].revision, event.revision)
                    if event.value is not None:
                        self._terms[event.revision] = range(event.revision, sys.maxsize)
                states.append(event)

    def place(self, operation, floor):
        """Return the earliest revision from `floor` on at which an operation's result is right, if there is one."""
        states = self._states[operation.collection, operation.name]
        term = self._terms.get(operation.token, range(0))
        writes = self.writes[operation.value] if operation.verb in ("put", "acquire") else []

        def since(revision):
            return bisect_right(states, revision, key=_revision) - 1

        def first(is_right):
            found = next((state for state in states[since(floor) :] if is_right(state)), None)
            return found and max(floor, found.revision)

        def after_term():
            return floor if floor not in term else term.stop if term.stop < sys.maxsize else None

        match operation.verb, operation.outcome, writes:
            case "put" | "acquire", outcome, [write] if outcome != REFUSED:
                is_right = (
                    write.revision > floor
                    and write.name == operation.name
                    and (outcome == UNKNOWN or operation.revision == write.revision)
                    and operation.if_revision in (None, states[since(write.revision - 1)].revision)
                    and (operation.token is None or write.revision in term)
                )
                return write.revision if is_right else None
            case _, outcome, [] if outcome == UNKNOWN:
                return floor
            case "get", outcome, _ if outcome == OK:
                seen = operation.value, operation.revision
                return first(lambda state: (state.value, state.revision) == seen)
            case "renew", outcome, _ if outcome == OK:
                return floor if floor in term else None
            case "release", outcome, _ if outcome == OK:
                end = states[since(term.stop)]
                return term.stop if floor in term and (end.revision, end.cause) == (term.stop, "released") else None
            case _, outcome, [] if outcome == REFUSED and operation.token is not None:
                return after_term()
            case "put", outcome, [] if outcome == REFUSED and operation.if_revision is not None:
                return first(lambda state: state.revision != operation.if_revision)
            # A refusal is not remembered, so a copy of the request that was delayed may still win the lease.
            case "acquire", outcome, [] | [_] if outcome == REFUSED:
                return first(lambda state: state.value is not None)
        return None


def _not_linearizable(history):
    order, floor, under_way = _Order(history.logs), 0, []
    operations = [operation for operation in history.operations if operation.verb != "add"]
    for value in order.writes.keys() - {it.value for it in operations if it.verb in ("put", "acquire")}:
        yield f"nobody wrote {order.writes[value][0]}"
    for operation in sorted(operations, key=attrgetter("began_s")):
        while under_way and under_way[0][0] < operation.began_s:
            floor = max(floor, heappop(under_way)[1])
        if (place := order.place(operation, floor)) is None:
            written = f", and the log has {order.writes[operation.value]}" if operation.value else ""
            yield f"not linearizable: {operation} began after revision {floor}{written}"
        elif operation.outcome != UNKNOWN:
            heappush(under_way, (operation.ended_s, place))


def _broken_leases(history):
    trusted_until_s = defaultdict(float)
    for operation in history.operations:
        if operation.verb in ("acquire", "renew") and operation.outcome == OK:
            trusted_until_s[operation.token or operation.revision] = operation.began_s + history.lease_ttl_s
    for heard in history.watched["leases"]:
        tokens = {}
        for event in heard:
            token = tokens.pop(event.name, None)
            if event.value is not None:
                tokens[event.name] = event.revision
                if token:
                    yield f"a lease has two holders: {event} came while token {token} held it"
            elif event.cause == "expired" and event.heard_s < trusted_until_s[token]:
                yield f"a lease expired {trusted_until_s[token] - event.heard_s:.3f} s early: {event}"


def _devices_held_twice(history):
    holdings = {}
    for event in history.logs["claims"]:
        holdings.pop(event.name, None)
        if devices := set((event.value or "").split()):
            for other in (id for id, held in holdings.items() if held & devices):
                yield f"a device is held twice: {event} and {other}"
            holdings[event.name] = devices
    for id in history.collisions:
        yield f"a device is held twice: job {id} found its GPU in use"


def _disturbed_work(history):
    for event in history.logs["nodes"]:
        if event.value is None:
            yield f"a healthy node was declared dead: {event}"
    for id, count in Counter(history.starts).items():
        if count > 1:
            yield f"job {id} started {count} times"
    for event in history.logs["jobs"]:
        if event.cause:
            yield f"a job was disturbed: {event}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(History.read(Path(sys.argv[1])))) or None)
